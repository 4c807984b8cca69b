//! A column of dates, all in one order of day, month and year.

use super::{Cells, Converted};
use crate::cell::date::{Date, parse_date};
use crate::column::Cell;
use crate::text::quoted;
use crate::{CellProblem, Cure, DateOrder, Error, Notice};

/// Days taken for years, or years for days, stretch a table's period by at least about this much.
const STRETCH: f64 = 8.0;

impl<'a> Cells<'a> {
    pub(super) fn dates(&self) -> Result<Converted<'a>, Error> {
        let column = self.column();
        let by_text: Vec<_> = column.texts.iter().map(|text| parse_date(text)).collect();
        // The rows whose date depends on the order.
        let mut dates = Vec::new();
        for &row in self.rows {
            if let Cell::Text(text) = column.cell(row)
                && let Some(date) = by_text[text].filter(|date| !date.is_certain())
                && !self.markers.is_missing_value(&column.texts[text])
            {
                dates.push((row, date));
            }
        }
        let possible: Vec<_> = DateOrder::ALL.into_iter().filter(|&order| misfit(&dates, order).is_none()).collect();
        let known = self.table.options.dates.or(self.table.earlier_orders[self.index]);
        let mut notes = Vec::new();
        let order = match known.or(self.learnt.and_then(|learnt| learnt.dates)) {
            None if !dates.is_empty() => self.find_order(&dates, possible.clone(), &mut notes)?,
            given => given,
        };
        if let Some((order, row)) = order.and_then(|order| Some((order, misfit(&dates, order)?))) {
            let cures = possible.into_iter().map(Cure::Dates);
            return Err(self.error(row, CellProblem::OtherDateOrder(order)).offering(cures));
        }
        let days: Vec<_> =
            by_text.iter().map(|date| order.map_or((*date)?.any(), |order| (*date)?.days(order))).collect();
        let mut converted = self.look_up(&days, &CellProblem::NoDate)?;
        converted.notation.dates = order.filter(|_| !dates.is_empty()).or(self.table.earlier_orders[self.index]);
        converted.notes = notes;
        Ok(converted)
    }

    /// `None` if it makes no difference.
    fn find_order(
        &self,
        dates: &[(usize, Date)],
        mut possible: Vec<DateOrder>,
        notes: &mut Vec<Notice>,
    ) -> Result<Option<DateOrder>, Error> {
        if possible.len() > 1 && possible.contains(&DateOrder::YearFirst) {
            let year_first = Period::of(dates, DateOrder::YearFirst);
            let others: Vec<_> = possible[..possible.len() - 1].iter().map(|&order| Period::of(dates, order)).collect();
            // Few people write the year first, so a short period alone is too little to go by.
            let is_sure = year_first.has_times || !others.iter().any(|other| other.is_in_order);
            if is_sure && year_first.is_in_order && others.iter().all(|other| year_first.beats(other)) {
                let text = format!("read the dates of column {} with the year first", quoted(self.name()));
                notes.push(Notice::new(text, Cure::Dates(possible[0])));
                return Ok(Some(DateOrder::YearFirst));
            }
            if others.iter().any(|other| other.beats(&year_first)) {
                possible.pop();
            }
        }
        let [first, second, ..] = possible[..] else {
            // Where no order fits all the dates, the one that lasts longest names the odd one out.
            let lasting = DateOrder::ALL.into_iter().rev().max_by_key(|&order| misfit(dates, order));
            return Ok(possible.first().copied().or(lasting));
        };
        let last = possible[possible.len() - 1];
        match dates.iter().find(|(_, date)| [second, last].iter().any(|&other| date.days(other) != date.days(first))) {
            Some(&(row, _)) => {
                Err(self.error(row, CellProblem::DoubtfulDate).offering(possible.into_iter().map(Cure::Dates)))
            }
            None => Ok(None),
        }
    }
}

/// The first row that has no date in this order.
fn misfit(dates: &[(usize, Date)], order: DateOrder) -> Option<usize> {
    dates.iter().find(|(_, date)| date.days(order).is_none()).map(|&(row, _)| row)
}

/// What a column's dates look like in one order.
struct Period {
    days: f64,
    is_in_order: bool,
    has_times: bool,
}

impl Period {
    fn of(dates: &[(usize, Date)], order: DateOrder) -> Self {
        let days: Vec<f64> = dates.iter().filter_map(|(_, date)| date.days(order)).collect();
        let (mut first, mut last) = (f64::MAX, f64::MIN);
        for &day in &days {
            (first, last) = (first.min(day), last.max(day));
        }
        Self {
            days: last - first,
            is_in_order: days.is_sorted() || days.iter().rev().is_sorted(),
            has_times: days.iter().any(|day| day.fract() != 0.0),
        }
    }

    /// Far shorter, or else the only one in which the rows follow each other.
    fn beats(&self, other: &Self) -> bool {
        let follows_alone = self.is_in_order && !other.is_in_order;
        STRETCH * self.days < other.days || follows_alone && self.days < STRETCH * other.days
    }
}
