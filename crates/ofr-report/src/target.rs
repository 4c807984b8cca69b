//! All that a fit's page says of one target.

use ndarray::Array2;
use ofr_core::Fit;
use ofr_data::{ColumnKind, significant};
use ofr_model::{Score, Summary, Test, Verdict};

use crate::effects::Effects;
use crate::figures::{self, Figure};
use crate::inputs::{self, KeyedFigure};
use crate::text::{NAME_WIDTH, shortened};
use crate::{equation, errors};

/// How far the model of one target can be trusted.
pub struct Lead {
    pub headline: String,
    /// A class of the style sheet.
    pub tone: &'static str,
    pub explanation: String,
    pub warnings: Vec<String>,
    pub numbers: Vec<Number>,
}

pub struct Number {
    pub label: &'static str,
    pub value: String,
    pub detail: String,
}

/// One target's charts and tables.
pub struct Details {
    pub name: String,
    pub finding: String,
    pub importance: Figure,
    pub interactions: Vec<KeyedFigure>,
    /// The inputs of the strongest interaction.
    pub pair: Option<[usize; 2]>,
    pub equation: Vec<String>,
    /// Whether any of its terms is a category's.
    pub has_categories: bool,
    pub effects: Vec<Figure>,
    pub errors: Vec<Figure>,
    pub worst_rows: Vec<[String; 4]>,
    /// Which file their lines are in.
    pub their_table: &'static str,
    pub rescaling: Option<String>,
    /// The multipliers and the convergence.
    pub search: Vec<Figure>,
}

impl Lead {
    pub fn new(fit: &Fit, target: usize) -> Self {
        let (schema, summary) = (fit.model.schema(), &fit.model.responses()[target].summary);
        let name = shortened(&schema.targets[target], NAME_WIDTH);
        let mut warnings = Vec::new();
        for notice in fit.model.giveaways(target) {
            warnings.push(format!("{}. If it is not, fit again without it.", shortened(&notice.text, 3 * NAME_WIDTH)));
        }
        let tone = match summary.verdict {
            Verdict::NoSkill | Verdict::ConstantTarget => "bad",
            Verdict::NotTested | Verdict::TooFewRows => "doubtful",
            _ if !warnings.is_empty() => "doubtful",
            _ => "good",
        };
        warnings.extend(summary.mostly_missing_text());
        let explanation = summary.explanation().join(" ");
        Self { headline: summary.headline(&name), tone, explanation, warnings, numbers: numbers(summary) }
    }
}

impl Details {
    /// From a sample of the table's `rows`, and the kind of its `clock` if it has one. `n_shown` targets share the page.
    pub fn new(fit: &Fit, target: usize, rows: &Array2<f64>, clock: Option<&ColumnKind>, n_shown: usize) -> Self {
        let (model, diagnostics) = (&fit.model, &fit.diagnostics[target]);
        let (columns, response) = (&model.schema().inputs, &model.responses()[target]);
        let (summary, mut effects) = (&response.summary, Effects::of(model, target, rows));
        if summary.verdict == Verdict::NoSkill {
            effects.interactions.clear();
        }
        let error = summary.held_out.as_ref().map_or(summary.validation_rmse, |score| score.rmse);
        let terms = diagnostics.equation.as_deref().unwrap_or_default();
        Self {
            name: shortened(&model.schema().targets[target], NAME_WIDTH),
            finding: match summary.verdict {
                Verdict::ConstantTarget => "No input matters to what never varies.".to_owned(),
                Verdict::NoSkill => "The model does not clearly beat the mean, so this may be chance.".to_owned(),
                _ => inputs::finding(columns, summary, &effects.interactions),
            },
            importance: inputs::importance(columns, summary, &diagnostics.importance_ranges),
            interactions: effects.interactions.iter().map(|own| inputs::interaction(columns, own)).collect(),
            pair: effects.interactions.first().map(|interaction| interaction.inputs),
            equation: equation::terms(model, terms, error),
            has_categories: terms.iter().flat_map(|term| &term.factors).any(|factor| factor.level.is_some()),
            effects: inputs::effects(columns, &effects.main),
            errors: errors::figures(diagnostics, clock, n_shown),
            worst_rows: errors::worst_rows(&diagnostics.held_out),
            their_table: if summary.test == Test::GivenRows { "test table" } else { "table" },
            rescaling: summary.rescaling_text(),
            search: inputs::multipliers(columns, summary)
                .into_iter()
                .chain(figures::convergence(&diagnostics.history))
                .collect(),
        }
    }
}

fn numbers(summary: &Summary) -> Vec<Number> {
    let in_units = |value: f64| significant(value, 3);
    let range = |low: String, high: String| format!("95% range {low}\u{a0}to\u{a0}{high}");
    let Some(score @ Score { rmse_range, r2_range, .. }) = &summary.held_out else {
        let detail = "flatters the model: the search minimized it".to_owned();
        let number = Number { label: "Validation RMSE", value: in_units(summary.validation_rmse), detail };
        return Vec::from_iter((summary.verdict != Verdict::ConstantTarget).then_some(number));
    };
    let [r2, r2_low, r2_high] = [score.r2, r2_range.0, r2_range.1].map(|value| score.spell_r2(value));
    let [rmse, rmse_low, rmse_high] = [score.rmse, rmse_range.0, rmse_range.1].map(in_units);
    vec![
        Number { label: "Held-out RMSE", value: rmse, detail: range(rmse_low, rmse_high) },
        Number { label: "Mean absolute error", value: in_units(score.mae), detail: "the average miss".to_owned() },
        Number { label: "Held-out R²", value: r2, detail: range(r2_low, r2_high) },
    ]
}
