//! Numbers, names and lists for people to read.

use std::fmt;
use std::ops::RangeInclusive;

/// `value` to `digits` significant digits or as a whole number, with an exponent only where it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    let magnitude = if value.is_normal() { libm::log10(value.abs()).floor() as i64 } else { 0 };
    match magnitude {
        _ if value == 0.0 => "0".to_owned(),
        -4..=8 => format!("{value:.*}", (digits as i64 - 1 - magnitude).max(0) as usize),
        _ => format!("{value:.*e}", digits.saturating_sub(1)),
    }
}

/// Users' text in quotes, short and free of control characters, for a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{shown}{rest}\"")
}

/// The first few of `texts` in quotes, and how many more there are.
pub(crate) fn listed(texts: &[impl AsRef<str>]) -> String {
    const MOST: usize = 20;
    let shown: Vec<_> = texts.iter().take(MOST).map(|text| quoted(text.as_ref())).collect();
    let more = if texts.len() > MOST { format!(" and {} more", texts.len() - MOST) } else { String::new() };
    shown.join(", ") + &more
}

/// Ascending line numbers, shown like `1-4, 9`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lines {
    runs: Vec<RangeInclusive<usize>>,
    /// The lines that there was no room for.
    more: usize,
}

impl Lines {
    /// More would fill the screen.
    const MOST_RUNS: usize = 100;

    pub fn push(&mut self, line: usize) {
        let is_full = self.runs.len() == Self::MOST_RUNS;
        match self.runs.last_mut() {
            Some(run) if run.end() + 1 == line => *run = *run.start()..=line,
            _ if is_full => self.more += 1,
            _ => self.runs.push(line..=line),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, run) in self.runs.iter().enumerate() {
            write!(f, "{}{}", if at == 0 { "" } else { ", " }, run.start())?;
            if run.end() > run.start() {
                write!(f, "-{}", run.end())?;
            }
        }
        if self.more > 0 { write!(f, " and {} more", self.more) } else { Ok(()) }
    }
}

#[test]
fn significant_digits_suit_the_magnitude() {
    let shown = [0.0, 1.23456, -0.00123456, 44410.4, 1.23456e-7, 2e12].map(|value| significant(value, 3));
    assert_eq!(shown, ["0", "1.23", "-0.00123", "44410", "1.23e-7", "2.00e12"]);
}
