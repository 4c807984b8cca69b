//! Tells a log, whose neighbouring rows depend on each other, from a table that is merely sorted.

use ofr_data::transform::{known, mean_and_deviation, quantile, sorted};
use ofr_data::{ColumnKind, Dataset, InputColumn};

use super::pilot::Pilot;

/// Fewer rows show no dependence, and leave too few for a test on later ones.
const MIN_ROWS: usize = 30;
/// A date with fewer values marks the blocks of a design, and is no clock.
const MIN_TICKS: usize = 8;
/// The first rows of a long log tell as much as all.
const MAX_ROWS: usize = 20_000;
/// Residuals of neighbours depend on each other above this correlation, and this many deviations of chance.
const DEPENDENT: f64 = 0.25;
const BEYOND_CHANCE: f64 = 3.3;
/// Rows this far apart still count as neighbours, since two spindles or lines may take turns.
const LAGS: [usize; 2] = [1, 2];
/// A column wanders if its neighbouring values correlate above this.
const WANDERS: f64 = 0.7;
/// A column is sorted if no more than this share of its steps go the other way.
const STRAY_STEPS: f64 = 0.01;
/// Values are held within this many interquartile ranges of their median, so that no outlier decides a correlation.
const REACH: f64 = 2.5;
/// Words by which a rising column of numbers is a clock and no swept setting.
const CLOCK_WORDS: &[&str] = &[
    "t",
    "time",
    "timestamp",
    "stamp",
    "clock",
    "elapsed",
    "epoch",
    "date",
    "datetime",
    "second",
    "seconds",
    "minute",
    "minutes",
    "hour",
    "hours",
    "day",
    "days",
    "week",
    "month",
    "year",
    "zeit",
    "datum",
];
/// Seconds since 1970 reached this in 1998, and no setting is so large and rises so slowly.
const EPOCH_SECONDS: f64 = 9e8;

/// The order of a log's rows.
#[derive(Clone)]
pub struct Log {
    /// The table's rows, earliest first.
    pub rows: Vec<usize>,
    /// For each of the table's rows, its clock's value, or else its line.
    pub times: Vec<f64>,
}

impl Log {
    /// In the order of the table's clock, or as they stand if it has none.
    pub fn by_clock(table: &Dataset) -> Self {
        let Some(&clock) = clocks(table).first() else { return Self::as_written(table) };
        let mut times = table.inputs.column(clock).to_vec();
        // A row without a time belongs with the one above it.
        let mut latest = times.iter().copied().find(|time| !time.is_nan()).unwrap_or(0.0);
        for time in &mut times {
            latest = if time.is_nan() { latest } else { *time };
            *time = latest;
        }
        let mut rows: Vec<usize> = (0..times.len()).collect();
        if direction(&times) == Some(Direction::Falling) {
            rows.reverse();
        }
        rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        Self { rows, times }
    }

    fn as_written(table: &Dataset) -> Self {
        Self { rows: (0..table.n_rows()).collect(), times: table.lines.iter().map(|&line| line as f64).collect() }
    }
}

/// The inputs that tell when a row was written, the one that orders the rows first. Some other input always remains.
pub fn clocks(table: &Dataset) -> Vec<usize> {
    let (mut running, mut scattered_dates) = (Vec::new(), Vec::new());
    for (at, input) in table.schema.inputs.iter().enumerate() {
        let values = known(table.inputs.column(at));
        if !may_be_clock(input, &values) || n_distinct(&values) < MIN_TICKS {
            continue;
        }
        match (direction(&values), &input.kind) {
            (Some(_), ColumnKind::Date) => running.insert(0, at),
            // A setting called "time" that a table is sorted by has levels, where a clock hardly ever stands still.
            (Some(_), _) if 2 * n_distinct(&values) > values.len() => running.push(at),
            (None, ColumnKind::Date) => scattered_dates.push(at),
            _ => {}
        }
    }
    scattered_dates.truncate(1);
    let clocks = if running.is_empty() { scattered_dates } else { running };
    if clocks.len() < table.schema.inputs.len() { clocks } else { Vec::new() }
}

