//! Numbers as people write them.

use crate::Decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    /// Always finite. A doubtful mark is taken as the decimal mark.
    pub value: f64,
    pub mark: Mark,
    /// The zeros that end its decimals, which tell the label 1.10 from 1.1.
    pub zeros: u8,
}

impl Number {
    /// The mark that may set off thousands.
    pub fn doubt(self) -> Option<Decimal> {
        if let Mark::Doubtful(mark) = self.mark { Some(mark) } else { None }
    }
}

/// What a number tells of its writer's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark {
    Nothing,
    Shows(Decimal),
    /// As in `1,234`: the mark may set off thousands instead.
    Doubtful(Decimal),
}

/// Reads trimmed text that is a number and nothing else.
#[inline]
pub(crate) fn parse(text: &str) -> Option<Number> {
    parse_plain(text.as_bytes()).or_else(|| parse_with_comma(text.as_bytes())).or_else(|| parse_formatted(text))
}

/// Reads a number as programs write it.
#[inline]
pub(crate) fn parse_plain(bytes: &[u8]) -> Option<Number> {
    let value = fast_float2::parse::<f64, _>(bytes).ok().filter(|value| value.is_finite())?;
    Some(Number { value: value + 0.0, mark: point_mark(bytes), zeros: closing_zeros(bytes) })
}

/// Reads the plain number that `bytes` starts with, and gives its length. Once a column is known
/// to show points, only a doubtful one is looked for.
#[inline]
pub(crate) fn parse_start(bytes: &[u8], shows_points: bool) -> Option<(Number, usize)> {
    // Signs follow no pattern, so this one is taken without a branch.
    let sign = usize::from(*bytes.first()? == b'-');
    let digits = Some(&bytes[sign..]).filter(|digits| digits.first().is_some_and(u8::is_ascii_digit))?;
    let (size, length) = fast_float2::parse_partial::<f64, _>(digits).ok().filter(|found| found.0.is_finite())?;
    let (value, text) = (f64::from_bits(size.to_bits() | (sign as u64) << 63), &digits[..length]);
    let mark = if shows_points && !matches!(text, [.., b'.', _, _, _]) { Mark::Nothing } else { point_mark(text) };
    if !shows_points && mark == Mark::Nothing && is_code(&bytes[..sign + length]) {
        return None;
    }
    Some((Number { value: value + 0.0, mark, zeros: closing_zeros(text) }, sign + length))
}

#[inline]
fn closing_zeros(bytes: &[u8]) -> u8 {
    if bytes.last() != Some(&b'0') {
        return 0;
    }
    let has_decimals = bytes.iter().rfind(|byte| !byte.is_ascii_digit()) == Some(&b'.');
    if has_decimals {
        bytes.iter().rev().take(u8::MAX.into()).take_while(|&&byte| byte == b'0').count() as u8
    } else {
        0
    }
}

/// Whether a number's value loses what its text says as a label, as with `007`, `12E3` and very long ones.
#[inline]
pub(crate) fn is_code(bytes: &[u8]) -> bool {
    let has_leading_zero = matches!(bytes, [b'0', _, ..] | [b'-' | b'+', b'0', ..]);
    let has_exponent = bytes.windows(2).any(|pair| matches!(pair, [b'e' | b'E', b'0'..=b'9']));
    (has_leading_zero || has_exponent || has_too_many_digits(bytes)) && !bytes.iter().any(|byte| b".,".contains(byte))
}

/// Whether it is a whole number that an `f64` may not tell from its neighbours.
#[inline]
pub(crate) fn has_too_many_digits(bytes: &[u8]) -> bool {
    bytes.len() > 15 && all_digits(&bytes[1..])
}

/// As a spreadsheet stores it, so that a workbook and its CSV export agree.
pub(crate) fn from_percent(value: f64) -> f64 {
    format!("{value}e-2").parse().unwrap_or(f64::NAN)
}

/// The number of `2.37 ± 0.15` and what follows it.
pub(crate) fn split_tolerance(text: &str) -> Option<(&str, &str)> {
    text.split_once('±').or_else(|| text.split_once("+/-")).map(|(value, rest)| (value.trim_end(), rest.trim_start()))
}

#[inline]
fn point_mark(bytes: &[u8]) -> Mark {
    let digits = &bytes[usize::from(matches!(bytes[0], b'-' | b'+'))..];
    match digits.iter().position(|&byte| byte == b'.') {
        None => Mark::Nothing,
        Some(point @ 1..=3) if digits.len() == point + 4 && digits[0] != b'0' && all_digits(&digits[point + 1..]) => {
            Mark::Doubtful(Decimal::Point)
        }
        Some(_) => Mark::Shows(Decimal::Point),
    }
}

fn all_digits(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_digit)
}

fn parse_with_comma(bytes: &[u8]) -> Option<Number> {
    let comma = bytes.iter().position(|&byte| byte == b',').filter(|comma| comma + 1 < bytes.len())?;
    let mut buffer = [0; 64];
    let copy = buffer.get_mut(..bytes.len())?;
    copy.copy_from_slice(bytes);
    copy[comma] = b'.';
    let number = parse_plain(copy)?;
    let doubtful = matches!(number.mark, Mark::Doubtful(_));
    Some(Number { mark: if doubtful { Mark::Doubtful(Decimal::Comma) } else { Mark::Shows(Decimal::Comma) }, ..number })
}

