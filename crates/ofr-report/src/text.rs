//! Users' text, made fit to show. Escaping is left to the template and to the plotting library.

use unicode_width::UnicodeWidthChar;

pub const NAME_WIDTH: usize = 120;
const COMMAND_BYTES: usize = 100_000;

/// At most about `width` characters wide, on one line. The middle goes, since long names often differ at their ends.
pub fn shortened(text: &str, width: usize) -> String {
    // An override of the writing direction would turn the words after it around.
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.replace(steers, " ");
    if bytes_within(text.chars(), width) == text.len() {
        return text;
    }
    let (head, tail) = (bytes_within(text.chars(), width / 2), bytes_within(text.chars().rev(), (width - 1) / 2));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

/// Characters without width count too, or a name could be endless.
fn bytes_within(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(1).max(1);
        used <= width
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// As in "1 row" and "12,000 rows".
pub fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As in "a", "a and b", and "a, b and c".
pub fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// A command is of no use shortened.
pub fn shown_command(command: &str) -> &str {
    if command.len() <= COMMAND_BYTES { command } else { "# The command is too long to show." }
}

#[test]
fn names_lose_their_middle_and_their_control_characters() {
    let names = ["feed\nrate\u{202e}", "spindle temperature 12", "主軸の温度センサー"];
    assert_eq!(names.map(|name| shortened(name, 11)), ["feed rate ", "spind…re 12", "主軸…サー"]);
    assert_eq!(shortened(&"\u{301}".repeat(1000), 11).chars().count(), 11);
}

#[test]
fn counts_are_grouped() {
    let counts = [1, 999, 1000, 1_234_567].map(|count| counted(count, "row"));
    assert_eq!(counts, ["1 row", "999 rows", "1,000 rows", "1,234,567 rows"]);
}
