//! The text that tells an export's user what goes in and what comes out.

use ofr_data::transform::extremes;
use ofr_data::{ColumnKind, InputColumn, significant};

use super::contents::Contents;
use super::test_rows::N_WITHIN;
use crate::support::ColumnRange;

/// With fewer 32-bit numbers than this across a column's range, their rounding can show beside a model's error.
const ENOUGH_STEPS: f64 = 2000.0;

pub fn lines(contents: &Contents) -> Vec<String> {
    let (model, mut lines) = (contents.model, Vec::new());
    let (schema, has_several) = (model.schema(), model.responses().len() > 1);
    for (position, (name, response)) in schema.targets.iter().zip(model.responses()).enumerate() {
        let place = if has_several { format!(" as target [{position}]") } else { String::new() };
        lines.push(format!("Predicts {}{place}, in the training table's units.", quoted(name)));
        if let Some(score) = &response.summary.held_out {
            lines.push(format!("Its RMSE on {} held-out rows was {}.", score.rows, significant(score.rmse, 3)));
        }
    }
    if let Some(level) = contents.level {
        lines.push(format!("The lower and upper bounds hold the measured value with probability {level}."));
    }
    lines.push(String::new());
    lines.push("The inputs, by position. Give a category as its code, and a missing value as NaN.".to_owned());
    for (position, (InputColumn { name, kind }, range)) in schema.inputs.iter().zip(model.ranges()).enumerate() {
        let (name, ColumnRange { low, high, .. }) = (quoted(name), range);
        if let ColumnKind::Category { levels } = kind {
            lines.push(format!("  [{position}] {name}: category"));
            lines.extend(levels.iter().enumerate().map(|(code, level)| format!("        {code} = {}", quoted(level))));
        } else {
            lines.push(format!("  [{position}] {name}: {kind}, trained from {low:?} to {high:?}"));
        }
    }
    lines
}

/// A block comment for the top of a source file, with the legend between its `functions` and a last `note`.
pub fn comment(contents: &Contents, functions: &[&str], note: &str) -> String {
    let mut all: Vec<String> = functions.iter().map(|&line| line.to_owned()).collect();
    all.push(String::new());
    all.extend(lines(contents));
    all.extend([String::new(), format!("Written by ofr {}. {note}", env!("CARGO_PKG_VERSION"))]);
    let body: String = all.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    format!("/*\n{body} */\n")
}

pub fn coarse_in_32_bits(contents: &Contents) -> Vec<String> {
    let schema = contents.model.schema();
    let mut ranges = Vec::new();
    for (input, range) in schema.inputs.iter().zip(contents.model.ranges()) {
        ranges.push((&input.name, (range.low, range.high)));
    }
    for (name, answers) in schema.targets.iter().zip(contents.test_rows.answers.columns()) {
        ranges.push((name, extremes(answers.iter().take(N_WITHIN).map(|answer| answer.prediction))));
    }
    let mut warnings = Vec::new();
    for (name, (low, high)) in ranges {
        let largest = low.abs().max(high.abs()) as f32;
        let step = f64::from(largest.next_up() - largest);
        if low < high && high - low < ENOUGH_STEPS * step {
            warnings.push(format!(
                "A runtime that computes in 32 bits, such as OpenVINO or TensorRT, rounds {} to steps of {}, \
                 and it varies by only {}. For such a runtime, fit on its difference from a nominal value.",
                quoted(name),
                significant(step, 2),
                significant(high - low, 2),
            ));
        }
    }
    warnings
}

/// A JSON string that is safe within a comment, also in a page: it holds no comment mark, trigraph, tag, line break or
/// unseen character.
fn quoted(text: &str) -> String {
    let mut safe = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        let completes_a_mark =
            matches!((safe.chars().next_back(), character), (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?'));
        let is_seen = character.is_ascii_graphic() || character.escape_debug().len() == 1;
        if is_seen && !completes_a_mark && character != '<' {
            safe.push(character);
        } else {
            safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::quoted;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn a_quoted_name_reads_back_and_cannot_leave_a_comment(text in "[<*/?\\\\\"\n\r\0 aµ温\u{202e}\u{e0001}]{0,12}") {
            let safe = quoted(&text);
            prop_assert_eq!(serde_json::from_str::<String>(&safe).unwrap(), text);
            let marks = ["<", "*/", "/*", "??", "\n", "\r", "\0", "\u{202e}"];
            prop_assert!(!marks.iter().any(|mark| safe.contains(mark)));
        }
    }
}
