//! Runs one test: for each variant the search, then the folds and the fresh trainings with its multipliers fixed.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use ofr_core::family::{Blueprint, NetworkTask};
use ofr_core::{Control, Data, Milestone, Outcome, Problem, Progress, Runner, Settings, fit};
use ofr_data::{Dataset, Split, Splitter, r2};

use super::protocol::{Budget, N_FOLDS, N_FRESH_TRAININGS, STOPPING_SHARE, Test, Variant};
use super::rows::Rows;
use super::sample::Sample;

const BETWEEN_LOG_LINES: Duration = Duration::from_secs(30);

/// The rows and their splits, which all tests and variants share.
pub struct Lab<'a> {
    rows: &'a Rows,
    budget: Budget,
    control: Control<'a>,
    problem: Problem<'a>,
    /// The split into the training and the validation file.
    files: usize,
    /// For each fold, the split of its training rows, and the rows that it tests.
    folds: Vec<(usize, Vec<usize>)>,
}

pub struct TestResults {
    pub test: Test,
    /// Those of its OFR2 search.
    pub settings: Settings,
    pub variants: Vec<VariantResults>,
    pub seconds: f64,
}

pub struct VariantResults {
    pub variant: Variant,
    /// The recipe with the multipliers that won.
    pub blueprint: Blueprint,
    pub history: Vec<Milestone>,
    pub winner: Winner,
    pub fold_r2: Sample,
    pub fresh_validation_rmse: Sample,
    pub fresh_test_r2: Sample,
    pub epochs: f64,
}

/// The very network that the search kept, or a baseline's only one.
pub struct Winner {
    pub fitness: f64,
    pub train_r2: f64,
    pub test_r2: f64,
}

impl TestResults {
    pub fn of(&self, variant: Variant) -> &VariantResults {
        self.variants.iter().find(|results| results.variant == variant).expect("the test runs this variant")
    }
}

impl<'a> Lab<'a> {
    pub fn new(rows: &'a Rows, budget: Budget, control: Control<'a>) -> anyhow::Result<Self> {
        let ((mut problem, files), splitter) = (rows.problem(), Splitter::ungrouped(rows.n_rows()));
        let mut folds = Vec::new();
        for (seed, fold) in (1..).zip(splitter.folds(&(0..rows.n_rows()).collect::<Vec<_>>(), N_FOLDS, 0)?) {
            let Split { train, test: stopping } = splitter.hold_out(&fold.train, STOPPING_SHARE, seed)?;
            folds.push((problem.add_split(train, stopping), fold.test));
        }
        Ok(Self { rows, budget, control, problem, files, folds })
    }

    pub fn run(&self, test: Test) -> anyhow::Result<TestResults> {
        let began = Instant::now();
        let variants = test.variants().into_iter().map(|variant| self.run_variant(test, variant));
        let variants = variants.collect::<anyhow::Result<_>>()?;
        let settings = self.budget.settings(test, Variant::Ofr2);
        Ok(TestResults { test, settings, variants, seconds: began.elapsed().as_secs_f64() })
    }

    fn run_variant(&self, test: Test, variant: Variant) -> anyhow::Result<VariantResults> {
        let (Rows { train, validation, test: test_file, .. }, began) = (self.rows, Instant::now());
        let (name, last_line) = (format!("test {}, {}", test.number(), variant.name()), Mutex::new(began));
        let log = |Progress { phase, done, .. }| {
            let mut last_line = last_line.lock().expect("no holder panics");
            if last_line.elapsed() >= BETWEEN_LOG_LINES {
                *last_line = Instant::now();
                eprintln!("{name}: {phase}, {:.0}%", 100.0 * done);
            }
        };
        let control = Control { progress: Some(&log), ..self.control };

        let settings = self.budget.settings(test, variant);
        let found = fit(Data { table: train, validation: Some(validation), test: None }, &settings, &control)?;
        let summary = found.model.summary();
        let r2_on = |part: &Dataset| anyhow::Ok(r2(part.target(), &found.model.predict(part.inputs.view())?));
        let winner = Winner { fitness: summary.validation_rmse, train_r2: r2_on(train)?, test_r2: r2_on(test_file)? };

        let multipliers = summary.multipliers.clone();
        let blueprint = Blueprint { multipliers, ..Blueprint::plain(&settings, train.inputs.ncols()) };
        let splits = self.folds.iter().map(|(split, _)| *split).chain([self.files; N_FRESH_TRAININGS]);
        let tasks: Vec<_> =
            splits.zip(0..).map(|(split, seed)| NetworkTask::new(blueprint.clone(), split, seed)).collect();
        let outcomes = Runner::new(&self.problem, &control)?.run(&tasks)?;
        let (of_folds, fresh) = outcomes.split_at(N_FOLDS);
        let fold_r2 = of_folds.iter().zip(&self.folds).map(|(outcome, (_, rows))| self.r2_of(outcome, rows));
        let test_rows: Vec<_> = (self.rows.n_rows() - test_file.n_rows()..self.rows.n_rows()).collect();

        eprintln!("{name}: done in {:.0} s", began.elapsed().as_secs_f64());
        Ok(VariantResults {
            variant,
            blueprint,
            history: found.diagnostics[0].history.clone(),
            winner,
            fold_r2: Sample(fold_r2.collect()),
            fresh_validation_rmse: Sample(fresh.iter().map(|outcome| outcome.rmse.unwrap_or(f64::NAN)).collect()),
            fresh_test_r2: Sample(fresh.iter().map(|outcome| self.r2_of(outcome, &test_rows)).collect()),
            epochs: found.epochs_trained + outcomes.iter().map(|outcome| outcome.epochs).sum::<f64>(),
        })
    }

    fn r2_of(&self, outcome: &Outcome, rows: &[usize]) -> f64 {
        let Some(ensemble) = &outcome.ensemble else { return f64::NAN };
        r2(&self.problem.targets_of(rows), &ensemble.predict(self.problem.inputs_of(rows).view()))
    }
}
