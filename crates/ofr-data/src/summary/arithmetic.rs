//! Whether a row's numbers follow from those of other rows, and how likely that is by chance.

use super::figures::Figures;
use super::suspects::{Form, PLAIN_ROWS, Suspect};
use super::{EDGE_ROWS, Walk};

/// The chance that a measured value is more than twice all of several others.
const CHANCE_OF_A_LEAP: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Sum,
    Mean,
    Deviation,
    PopulationDeviation,
    Variance,
    Count,
    Range,
    Least,
    Greatest,
    Median,
}

/// Those from `Count` on are often met by a measured row, so they need a label.
const STATISTICS: [Statistic; 10] = {
    use Statistic::*;
    [Sum, Mean, Deviation, PopulationDeviation, Variance, Count, Range, Least, Greatest, Median]
};

/// Consecutive rows of a walk. A column is added up only when it is asked for, as most suspects fail in their first.
pub(super) struct Block {
    start: usize,
    walk: Walk,
    columns: Vec<Moments>,
}

#[derive(Clone, Copy)]
struct Moments {
    /// The step up to which the rows are in.
    end: usize,
    count: f64,
    mean: f64,
    squares: f64,
    least: f64,
    greatest: f64,
}

impl Block {
    pub fn new(start: usize, walk: Walk) -> Self {
        Self { start, walk, columns: Vec::new() }
    }

    pub fn start(&self) -> usize {
        self.start
    }

    fn values(&self, column: &Figures, steps: std::ops::Range<usize>, is_out: &[bool]) -> impl Iterator<Item = f64> {
        let walk = self.walk;
        steps.map(move |step| walk.turn(step)).filter(|&row| !is_out[row]).filter_map(|row| column.get(row))
    }

    fn moments(&mut self, at: usize, column: &Figures, end: usize, is_out: &[bool]) -> Moments {
        if at >= self.columns.len() {
            let none =
                Moments { end: self.start, count: 0.0, mean: 0.0, squares: 0.0, least: f64::MAX, greatest: f64::MIN };
            self.columns.resize(at + 1, none);
        }
        let mut own = self.columns[at];
        // Sums around a value of the column itself lose no digits to a large offset.
        let (mut centre, mut sum, mut squares) = (own.mean, 0.0, own.squares);
        for value in self.values(column, own.end..end, is_out) {
            if own.count == 0.0 {
                centre = value;
            }
            own.count += 1.0;
            sum += value - centre;
            squares += (value - centre) * (value - centre);
            if value < own.least || value > own.greatest {
                (own.least, own.greatest) = (own.least.min(value), own.greatest.max(value));
            }
        }
        let shift = sum / own.count.max(1.0);
        (own.mean, own.squares) = (centre + shift, (squares - sum * shift).max(0.0));
        own.end = end;
        self.columns[at] = own;
        own
    }

    fn median(&self, column: &Figures, end: usize, is_out: &[bool]) -> f64 {
        let mut values: Vec<f64> = self.values(column, self.start..end, is_out).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).map_or(f64::NAN, |upper| (upper + values[(values.len() - 1) / 2]) / 2.0)
    }
}

/// If the suspect's numbers are a statistic of `block` up to step `end`: the chance that a measured row's would be.
pub(super) fn chance_of_match(
    suspect: &Suspect,
    columns: &[Figures],
    block: &mut Block,
    end: usize,
    is_out: &[bool],
) -> Option<f64> {
    let has_label = suspect.form >= Form::Labelled;
    let closes = has_label && block.walk.rows_after(suspect.row) < EDGE_ROWS;
    // Within the table, a row like any other is held only against sums, which leap out.
    let is_within = suspect.form == Form::Plain && block.walk.rows_after(suspect.row) >= PLAIN_ROWS;
    let n_cells = columns.iter().filter(|column| column.get(suspect.row).is_some()).count();
    let mut best: Option<f64> = None;
    'statistics: for statistic in STATISTICS {
        // A median takes a sort, so it is tried only where rows are few.
        let is_slow = statistic == Statistic::Median && end - block.start > if closes { 100_000 } else { EDGE_ROWS };
        if is_slow
            || is_within && statistic != Statistic::Sum
            || !has_label && statistic as u8 >= Statistic::Count as u8
        {
            continue;
        }
        // A row of totals may hold a ratio of two of them.
        let mut spare = if has_label && statistic == Statistic::Sum { n_cells / 3 } else { 0 };
        let mut chance = 1.0;
        for (at, column) in columns.iter().enumerate() {
            let Some(value) = column.get(suspect.row) else { continue };
            let moments = block.moments(at, column, end, is_out);
            let median = if statistic == Statistic::Median { block.median(column, end, is_out) } else { f64::NAN };
            let cell = Candidate { column, suspect, value, moments, median, closes };
            // Beside sums and deviations, a temperature is averaged and a setting repeated.
            match cell.chance(statistic).or_else(|| cell.chance(Statistic::Mean).filter(|_| !is_within)) {
                Some(own) => chance *= own,
                None if spare > 0 && (closes || chance < CHANCE_OF_A_LEAP) => spare -= 1,
                None => continue 'statistics,
            }
        }
        best = Some(best.map_or(chance, |best| best.min(chance)));
    }
    best
}

