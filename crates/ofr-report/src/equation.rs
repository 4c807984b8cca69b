//! A quadratic's equation as text.

use ofr_core::{Factor, Term};
use ofr_data::{ColumnKind, significant};
use ofr_model::Model;

use crate::text::shortened;

/// Rounding or leaving out one term moves the result by less than this share of the model's error.
const SHARE_OF_ERROR: f64 = 0.01;
const NAME_WIDTH: usize = 40;

/// Each term with its sign, as in "+ 1.25 × feed × speed".
///
/// Terms in the table's units may nearly cancel, so each has the digits that it needs at the inputs' largest values.
pub fn terms(model: &Model, equation: &[Term], error: f64) -> Vec<String> {
    let mut texts = Vec::new();
    for Term { coefficient, factors } in equation {
        let largest = factors.iter().fold(coefficient.abs(), |product, factor| product * largest_of(model, factor));
        let resolution = largest / (SHARE_OF_ERROR * error);
        if resolution < 1.0 || *coefficient == 0.0 {
            continue;
        }
        let digits = (libm::log10(resolution).ceil() as usize).saturating_add(1).clamp(3, 17);
        let sign = match (*coefficient < 0.0, texts.is_empty()) {
            (true, true) => "−",
            (true, false) => "− ",
            (false, true) => "",
            (false, false) => "+ ",
        };
        let mut text = format!("{sign}{}", significant(coefficient.abs(), digits));
        match &factors[..] {
            [a, b] if a == b => text += &format!(" × {}²", name_of(model, a)),
            _ => text.extend(factors.iter().map(|factor| format!(" × {}", name_of(model, factor)))),
        }
        texts.push(text);
    }
    texts
}

fn largest_of(model: &Model, factor: &Factor) -> f64 {
    let range = model.ranges()[factor.input];
    if factor.level.is_some() { 1.0 } else { range.low.abs().max(range.high.abs()) }
}

/// In brackets, unless it is one word that cannot be taken for a part of the formula.
fn name_of(model: &Model, factor: &Factor) -> String {
    let input = &model.schema().inputs[factor.input];
    let name = shortened(&input.name, NAME_WIDTH);
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    match (&input.kind, factor.level) {
        (ColumnKind::Category { levels }, Some(level)) => {
            format!("[{name} is {}]", shortened(&levels[level], NAME_WIDTH))
        }
        (ColumnKind::Date, _) => format!("[{name} in days since 1970]"),
        (ColumnKind::TimeOfDay, _) => format!("[{name} in hours]"),
        _ if is_word => name,
        _ => format!("[{name}]"),
    }
}
