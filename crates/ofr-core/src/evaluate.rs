//! Cross-validation of the whole fit, search included.

use ndarray::Axis;
use ofr_data::transform::{Scaling, mean_and_deviation};
use ofr_data::{Dataset, Split, Splitter};
use serde::Serialize;

use crate::run::thread_pool;
use crate::screen::screen;
use crate::seed::derive;
use crate::{Control, Data, Error, Model, Settings, fit};

/// How to divide the rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Folds {
    /// Into this many, which keep related rows together. Those of a log each test on later rows.
    Count(usize),
    /// Each list holds one split's test rows, as positions from 0 among the file's data rows. All others train.
    Given(Vec<Vec<usize>>),
}

/// How the inputs reach the networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// As they are.
    Raw,
    /// Centred and scaled, with every multiplier at 1.
    Standardized,
    /// With searched multipliers.
    Rescaled,
}

/// The errors of one variant, for one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The target's position among the table's targets.
    pub target: usize,
    /// The variant.
    pub variant: Variant,
    /// One for each fold; `None` where every training diverged.
    pub folds: Vec<Option<FoldScore>>,
    /// Whether the deadline cut some of its fits.
    pub was_cut: bool,
}

/// The error on one fold's test rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FoldScore {
    /// The root mean squared error.
    pub rmse: f64,
    /// The share of the variance that is explained.
    pub r2: f64,
}

impl Variant {
    const ALL: [Self; 3] = [Self::Raw, Self::Standardized, Self::Rescaled];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Standardized => "standardized",
            Self::Rescaled => "rescaled",
        }
    }

    fn settings(self, settings: &Settings) -> Settings {
        let scaling = match (self, settings.scaling) {
            (Self::Raw, _) => Scaling::Raw,
            (Self::Standardized, Scaling::Raw) => Scaling::Standard,
            (_, scaling) => scaling,
        };
        Settings { scaling, rescale: self == Self::Rescaled, ..settings.clone() }
    }
}

impl Evaluation {
    /// The mean and the population deviation of a figure over the folds, unless one diverged.
    pub fn over_folds(&self, figure: impl Fn(&FoldScore) -> f64) -> Option<(f64, f64)> {
        let figures: Option<Vec<_>> = self.folds.iter().map(|score| score.as_ref().map(&figure)).collect();
        figures.map(|figures| mean_and_deviation(&figures))
    }

    /// Runs the next of `n_fits` fits, with its share of the progress and of the time that is left.
    fn add_fold(
        &mut self,
        [train, test]: [&Dataset; 2],
        settings: &Settings,
        control: &Control,
        (n_done, n_fits): (usize, usize),
    ) -> Result<(), Error> {
        let settings = self.variant.settings(settings);
        match control
            .share(n_done, n_fits, Some(self.variant.name()), |control| fit(Data::new(train), &settings, control))
        {
            Ok(fitted) => {
                self.was_cut |= fitted.was_cut;
                self.folds.push(Some(score(&fitted.model, test)?));
            }
            Err(Error::Network(ofr_nn::Error::Diverged)) => self.folds.push(None),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Fits each [`Variant`] afresh in each fold, for one target after the other. The fits share a deadline's time evenly.
pub fn evaluate(
    table: &Dataset,
    folds: &Folds,
    settings: &Settings,
    control: &Control,
) -> Result<Vec<Evaluation>, Error> {
    // All are planned first, so that a fault in the last target's splits costs no time.
    let mut plans = Vec::new();
    for target in 0..table.targets.len() {
        plans.push(splits(&table.response(target), folds, settings, control)?);
    }
    let n_fits = Variant::ALL.len() * plans.iter().map(Vec::len).sum::<usize>();
    let (mut evaluations, mut n_done) = (Vec::new(), 0);
    for (target, splits) in plans.iter().enumerate() {
        let table = table.response(target);
        let mut own = Variant::ALL.map(|variant| Evaluation { target, variant, folds: Vec::new(), was_cut: false });
        for split in splits {
            let (train, test) = (table.select(&split.train), table.select(&split.test));
            for evaluation in &mut own {
                evaluation.add_fold([&train, &test], settings, control, (n_done, n_fits))?;
                n_done += 1;
            }
        }
        evaluations.extend(own);
    }
    Ok(evaluations)
}

fn score(model: &Model, test: &Dataset) -> Result<FoldScore, Error> {
    // A log's clock is among the table's inputs, but not among the model's.
    let is_taken = |&at: &usize| model.schema().inputs.contains(&test.schema.inputs[at]);
    let taken: Vec<usize> = (0..test.schema.inputs.len()).filter(is_taken).collect();
    let predicted = model.predict(test.inputs.select(Axis(1), &taken).view())?;
    Ok(FoldScore { rmse: ofr_data::rmse(test.target(), &predicted), r2: ofr_data::r2(test.target(), &predicted) })
}

fn splits(table: &Dataset, folds: &Folds, settings: &Settings, control: &Control) -> Result<Vec<Split>, Error> {
    match folds {
        Folds::Count(count) => {
            let rows: Vec<_> = (0..table.n_rows()).collect();
            let splitter = match thread_pool(control.threads)?.install(|| screen(table, settings)).log {
                Some(log) => Splitter::new(&Dataset { times: Some(log.times), ..table.clone() }),
                None => Splitter::new(table),
            };
            Ok(splitter.folds(&rows, *count, derive(settings.seed, "evaluation", 0))?)
        }
        Folds::Given(lists) if lists.is_empty() => Err(Error::NoSplits),
        Folds::Given(lists) => (1..).zip(lists).map(|(number, list)| given(table, number, list)).collect(),
    }
}

fn given(table: &Dataset, number: usize, test_rows: &[usize]) -> Result<Split, Error> {
    let mut is_tested = vec![false; table.n_rows() + table.rows_without_target];
    let last = is_tested.len() - 1;
    for &row in test_rows {
        *is_tested.get_mut(row).ok_or(Error::NoSuchRow { split: number, row, last })? = true;
    }
    let (test, train): (Vec<_>, Vec<_>) =
        (0..table.n_rows()).partition(|&row| is_tested.get(table.source_rows[row]) == Some(&true));
    if test.is_empty() || train.is_empty() {
        return Err(Error::OneSidedSplit { split: number, target: table.schema.targets[0].clone() });
    }
    Ok(Split { train, test })
}
