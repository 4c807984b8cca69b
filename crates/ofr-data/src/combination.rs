//! A column such as `+-0` or `T5` that only names the settings of other columns.

use std::collections::{BTreeMap, HashSet};

use crate::ColumnKind;
use crate::split::bits;

/// Two factors at two levels.
const FEWEST_COMBINATIONS: usize = 4;

/// Whether `labels` stand for the combinations of several of `inputs`. A model learns nothing more from such a column,
/// and settings that are suggested for both would contradict each other.
pub(crate) fn is_combination(labels: &[f64], kind: &ColumnKind, inputs: &[&[f64]]) -> bool {
    let n_digits = match kind {
        ColumnKind::Category { .. } => None,
        ColumnKind::Number if labels.iter().all(|&label| is_pattern(label)) => Some(labels[0].to_string().len()),
        _ => return false,
    };
    let mut firsts = BTreeMap::new();
    for (row, &label) in labels.iter().enumerate().filter(|(_, label)| !label.is_nan()) {
        firsts.entry(bits(label)).or_insert(row);
    }
    let first_rows: Vec<usize> = firsts.values().copied().collect();
    let mut factors = Vec::new();
    for &input in inputs {
        if !std::ptr::eq(input, labels) && follows(input, labels, &firsts) {
            let n_levels = first_rows.iter().map(|&row| bits(input[row])).collect::<HashSet<_>>().len();
            // A material's hardness has about as many values as there are materials. A factor has far fewer.
            let is_digit = n_digits.is_none_or(|_| spells(labels, input, &first_rows));
            factors.extend((n_levels <= first_rows.len().div_ceil(2) && is_digit).then_some(input));
        }
    }
    let mut combinations = HashSet::new();
    for &row in &first_rows {
        combinations.insert(factors.iter().map(|factor| bits(factor[row])).collect::<Vec<_>>());
    }
    first_rows.len() >= FEWEST_COMBINATIONS
        && combinations.len() == first_rows.len()
        && n_digits.is_none_or(|n_digits| factors.len() >= n_digits)
}

/// Whether `input` has one value for each label: that of the label's first row.
fn follows(input: &[f64], labels: &[f64], first_rows: &BTreeMap<u64, usize>) -> bool {
    let mut rows = input.iter().zip(labels);
    rows.all(|(&value, &label)| first_rows.get(&bits(label)).is_none_or(|&first| bits(value) == bits(input[first])))
}

/// Such as `132`, with a digit for the level of each factor.
fn is_pattern(label: f64) -> bool {
    label.fract() == 0.0 && (11.0..1e15).contains(&label) && !label.to_string().contains('0')
}

/// Whether one place of the patterns tells the factor's level.
fn spells(patterns: &[f64], factor: &[f64], rows: &[usize]) -> bool {
    let n_places = patterns[0].to_string().len() as u32;
    (0..n_places).any(|place| {
        let mut levels = [None; 10];
        rows.iter().all(|&row| {
            let digit = patterns[row] as u64 / 10_u64.pow(place) % 10;
            *levels[digit as usize].get_or_insert(bits(factor[row])) == bits(factor[row])
        })
    })
}
