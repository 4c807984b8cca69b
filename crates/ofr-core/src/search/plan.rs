//! Which rows train, which guide the search, and which it never sees.

use std::ops::Range;

use ofr_data::{Split, Splitter};
use ofr_model::{Search, Test};

use super::copies::copied;
use crate::data::Data;
use crate::error::Error;
use crate::problem::Problem;
use crate::screen::{Log, Screening};
use crate::seed::{derive, sample};
use crate::settings::Settings;

/// One for each of the usual folds.
const MIN_UNITS: usize = 5;
const MAX_ROUNDS: usize = 5;
/// Up to this many units, kernels are so quick that the rounds can be twice as many.
const TIGHT_UNITS: f64 = 25.0;
/// A table has few rows if its settings are few, and are run at most this often on average.
const FEW_REPEATS: usize = 4;
/// An error from fewer rows or units than these is too uncertain, so the search is repeated with others held out.
const ENOUGH_HELD_OUT: (f64, f64) = (100.0, 30.0);
/// Past this many held-out units, a large table keeps more for the search.
const AMPLE_HELD_OUT: f64 = 800.0;
/// A kernel needs this many rows.
const MIN_PERIOD_ROWS: usize = 3;
const MAX_HELD_OUT: usize = 20_000;
const MAX_FOLD_ROWS: usize = 5000;
/// Where the periods of a log begin and end, as shares of its rows. The model is meant to last about as long as one.
const PERIODS: [f64; 4] = [0.4, 0.6, 0.8, 1.0];

/// Splits are positions in the problem's.
pub struct Plan {
    pub rounds: Vec<Round>,
    /// The split that trains the saved networks.
    pub last: usize,
    /// Whether `last` leaves the held-out rows out, so that the saved networks themselves can be judged.
    pub judges_saved: bool,
    /// Whether the table is so small that kernels are its only members.
    pub is_kernel_alone: bool,
    /// The rows that give the headline.
    pub test: Test,
    splitter: Splitter,
    /// For each of the table's rows, if it has an order.
    times: Option<Vec<f64>>,
    n_table_rows: usize,
}

/// One whole search.
pub struct Round {
    /// The splits that score each candidate.
    pub folds: Vec<usize>,
    /// The independent validation rows of the first fold.
    pub units_per_fold: usize,
    /// The split that trains on all rows that the search may see.
    pub seen: usize,
    pub held_out: Vec<usize>,
    /// The rows of `seen` that new rows are likely to repeat.
    pub copied: Vec<usize>,
    /// None unless the table is a log.
    pub periods: Vec<Period>,
}

/// A stretch of a log.
pub struct Period {
    /// The split that trains on the rows before it that the search may see.
    pub split: usize,
    /// Its held-out rows.
    pub tested: Vec<usize>,
}

impl Round {
    /// Those of its folds, one fold after the other.
    pub fn validation_rows(&self, problem: &Problem) -> Vec<usize> {
        self.folds.iter().flat_map(|&fold| &problem.splits[fold].test).copied().collect()
    }
}

impl Plan {
    pub const N_PERIODS: usize = PERIODS.len() - 1;

