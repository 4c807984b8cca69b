//! Gives a table's columns their roles, and joins them into a dataset.

use ndarray::Array2;

use crate::cell::{Markers, key};
use crate::combination::is_combination;
use crate::convert::{Context, Converted};
use crate::dataset::unknown_notice;
use crate::infer::Wish;
use crate::metrics::mean;
use crate::transform::known;
use crate::{
    CellProblem, ColumnKind, ColumnReading, Dataset, Description, Error, InputColumn, Notation, Notice, Role, Roles,
    Schema, Table, TableProblem, TargetReading, far, summary,
};

/// A dataset in the making.
struct Parts<'a> {
    readings: Vec<ColumnReading>,
    /// With their columns.
    inputs: Vec<(usize, Converted<'a>)>,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    /// By column.
    notations: Vec<(usize, Notation)>,
    notes: Vec<Notice>,
}

/// The rows of measurements that have any target, and each target's values there.
#[derive(Default)]
struct Outcome {
    rows: Vec<usize>,
    rows_without_target: usize,
    values: Vec<Vec<f64>>,
    notations: Vec<(usize, Notation)>,
    notes: Vec<Notice>,
}

/// The columns that the user named.
struct Named {
    targets: Vec<usize>,
    inputs: Vec<usize>,
    categories: Vec<usize>,
    /// The columns that are no inputs. One may both group and order the rows.
    roles: Vec<(usize, Role)>,
}

impl Table {
    /// The rows that have a target, with every column that a model can learn from as an input.
    pub fn dataset(&self, roles: &Roles) -> Result<Dataset, Error> {
        let named = self.named(roles)?;
        let (context, outcome) = self.survey(&named)?;
        if let Some(empty) = outcome.values.iter().position(|values| values.iter().all(|value| value.is_nan())) {
            return Err(self.no_target(&named.targets[empty..=empty]));
        }
        let parts = self.parts(&named, &outcome.rows, &context)?;
        if parts.inputs.is_empty() {
            let columns = parts.readings.iter().take(10).map(|reading| (reading.name.clone(), reading.role)).collect();
            return Err(self.error(TableProblem::NoInput { rows: outcome.rows.len(), columns }));
        }
        let mut schema = Schema {
            targets: named.targets.iter().map(|&target| self.names[target].clone()).collect(),
            missing: Markers::new(&self.options.missing).spellings(),
            headerless_width: self.header.is_none().then_some(self.columns.len()),
            ..Schema::default()
        };
        for (index, converted) in &parts.inputs {
            let ColumnReading { name, kind, .. } = &parts.readings[*index];
            schema.inputs.extend(kind.clone().map(|kind| InputColumn { name: name.clone(), kind }));
            schema.notations.insert(name.clone(), converted.notation.clone());
        }
        for (index, notation) in parts.notations.iter().chain(&outcome.notations) {
            schema.notations.insert(self.names[*index].clone(), notation.clone());
        }
        Ok(self.join(schema, parts, &outcome))
    }

    /// A validation or test table, read with the training table's columns, notations and category codes.
    pub fn dataset_like(&self, schema: &Schema) -> Result<Dataset, Error> {
        let located = self.locate(schema, true)?;
        let context = Context::like(self, schema, &located);
        let targets = &located[schema.inputs.len()..];
        let (rows, notes) = summary::data_rows(self, &context);
        let outcome = self.outcome(targets, Outcome { rows, notes, ..Outcome::default() }, &context)?;
        let mut parts = self.no_parts();
        for &target in targets {
            parts.readings[target] =
                self.reading(target, Role::Target, Some(ColumnKind::Number), &Converted::default());
        }
        for (input, &index) in schema.inputs.iter().zip(&located) {
            let cells = self.cells(index, &outcome.rows, &context);
            let converted = cells.convert(&input.kind)?;
            cells.check_magnitude(&converted.values)?;
            parts.readings[index] = self.reading(index, Role::Input, Some(input.kind.clone()), &converted);
            parts.inputs.push((index, converted));
        }
        Ok(self.join(schema.clone(), parts, &outcome))
    }