/// Typographic and accountants' minus signs, groups of thousands, Fortran's exponent, and a tolerance.
#[cold]
fn parse_formatted(text: &str) -> Option<Number> {
    if text.len() > 64 || text.bytes().any(|byte| byte.is_ascii_alphabetic() && !b"eEdD".contains(&byte)) {
        return None;
    }
    if let Some((value, tolerance)) = split_tolerance(text) {
        return parse(tolerance.trim_end_matches(['%', ' '])).and(parse(value));
    }
    let text: String = text.chars().map(ascii_form).collect();
    let text = text.replace("D+", "e+").replace("D-", "e-");
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = in_brackets.or(text.strip_prefix('-')).or(text.strip_suffix('-'));
    let digits = negated.unwrap_or(&text);
    if digits.starts_with(['-', '+']) {
        return None;
    }
    let number = parse_plain(digits.as_bytes())
        .or_else(|| parse_with_comma(digits.as_bytes()))
        .or_else(|| parse_grouped(digits))?;
    Some(Number { value: if negated.is_some() { 0.0 - number.value } else { number.value }, ..number })
}

fn ascii_form(c: char) -> char {
    match c {
        '\u{2212}' | '\u{2013}' => '-',
        '\u{2019}' => '\'',
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        c if c.is_whitespace() && !c.is_ascii() => ' ',
        c => c,
    }
}

fn parse_grouped(text: &str) -> Option<Number> {
    let grouping = text.chars().find(|c| !c.is_ascii_digit()).filter(|c| ",. '".contains(*c))?;
    let (whole, fraction) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != grouping).unwrap_or(text.len()));
    let mut groups = whole.split(grouping);
    let leads = groups.next().is_some_and(|group| (1..=3).contains(&group.len()) && !group.starts_with('0'));
    if !leads || !groups.all(|group| group.len() == 3) || !all_digits(fraction.as_bytes().get(1..).unwrap_or_default())
    {
        return None;
    }
    let mark = match (fraction.chars().next(), grouping) {
        (Some('.'), _) | (None, ',') => Mark::Shows(Decimal::Point),
        (Some(','), _) | (None, '.') => Mark::Shows(Decimal::Comma),
        (None, _) => Mark::Nothing,
        (Some(_), _) => return None,
    };
    let plain = whole.replace(grouping, "") + &fraction.replace(',', ".");
    Some(Number { mark, ..parse_plain(plain.as_bytes())? })
}

/// Reads a number with a unit after it, or a currency sign before it.
pub(crate) fn parse_quantity(text: &str) -> Option<(Number, &str)> {
    const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
    if text.len() > 64 {
        return None;
    }
    // Such as `5 mm ± 0.1 mm`.
    if let Some(quantity) = split_tolerance(text).and_then(|(value, _)| parse_quantity(value)) {
        return Some(quantity);
    }
    if let Some(at) = text.find(CURRENCIES).filter(|&at| matches!(&text[..at], "" | "-" | "(")) {
        let sign = text[at..].matches(CURRENCIES).next()?;
        return Some((parse(&format!("{}{}", &text[..at], text[at + sign.len()..].trim()))?, sign));
    }
    let starts_unit = |&(at, c): &(usize, char)| {
        let is_exponent =
            matches!(c, 'e' | 'E') && text[at + 1..].starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
        !is_exponent && (c.is_alphabetic() || "%°‰".contains(c) || CURRENCIES.contains(&c))
    };
    let (digits, unit) = text.split_at(text.char_indices().find(starts_unit)?.0);
    let is_code = unit.contains(|c: char| c.is_ascii_digit()) && !digits.ends_with(char::is_whitespace);
    // The hyphen of a name such as 3-bromopyridine is no trailing minus.
    if is_code || digits.ends_with('-') || unit.contains([' ', ',', ';', '\t', '|']) {
        return None;
    }
    Some((parse(digits.trim_end())?, unit))
}

/// Such as `422-528`.
pub(crate) fn is_range(text: &str) -> bool {
    let ends = text.split_once(['-', '\u{2013}']).and_then(|(low, high)| parse(low.trim()).zip(parse(high.trim())));
    ends.is_some_and(|(low, high)| low.value < high.value)
}

pub(crate) fn is_infinite(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    unsigned == "∞" || unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity")
}

/// The shortest text that reads back as `value`.
pub(crate) fn spell(value: f64) -> String {
    spell_into(&mut ryu::Buffer::new(), value).to_owned()
}

pub(crate) fn spell_into(buffer: &mut ryu::Buffer, value: f64) -> &str {
    let text = buffer.format(value);
    text.strip_suffix(".0").unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_forms() {
        for (text, value) in [
            ("3504.", 3504.0),
            ("-1,5e3", -1500.0),
            ("1.234,5", 1234.5),
            ("1,234,567", 1234567.0),
            ("1\u{202f}234,5", 1234.5),
            ("1'234.5", 1234.5),
            ("\u{2212}2.5", -2.5),
            ("(2.5)", -2.5),
            ("2.5-", -2.5),
            ("1.5D+02", 150.0),
            ("2.37 ± 0.15", 2.37),
            ("2,5+/-3%", 2.5),
        ] {
            assert_eq!(parse(text).map(|number| number.value), Some(value), "{text}");
        }
        for text in ["", "-", "1,", "1.2.3", "1,23,4", "12 34", "--1", "nan", "inf", "1e999", "10.03.2004", "1-2"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_possible_group_of_thousands_is_doubtful() {
        let mark = |text| parse(text).unwrap().mark;
        assert_eq!(mark("-1,234"), Mark::Doubtful(Decimal::Comma));
        assert_eq!(mark("123.456"), Mark::Doubtful(Decimal::Point));
        assert_eq!(mark("0,234"), Mark::Shows(Decimal::Comma));
        assert_eq!(mark("1234.567"), Mark::Shows(Decimal::Point));
        assert_eq!(mark("1.2e3"), Mark::Shows(Decimal::Point));
    }
}
