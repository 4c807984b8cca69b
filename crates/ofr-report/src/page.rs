//! What the page says. Its layout is in `templates`.

use askama::Template;
use ofr_core::Fit;
use ofr_data::significant;
use ofr_data::{ColumnReading, Dataset, Role};
use ofr_model::{Score, Summary, Verdict};

use crate::figures::{self, Figure};
use crate::text::{counted, shortened};

const MOST_COLUMNS: usize = 200;
const MOST_NOTES: usize = 20;
const NAME_WIDTH: usize = 120;
const COMMAND_BYTES: usize = 100_000;

/// The report of `fit`, which was made from `table`: one HTML document of under 2 MB, with no script and no link.
///
/// `command` is shown as the way to repeat the run, unless it is empty.
pub fn page(fit: &Fit, table: &Dataset, command: &str) -> String {
    let (model, summary) = (&fit.model, fit.model.summary());
    let without_target = (table.rows_without_target > 0)
        .then(|| format!("{} left out for lack of a target", counted(table.rows_without_target, "row")));
    let notes = without_target.iter().chain(table.notes.iter().map(|note| &note.text)).take(MOST_NOTES);
    let page = Page {
        target: shortened(&model.schema().targets[0], NAME_WIDTH),
        facts: [
            counted(summary.rows, "row"),
            counted(model.schema().inputs.len(), "input"),
            counted(model.n_networks(), "network"),
            counted(model.n_parameters(), "parameter"),
        ],
        verdict: summary.verdict_text(),
        tone: tone(summary.verdict),
        held_out: summary.held_out.as_ref().map(|score| counted(score.rows, "held-out row")),
        headlines: headlines(summary),
        errors: figures::errors(fit),
        inputs: figures::inputs(model),
        effects: figures::effects(fit),
        convergence: figures::convergence(&fit.diagnostics[0].history),
        work: format!(
            "The search scored {} with seed {}. All trainings together took {}.",
            counted(fit.evaluations, "candidate"),
            summary.seed,
            counted(fit.epochs_trained.round() as usize, "epoch")
        ),
        was_cut: fit.was_cut,
        columns: columns(&table.readings),
        n_other_columns: table.readings.len().saturating_sub(MOST_COLUMNS),
        notes: notes.map(|note| shortened(note, 1000)).collect(),
        command: if command.len() <= COMMAND_BYTES { command } else { "# The command is too long to show." },
    };
    page.render().expect("writing into a string cannot fail")
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    target: String,
    facts: [String; 4],
    verdict: String,
    tone: &'static str,
    held_out: Option<String>,
    headlines: Vec<Headline>,
    errors: Vec<Figure>,
    inputs: Vec<Figure>,
    effects: Vec<Figure>,
    convergence: Option<Figure>,
    work: String,
    was_cut: bool,
    columns: Vec<Column>,
    n_other_columns: usize,
    notes: Vec<String>,
    command: &'a str,
}

struct Headline {
    label: &'static str,
    value: String,
    detail: String,
}

struct Column {
    name: String,
    kind: String,
    missing: usize,
    role: Role,
}

/// A class of the style sheet.
fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Helped | Verdict::NoClearEffect | Verdict::NotCompared => "good",
        Verdict::Hurt | Verdict::NotTested | Verdict::TooFewRows => "doubtful",
        Verdict::NoSkill | Verdict::ConstantTarget => "bad",
    }
}

fn headlines(summary: &Summary) -> Vec<Headline> {
    let in_units = |value: f64| significant(value, 3);
    let plain = |label, value, detail: &str| Headline { label, value: in_units(value), detail: detail.to_owned() };
    let Some(own) = &summary.held_out else {
        return vec![plain("Validation RMSE", summary.validation_rmse, "flatters the model: the search minimized it")];
    };
    let ranged = |label, value, (low, high), show: &dyn Fn(f64) -> String| Headline {
        label,
        value: show(value),
        detail: format!("95% range {}\u{a0}to\u{a0}{}", show(low), show(high)),
    };
    let rmse = |label, score: &Score| ranged(label, score.rmse, score.rmse_range, &in_units);
    let own = [
        rmse("Held-out RMSE", own),
        plain("Mean absolute error", own.mae, "the average miss"),
        ranged("Held-out R²", own.r2, own.r2_range, &|value| own.spell_r2(value)),
    ];
    own.into_iter().chain(summary.baseline.as_ref().map(|score| rmse("RMSE without rescaling", score))).collect()
}

/// In the table's order. Of a wide table, those that could surprise its owner are kept first.
fn columns(readings: &[ColumnReading]) -> Vec<Column> {
    let mut shown: Vec<_> = readings.iter().enumerate().collect();
    shown.sort_by_key(|(_, column)| (column.role != Role::Target, column.role == Role::Input, column.missing == 0));
    shown.truncate(MOST_COLUMNS);
    shown.sort_by_key(|&(position, _)| position);
    let column = |(_, reading): (usize, &ColumnReading)| Column {
        name: shortened(&reading.name, NAME_WIDTH),
        kind: reading.kind.as_ref().map(ToString::to_string).unwrap_or_default(),
        missing: reading.missing,
        role: reading.role,
    };
    shown.into_iter().map(column).collect()
}
