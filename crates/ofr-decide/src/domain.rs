//! The values that one input may take.

/// The lowest and the highest of some values.
pub type Window = (f64, f64);

/// The window that rules nothing out.
pub const EVERYTHING: Window = (f64::NEG_INFINITY, f64::INFINITY);

/// A design has at most so many levels of a factor, so whole numbers with more are counts.
const MOST_DESIGN_LEVELS: f64 = 5.0;
/// A setting is rounded to a thousandth of its range or finer, which is more than a person can set.
const DIGITS: f64 = 3.0;
/// Where a limit leaves no such value, it may have this many more digits.
const MOST_EXTRA_DIGITS: u8 = 8;
/// A value within this share of a step is on the grid, as 0.3 is for steps of 0.1.
const GRID_TOLERANCE: f64 = 1e-9;

/// Stretches of numbers, which may be single values, or only their points on a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    /// Ascending, never empty, and with their ends on the grid.
    spans: Vec<Window>,
    grid: Option<Grid>,
}

/// The numbers `origin + k · step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    origin: f64,
    step: f64,
    /// Enough to write any of them.
    decimals: f64,
}

impl Domain {
    /// The values of `spans` on the `grid`, if there are any.
    pub fn new(spans: &[Window], grid: Option<Grid>) -> Option<Self> {
        let spans: Vec<Window> = spans.iter().filter_map(|&span| shrink(span, grid)).collect();
        (!spans.is_empty()).then_some(Self { spans, grid })
    }

    /// Only these values, of which there is at least one.
    pub fn levels(values: Vec<f64>) -> Self {
        Self { spans: distinct(values).into_iter().map(|value| (value, value)).collect(), grid: None }
    }

    pub fn low(&self) -> f64 {
        self.spans[0].0
    }

    pub fn high(&self) -> f64 {
        self.spans[self.spans.len() - 1].1
    }

    pub fn width(&self) -> f64 {
        self.high() - self.low()
    }

    pub fn is_fixed(&self) -> bool {
        self.width() == 0.0
    }

    /// How many values it has, which is infinite if it moves freely.
    pub fn n_values(&self) -> f64 {
        self.spans.iter().map(|&span| self.count(span)).sum()
    }

    /// The place at `gene`, from 0 to 1, among its values within `window`. Each span gets an equal share.
    /// It is not rounded yet.
    pub fn at(&self, gene: f64, window: Window) -> Option<f64> {
        let n_spans = self.within(window).count();
        let position = gene * n_spans as f64;
        let index = (position as usize).min(n_spans.checked_sub(1)?);
        let (low, high) = self.within(window).nth(index)?;
        // The ends of a grid get as large a share as the points between them.
        let margin = self.grid.map_or(0.0, |grid| grid.step / 2.0);
        Some((low - margin + (position - index as f64) * (high - low + 2.0 * margin)).clamp(low, high))
    }

    /// Its nearest value that prints short, within `window` if it has any there.
    pub fn nearest(&self, value: f64, window: Window) -> f64 {
        let value = value.max(window.0).min(window.1);
        let (low, high) = nearest_span(self.within(window), value)
            .or_else(|| nearest_span(self.spans.iter().copied(), value))
            .expect("a domain has a span");
        let value = value.clamp(low, high);
        if let Some(grid) = self.grid {
            return grid.point(grid.steps_to(value).round());
        }
        if low == high {
            return value;
        }
        for extra in 0..=MOST_EXTRA_DIGITS {
            let decimals = self.decimals(value) + f64::from(extra);
            for direction in [f64::round, f64::ceil, f64::floor] {
                let rounded = round_with(direction, value, decimals);
                if (low..=high).contains(&rounded) {
                    return rounded;
                }
            }
        }
        value
    }

    /// How far [`Self::nearest`] may move a value near `value`, apart from gaps between spans.
    pub fn rounding(&self, value: f64) -> f64 {
        match self.grid {
            Some(grid) => grid.step / 2.0,
            None if self.n_values().is_finite() => 0.0,
            None => libm::exp10(-self.decimals(value)),
        }
    }

