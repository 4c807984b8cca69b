//! Single names and values, as a user types them and reads them.

use chrono::DateTime;

use crate::cell::{date, key, number, trim};
use crate::text::quoted;
use crate::{ColumnKind, InputColumn, NameError, Schema, names};

impl Schema {
    /// The position of the input called `name`, matched as a table's header is. The error suggests the nearest name.
    pub fn find_input(&self, name: &str) -> Result<usize, String> {
        find(&self.inputs.iter().map(|input| input.name.clone()).collect::<Vec<_>>(), name, "input")
    }

    /// The number that stands for `text` in input number `input`. A text with two meanings is refused.
    pub fn parse_input(&self, input: usize, text: &str) -> Result<f64, String> {
        self.inputs[input].parse(text)
    }

    /// The number that stands for `text` in target number `target`.
    pub fn parse_target(&self, target: usize, text: &str) -> Result<f64, String> {
        InputColumn { name: self.targets[target].clone(), kind: ColumnKind::Number }.parse(text)
    }
}

impl InputColumn {
    fn parse(&self, text: &str) -> Result<f64, String> {
        let text = trim(text);
        let (value, expected) = match &self.kind {
            ColumnKind::Category { levels } => {
                let spelling = number::parse(text).map(|number| number::spell(number.value));
                let found = find(levels, text, "value")
                    .or_else(|error| find(levels, &spelling.ok_or(&error)?, "").or(Err(error)));
                return found.map(|code| code as f64).map_err(|error| format!("in {} {error}", quoted(&self.name)));
            }
            ColumnKind::Number => {
                let number = number::parse(text).filter(|number| number.doubt() != Some(crate::Decimal::Comma));
                (number.map(|number| number.value), "a number such as 1234.5")
            }
            ColumnKind::Date => {
                let date =
                    date::parse_date(text).filter(|date| date.shows().is_some() || date.day_first == date.month_first);
                (date.and_then(|date| date.day_first.or(date.month_first)), "a date such as 2024-12-31")
            }
            ColumnKind::TimeOfDay => (date::parse_time(text), "a time such as 14:30"),
        };
        value.ok_or_else(|| format!("{} needs {expected}, not {}", quoted(&self.name), quoted(text)))
    }

    /// The text for `value`, which [`Schema::parse_input`] reads back. Times are given to the second.
    pub fn spell(&self, value: f64) -> String {
        let text = match &self.kind {
            ColumnKind::Number => None,
            ColumnKind::Category { levels } => levels.get(value as usize).cloned(),
            ColumnKind::Date => DateTime::from_timestamp((value * 86_400.0).round() as i64, 0)
                .map(|moment| moment.naive_utc().to_string().trim_end_matches(" 00:00:00").to_owned()),
            ColumnKind::TimeOfDay => {
                let seconds = (value * 3600.0).round() as u64;
                Some(format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60))
            }
        };
        text.unwrap_or_else(|| number::spell(value))
    }
}

/// The position of `wanted` among `names`, each of which is a `what`, matched as a table's header is. Never by
/// position, since a model's inputs are numbered otherwise than its table's columns.
pub fn find(names: &[String], wanted: &str, what: &'static str) -> Result<usize, String> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let found = names::by_name(names, &keys, wanted).map_err(|error| error.to_string())?;
    found.ok_or_else(|| NameError::Unknown { what, wanted: wanted.to_owned(), names: names.to_vec() }.to_string())
}

#[test]
fn values_read_back_and_doubtful_ones_are_refused() {
    let column = |kind| InputColumn { name: "x".to_owned(), kind };
    let tools = column(ColumnKind::Category { levels: vec!["2".to_owned(), "Worn".to_owned()] });
    let (numbers, dates, times) = (column(ColumnKind::Number), column(ColumnKind::Date), column(ColumnKind::TimeOfDay));
    for (column, typed, value, spelled) in [
        (&tools, "worn", 1.0, "Worn"),
        (&tools, "2.0", 0.0, "2"),
        (&numbers, "1,5", 1.5, "1.5"),
        (&numbers, "1.234", 1.234, "1.234"),
        (&dates, "31/01/1970", 30.0, "1970-01-31"),
        (&dates, "1970-01-02T06:00", 1.25, "1970-01-02 06:00:00"),
        (&times, "14:30", 14.5, "14:30:00"),
    ] {
        assert_eq!((column.parse(typed), column.parse(spelled)), (Ok(value), Ok(value)));
        assert_eq!(column.spell(value), spelled);
    }
    assert!(numbers.parse("1,234").is_err() && dates.parse("01/02/2024").is_err() && tools.parse("1").is_err());
}
