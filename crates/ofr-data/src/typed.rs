//! Single names and values, as a user types them and reads them.

use chrono::DateTime;

use crate::cell::label::{self, Levels};
use crate::cell::{date, key, number, tidy, trim};
use crate::text::quoted;
use crate::{ColumnKind, Decimal, InputColumn, NameError, Notation, Schema, names};

impl Schema {
    /// The position of the input called `name`, matched as a table's header is. The error suggests the nearest name.
    pub fn find_input(&self, name: &str) -> Result<usize, String> {
        find(&self.inputs.iter().map(|input| input.name.clone()).collect::<Vec<_>>(), name, "input")
    }

    /// The number that stands for `text` in input number `input`, read as its training table was. A text with two meanings is refused.
    pub fn parse_input(&self, input: usize, text: &str) -> Result<f64, String> {
        let input = &self.inputs[input];
        input.parse(text, self.notations.get(&input.name))
    }

    /// The number that stands for `text` in target number `target`.
    pub fn parse_target(&self, target: usize, text: &str) -> Result<f64, String> {
        let name = &self.targets[target];
        InputColumn { name: name.clone(), kind: ColumnKind::Number }.parse(text, self.notations.get(name))
    }
}

impl InputColumn {
    fn parse(&self, text: &str, notation: Option<&Notation>) -> Result<f64, String> {
        let (text, name) = (trim(text), quoted(&self.name));
        let (value, expected) = match &self.kind {
            ColumnKind::Category { levels } => {
                let code = Levels::new(levels).find(&tidy(label::spelling(text)));
                let unknown = NameError::Unknown { what: "value", wanted: text.to_owned(), names: levels.clone() };
                return code.map(|code| code as f64).ok_or_else(|| format!("in {name} {unknown}"));
            }
            ColumnKind::Number => (self.parse_number(text, notation)?, "a number such as 1234.5"),
            ColumnKind::Date => {
                let order = notation.and_then(|notation| notation.dates);
                let days = date::parse_date(text).and_then(|date| order.map_or(date.only(), |order| date.days(order)));
                (days, "a date such as 2024-12-31")
            }
            ColumnKind::TimeOfDay => (date::parse_time(text), "a time such as 14:30"),
        };
        value.ok_or_else(|| format!("{name} needs {expected}, not {}", quoted(text)))
    }

    fn parse_number(&self, text: &str, notation: Option<&Notation>) -> Result<Option<f64>, String> {
        let (number, unit) = match (number::parse(text), number::parse_quantity(text)) {
            (Some(number), _) => (number, None),
            (None, Some((number, unit))) if notation.is_some() => (number, Some(unit)),
            _ => return Ok(None),
        };
        let value = match (number.doubt(), notation) {
            (Some(mark), Some(own)) if own.thousands && own.decimal == Some(mark.other()) => {
                (number.value * 1000.0).round()
            }
            (Some(Decimal::Comma), _) if notation.and_then(|own| own.decimal) != Some(Decimal::Comma) => {
                return Ok(None);
            }
            _ => number.value,
        };
        if let Some(Err(problem)) = notation.map(|own| own.check_unit(&self.name, unit, value.abs())) {
            return Err(format!("in {}, {} {problem}", quoted(&self.name), quoted(text)));
        }
        Ok(Some(if unit == Some("%") { number::from_percent(value) } else { value }))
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
        assert_eq!((column.parse(typed, None), column.parse(spelled, None)), (Ok(value), Ok(value)));
        assert_eq!(column.spell(value), spelled);
    }
    assert!(
        numbers.parse("1,234", None).is_err()
            && dates.parse("01/02/2024", None).is_err()
            && tools.parse("1", None).is_err()
    );
}