    /// As [`Table::dataset_like`], but some targets may have no column, and columns may give each row's time and group.
    pub fn measured_like(&self, schema: &Schema, time: Option<&str>, group: Option<&str>) -> Result<Dataset, Error> {
        let mut own = schema.clone();
        own.targets.retain(|target| self.names.iter().any(|name| key(name) == key(target)));
        let mut dataset = self.dataset_like(if own.targets.is_empty() { schema } else { &own })?;

        let roles = Roles { time: time.map(String::from), group: group.map(String::from), ..Roles::default() };
        let mut assigned = self.named(&roles)?.roles;
        // In reverse, so that a column with both roles is reported as the time.
        assigned.reverse();
        let context = Context::like(self, schema, &self.locate(schema, false)?);
        let parts = self.assigned_parts(&assigned, &dataset.source_rows, &context)?;
        for &(index, _) in &assigned {
            // An input keeps its own reading, which counts its unknown categories.
            if parts.readings[index].role == Role::Time || dataset.readings[index].role != Role::Input {
                dataset.readings[index] = parts.readings[index].clone();
            }
        }
        (dataset.times, dataset.groups) = (parts.times, parts.groups);
        Ok(dataset)
    }

    /// A model's inputs for every row, where a missing value or an unknown category is NaN, and what the user should
    /// know of them, one line each.
    pub fn inputs_like(&self, schema: &Schema) -> Result<(Array2<f64>, Vec<Notice>), Error> {
        let (rows, located) = (self.all_rows(), self.locate(schema, false)?);
        let context = Context::like(self, schema, &located);
        let columns = self.convert_like(schema, &located, &rows, &context)?;
        let notes = self.notes.iter().chain(columns.iter().flat_map(|column| &column.notes)).cloned();
        let unknown =
            schema.inputs.iter().zip(&columns).filter_map(|(input, own)| unknown_notice(&input.name, own.unknown));
        Ok((matrix(&columns, rows.len()), notes.chain(unknown).collect()))
    }

    /// How [`Table::dataset`] reads each column. It needs no target.
    pub fn describe(&self, roles: &Roles) -> Result<Description, Error> {
        let named = self.named(roles)?;
        let (context, outcome) = self.survey(&named)?;
        let mut targets = Vec::new();
        for (&index, values) in named.targets.iter().zip(&outcome.values) {
            let (target, values) = (self.names[index].clone(), known(values));
            targets.push(TargetReading { target, rows: values.len(), target_mean: mean(&values) });
        }
        let parts = self.parts(&named, &outcome.rows, &context)?;
        Ok(Description {
            rows: outcome.rows.len(),
            rows_without_target: outcome.rows_without_target,
            targets,
            notes: self.all_notes(&parts, &outcome),
            columns: parts.readings,
        })
    }

    pub(crate) fn all_rows(&self) -> Vec<usize> {
        (0..self.n_rows()).collect()
    }

