//! What the text of one cell means.

pub(crate) mod date;
pub(crate) mod label;
pub(crate) mod number;

use unicode_normalization::UnicodeNormalization;

/// Spellings of a missing value in any column, in lower case.
const MISSING: &[&str] =
    &["", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "\\n", "?", "#n/a", "#na", "#nv"];

/// These mean "missing" among numbers, but may be categories: coolant "none", level "-".
const PLACEHOLDERS: &[&str] =
    &["-", "--", "---", "\u{2013}", "\u{2014}", ".", "..", "*", "na", "missing", "n.d.", "n/d"];

/// Without the spaces and invisible marks that nobody means.
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\0' | '\x1a')),
    }
}

/// `csv` leaves the quotes on a cell that has a space before them.
pub(crate) fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

/// One spelling of a name or category: composed accents and single spaces.
pub(crate) fn tidy(text: &str) -> String {
    trim(text).split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// What two names or categories share if they match.
pub(crate) fn key(text: &str) -> String {
    let mut key = tidy(text).nfkc().collect::<String>().to_lowercase();
    if key.strip_suffix('.').is_some_and(|rest| rest.ends_with(char::is_alphabetic)) {
        key.pop();
    }
    key
}

fn is_one_of(text: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// Python's word for a missing value, and an engineer's for no dose.
pub(crate) fn is_none(text: &str) -> bool {
    is_one_of(text, &["none", "nil"])
}

pub(crate) fn truth(text: &str) -> Option<bool> {
    is_one_of(text, &["true", "false"]).then_some(text.len() == "true".len())
}

/// Such as `#DIV/0!`, `#NAME?` or `#ÜBERLAUF!`, in whatever language.
fn is_spreadsheet_error(text: &str) -> bool {
    let name = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    name.is_some_and(|name| name.contains(char::is_alphabetic) && !name.contains(' '))
}

/// The markers of a missing value: the usual ones and the user's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Markers {
    numbers: Vec<f64>,
    words: Vec<String>,
    /// The numbers that were found to be markers in one column.
    pub far: Vec<f64>,
    /// False if the user gave an empty marker.
    pub allows_far: bool,
}

impl Markers {
    pub fn new<'a>(markers: impl IntoIterator<Item = &'a String>) -> Self {
        let mut all = Self { allows_far: true, ..Self::default() };
        for marker in markers {
            match number::parse(trim(marker)) {
                Some(number) => all.numbers.push(number.value),
                None if trim(marker).is_empty() => all.allows_far = false,
                None => all.words.push(key(marker)),
            }
        }
        all
    }

    /// The user's markers, each in one spelling, sorted.
    pub fn spellings(&self) -> Vec<String> {
        let mut spellings: Vec<_> = self.numbers.iter().map(|&n| number::spell(n)).chain(self.words.clone()).collect();
        spellings.sort();
        spellings.dedup();
        spellings
    }

    #[inline]
    pub fn has(&self, value: f64) -> bool {
        self.numbers.iter().chain(&self.far).any(|&marker| marker == value)
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty() || !self.far.is_empty()
    }

    pub fn is_users(&self, text: &str) -> bool {
        !self.words.is_empty() && self.words.contains(&key(text))
    }

    pub fn is_missing_category(&self, text: &str) -> bool {
        let is_sodium = text == "Na";
        (is_one_of(text, MISSING) && !is_sodium) || is_spreadsheet_error(text) || self.is_users(text)
    }

    pub fn is_missing_value(&self, text: &str) -> bool {
        self.is_missing_category(text) || is_one_of(text, PLACEHOLDERS) || is_none(text)
    }

    /// Whether the cell is text that is neither a value nor a missing one.
    pub fn is_word(&self, text: &str) -> bool {
        !self.is_missing_value(text) && !is_value(text)
    }
}

/// Whether the cell is a number, with or without a unit, a date or a time.
pub(crate) fn is_value(text: &str) -> bool {
    number::parse(text).is_some()
        || number::parse_quantity(text).is_some()
        || number::is_infinite(text)
        || date::parse_time(text).is_some()
        || date::parse_date(text).is_some()
}
