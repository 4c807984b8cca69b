//! Which columns of a table of runs are responses, and which are inputs.
//!
//! Unlike a fit, a proposal needs a setting for the inputs that have not varied yet, and may use categories that no run
//! has had.

use ofr_data::{
    ColumnKind, ColumnReading, Dataset, InputColumn, Notice, Role, Roles, Schema, Table, find_name, new_labels,
};

use super::Campaign;
use crate::domain::distinct;
use crate::error::{Error, listed};
use crate::space::{Restriction, Space};
use crate::value::Value;

/// The columns of `table` as the campaign means them.
pub fn schema(
    table: &Table,
    candidates: Option<&Table>,
    campaign: &Campaign,
    notes: &mut Vec<Notice>,
) -> Result<Schema, Error> {
    let targets = responses(table, candidates, campaign)?;
    let dataset = table.dataset(&Roles { targets, ..campaign.roles.clone() })?;
    notes.extend_from_slice(&dataset.notes);
    let mut schema = Schema { inputs: Vec::new(), ..dataset.schema.clone() };
    let (named, mut asked_for) = (table.names_of(&campaign.roles.inputs)?, Vec::new());
    for reading in &dataset.readings {
        let restrictions = restrictions_of(&campaign.space, table, &reading.name);
        let is_asked_for = !restrictions.is_empty() || named.contains(&reading.name);
        if is_asked_for || candidates.is_some_and(|candidates| has_column(candidates, &reading.name)) {
            asked_for.push(&reading.name);
        }
        let Some(mut kind) = kind_of_input(reading, is_asked_for, notes) else { continue };
        if let ColumnKind::Category { levels } = &mut kind {
            levels.extend(new_labels(levels, table.labels(&reading.name)?));
            let offered = candidates.and_then(|candidates| candidates.labels(&reading.name).ok());
            levels.extend(new_labels(levels, offered.unwrap_or_default()));
            let stated = restrictions.iter().flat_map(|restriction| restriction.values()).map(Value::text);
            let new = new_labels(levels, stated.collect());
            if !new.is_empty() {
                let (name, new, known) = (&reading.name, listed(&new), listed(levels));
                notes.push(format!("in {name:?}, no run has had {new} yet; the runs have {known}").into());
            }
            levels.extend(new);
        }
        schema.inputs.push(InputColumn { name: reading.name.clone(), kind });
    }
    drop_further_responses(&mut schema, &dataset, &asked_for, notes);
    Ok(schema)
}

/// The targets, the columns with specs, and those with goals unless something shows them to be inputs.
fn responses(table: &Table, candidates: Option<&Table>, campaign: &Campaign) -> Result<Vec<String>, Error> {
    let Campaign { goals, space, roles, .. } = campaign;
    let targets = table.names_of(&roles.targets)?;
    let with_specs = table.names_of(&goals.specs.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>())?;
    let with_goals = table.names_of(&goals.aims.iter().filter_map(|(name, _)| name.clone()).collect::<Vec<_>>())?;
    let named_inputs = table.names_of(&roles.inputs)?;
    // Targets may also be only the further responses, which must not pass for inputs.
    let are_targets_all = with_specs.iter().all(|name| targets.contains(name))
        && with_specs.iter().chain(&with_goals).any(|name| targets.contains(name));
    // Candidates show what can be set, unless they come with their responses.
    let settings = candidates.filter(|own| with_specs.iter().any(|name| !has_column(own, name)));

    let mut responses = targets;
    responses.extend(with_specs);
    for name in with_goals {
        let is_input = are_targets_all
            || named_inputs.contains(&name)
            || settings.is_some_and(|own| has_column(own, &name))
            || !restrictions_of(space, table, &name).is_empty();
        if !is_input {
            responses.push(name);
        }
    }
    if responses.is_empty() { Err(Error::NoResponse) } else { Ok(responses) }
}

/// `None` if the column is no input.
fn kind_of_input(reading: &ColumnReading, is_asked_for: bool, notes: &mut Vec<Notice>) -> Option<ColumnKind> {
    let name = &reading.name;
    match (reading.role, &reading.kind) {
        (Role::Input | Role::Constant, Some(ColumnKind::Date | ColumnKind::TimeOfDay)) if !is_asked_for => {
            notes.push(format!("column {name:?} is left out: it says when a run was made").into());
            None
        }
        (Role::Input | Role::Constant, kind) => kind.clone(),
        // In a few runs, a category may not have repeated yet.
        (Role::Identifier, _) if is_asked_for => Some(ColumnKind::Category { levels: Vec::new() }),
        (Role::RowCounter, kind) if is_asked_for => kind.clone(),
        (Role::Identifier | Role::RowCounter, _) => {
            notes.push(format!("column {name:?} is {}", reading.role).into());
            None
        }
        _ => None,
    }
}

/// Tables mostly hold their inputs first, so a column after a response may well be another. It is taken for one if it has
/// more distinct values than any input before it, since settings repeat, or if all of those are restricted and it is not.
fn drop_further_responses(schema: &mut Schema, dataset: &Dataset, asked_for: &[&String], notes: &mut Vec<Notice>) {
    let (mut early, mut late, mut has_passed_response) = (Vec::new(), Vec::new(), false);
    for reading in &dataset.readings {
        has_passed_response |= reading.role == Role::Target && !early.is_empty();
        let input = dataset.schema.inputs.iter().position(|own| own.name == reading.name);
        let Some(input) = input.filter(|_| schema.inputs.iter().any(|own| own.name == reading.name)) else { continue };
        let n_values = distinct(dataset.inputs.column(input).to_vec()).len();
        if !has_passed_response {
            early.push((&reading.name, n_values));
        } else if reading.kind == Some(ColumnKind::Number) && !asked_for.contains(&&reading.name) {
            late.push((&reading.name, n_values));
        }
    }
    let are_all_restricted = early.iter().all(|(name, _)| asked_for.contains(name));
    for (name, n_values) in late {
        let note = if are_all_restricted || early.iter().all(|early| n_values > early.1) {
            schema.inputs.retain(|input| input.name != *name);
            format!("column {name:?} is left out: it looks like a further response; if it can be set, give it a range")
        } else {
            format!(
                "column {name:?} follows a response, but is taken as an input; if it is measured, name it as a target"
            )
        };
        notes.push(note.into());
    }
}

fn restrictions_of<'a>(space: &'a Space, table: &Table, column: &str) -> Vec<&'a Restriction> {
    let is_own = |name: &str| find_name(table.names(), name, "column").is_ok_and(|at| table.names()[at] == column);
    space.restrictions.iter().filter(|(name, _)| is_own(name)).map(|(_, restriction)| restriction).collect()
}

pub fn has_column(table: &Table, name: &str) -> bool {
    find_name(table.names(), name, "column").is_ok()
}