    /// `problem` holds the table's rows, then the validation file's, then the test file's.
    pub fn new(problem: &mut Problem, data: Data, screening: &Screening, settings: &Settings) -> Result<Self, Error> {
        let n_table_rows = data.table.n_rows();
        let given_validation = n_table_rows..n_table_rows + data.validation.map_or(0, |file| file.n_rows());
        let given_test = given_validation.end..given_validation.end + data.test.map_or(0, |file| file.n_rows());
        let rows: Vec<usize> = (0..n_table_rows).filter(|row| screening.gross.binary_search(row).is_err()).collect();
        // In a log, a later run at earlier settings is a fair test.
        let is_plain_log = screening.log.is_some() && data.table.groups.is_none() && data.table.times.is_none();
        let splitter = if is_plain_log { Splitter::ungrouped(n_table_rows) } else { Splitter::new(data.table) };
        splitter.require(if data.validation.is_some() { 2 } else { MIN_UNITS }, &rows)?;

        let is_few = rows.len() <= FEW_REPEATS * settings.few_rows && splitter.n_units(&rows) <= settings.few_rows;
        let is_kernel_alone = is_few && settings.has_kernel();
        let is_given = data.validation.is_some() || data.test.is_some();
        let outer = if is_given {
            vec![Split { train: rows.clone(), test: given_test.collect() }]
        } else {
            outer_splits(&splitter, &rows, is_kernel_alone, settings)?
        };
        let mut rounds = Vec::new();
        for (round, Split { train: seen, test: held_out }) in outer.into_iter().enumerate() {
            let seed = derive(settings.seed, "folds", round);
            let folds = inner_splits(&splitter, &seen, given_validation.clone(), settings, n_table_rows, seed)?;
            let tested = &folds[0].test;
            let units_per_fold = if data.validation.is_some() { tested.len() } else { splitter.n_units(tested) };
            let folds: Vec<_> = folds.into_iter().map(|fold| problem.add_split(fold.train, fold.test)).collect();
            let log = screening.log.as_ref().filter(|_| !is_given && !splitter.is_forward());
            let periods = log.map_or(Vec::new(), |log| periods(problem, log, &seen, &held_out));
            let are_units_copies = data.table.groups.is_none() && !splitter.is_forward() && data.validation.is_none();
            let units: Vec<usize> = seen.iter().map(|&row| splitter.unit(row) as usize).collect();
            let copied = if are_units_copies { copied(&seen, &units, problem.targets()) } else { Vec::new() };
            let is_one_split = settings.search == Search::Thesis || data.validation.is_some();
            let seen = if is_one_split { folds[0] } else { problem.add_split(seen, Vec::new()) };
            rounds.push(Round { folds, units_per_fold, seen, held_out, copied, periods });
        }
        let judges_saved = is_given || settings.search == Search::Thesis;
        let last = if judges_saved { rounds[0].seen } else { problem.add_split(rows, Vec::new()) };
        let times =
            data.table.times.clone().or_else(|| Some(screening.log.as_ref()?.times.clone())).filter(|_| !is_given);
        let test = match &times {
            _ if is_given => Test::GivenRows,
            Some(_) => Test::LaterRows,
            None if data.table.groups.is_some() => Test::NewGroups,
            None => Test::RandomRows,
        };
        Ok(Self { rounds, last, judges_saved, is_kernel_alone, test, splitter, times, n_table_rows })
    }

    /// Whether the headline comes from the rounds' periods, and not from all their held-out rows.
    pub fn tests_periods(&self) -> bool {
        self.test == Test::LaterRows && !self.splitter.is_forward()
    }

    pub fn time(&self, row: usize) -> Option<f64> {
        self.times.as_ref().map(|times| times[row])
    }

    /// The unit of each of `rows`. Rows of one unit are no independent evidence.
    pub fn units(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|&row| if row < self.n_table_rows { self.splitter.unit(row) as usize } else { row }).collect()
    }
}

/// The search keeps to random folds, which make the better model. Only rows that it never saw are tested.
fn periods(problem: &mut Problem, log: &Log, seen: &[usize], held_out: &[usize]) -> Vec<Period> {
    let among = |stretch: &[usize], ascending: &[usize]| {
        let mut rows: Vec<usize> = stretch.iter().copied().filter(|row| ascending.binary_search(row).is_ok()).collect();
        rows.sort_unstable();
        rows
    };
    let mut periods = Vec::new();
    for ends in PERIODS.map(|share| (share * log.rows.len() as f64).round() as usize).windows(2) {
        let (train, tested) = (among(&log.rows[..ends[0]], seen), among(&log.rows[ends[0]..ends[1]], held_out));
        if train.len() >= MIN_PERIOD_ROWS && !tested.is_empty() {
            periods.push(Period { split: problem.add_split(train, Vec::new()), tested });
        }
    }
    periods
}