    fn within(&self, (low, high): Window) -> impl Iterator<Item = Window> {
        self.spans.iter().filter_map(move |span| shrink((span.0.max(low), span.1.min(high)), self.grid))
    }

    fn count(&self, (low, high): Window) -> f64 {
        match self.grid {
            _ if low == high => 1.0,
            Some(grid) => ((high - low) / grid.step).round() + 1.0,
            None => f64::INFINITY,
        }
    }

    /// There are more near 0 in a column that spans orders of magnitude.
    fn decimals(&self, value: f64) -> f64 {
        let size = if self.low() > 0.0 { self.width().min(10.0 * value.abs()) } else { self.width() };
        (DIGITS - libm::log10(size).floor()).clamp(-300.0, 300.0)
    }
}

impl Grid {
    pub const WHOLE: Self = Self { origin: 0.0, step: 1.0, decimals: 0.0 };

    pub fn new(origin: f64, step: f64) -> Self {
        let mut decimals = 0.0;
        while decimals < 300.0 && [origin, step].iter().any(|&value| round_with(f64::round, value, decimals) != value) {
            decimals += 1.0;
        }
        Self { origin, step, decimals }
    }

    fn steps_to(&self, value: f64) -> f64 {
        (value - self.origin) / self.step
    }

    fn point(&self, steps: f64) -> f64 {
        let value = self.origin + steps * self.step;
        Some(round_with(f64::round, value, self.decimals)).filter(|rounded| rounded.is_finite()).unwrap_or(value)
    }
}

/// Whether a column of whole numbers, of which it shows `n_values`, counts something and so must stay whole. With
/// fewer values they are the levels of a design, between which a setting may lie.
pub fn is_count(n_values: f64) -> bool {
    n_values > MOST_DESIGN_LEVELS
}

/// Each of `values` once, ascending and without NaN.
pub fn distinct(mut values: Vec<f64>) -> Vec<f64> {
    values.retain(|value| !value.is_nan());
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// `span` from its first to its last point on the grid, if it has any.
fn shrink((low, high): Window, grid: Option<Grid>) -> Option<Window> {
    let Some(grid) = grid else { return (low <= high).then_some((low, high)) };
    let (first, last) = ((grid.steps_to(low) - GRID_TOLERANCE).ceil(), (grid.steps_to(high) + GRID_TOLERANCE).floor());
    (first <= last).then(|| (grid.point(first), grid.point(last)))
}

fn nearest_span(spans: impl Iterator<Item = Window>, value: f64) -> Option<Window> {
    spans.min_by(|a, b| (a.0 - value).max(value - a.1).total_cmp(&(b.0 - value).max(value - b.1)))
}

/// Through a whole number and an exact power of ten, so that the result prints short. Adding 0 turns -0 into 0.
fn round_with(direction: fn(f64) -> f64, value: f64, decimals: f64) -> f64 {
    let power = libm::exp10(decimals.abs());
    0.0 + if decimals >= 0.0 { direction(value * power) / power } else { direction(value / power) * power }
}

#[test]
fn values_print_short_and_keep_to_grid_and_window() {
    let stepped = Domain::new(&[(0.05, 0.42)], Some(Grid::new(0.0, 0.1))).unwrap();
    let values = [0.0, 0.26, 0.74, 1.0].map(|gene| stepped.nearest(stepped.at(gene, EVERYTHING).unwrap(), EVERYTHING));
    assert_eq!((values, stepped.n_values()), ([0.1, 0.2, 0.3, 0.4], 4.0));
    assert_eq!(stepped.nearest(0.4, (0.0, 0.3)), 0.3);

    let free = Domain::new(&[(0.0, 100.0)], None).unwrap();
    assert_eq!(free.nearest(33.3333, EVERYTHING), 33.3);
    assert_eq!(free.nearest(0.0, (12.3449, 12.3451)), 12.345);
}
