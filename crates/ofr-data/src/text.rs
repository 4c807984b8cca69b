//! Numbers for people to read.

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

#[test]
fn significant_digits_suit_the_magnitude() {
    let shown = [0.0, 1.23456, -0.00123456, 44410.4, 1.23456e-7, 2e12].map(|value| significant(value, 3));
    assert_eq!(shown, ["0", "1.23", "-0.00123", "44410", "1.23e-7", "2.00e12"]);
}
