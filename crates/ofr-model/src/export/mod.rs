//! A model as an ONNX file or as C source. Both read the description that [`Model::predict`] runs.

mod c;
mod graph;
mod onnx;
mod proto;

use ofr_data::{ColumnKind, InputColumn, significant};

use crate::{ColumnRange, Learner, Member, Model};

impl Model {
    /// An ONNX file with the input `inputs`, f64 `[rows, columns]`, and the output `prediction`, f64 `[rows]`.
    pub fn to_onnx(&self) -> Vec<u8> {
        onnx::file(self)
    }

    /// One C99 file that defines `double ofr_predict(const double *inputs)`.
    pub fn to_c(&self) -> String {
        c::source(self)
    }
}

fn network_of(member: &Member) -> &ofr_nn::Mlp {
    match &member.learner {
        Learner::Network(network) => network,
        Learner::Forest(_) => unreachable!("no fit gives trees"),
    }
}

/// The lines that tell an export's user what goes in and what comes out.
fn legend(model: &Model) -> Vec<String> {
    let mut lines = vec![format!("Predicts {}, in the training table's units.", quoted(&model.schema().targets[0]))];
    if let Some(score) = &model.summary().held_out {
        lines.push(format!("Its RMSE on {} held-out rows was {}.", score.rows, significant(score.rmse, 3)));
    }
    lines.push(String::new());
    lines.push("The inputs, by position. Give a category as its code, and a missing value as NaN.".to_owned());
    for (position, (InputColumn { name, kind }, range)) in model.schema().inputs.iter().zip(model.ranges()).enumerate()
    {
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

/// A JSON string that is safe within a C comment: it holds no comment mark, trigraph, line break or unseen character.
fn quoted(text: &str) -> String {
    let mut safe = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        let completes_a_mark =
            matches!((safe.chars().next_back(), character), (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?'));
        let is_seen = character.is_ascii_graphic() || character.escape_debug().len() == 1;
        if is_seen && !completes_a_mark {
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
        fn a_quoted_name_reads_back_and_cannot_leave_a_comment(text in "[*/?\\\\\"\n\r\0 aµ温\u{202e}\u{e0001}]{0,12}") {
            let safe = quoted(&text);
            prop_assert_eq!(serde_json::from_str::<String>(&safe).unwrap(), text);
            let marks = ["*/", "/*", "??", "\n", "\r", "\0", "\u{202e}"];
            prop_assert!(!marks.iter().any(|mark| safe.contains(mark)));
        }
    }
}