    pub(crate) fn convert_like<'a>(
        &'a self,
        schema: &Schema,
        located: &[usize],
        rows: &'a [usize],
        context: &'a Context,
    ) -> Result<Vec<Converted<'a>>, Error> {
        let columns = schema.inputs.iter().zip(located);
        columns.map(|(input, &index)| self.cells(index, rows, context).convert(&input.kind)).collect()
    }

    fn named(&self, roles: &Roles) -> Result<Named, Error> {
        let (targets, inputs) = (self.find_all(&roles.targets)?, self.find_all(&roles.inputs)?);
        let mut assigned: Vec<_> = targets.iter().map(|&target| (target, Role::Target)).collect();
        for (columns, role) in [
            (Vec::from_iter(roles.group.as_ref().map(|name| self.find(name)).transpose()?), Role::Group),
            (Vec::from_iter(roles.time.as_ref().map(|name| self.find(name)).transpose()?), Role::Time),
            (self.find_all(&roles.ignore)?, Role::Ignored),
            (inputs.clone(), Role::Input),
        ] {
            for index in columns {
                let column = self.names[index].clone();
                if targets.contains(&index) {
                    return Err(self.error(TableProblem::TwoRoles { column, first: Role::Target, second: role }));
                }
                if role != Role::Input && inputs.contains(&index) {
                    return Err(self.error(TableProblem::TwoRoles { column, first: Role::Input, second: role }));
                }
                assigned.extend((role != Role::Input).then_some((index, role)));
            }
        }
        if !inputs.is_empty() {
            assigned.extend(
                (0..self.names.len()).filter(|index| !inputs.contains(index)).map(|index| (index, Role::Ignored)),
            );
        }
        Ok(Named { targets, inputs, categories: self.find_all(&self.options.categories)?, roles: assigned })
    }

    /// Finds the rows to learn from, and the numbers that stand for a missing value.
    fn survey(&self, named: &Named) -> Result<(Context, Outcome), Error> {
        let mut context = Context::new(self);
        let (rows, mut notes) = summary::data_rows(self, &context);
        notes.extend(far::mark(self, &rows, &named.categories, &mut context));
        let mut outcome = Outcome { rows, notes, ..Outcome::default() };
        if !named.targets.is_empty() {
            outcome = self.outcome(&named.targets, outcome, &context)?;
        }
        Ok((context, outcome))
    }

    /// Reads the targets in the rows of `outcome`, and leaves it with the rows that have one.
    fn outcome(&self, targets: &[usize], mut outcome: Outcome, context: &Context) -> Result<Outcome, Error> {
        if self.n_rows() == 0 {
            return Err(self.error(TableProblem::NoRows));
        }
        for &index in targets {
            let cells = self.cells(index, &outcome.rows, context).used_as(Role::Target);
            let converted = cells.convert(&ColumnKind::Number)?;
            cells.check_magnitude(&converted.values)?;
            outcome.notes.extend(converted.notes);
            outcome.notations.push((index, converted.notation));
            outcome.values.push(converted.values.into_owned());
        }
        let mut kept: Vec<usize> = (0..outcome.rows.len()).collect();
        kept.retain(|&at| outcome.values.iter().any(|values| !values[at].is_nan()));
        if kept.is_empty() {
            return Err(self.no_target(targets));
        }
        for values in &mut outcome.values {
            *values = kept.iter().map(|&at| values[at]).collect();
        }
        outcome.rows_without_target = outcome.rows.len() - kept.len();
        outcome.rows = kept.iter().map(|&at| outcome.rows[at]).collect();
        Ok(outcome)
    }

    fn no_target(&self, targets: &[usize]) -> Error {
        self.error(TableProblem::NoTarget(targets.iter().map(|&index| self.names[index].clone()).collect()))
    }

    fn no_parts<'a>(&self) -> Parts<'a> {
        let mut readings = Vec::new();
        for index in 0..self.columns.len() {
            readings.push(self.reading(index, Role::NotInModel, None, &Converted::default()));
        }
        Parts { readings, inputs: Vec::new(), groups: None, times: None, notations: Vec::new(), notes: Vec::new() }
    }

    /// Reads the columns that are no inputs.
    fn assigned_parts<'a>(
        &self,
        roles: &[(usize, Role)],
        rows: &[usize],
        context: &Context,
    ) -> Result<Parts<'a>, Error> {
        let mut parts = self.no_parts();
        // In reverse, so that a column with two roles is reported with the first.
        for &(index, role) in roles.iter().rev() {
            let cells = self.cells(index, rows, context);
            let (mut kind, mut converted) =
                ((role == Role::Target).then_some(ColumnKind::Number), Converted::default());
            if role == Role::Group {
                let levels;
                (levels, converted) = cells.categories();
                // The rows without a label are one more group.
                let codes = converted.values.iter().map(|&code| if code.is_nan() { levels.len() as f64 } else { code });
                parts.groups = Some(codes.map(|code| code as u32).collect());
            } else if role == Role::Time {
                converted = cells.convert(kind.insert(cells.value_kind().unwrap_or(ColumnKind::Date)))?;
                if let Some(at) = converted.values.iter().position(|time| time.is_nan()) {
                    return Err(self.cell_error(rows[at], index, CellProblem::NoTime));
                }
                parts.times = Some(converted.values.to_vec());
                // Otherwise nothing need be kept of a column that the model does not take, not even its name.
                let has_order = converted.notation.dates.is_some();
                parts.notations.extend(has_order.then(|| (index, converted.notation.clone())));
            }
            parts.readings[index] = self.reading(index, role, kind, &converted);
            parts.notes.append(&mut converted.notes);
        }
        Ok(parts)
    }

    fn parts<'a>(&'a self, named: &Named, rows: &'a [usize], context: &'a Context) -> Result<Parts<'a>, Error> {
        let mut parts = self.assigned_parts(&named.roles, rows, context)?;
        for index in (0..self.columns.len()).filter(|&index| named.roles.iter().all(|pair| pair.0 != index)) {
            let wish = Wish { is_category: named.categories.contains(&index), is_input: named.inputs.contains(&index) };
            let (role, kind, converted) = self.cells(index, rows, context).used_as(Role::Input).candidate(wish)?;
            parts.readings[index] = self.reading(index, role, kind, &converted);
            parts.inputs.extend((role == Role::Input).then_some((index, converted)));
        }
        parts.leave_out_combinations(named);
        Ok(parts)
    }

    fn reading(&self, index: usize, role: Role, kind: Option<ColumnKind>, converted: &Converted) -> ColumnReading {
        ColumnReading {
            name: self.names[index].clone(),
            kind,
            missing: converted.missing(),
            unknown: converted.unknown,
            role,
        }
    }

    fn all_notes(&self, parts: &Parts, outcome: &Outcome) -> Vec<Notice> {
        let of_inputs = parts.inputs.iter().flat_map(|(_, converted)| &converted.notes);
        self.notes.iter().chain(&outcome.notes).chain(&parts.notes).chain(of_inputs).cloned().collect()
    }

    fn join(&self, schema: Schema, parts: Parts, outcome: &Outcome) -> Dataset {
        let notes = self.all_notes(&parts, outcome);
        let mut readings = parts.readings;
        for (name, values) in schema.targets.iter().zip(&outcome.values) {
            if let Some(reading) = readings.iter_mut().find(|reading| reading.name == *name) {
                reading.missing = values.iter().filter(|value| value.is_nan()).count();
            }
        }
        let inputs: Vec<_> = parts.inputs.into_iter().map(|(_, converted)| converted).collect();
        Dataset {
            schema,
            inputs: matrix(&inputs, outcome.rows.len()),
            targets: outcome.values.clone(),
            groups: parts.groups,
            times: parts.times,
            rows_without_target: outcome.rows_without_target,
            source_rows: outcome.rows.clone(),
            lines: outcome.rows.iter().map(|&row| self.lines[row]).collect(),
            readings,
            notes,
        }
    }
}

impl Parts<'_> {
    fn leave_out_combinations(&mut self, named: &Named) {
        let all: Vec<&[f64]> = self.inputs.iter().map(|(_, converted)| &*converted.values).collect();
        for (index, converted) in &self.inputs {
            let reading = &mut self.readings[*index];
            let is_wanted = named.inputs.contains(index) || named.categories.contains(index);
            if !is_wanted && reading.kind.as_ref().is_some_and(|kind| is_combination(&converted.values, kind, &all)) {
                reading.role = Role::Combination;
            }
        }
        self.inputs.retain(|(index, _)| self.readings[*index].role == Role::Input);
    }
}

pub(crate) fn matrix(columns: &[Converted], n_rows: usize) -> Array2<f64> {
    let columns: Vec<&[f64]> = columns.iter().map(|column| &*column.values).collect();
    let mut cells = Vec::with_capacity(n_rows * columns.len());
    for row in 0..n_rows {
        cells.extend(columns.iter().map(|column| column[row]));
    }
    Array2::from_shape_vec((n_rows, columns.len()), cells).expect("there is a cell for each row and column")
}
