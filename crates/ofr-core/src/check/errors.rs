//! A model's errors on some new rows, and how large chance alone could make them if its promise held.

use std::collections::BTreeMap;

use ofr_data::transform::mean_and_deviation;
use ofr_model::{Response, Score, Summary, Test};
use serde::Serialize;

use super::chance::{Memory, effective_count, inflation, normal_limit, share_limit, variance_ratio_limit};

/// The level of the intervals whose coverage is checked.
pub const LEVEL: f64 = 0.9;

// Each limit's share of the false alarms. The bias has two sides, and heavy tails disturb it least.
const RMSE_ALARMS: f64 = 0.2;
const BIAS_ALARMS: f64 = 0.6;
const COVERAGE_ALARMS: f64 = 0.2;

// However many rows there are, the saved model differs a little from those that its fit tested.
/// The deviation of its RMSE from theirs, as a share.
const RMSE_SLACK: f64 = 0.05;
/// The deviation of its bias, in RMSEs.
const BIAS_SLACK: f64 = 0.1;
/// Its coverage is as uncertain as if it came from no more than this many errors.
const COVERAGE_SLACK_ROWS: f64 = 200.0;
/// An error below this share of the measured values is rounding, even where the promised one is 0.
const ROUNDING: f64 = 1e-12;
/// A 95% range spans this many deviations.
const DEVIATIONS_IN_RANGE: f64 = 3.92;

/// One new row, as one target's model met it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// Its line in its file.
    pub line: usize,
    /// Its time, if a column gives one.
    pub time: Option<f64>,
    /// The target's value.
    pub measured: f64,
    /// The model's.
    pub predicted: f64,
    /// Whether the interval at [`LEVEL`] holds the value, if the model has one.
    pub is_covered: Option<bool>,
    /// Shared by the rows of a group, and by repeats of one setting.
    pub(super) unit: u32,
}

/// The errors on some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Errors {
    /// The number of rows.
    pub rows: usize,
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The mean of measured less predicted.
    pub bias: f64,
    /// The share of the rows within their interval at [`LEVEL`], if the model has one.
    pub coverage: Option<f64>,
    /// How far chance may take those figures, if the model states an error.
    pub limits: Option<Limits>,
    /// The figures that are beyond their limits.
    pub breaches: Vec<Breach>,
}

/// The worst figures that chance explains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    /// The highest RMSE.
    pub rmse: f64,
    /// The largest bias, either way.
    pub bias: f64,
    /// The lowest coverage.
    pub coverage: Option<f64>,
}

/// A figure that is worse than chance explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Breach {
    /// The RMSE is too high.
    Rmse,
    /// The measurements lie to one side of the predictions.
    Bias,
    /// The intervals miss too often.
    Coverage,
}

impl Measurement {
    /// Measured less predicted.
    pub fn error(&self) -> f64 {
        self.measured - self.predicted
    }
}

impl Errors {
    /// Of at least one row, in their order. Chance alone breaches a limit with probability `false_alarms`.
    pub(super) fn of(rows: &[Measurement], response: &Response, false_alarms: f64) -> Self {
        let (measured, predicted): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.measured, row.predicted)).unzip();
        let n_covered = rows.iter().map(|row| row.is_covered.map(usize::from)).sum::<Option<usize>>();
        let mut errors = Self {
            rows: rows.len(),
            rmse: ofr_data::rmse(&measured, &predicted),
            mae: ofr_data::mae(&measured, &predicted),
            bias: rows.iter().map(Measurement::error).sum::<f64>() / rows.len() as f64,
            coverage: n_covered.map(|count| count as f64 / rows.len() as f64),
            limits: None,
            breaches: Vec::new(),
        };
        if let Some(promised) = &response.summary.held_out {
            let evidence = Evidence::new(rows, errors.rmse, &response.summary, promised);
            errors.judge(Limits {
                rmse: evidence.rmse_limit(promised, RMSE_ALARMS * false_alarms),
                bias: evidence.bias_limit(response.summary.rows, BIAS_ALARMS * false_alarms),
                coverage: n_covered
                    .map(|_| evidence.coverage_limit(response.calibration.n_errors, COVERAGE_ALARMS * false_alarms)),
            });
        }
        errors
    }

    fn judge(&mut self, limits: Limits) {
        self.limits = Some(limits);
        self.breaches.extend((self.rmse > limits.rmse).then_some(Breach::Rmse));
        self.breaches.extend((self.bias.abs() > limits.bias).then_some(Breach::Bias));
        self.breaches.extend((self.coverage < limits.coverage).then_some(Breach::Coverage));
    }
}

/// How much some rows can tell.
struct Evidence<'a> {
    rows: &'a [Measurement],
    errors: Vec<f64>,
    /// The squared errors over their mean.
    squares: Vec<f64>,
    /// How many independent ones the errors are worth, and their squares.
    n_errors: f64,
    n_squares: f64,
    promised_rmse: f64,
    memory: Memory,
    shared: Shared,
}

/// The part of the promised error that rows have in common, so that more of them do not average it away.
#[derive(Default)]
struct Shared {
    /// The mean correlation between the errors of two rows.
    correlation: f64,
    /// Its mean square, which is the correlation between their squares.
    square: f64,
}

