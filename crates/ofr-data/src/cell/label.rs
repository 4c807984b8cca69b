//! Which spellings are one category: `Worn` and `worn` are, but `Co` and `CO` are not, nor `1.1` and `1.10`.

use std::collections::BTreeMap;

use super::{key, number, truth};

/// Every program has its own case for `true` and `false`.
pub(crate) fn spelling(text: &str) -> &str {
    truth(text).map_or(text, |is_true| if is_true { "true" } else { "false" })
}

/// What spellings share that may be one category.
fn likeness(label: &str) -> String {
    match number::parse(label) {
        Some(number) if !number::has_too_many_digits(label.as_bytes()) => number::spell(number.value),
        _ => key(label),
    }
}

/// The spellings of a column, as categories.
#[derive(Default)]
pub(crate) struct Sorted {
    /// Sorted without regard to case, each in its most frequent spelling.
    pub levels: Vec<String>,
    /// The position among `levels` of each spelling.
    pub codes: Vec<usize>,
    /// The spellings that were taken for another.
    pub joined: Vec<String>,
    /// The levels that are much like another.
    pub kept_apart: Vec<String>,
}

/// Takes distinct spellings with their counts.
pub(crate) fn sort_out(spellings: &[(&str, usize)], may_join: bool) -> Sorted {
    let are_truths = may_join
        && spellings.iter().any(|(label, _)| truth(label).is_some())
        && spellings.iter().all(|(label, _)| as_truth(label).is_some());
    let mut order = Vec::new();
    for (at, &(label, count)) in spellings.iter().enumerate() {
        let label = as_truth(label).filter(|_| are_truths).unwrap_or(label);
        order.push((likeness(label), std::cmp::Reverse(count), label, at));
    }
    order.sort();
    let groups: Vec<_> = order.chunk_by(|a, b| a.0 == b.0).collect();
    let mut varied: Vec<Vec<&str>> = Vec::new();
    for group in groups.iter().filter(|group| group.len() > 1) {
        varied.push(group.iter().map(|member| member.2).collect());
    }
    // Where words or several letters come in any case, so do symbols.
    let is_careless = varied.iter().any(|labels| n_letters(labels[0]) > 2 && !differ_in_meaning(labels))
        || varied.iter().filter(|labels| labels[0].chars().count() == 1).count() > 1;
    let mut sorted = Sorted { codes: vec![0; spellings.len()], ..Sorted::default() };
    for group in groups {
        let labels: Vec<_> = group.iter().map(|member| member.2).collect();
        let is_symbol = (1..=2).contains(&n_letters(labels[0])) && number::parse(labels[0]).is_none();
        let is_one = group.len() == 1 || may_join && (is_careless && is_symbol || !differ_in_meaning(&labels));
        for (position, &(_, _, label, at)) in group.iter().enumerate() {
            if position == 0 || !is_one {
                sorted.levels.push(label.to_owned());
            }
            if !is_one {
                sorted.kept_apart.push(label.to_owned());
            } else if spellings[at].0 != labels[0] {
                sorted.joined.push(spellings[at].0.to_owned());
            }
            sorted.codes[at] = sorted.levels.len() - 1;
        }
    }
    sorted
}

/// Case carries meaning in a symbol (`d`, `mW`, `Co`) and where it follows no word's pattern (`mPa`, `MPa`).
fn differ_in_meaning(alike: &[&str]) -> bool {
    if number::parse(alike[0]).is_some() {
        return true;
    }
    let mut cased: Vec<&str> = alike.iter().map(|label| label.trim_end_matches('.')).collect();
    match n_letters(alike[0]) {
        // Such as `316L`, but not the axial points `a0` and `A0` of a design.
        1 if alike[0].contains(|c: char| matches!(c, '1'..='9')) => return false,
        0 | 1 => {}
        2 => cased.retain(|label| label.contains(char::is_uppercase)),
        _ => cased.retain(|label| label.split(|c: char| !c.is_alphabetic()).any(has_inner_capital)),
    }
    cased.iter().any(|label| *label != cased[0])
}

fn has_inner_capital(word: &str) -> bool {
    word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase)
}

fn n_letters(label: &str) -> usize {
    label.chars().filter(|c| c.is_alphabetic()).count()
}

fn as_truth(label: &str) -> Option<&'static str> {
    match label {
        "true" | "1" => Some("true"),
        "false" | "0" => Some("false"),
        _ => None,
    }
}

/// A model's categories, among which later labels are found.
pub(crate) struct Levels<'a> {
    levels: &'a [String],
    by_likeness: BTreeMap<String, Vec<usize>>,
    are_truths: bool,
    has_words: bool,
}

impl<'a> Levels<'a> {
    pub fn new(levels: &'a [String]) -> Self {
        let mut by_likeness: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (code, level) in levels.iter().enumerate() {
            by_likeness.entry(likeness(level)).or_default().push(code);
        }
        let are_truths = levels.iter().all(|level| truth(level).is_some());
        Self { levels, by_likeness, are_truths, has_words: levels.iter().any(|level| n_letters(level) > 2) }
    }

    /// The level that is spelt so, or else the only one like it, unless the two are different symbols.
    pub fn find(&self, label: &str) -> Option<usize> {
        let label = as_truth(label).filter(|_| self.are_truths).unwrap_or(label);
        let code = self.find_alike(label)?;
        let is_symbol = !self.has_words && n_letters(label) == 2;
        Some(code).filter(|&code| !(is_symbol && differ_in_meaning(&[label, &self.levels[code]])))
    }

    /// The level that is spelt so, or else the only one like it.
    pub fn find_alike(&self, label: &str) -> Option<usize> {
        let alike = self.by_likeness.get(&likeness(label))?;
        let exact = alike.iter().copied().find(|&code| self.levels[code] == label);
        exact.or((alike.len() == 1).then_some(alike[0]))
    }
}