fn outer_splits(
    splitter: &Splitter,
    rows: &[usize],
    is_kernel_alone: bool,
    settings: &Settings,
) -> Result<Vec<Split>, Error> {
    let seed = derive(settings.seed, "held out", 0);
    if settings.search == Search::Thesis {
        return Ok(vec![splitter.hold_out(rows, settings.held_out, seed)?]);
    }
    let (n_rows, n_units) = (rows.len() as f64, splitter.n_units(rows) as f64);
    let share = settings.held_out.min((AMPLE_HELD_OUT / n_units).max(0.1)).min(MAX_HELD_OUT as f64 / n_units);
    // A design has hardly more settings than its effects, so its tests may take only one or two of them away.
    let is_tight = is_kernel_alone && n_units <= TIGHT_UNITS;
    let (share, most_rounds) = if is_tight { (share / 2.0, 2 * MAX_ROUNDS) } else { (share, MAX_ROUNDS) };
    let n_parts = share.recip().round().min(n_units) as usize;
    let n_rounds = ((ENOUGH_HELD_OUT.0 / n_rows).max(ENOUGH_HELD_OUT.1 / n_units) / share).round() as usize;
    let mut splits = if n_rounds <= 1 || splitter.is_forward() {
        vec![splitter.hold_out(rows, share, seed)?]
    } else {
        splitter.folds(rows, n_parts, seed)?.into_iter().take(n_rounds.min(most_rounds)).collect()
    };
    splits.iter_mut().for_each(|split| split.test = sample(&split.test, MAX_HELD_OUT, seed));
    Ok(splits)
}

fn inner_splits(
    splitter: &Splitter,
    seen: &[usize],
    given_validation: Range<usize>,
    settings: &Settings,
    n_table_rows: usize,
    seed: u64,
) -> Result<Vec<Split>, Error> {
    if !given_validation.is_empty() {
        return Ok(vec![Split { train: seen.to_vec(), test: given_validation.collect() }]);
    }
    if settings.search == Search::Thesis {
        let share = (settings.held_out * n_table_rows as f64 / seen.len() as f64).min(0.9);
        return Ok(vec![splitter.hold_out(seen, share, seed)?]);
    }
    let n_units = splitter.n_units(seen);
    let folds: Vec<_> = if splitter.is_forward() {
        // Only the latest folds train on nearly as many rows as the model will.
        splitter.folds(seen, (n_units - 1).clamp(2, 8), seed)?.into_iter().rev().take(2).collect()
    } else {
        splitter.folds(seen, (n_units / 3000).clamp(5, 10).min(n_units.max(2)), seed)?
    };
    let (mut used, mut n_validation_rows) = (Vec::new(), 0);
    for Split { train, test } in folds.into_iter().take(settings.folds) {
        if n_validation_rows < settings.validation_rows {
            n_validation_rows += test.len().min(MAX_FOLD_ROWS);
            used.push(Split { train, test: sample(&test, MAX_FOLD_ROWS, seed) });
        }
    }
    Ok(used)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ndarray::Array2;
    use ofr_data::Dataset;

    use super::*;
    use crate::Preset;

    fn table(n_rows: usize) -> Dataset {
        Dataset::from_arrays(Array2::from_shape_fn((n_rows, 1), |(row, _)| row as f64), vec![0.0; n_rows]).unwrap()
    }

    /// Every pair of rows to learn from and rows to be judged on.
    fn sides(table: &Dataset, preset: Preset) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut problem = Problem::new(table, &[]);
        let plan = Plan::new(&mut problem, Data::new(table), &Screening::default(), &preset.settings()).unwrap();
        let mut sides = Vec::new();
        for round in &plan.rounds {
            for Split { train, test } in round.folds.iter().map(|&fold| problem.splits[fold].clone()) {
                sides.extend([([&train[..], &test].concat(), round.held_out.clone()), (train, test)]);
            }
        }
        sides
    }

    #[test]
    fn no_lot_is_on_both_sides_of_any_split() {
        let lots = Dataset { groups: Some((0..300).map(|row| row / 10).collect()), ..table(300) };
        for (train, test) in [Preset::Default, Preset::Thesis3].into_iter().flat_map(|preset| sides(&lots, preset)) {
            let lots_of = |rows: &[usize]| rows.iter().map(|row| row / 10).collect::<BTreeSet<_>>();
            assert!(!test.is_empty() && lots_of(&train).is_disjoint(&lots_of(&test)));
        }
    }

    #[test]
    fn with_times_every_split_tests_on_later_rows() {
        let timed = Dataset { times: Some((0..300).map(f64::from).collect()), ..table(300) };
        for (train, test) in [Preset::Default, Preset::Thesis3].into_iter().flat_map(|preset| sides(&timed, preset)) {
            assert!(train.iter().max() < test.iter().min());
        }
    }

    #[test]
    fn the_thesis_splits_70_15_15() {
        let sizes: Vec<_> = sides(&table(1000), Preset::Thesis3).iter().map(|(a, b)| (a.len(), b.len())).collect();
        assert_eq!(sizes, [(850, 150), (700, 150)]);
    }
}