impl<'a> Evidence<'a> {
    fn new(rows: &'a [Measurement], rmse: f64, summary: &Summary, promised: &Score) -> Self {
        let largest = rows.iter().fold(f64::MIN_POSITIVE, |largest, row| row.measured.abs().max(largest));
        let promised_rmse = promised.rmse.max(ROUNDING * largest);
        let errors: Vec<f64> = rows.iter().map(Measurement::error).collect();
        let squares: Vec<f64> = errors.iter().map(|error| square(error / rmse.max(f64::MIN_POSITIVE))).collect();

        let mut shared = Shared::default();
        if let Some(between) = &summary.between_rows {
            // What later rows add to the error is drift, and all new rows may have drifted alike.
            shared.add(1.0 - square(between.rmse / promised_rmse), 1.0);
        }
        if let Some((scatter, share_of_pairs)) = within_units(rows, promised_rmse) {
            shared.add(1.0 - scatter, share_of_pairs);
        }
        let memory = match summary.test {
            Test::LaterRows | Test::NewGroups => Memory::Long,
            // The file does not say whether the fit had times too.
            Test::Unknown if rows[0].time.is_some() => Memory::Long,
            _ => Memory::Short,
        };
        let next = if memory == Memory::Long { correlation_by_steps(&errors, promised_rmse) } else { 0.0 };
        let count = rows.len() as f64;
        let n_errors = effective_count(&errors, memory).min(count / inflation(next)).max(1.0);
        let n_squares = effective_count(&squares, memory).min(count / inflation(next * next)).max(1.0);
        Self { rows, errors, squares, n_errors, n_squares, promised_rmse, memory, shared }
    }

    /// How many independent rows `count` rows of the fit are worth, if the new rows are worth `n_effective`.
    fn worth(&self, count: usize, n_effective: f64) -> f64 {
        match self.memory {
            Memory::Short => count as f64,
            Memory::Long => (count as f64 * n_effective / self.rows.len() as f64).max(1.0),
        }
    }

    /// Both mean squares are estimates, so their ratio follows Fisher's F. Heavy tails make both less certain.
    fn rmse_limit(&self, promised: &Score, false_alarms: f64) -> f64 {
        let (low, high) = promised.rmse_range;
        let by_range = if high > low { square(2.0 * libm::log(high / low) / DEVIATIONS_IN_RANGE) } else { 0.0 };
        // That of normal errors is 2, and a few rows often show less than they have.
        let variance = square(mean_and_deviation(&self.squares).1).max(2.0);
        // The new rows may have missed a tail that the fit's rows met, or the other way round.
        let [n_new, n_promised] = [self.rows.len(), promised.rows].map(|count| count as f64);
        let of_new = (variance / self.n_squares).max(by_range * n_promised / n_new) + 2.0 * self.shared.square;
        let of_promised = by_range.max(variance / self.worth(promised.rows, self.n_squares)) + square(2.0 * RMSE_SLACK);
        // No mean square is less certain than that of one normal error.
        let limit =
            self.promised_rmse * variance_ratio_limit(of_new.min(2.0), of_promised, normal_limit(false_alarms)).sqrt();
        match self.memory {
            Memory::Short => limit,
            // The new rows' dependence also discounts the fit's, which is too much where its range already allows for that.
            Memory::Long => limit.min(normal_limit(false_alarms / 2.0) * high.max(self.promised_rmse)),
        }
    }

    /// A model has a bias of its own, as the mean of its training rows has.
    fn bias_limit(&self, n_training_rows: usize, false_alarms: f64) -> f64 {
        let of_new = 1.0 / self.n_errors + self.shared.correlation;
        let of_model = 1.0 / self.worth(n_training_rows, self.n_errors) + square(BIAS_SLACK);
        let deviation = mean_and_deviation(&self.errors).1.max(self.promised_rmse);
        normal_limit(false_alarms / 2.0) * deviation * (of_new.min(1.0) + of_model).sqrt()
    }

    fn coverage_limit(&self, n_calibration_errors: usize, false_alarms: f64) -> f64 {
        let hits: Vec<f64> = self.rows.iter().map(|row| f64::from(row.is_covered == Some(true))).collect();
        // Rows that all miss show no dependence, though their errors do.
        let n_effective = effective_count(&hits, self.memory).min(self.n_squares);
        let of_model = 1.0 / self.worth(n_calibration_errors, n_effective) + 1.0 / COVERAGE_SLACK_ROWS;
        let limit = share_limit(LEVEL, 1.0 / n_effective + self.shared.square + of_model, -normal_limit(false_alarms));
        // Less half a row, since counts are whole.
        (limit - 0.5 / hits.len() as f64).max(0.0)
    }
}

impl Shared {
    fn add(&mut self, correlation: f64, share_of_pairs: f64) {
        let correlation = correlation.max(0.0);
        self.correlation += share_of_pairs * correlation;
        self.square += share_of_pairs * correlation * correlation;
    }
}

/// The correlation of neighbours, if the errors have the deviation `scale` in the long run.
///
/// A short stretch of a log lies to one side as a whole, which its own correlation does not show. Its small steps do.
fn correlation_by_steps(errors: &[f64], scale: f64) -> f64 {
    let steps = errors.windows(2).map(|pair| square((pair[1] - pair[0]) / scale));
    (1.0 - steps.sum::<f64>() / (2 * errors.len().saturating_sub(1)).max(1) as f64).max(0.0)
}

/// If some rows share a unit: the errors' variance within units over `scale²`, and the share of the pairs that do.
fn within_units(rows: &[Measurement], scale: f64) -> Option<(f64, f64)> {
    let mut by_unit = BTreeMap::<u32, Vec<f64>>::new();
    for row in rows {
        by_unit.entry(row.unit).or_default().push(row.error());
    }
    let (mut sum_of_squares, mut n_pairs) = (0.0, 0.0);
    for errors in by_unit.values() {
        let count = errors.len() as f64;
        sum_of_squares += count * square(mean_and_deviation(errors).1 / scale);
        n_pairs += count * (count - 1.0);
    }
    let n_repeats = rows.len() - by_unit.len();
    (n_repeats > 0).then(|| (sum_of_squares / n_repeats as f64, n_pairs / square(rows.len() as f64)))
}

fn square(value: f64) -> f64 {
    value * value
}
