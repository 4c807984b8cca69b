//! `ofr evaluate`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::Args;
use ofr_core::{Control, Data, Evaluation, Folds};
use ofr_data::{Dataset, significant};
use serde_json::{Value, json};

use crate::job::{Job, cached_checkpoint};
use crate::options::read_text;
use crate::{summary, terminal};

/// Cross-validate the whole fit, with raw, standardized and rescaled inputs
#[derive(Args)]
#[command(next_display_order = 1)]
#[command(after_help = "Example:\n  ofr evaluate runs.csv --target roundness --folds 10 --preset quick")]
pub struct Evaluate {
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = clap::value_parser!(u16).range(2..=1000))]
    folds: u16,
    /// Each split's test rows, counted from 0, such as [[0, 3], [1, 2]]
    #[arg(long, value_name = "FILE.json", conflicts_with = "folds")]
    splits: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    job: Job,
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        let began = Instant::now();
        let settings = self.job.searching.settings()?;
        let folds = match &self.splits {
            None => Folds::Count(self.folds.into()),
            Some(path) => Folds::Given(serde_json::from_str(&read_text(path)?).with_context(|| {
                format!("{} must hold a list of test rows for each split, such as [[0, 3], [1, 2]]", path.display())
            })?),
        };
        let table = self.job.read_table()?;
        let name = format!("evaluate-{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&folds));
        let checkpoint = cached_checkpoint(&name, Data::new(&table), &settings);
        let evaluations =
            self.job.run(began, checkpoint, |control| ofr_core::evaluate(&table, &folds, &settings, control))?;
        terminal::notify(evaluations.iter().any(|evaluation| evaluation.was_cut).then_some(Control::CUT_NOTICE));

        let by_target = evaluations.chunk_by(|a, b| a.target == b.target);
        if self.json {
            let mut json = summary::by_target(by_target.map(|own| target_as_json(&table, own)).collect());
            json["rows"] = table.n_rows().into();
            json["seconds"] = began.elapsed().as_secs_f64().into();
            return terminal::print(format_args!("{json:#}"));
        }
        terminal::print(by_target.map(|own| target_as_text(&table, own)).collect::<Vec<_>>().join("\n\n"))
    }
}

fn target_as_text(table: &Dataset, evaluations: &[Evaluation]) -> String {
    let (name, n_folds) = (&table.schema.targets[evaluations[0].target], evaluations[0].folds.len());
    let header = ["inputs", "RMSE", "R²"].map(String::from);
    let rows = terminal::columns([header].into_iter().chain(evaluations.iter().map(as_row)));
    format!("The error of {}, as mean ± deviation over {n_folds} folds\n\n{rows}", terminal::printable(name))
}

fn target_as_json(table: &Dataset, evaluations: &[Evaluation]) -> Value {
    let target = evaluations[0].target;
    let mut json = json!({"target": table.schema.targets[target], "rows": table.response(target).n_rows()});
    for evaluation in evaluations {
        json[evaluation.variant.name()] = as_json(evaluation);
    }
    json
}

fn as_row(evaluation: &Evaluation) -> [String; 3] {
    let rmse = evaluation.over_folds(|score| score.rmse);
    let rmse = rmse.map(|(mean, deviation)| format!("{} ± {}", significant(mean, 4), significant(deviation, 2)));
    let r2 = evaluation.over_folds(|score| score.r2).map(|(mean, deviation)| format!("{mean:.4} ± {deviation:.4}"));
    [evaluation.variant.name().to_owned(), rmse.unwrap_or("diverged".into()), r2.unwrap_or_default()]
}

fn as_json(evaluation: &Evaluation) -> Value {
    let (rmse, rmse_deviation) = evaluation.over_folds(|score| score.rmse).unzip();
    let (r2, r2_deviation) = evaluation.over_folds(|score| score.r2).unzip();
    json!({"rmse": rmse, "rmse_deviation": rmse_deviation, "r2": r2, "r2_deviation": r2_deviation, "folds": evaluation.folds})
}
