//! An axis: its span, and ticks that read well for any finite values.

use std::ops::Range;

use ofr_data::transform::extremes;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use unicode_width::UnicodeWidthStr;

/// The room beyond the outermost values, as a share of their span.
const MARGIN: f64 = 0.04;
/// Values that differ by less than this share of their size are drawn as equal.
const RESOLUTION: f64 = 1e-12;
const MOST_TICKS: usize = 7;

/// One axis of a [`crate::Chart`].
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) title: String,
    pub(crate) ends: (f64, f64),
    ticks: Vec<(f64, String)>,
    is_logarithmic: bool,
}

impl Axis {
    /// An axis that holds all the finite `values`.
    pub fn linear(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = span(values);
        let step = round_step((high - low) / MOST_TICKS as f64);
        let largest = low.abs().max(high.abs());
        let ticks = multiples(step, low, high).map(|value| (value, label(value, step, largest))).collect();
        Self { title: title.to_owned(), ends: (low, high), ticks, is_logarithmic: false }
    }

    /// A logarithmic axis that holds all the positive `values`, and at least a factor of two either side of 1.
    pub fn logarithmic(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = span(values.into_iter().chain([0.5, 2.0]).map(libm::log10));
        let factors: &[u8] = match high - low {
            ..1.5 => &[1, 2, 5],
            ..3.0 => &[1, 3],
            _ => &[1],
        };
        let decades = multiples(((high - low) / MOST_TICKS as f64).ceil(), low.floor(), high);
        let tick = |decade: f64, factor: u8| {
            let (value, step) = (f64::from(factor) * libm::exp10(decade), libm::exp10(decade));
            (value, label(value, step, value))
        };
        let ends = (libm::exp10(low), libm::exp10(high));
        let ticks = decades.flat_map(|decade| factors.iter().map(move |&factor| tick(decade, factor)));
        let ticks = ticks.filter(|(value, _)| (ends.0..=ends.1).contains(value)).collect();
        Self { title: title.to_owned(), ends, ticks, is_logarithmic: true }
    }

    /// Named rows at 0, 1, 2 and so on, from the top down.
    pub fn rows(names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = names.into_iter().enumerate().map(|(row, name)| (row as f64, name)).collect();
        Self { title: String::new(), ends: (ticks.len() as f64 - 0.4, -0.6), ticks, is_logarithmic: false }
    }

    /// The same with the ticks that `label` names.
    pub fn labelled(mut self, label: impl Fn(f64) -> Option<String>) -> Self {
        self.ticks = self.ticks.iter().filter_map(|&(value, _)| Some((value, label(value)?))).collect();
        self
    }

    /// The same with another title.
    pub(crate) fn titled(self, title: &str) -> Self {
        Self { title: title.to_owned(), ..self }
    }

    /// The width of the widest label, in characters.
    pub(crate) fn label_width(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.width()).max().unwrap_or(0)
    }

    /// The same with only as many ticks as fit side by side in `n_characters`. The origin keeps its own.
    pub(crate) fn fitted_to(&self, n_characters: usize) -> Self {
        let stride = ((self.ticks.len() + 1) * (self.label_width() + 2)).div_ceil(n_characters.max(1));
        let origin = if self.is_logarithmic { 1.0 } else { 0.0 };
        let first = self.ticks.iter().position(|tick| tick.0 == origin).unwrap_or(0) % stride;
        Self { ticks: self.ticks.iter().skip(first).step_by(stride).cloned().collect(), ..self.clone() }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let place = |value| if self.is_logarithmic { libm::log10(value) } else { value };
        let share = (place(*value) - place(self.ends.0)) / (place(self.ends.1) - place(self.ends.0));
        first + (share.clamp(0.0, 1.0) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends.0..self.ends.1
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

/// Never empty, however few or alike the values.
fn span(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (low, high) = extremes(values.into_iter().filter(|value| value.is_finite()));
    let (low, high) = if low <= high { (low.clamp(-1e300, 1e300), high.clamp(-1e300, 1e300)) } else { (0.0, 0.0) };
    let largest = low.abs().max(high.abs());
    let margin = match high - low {
        _ if largest < 1e-290 => 1.0,
        width if width <= RESOLUTION * largest => 0.1 * largest,
        width => MARGIN * width,
    };
    (low - margin, high + margin)
}

/// The next of 1, 2, 5, 10 and so on.
fn round_step(at_least: f64) -> f64 {
    let decade = libm::exp10(libm::log10(at_least).floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade).find(|&step| step >= at_least).unwrap_or(10.0 * decade)
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |count| count as f64 * step)
}

/// With the digits that tell ticks `step` apart on an axis that reaches `largest`.
fn label(value: f64, step: f64, largest: f64) -> String {
    let decade = |value: f64| (libm::log10(value.abs()) + 1e-9).floor() as i32;
    let text = match decade(largest) {
        _ if value == 0.0 => "0".to_owned(),
        -4..=6 => format!("{value:.*}", (-decade(step)).max(0) as usize),
        _ => format!("{value:.*e}", (decade(value) - decade(step)).max(0) as usize),
    };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        axis.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(labels(Axis::linear("", [-0.1, 0.3])), "−0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(Axis::linear("", [1e-20, 4e-20])), "1.0e−20 1.5e−20 2.0e−20 2.5e−20 3.0e−20 3.5e−20 4.0e−20");
        assert_eq!(labels(Axis::linear("", [0.0, f64::NAN])), "−1.0 −0.5 0 0.5 1.0");
        assert_eq!(labels(Axis::logarithmic("", [0.2, 3.0])), "0.2 0.5 1 2");
        assert_eq!(labels(Axis::logarithmic("", [0.0, 0.001, 1000.0])), "0.001 0.01 0.1 1 10 100 1000");
    }

    #[test]
    fn a_narrow_axis_keeps_its_origin() {
        assert_eq!(labels(Axis::linear("", [-1.0, 5.0]).fitted_to(16)), "0 2 4");
    }

    #[test]
    fn any_values_get_a_few_distinct_ticks() {
        let values = [0.0, 5e-324, 1e-200, -1.0, 1e9, 1e9 + 0.01, 1e9 + 1e-6, 1e150, f64::MAX, f64::MIN, f64::INFINITY];
        for pair in values.iter().flat_map(|&a| values.map(|b| [a, b])) {
            let ticks = Axis::linear("", pair).ticks;
            assert!((2..=MOST_TICKS + 1).contains(&ticks.len()), "{pair:?}: {ticks:?}");
            assert!(ticks.windows(2).all(|two| two[0].1 != two[1].1), "{pair:?}: {ticks:?}");
        }
    }
}
