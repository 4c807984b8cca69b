//! Whether the mark in a number like `1,234` or `1.234` is the decimal mark, or sets off thousands.

use super::Cells;
use crate::source::Origin;
use crate::{Decimal, Notation, Separator};

const SEMICOLONS: Origin = Origin::Text(Separator::Byte(b';'));
const COMMAS: Origin = Origin::Text(Separator::Byte(b','));

impl Cells<'_> {
    /// The value of a number, or `None` if its mark leaves it in doubt.
    #[inline]
    pub fn settle(&self, value: f64, doubt: Option<Decimal>) -> Option<f64> {
        match doubt {
            Some(mark) => Some(if self.is_decimal(mark)? { value } else { (value * 1000.0).round() }),
            None => Some(value),
        }
    }

    /// Each mark that some cell leaves in doubt, and whether it is read as the decimal mark.
    pub fn doubts(&self) -> impl Iterator<Item = (Decimal, Option<bool>)> {
        let marks = [Decimal::Point, Decimal::Comma].into_iter();
        marks.filter(|&mark| self.column().doubtful.has(mark)).map(|mark| (mark, self.is_decimal(mark)))
    }

    /// Whether every doubtful mark is a decimal mark.
    pub fn has_plain_marks(&self) -> bool {
        self.doubts().all(|(_, is_decimal)| is_decimal == Some(true))
    }

    /// The user has the first word, then the column, and then the rest of the file and the model, if they agree.
    fn is_decimal(&self, mark: Decimal) -> Option<bool> {
        let origin = self.table.origin;
        if mark == Decimal::Point && origin == Origin::Columns {
            return Some(true);
        }
        if let Some(decimal) = self.table.options.decimal.or(self.column().shown.only()) {
            return Some(decimal == mark);
        }
        let by_file = self.mark_of_file(mark).map(|decimal| decimal == mark);
        let Some((decimal, thousands)) = self.learnt.and_then(|own| Some((own.decimal?, own.thousands))) else {
            let shown = self.table.shown_marks;
            let suggests_commas = (origin == SEMICOLONS || shown.has(Decimal::Comma)) && !shown.has(Decimal::Point);
            return by_file.or((mark == Decimal::Point && !suggests_commas).then_some(true));
        };
        if decimal == mark || thousands {
            return Some(decimal == mark).filter(|&by_model| by_file != Some(!by_model));
        }
        // The training table never had this mark, so the file may be of another dialect.
        by_file.or(match (mark, origin) {
            (Decimal::Point, COMMAS) => Some(true),
            (Decimal::Point, SEMICOLONS) => Some(false),
            _ => None,
        })
    }

    /// One `1,5` in another column is too little to make `1.234` a thousand times as much.
    fn mark_of_file(&self, doubtful: Decimal) -> Option<Decimal> {
        let shown = self.table.shown_marks.only().filter(|_| self.column().shown.is_empty())?;
        (shown == doubtful || shown == Decimal::Point || self.table.origin == SEMICOLONS).then_some(shown)
    }

    /// What a model is to remember of the marks. Numbers as programs write them tell nothing of their writer.
    pub(super) fn marks_notation(&self) -> Notation {
        let (column, table) = (self.column(), self.table);
        let settled = self.doubts().find_map(|(mark, is_decimal)| Some(if is_decimal? { mark } else { mark.other() }));
        let decimal = table.options.decimal.or(column.shown.only()).or(settled).or(table.shown_marks.only());
        let thousands = column.has_groups || self.doubts().any(|(_, is_decimal)| is_decimal == Some(false));
        let is_telling = thousands || table.options.decimal.is_some() || table.origin == SEMICOLONS;
        Notation {
            decimal: decimal.filter(|&decimal| decimal == Decimal::Comma || is_telling),
            thousands,
            missing: self.markers.far.clone(),
            ..Notation::default()
        }
    }
}
