//! A column of categories.

use indexmap::IndexMap;

use super::{Cells, Converted};
use crate::cell::label::{self, Levels};
use crate::cell::{number, tidy};
use crate::column::Cell;
use crate::text::{listed, quoted};

/// A column's distinct labels with their counts, and the position among them of each row's.
struct Labels {
    counts: IndexMap<String, usize>,
    of_rows: Vec<Option<usize>>,
}

impl Labels {
    fn values(&self, codes: &[Option<usize>]) -> Vec<f64> {
        self.of_rows.iter().map(|label| label.and_then(|at| codes[at]).map_or(f64::NAN, |code| code as f64)).collect()
    }
}

impl<'a> Cells<'a> {
    /// The sorted categories of a table to learn from, and each row's position among them.
    pub fn categories(&self) -> (Vec<String>, Converted<'a>) {
        let column = self.column();
        let is_declared = column.is_declared;
        // Among EU and AS, NA is North America.
        let is_code = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let are_codes = column.texts.len() > 2 && column.texts.iter().all(|text| is_code(text));
        let labels = self.labels(|_| is_declared || are_codes, false);
        let spellings: Vec<_> = labels.counts.iter().map(|(label, &count)| (label.as_str(), count)).collect();
        let sorted = label::sort_out(&spellings, !is_declared);
        let codes: Vec<_> = sorted.codes.into_iter().map(Some).collect();
        let mut converted =
            Converted { values: labels.values(&codes).into(), notation: self.marks_notation(), ..Converted::default() };
        let name = quoted(self.name());
        if !sorted.joined.is_empty() {
            let text =
                format!("in column {name}, took {} for other spellings of its categories", listed(&sorted.joined));
            converted.notes.push(text.into());
        }
        if !sorted.kept_apart.is_empty() && !is_declared {
            let text =
                format!("in column {name}, kept {} apart; spell alike what is the same", listed(&sorted.kept_apart));
            converted.notes.push(text.into());
        }
        (sorted.levels, converted)
    }

    /// Each row's position among a model's `levels`.
    pub(super) fn known_categories(&self, levels: &[String]) -> Converted<'a> {
        // A model that remembers no notation knows each category by its key alone.
        let is_by_key = self.learnt.is_none();
        let labels = self.labels(|text| levels.iter().any(|level| level == text), is_by_key);
        let (known, mut converted) = (Levels::new(levels), Converted::default());
        let mut codes = Vec::new();
        for (label, count) in &labels.counts {
            let code = if is_by_key { known.find_alike(label) } else { known.find(label) };
            converted.unknown += if code.is_none() { *count } else { 0 };
            if let Some(level) = code.map(|code| &levels[code]).filter(|level| *level != label && level.contains('.')) {
                let text = format!("took {} in column {} for {}", quoted(label), quoted(self.name()), quoted(level));
                converted.notes.push(text.into());
            }
            codes.push(code);
        }
        converted.values = labels.values(&codes).into();
        converted
    }

    /// `is_label` picks the texts that are categories though they look like a missing value.
    fn labels(&self, is_label: impl Fn(&str) -> bool, by_value: bool) -> Labels {
        let column = self.column();
        let mut labels = Labels { counts: IndexMap::new(), of_rows: Vec::with_capacity(self.rows.len()) };
        let mut by_text = Vec::new();
        for (text, count) in column.texts.iter().zip(self.text_counts()) {
            let is_missing = self.markers.is_missing_category(text) && (self.markers.is_users(text) || !is_label(text));
            by_text.push(
                (count > 0 && !is_missing).then(|| tally(&mut labels.counts, tidy(label::spelling(text)), count)),
            );
        }
        for &row in self.rows {
            labels.of_rows.push(match column.cell(row) {
                Cell::Text(text) => by_text[text],
                cell @ Cell::Number(value, doubt) if self.is_number(cell) => {
                    let settled = self.settle(value, doubt).unwrap_or(value);
                    let label = if by_value || settled != value { number::spell(settled) } else { column.label(row) };
                    Some(tally(&mut labels.counts, label, 1))
                }
                _ => None,
            });
        }
        labels
    }
}

fn tally(counts: &mut IndexMap<String, usize>, label: String, count: usize) -> usize {
    let entry = counts.entry(label);
    let position = entry.index();
    *entry.or_default() += count;
    position
}