/// One number of a suspect, and the numbers above it.
struct Candidate<'a> {
    column: &'a Figures<'a>,
    suspect: &'a Suspect,
    value: f64,
    moments: Moments,
    median: f64,
    /// Whether the row has a label and is at the table's end.
    closes: bool,
}

impl Candidate<'_> {
    fn chance(&self, statistic: Statistic) -> Option<f64> {
        let Moments { count, mean, least, greatest, .. } = self.moments;
        if count < 2.0 {
            return None;
        }
        let (grain, value) = (self.column.grain(), self.value);
        let (expected, slack) = self.expected(statistic, grain.step);
        let is_leap =
            statistic == Statistic::Sum && count >= 4.0 && value.abs() > 2.0 * least.abs().max(greatest.abs());
        // A summary is written to its own digits, but to no more than one fewer than its column has.
        let (miss, coarsest) = ((value - expected).abs(), 10.0 * grain.step);
        let step = if miss <= coarsest + slack { self.column.step(self.suspect.row) } else { 0.0 };
        let tolerance = 0.5 * step.min(coarsest) + slack + 1e-9 * value.abs();
        if miss.is_nan() || miss > tolerance {
            // A total that was typed in stays behind when rows are added or taken out.
            return (is_leap && self.closes && miss < 0.5 * expected.abs()).then_some(CHANCE_OF_A_LEAP);
        }
        let is_among = (least..=greatest).contains(&value);
        if least == greatest && is_among || grain.holds_settings() && is_among && step >= grain.step {
            // The centre of a design is the mean of its corners, and so is a linear response there.
            return (self.suspect.form > Form::Plain).then_some(1.0);
        }
        let spread = (greatest - least).max((value - mean).abs());
        let chance = (2.0 * tolerance / spread).min(1.0);
        match statistic {
            _ if is_leap => Some(chance * CHANCE_OF_A_LEAP),
            // Rows on a grid add up to other rows on it.
            Statistic::Sum if self.suspect.form == Form::Plain => Some(1.0),
            // Measurements pile up at a floor or a ceiling, however finely the others are written.
            Statistic::Least | Statistic::Greatest => Some(chance.max(grain.ties).max(1.0 / (count + 1.0))),
            Statistic::Median => Some(chance.max(grain.ties)),
            _ => Some(chance),
        }
    }

    /// The statistic, and how far it may be off because the rows were rounded to `step` after it was worked out.
    fn expected(&self, statistic: Statistic, step: f64) -> (f64, f64) {
        let Moments { count, mean, squares, least, greatest, .. } = self.moments;
        // Whole numbers are mostly counts or settings, which are exact.
        let step = if step >= 1.0 { step.min(1e-3 * mean.abs()) } else { step };
        // Three standard deviations of the mean of the rounding errors.
        let slack = 0.87 * step / count.sqrt();
        let variance = squares / (count - 1.0);
        match statistic {
            Statistic::Sum => (mean * count, slack * count),
            Statistic::Mean => (mean, slack),
            Statistic::Deviation => (variance.sqrt(), slack),
            Statistic::PopulationDeviation => ((squares / count).sqrt(), slack),
            Statistic::Variance => (variance, 2.0 * variance.sqrt() * slack),
            Statistic::Count => (count, 0.0),
            Statistic::Range => (greatest - least, step),
            Statistic::Least => (least, 0.0),
            Statistic::Greatest => (greatest, 0.0),
            Statistic::Median => (self.median, 0.5 * step),
        }
    }
}
