//! The values that one free input may take.

use ofr_data::{ColumnKind, InputColumn};

use ofr_model::ColumnRange;

use crate::Error;

/// Turns a gene into a value that the training rows support, the user allows, and a person can set.
pub struct Dial {
    /// Ascending, and never empty.
    spans: Vec<(f64, f64)>,
    range: ColumnRange,
}

impl Dial {
    /// Keeps to the training rows' `spans`.
    pub fn new(range: ColumnRange, spans: &[(f64, f64)]) -> Self {
        Self { spans: if spans.is_empty() { vec![(range.low, range.high)] } else { spans.to_vec() }, range }
    }

    /// Also keeps within the user's bounds, which win where the two conflict.
    pub fn narrow(&mut self, input: &InputColumn, low: f64, high: f64, notes: &mut Vec<String>) -> Result<(), Error> {
        let name = &input.name;
        let refuse = |problem: &str| Err(Error::Invalid(format!("the range of {name:?} {problem}")));
        if matches!(input.kind, ColumnKind::Category { .. }) {
            return refuse("means nothing, since it holds categories; fix it at one, or leave it free");
        }
        if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
            return refuse("is empty; give the lower end first");
        }
        let (low, high) = if self.range.whole { (low.ceil(), high.floor()) } else { (low, high) };
        if low > high {
            return refuse("holds no whole number, and the column has only whole numbers");
        }
        let trained = format!("{} to {}", input.spell(self.range.low), input.spell(self.range.high));
        let within: Vec<_> = self.within(low, high).collect();
        if within.is_empty() {
            let nearest = self.nearest(low).clamp(low, high);
            notes.push(format!("the range of {name:?} misses its training values, which run from {trained}"));
            let is_between = low > self.range.low && high < self.range.high;
            self.spans = vec![if is_between { (low, high) } else { (nearest, nearest) }];
        } else {
            if (low.is_finite() && low < self.range.low) || (high.is_finite() && high > self.range.high) {
                notes.push(format!("{name:?} is kept within its training range, {trained}"));
            }
            self.spans = within;
        }
        Ok(())
    }

    /// The distance between its lowest and its highest value.
    pub fn width(&self) -> f64 {
        self.spans[self.spans.len() - 1].1 - self.spans[0].0
    }

    /// The value at `gene`, from 0 to 1, among those within `reach` of `expected`. Each span gets an equal share.
    pub fn at(&self, gene: f64, expected: f64, reach: f64) -> f64 {
        let spans = || self.within(expected - reach, expected + reach);
        let n_spans = spans().count();
        let position = gene * n_spans as f64;
        let index = (position as usize).min(n_spans.saturating_sub(1));
        self.nearest(spans().nth(index).map_or(expected, |(low, high)| low + (position - index as f64) * (high - low)))
    }

    /// The nearest value that it can take.
    pub fn nearest(&self, value: f64) -> f64 {
        let after = self.spans.partition_point(|span| span.1 < value).min(self.spans.len() - 1);
        let before = after.saturating_sub(1);
        let is_before_nearer = value - self.spans[before].1 < self.spans[after].0 - value;
        let (low, high) = self.spans[if is_before_nearer { before } else { after }];
        let value = value.clamp(low, high);
        let decimals = self.decimals(value);
        // Through whole steps and an exact power of ten, so that the result prints short.
        let power = libm::exp10(decimals.abs());
        let steps = if decimals >= 0.0 { value * power } else { value / power };
        let rounded = [steps.round(), steps.ceil(), steps.floor()]
            .map(|steps| if decimals >= 0.0 { steps / power } else { steps * power } + 0.0);
        rounded.into_iter().find(|rounded| (low..=high).contains(rounded)).unwrap_or(value)
    }

    /// How far beyond `reach` of `expected` its `value` lies, as a share of the training range. Rounding is forgiven.
    pub fn miss(&self, value: f64, expected: f64, reach: f64) -> f64 {
        let beyond = (value - expected).abs() - reach;
        if beyond <= 0.0 {
            return 0.0;
        }
        let rounding = if self.range.whole { 0.5 } else { libm::exp10(-self.decimals(value)) };
        ((beyond - rounding) / (self.range.high - self.range.low)).max(0.0)
    }

    fn within(&self, low: f64, high: f64) -> impl Iterator<Item = (f64, f64)> {
        self.spans.iter().map(move |span| (span.0.max(low), span.1.min(high))).filter(|span| span.0 <= span.1)
    }

    /// Enough for a thousandth of the range, and more near 0 in a column that spans orders of magnitude.
    fn decimals(&self, value: f64) -> f64 {
        let size = if self.range.low > 0.0 { self.width().min(10.0 * value.abs()) } else { self.width() };
        if self.range.whole { 0.0 } else { (3.0 - libm::log10(size).floor()).clamp(-300.0, 300.0) }
    }
}
