//! Dates and times of day.

use chrono::{Datelike, FixedOffset, NaiveDate};

use crate::DateOrder;

const CERTAIN: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%d/%B/%Y",
    "%d. %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%Y年%m月%d日",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"];
const YEAR_FIRST: &[&str] = &["%y/%m/%d", "%y-%m-%d", "%y.%m.%d"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];

/// Days since 1970-01-01 under each of [`DateOrder::ALL`]. At least one is a date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date([Option<f64>; 3]);

impl Date {
    pub fn days(self, order: DateOrder) -> Option<f64> {
        self.0[order as usize]
    }

    /// In the first order that gives a date.
    pub fn any(self) -> Option<f64> {
        self.0.into_iter().flatten().next()
    }

    /// The date, if all the orders that give one agree.
    pub fn only(self) -> Option<f64> {
        self.any().filter(|&first| self.0.into_iter().flatten().all(|days| days == first))
    }

    /// Whether it is written in a way that knows no orders.
    pub fn is_certain(self) -> bool {
        self.0 == [self.0[0]; 3]
    }
}

pub(crate) fn parse_date(text: &str) -> Option<Date> {
    if let [b'1' | b'2', _, _, _, b'-', _, _] = text.as_bytes() {
        return parse_date(&format!("{text}-01"));
    }
    let is_version = text.len() < 8 && !text.contains('/');
    if is_version || text.len() > 48 || text.matches(['-', '/', '.', ' ', '年', '月']).count() < 2 {
        return None;
    }
    if let Some(days) = days(text, CERTAIN) {
        return Some(Date([Some(days); 3]));
    }
    let has_two_digits = text.bytes().take(2).all(|byte| byte.is_ascii_digit());
    let date =
        Date([days(text, DAY_FIRST), days(text, MONTH_FIRST), days(text, YEAR_FIRST).filter(|_| has_two_digits)]);
    date.any().map(|_| date)
}

fn days(text: &str, formats: &[&str]) -> Option<f64> {
    formats.iter().find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok().filter(|found| found.0.year() >= 1000)?;
        let seconds = if rest.is_empty() { 0.0 } else { utc_seconds(rest.strip_prefix(['T', ' ', ',', '_'])?.trim())? };
        Some(f64::from(date.to_epoch_days()) + seconds / 86_400.0)
    })
}

fn utc_seconds(text: &str) -> Option<f64> {
    let (clock, offset) = match text.find(['+', '-']) {
        Some(at) => {
            let minutes = if text.len() - at == 3 { ":00" } else { "" };
            (&text[..at], format!("{}{minutes}", &text[at..]).parse::<FixedOffset>().ok()?.local_minus_utc())
        }
        None => (text, 0),
    };
    let clock = ["Z", "UTC", "GMT"].iter().find_map(|zone| clock.trim_end().strip_suffix(zone)).unwrap_or(clock);
    Some(seconds(clock.trim_end())? - f64::from(offset))
}

/// Hours since midnight. A duration may have more than 24.
pub(crate) fn parse_time(text: &str) -> Option<f64> {
    Some(seconds(text)? / 3600.0)
}

fn seconds(text: &str) -> Option<f64> {
    let (clock, half) = text.split_at(text.find(['A', 'a', 'P', 'p']).unwrap_or(text.len()));
    let dotted = !clock.contains(':');
    let mut parts = clock.trim_end().splitn(3, if dotted { '.' } else { ':' });
    let (hours, minutes) = (parts.next()?, parts.next()?);
    let seconds = parts.next().or((!dotted).then_some("00"))?;
    let whole_seconds = if dotted { seconds } else { seconds.split(['.', ',']).next()? };
    let sixtieths = |part: &str| matches!(part.as_bytes(), [b'0'..=b'5', b'0'..=b'9']);
    if !sixtieths(minutes) || !sixtieths(whole_seconds) || !hours.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let hours = match (hours.parse::<u16>().ok()?, half.to_ascii_lowercase().as_str()) {
        (hours, "") if !dotted || hours <= 24 => hours,
        (hours @ 1..=12, "am") => hours % 12,
        (hours @ 1..=12, "pm") => hours % 12 + 12,
        _ => return None,
    };
    let seconds = seconds.replace(',', ".").parse::<f64>().ok().filter(|&seconds| seconds < 60.0)?;
    Some(f64::from(hours) * 3600.0 + minutes.parse::<f64>().ok()? * 60.0 + seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_in_many_spellings() {
        for text in [
            "2024-03-15 18:00",
            "2024-03-15T18:00:00.000Z",
            "2024-03-15T23:30:00+05:30",
            "2024-03-15 13:00:00 -0500",
            "15.03.2024 18:00",
            "15/03/24 18.00.00",
            "3/15/2024 6:00 PM",
            "15-Mar-2024 18:00",
            "March 15, 2024 18:00",
        ] {
            let date = parse_date(text).expect(text);
            assert_eq!(date.any(), Some(19_797.75), "{text}");
        }
    }

    #[test]
    fn times_and_what_only_looks_like_them() {
        assert_eq!(parse_time("12:30 am"), Some(0.5));
        assert_eq!(parse_time("36:15:00"), Some(36.25));
        for text in ["1:2", "18.30", "10:75", "1.2.3", "2024-13-01"] {
            assert_eq!((parse_time(text), parse_date(text)), (None, None), "{text}");
        }
    }
}
