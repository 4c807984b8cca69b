//! What the page says. Its layout is in `templates`.

use askama::Template;
use ofr_core::{Fit, Model};
use ofr_data::{ColumnKind, ColumnReading, Dataset, Role};
use ofr_model::Learner;

use crate::live::{Live, Opening};
use crate::target::{Details, Lead};
use crate::text::{NAME_WIDTH, counted, listed, shortened, shown_command};
use crate::{rows, typical};

const MOST_TARGETS: usize = 12;
const MOST_COLUMNS: usize = 200;
const MOST_NOTES: usize = 20;
/// The levels of the intervals: the usual one, and those that fewer held-out rows allow.
const LEVELS: [f64; 3] = [0.9, 0.8, 0.5];

/// The report of `fit`, which was made from `table`: one HTML document that holds the model and fetches nothing.
///
/// `command` is shown as the way to repeat the run, unless it is empty.
pub fn page(fit: &Fit, table: &Dataset, command: &str) -> String {
    let (model, schema) = (&fit.model, fit.model.schema());
    let n_shown = schema.targets.len().min(MOST_TARGETS);
    let rows = rows::sampled(table, schema);
    let clock = clock(fit, table);
    let targets: Vec<_> = (0..n_shown).map(|target| Details::new(fit, target, &rows, clock, n_shown)).collect();
    let opening = Opening {
        start: &typical::settings(model, &rows),
        choices: &[],
        ends: Some(typical::ends(model, &rows)),
        specs: vec![(f64::NEG_INFINITY, f64::INFINITY); schema.targets.len()],
        target: 0,
        pair: targets[0].pair,
        levels: &LEVELS,
    };
    let mut notes = Vec::new();
    if table.rows_without_target > 0 {
        notes.push(format!("{} left out for lack of a target", counted(table.rows_without_target, "row")));
    }
    notes.extend(table.notes.iter().take(MOST_NOTES).map(|note| shortened(&note.to_string(), 1000)));
    notes.extend(fit.notices.iter().take(MOST_NOTES).map(|note| shortened(note, 1000)));
    let page = Page {
        title: shortened(&listed(&schema.targets), NAME_WIDTH),
        facts: [counted(table.n_rows(), "row"), counted(schema.inputs.len(), "input")],
        leads: (0..schema.targets.len()).map(|target| Lead::new(fit, target)).collect(),
        was_cut: fit.was_cut,
        live: Live::new(model, &opening),
        targets,
        work: format!("{} {}", candidates(fit, n_shown), members(model)),
        columns: columns(&table.readings, &fit.clocks),
        n_other_columns: table.readings.len().saturating_sub(MOST_COLUMNS),
        notes,
        command: shown_command(command),
    };
    page.render().expect("writing into a string cannot fail")
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: String,
    facts: [String; 2],
    leads: Vec<Lead>,
    was_cut: bool,
    targets: Vec<Details>,
    live: Live,
    work: String,
    columns: Vec<Column>,
    n_other_columns: usize,
    notes: Vec<String>,
    command: &'a str,
}

struct Column {
    name: String,
    kind: String,
    missing: usize,
    role: Role,
}

/// What orders a log's rows: the column that the user named, or else the one that the fit found.
fn clock<'a>(fit: &Fit, table: &'a Dataset) -> Option<&'a ColumnKind> {
    let named = table.readings.iter().find(|reading| reading.role == Role::Time);
    let found = table.readings.iter().find(|reading| Some(&reading.name) == fit.clocks.first());
    named.or(found)?.kind.as_ref()
}

/// How many were scored, and how many of them the charts of the convergence show.
fn candidates(fit: &Fit, n_shown: usize) -> String {
    let lasts = fit.diagnostics.iter().take(n_shown).filter_map(|diagnostics| diagnostics.history.last());
    let n_charted: usize = lasts.map(|last| last.evaluations).sum();
    let scored =
        format!("The search scored {} with seed {}", counted(fit.evaluations, "candidate"), fit.model.summary().seed);
    match fit.evaluations.saturating_sub(n_charted) {
        n_others if n_others == 0 || n_charted == 0 => format!("{scored}."),
        n_others => format!(
            "{scored}: the {} whose convergence is shown, and {} on other rows or of other kinds.",
            counted(n_charted, "network"),
            counted(n_others, "candidate")
        ),
    }
}

fn members(model: &Model) -> String {
    let mut counts = [(0, "network"), (0, "tree"), (0, "kernel centre")];
    for member in model.responses().iter().flat_map(|response| response.mean.members()) {
        match &member.learner {
            Learner::Network(_) => counts[0].0 += 1,
            Learner::Forest(forest) => counts[1].0 += forest.trees.len(),
            Learner::Centres(centres) => counts[2].0 += centres.weights.len(),
        }
    }
    let kinds: Vec<_> =
        counts.into_iter().filter(|kind| kind.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
    if kinds.is_empty() {
        return "The model is a constant.".to_owned();
    }
    format!("The model has {} in {}.", counted(model.n_parameters(), "parameter"), listed(&kinds))
}

/// In the table's order. Of a wide table, those that could surprise its owner are kept first.
fn columns(readings: &[ColumnReading], clocks: &[String]) -> Vec<Column> {
    let mut shown: Vec<_> = readings.iter().enumerate().collect();
    shown.sort_by_key(|(_, column)| (column.role != Role::Target, column.role == Role::Input, column.missing == 0));
    shown.truncate(MOST_COLUMNS);
    shown.sort_by_key(|&(position, _)| position);
    let column = |(_, reading): (usize, &ColumnReading)| Column {
        name: shortened(&reading.name, NAME_WIDTH),
        kind: reading.kind.as_ref().map(ToString::to_string).unwrap_or_default(),
        missing: reading.missing,
        role: if clocks.contains(&reading.name) { Role::Time } else { reading.role },
    };
    shown.into_iter().map(column).collect()
}