/// The order of the rows, if they are a log. `residuals` are those of `pilot` with all inputs.
pub fn detect(table: &Dataset, pilot: &Pilot, residuals: &[f64], gross: &[usize]) -> Option<Log> {
    if table.n_rows() < MIN_ROWS {
        return None;
    }
    let (clocks, log) = (clocks(table), Log::by_clock(table));
    let rows: Vec<usize> =
        log.rows.iter().copied().filter(|row| gross.binary_search(row).is_err()).take(MAX_ROWS).collect();
    let measured = pilot.problem.targets_of(&rows);
    let inputs = (0..table.inputs.ncols()).filter(|input| !clocks.contains(input));
    let inputs: Vec<Vec<f64>> = inputs.map(|input| pilot.problem.column_of(input, &rows)).collect();
    let is_sorted = is_sorted_by(&measured) || inputs.iter().any(|values| is_sorted_by(values));
    if clocks.is_empty() && (is_sorted || is_a_sweep(&inputs)) {
        return None;
    }

    let residuals: Vec<f64> = if clocks.is_empty() && gross.is_empty() {
        rows.iter().map(|&row| residuals[row]).collect()
    } else {
        let predictions = pilot.predict(table.target(), &rows, gross, &clocks);
        measured.iter().zip(predictions).map(|(measured, predicted)| measured - predicted).collect()
    };
    let units: Vec<u32> = rows.iter().map(|&row| pilot.units[row]).collect();
    let depends = |lag: usize| {
        let (correlation, n_pairs) = neighbour_correlation(&residuals, &units, lag);
        correlation > DEPENDENT.max(BEYOND_CHANCE / (n_pairs as f64).sqrt())
    };
    // Wandering inputs tell the pilot when a row was written, and so hide the dependence from its residuals.
    let wanders = |values: &[f64]| neighbour_correlation(values, &units, 1).0 > WANDERS;
    let n_wandering = inputs.iter().filter(|values| changes_mostly(values) && wanders(values)).count();
    let all_wander = !is_sorted && n_wandering >= 2 && 2 * n_wandering >= inputs.len() && wanders(&measured);
    (LAGS.into_iter().any(depends) || all_wander).then_some(log)
}

fn may_be_clock(InputColumn { name, kind, .. }: &InputColumn, values: &[f64]) -> bool {
    match kind {
        ColumnKind::Date | ColumnKind::TimeOfDay => true,
        ColumnKind::Category { .. } => false,
        ColumnKind::Number => {
            // Only the name before any unit counts, and all of it: a "dwell time" is a setting, and "T" a temperature.
            let stem = name.split(['(', '[', '/']).next().unwrap_or_default().trim();
            let stem = ["_s", "_ms", "_min", "_h"].iter().find_map(|unit| stem.strip_suffix(unit)).unwrap_or(stem);
            (stem != "T" && CLOCK_WORDS.iter().any(|word| stem.eq_ignore_ascii_case(word)))
                || values.iter().all(|&value| value > EPOCH_SECONDS && value < 2.0 * values[0])
        }
    }
}

#[derive(PartialEq)]
enum Direction {
    Rising,
    Falling,
}

/// The way that nearly all steps of `values` go, if there is one.
fn direction(values: &[f64]) -> Option<Direction> {
    let n_up = values.windows(2).filter(|pair| pair[0] < pair[1]).count() as f64;
    let n_down = values.windows(2).filter(|pair| pair[0] > pair[1]).count() as f64;
    match n_up.min(n_down) <= STRAY_STEPS * (n_up + n_down) {
        true if n_up > n_down => Some(Direction::Rising),
        true if n_down > n_up => Some(Direction::Falling),
        _ => None,
    }
}

/// A column with few levels does not count: a log may well run through three machines or seasons in turn.
fn is_sorted_by(values: &[f64]) -> bool {
    let values = known(values);
    direction(&values).is_some() && n_distinct(&values) >= MIN_TICKS
}

/// Whether the rows step through a plan: most inputs usually stay as they are, and none is measured afresh in each row.
fn is_a_sweep(inputs: &[Vec<f64>]) -> bool {
    let n_held = inputs.iter().filter(|values| !changes_mostly(values)).count();
    let is_measured = |values: &Vec<f64>| changes_mostly(values) && n_distinct(values).pow(2) > 4 * values.len();
    2 * n_held >= inputs.len() && !inputs.iter().any(is_measured)
}

fn changes_mostly(values: &[f64]) -> bool {
    2 * values.windows(2).filter(|pair| (pair[0] - pair[1]).abs() > 0.0).count() > values.len()
}

fn n_distinct(values: &[f64]) -> usize {
    sorted(known(values)).chunk_by(|a, b| a == b).count()
}

/// The correlation between values `lag` rows apart that belong to different units, and the number of those pairs.
fn neighbour_correlation(values: &[f64], units: &[u32], lag: usize) -> (f64, usize) {
    let ascending = sorted(known(values));
    if ascending.is_empty() {
        return (0.0, 0);
    }
    let (median, width) = (quantile(&ascending, 0.5), quantile(&ascending, 0.75) - quantile(&ascending, 0.25));
    let reach = if width > 0.0 { REACH * width } else { f64::INFINITY };
    let held: Vec<f64> = values.iter().map(|value| (value - median).clamp(-reach, reach)).collect();
    let (mean, deviation) = mean_and_deviation(&known(&held));
    let (mut products, mut squares, mut n_pairs) = (0.0, 0.0, 0);
    for later in (lag..held.len()).filter(|&later| units[later] != units[later - lag]) {
        let (a, b) = ((held[later] - mean) / deviation, (held[later - lag] - mean) / deviation);
        if (a * b).is_finite() {
            (products, squares, n_pairs) = (products + a * b, squares + (a * a + b * b) / 2.0, n_pairs + 1);
        }
    }
    (if squares > 0.0 { products / squares } else { 0.0 }, n_pairs)
}
