//! The options' choices, from the words that a user types.

use std::str::FromStr;

use crate::{DateOrder, Decimal, Error, Separator};

fn not_one_of(text: &str, choices: &str) -> Error {
    Error::Setting(format!("expected {choices}, not \"{text}\""))
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(not_one_of(text, "point or comma")),
        }
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let order = Self::ALL.into_iter().find(|order| order.name() == text);
        order.ok_or_else(|| not_one_of(text, "day-first, month-first or year-first"))
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.as_bytes() {
            b"comma" => Ok(Self::Byte(b',')),
            b"semicolon" => Ok(Self::Byte(b';')),
            b"tab" | b"\\t" | b"\t" => Ok(Self::Byte(b'\t')),
            b"space" | b" " => Ok(Self::Spaces),
            &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(Self::Byte(byte)),
            _ => Err(not_one_of(text, "comma, semicolon, tab, space or one punctuation mark")),
        }
    }
}
