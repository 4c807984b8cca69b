//! The settings that mend a mistake. A library says which; each front says how its users give them.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::DateOrder;

/// A setting that would mend a mistake, or undo an assumption.
///
/// Every crate's errors offer their cures from this one list, so that a front must word each of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Cure {
    /// Take this text as a missing value.
    Missing(String),
    /// Take no far number for a marker of a missing value.
    KeepFarValues,
    /// Read this column as categories.
    Category(String),
    /// Leave this column out.
    Ignore(String),
    /// Keep the rows together that agree in this column.
    Group(String),
    /// Name the decimal mark.
    Decimal,
    /// Read dates in this order.
    Dates(DateOrder),
    /// Name what separates the cells.
    Separator,
    /// Name the encoding of the text.
    Encoding,
    /// Name the workbook's sheet.
    Sheet,
    /// Take this line as the header.
    HeaderLine(usize),
    /// Take the first row as data.
    NoHeader,
    /// Allow the model more parameters.
    MoreParameters,
    /// Allow the fit more time.
    MoreTime,
}

/// How a front's users give a setting, such as a flag or an argument, or `None` if they cannot.
pub type Wording = fn(&Cure) -> Option<String>;

impl Cure {
    /// What follows the setting in a sentence.
    fn purpose(&self) -> &'static str {
        match self {
            Self::Missing(_) => " if it stands for a missing value",
            Self::KeepFarValues => " if it was measured",
            Self::Category(_) => " to read the column as labels",
            Self::Ignore(_) => " to leave the column out",
            Self::Group(_) => " to keep each label's rows together",
            Self::Encoding => " if letters look wrong",
            Self::Sheet => " for another sheet",
            Self::HeaderLine(_) => " if the names are in that line",
            Self::NoHeader => " if it is data",
            Self::MoreParameters | Self::MoreTime => " a higher value",
            Self::Decimal | Self::Dates(_) | Self::Separator => "",
        }
    }
}

/// `message`, followed by those of the `cures` that the front offers.
pub fn with_cures(message: impl fmt::Display, cures: &[Cure], wording: Wording) -> String {
    let mut offers = Vec::new();
    for cure in cures {
        offers.extend(wording(cure).map(|setting| setting + cure.purpose()));
    }
    let message = message.to_string();
    match (offers.is_empty(), message.ends_with('?')) {
        (true, _) => message,
        (false, true) => format!("{message} Give {}", offers.join(", or ")),
        (false, false) => format!("{message}. Give {}", offers.join(", or ")),
    }
}

/// Something skipped or assumed in reading a table. It is shown and serialized as its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// What happened, in one line.
    pub text: String,
    /// The setting that undoes it.
    pub cure: Option<Cure>,
}

impl Notice {
    pub(crate) fn new(text: String, cure: Cure) -> Self {
        Self { text, cure: Some(cure) }
    }

    /// The text, with its cure in a front's words.
    pub fn worded(&self, wording: Wording) -> String {
        with_cures(&self.text, self.cure.as_slice(), wording)
    }
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self { text, cure: None }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
