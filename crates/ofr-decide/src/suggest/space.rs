//! From genes to a row of settings, and how far that row strays from the training rows.

use ofr_data::{ColumnKind, InputColumn};
use ofr_model::{Chain, Model, Support, Tie};

use super::Constraint;
use super::dial::Dial;
use crate::Error;

/// Only so many free inputs are searched, the most important ones. The others take their expected values.
const MAX_GENES: usize = 32;
/// Two choices clearly differ by this share of the range of the most important free input. One with a quarter of its
/// importance must move twice as far, and one with under a sixteenth cannot set them apart.
const CLEAR_DIFFERENCE: f64 = 0.25;

/// The fixed inputs come first, and each free one moves around the value that those before it lead one to expect.
pub struct Space<'a> {
    /// Each with its value, and that value brought into the training range.
    fixed: Vec<(usize, f64, f64)>,
    /// The first of them have a gene each.
    free: Vec<(usize, Dial)>,
    chain: Chain<'a>,
    /// Those that the search can do something about.
    ties: Vec<&'a Tie>,
    /// The oddness that is left for the free inputs.
    allowed_oddness: f64,
    /// The inputs that set choices apart, each with the difference that does so.
    telling: Vec<(usize, f64)>,
}

/// Settings, and how they lie among the training rows.
pub struct Point {
    pub row: Vec<f64>,
    /// How unusual the free inputs are, where 1 is as unusual as training rows get.
    pub oddness: f64,
    /// 0 within the support, and more the further outside.
    pub stray: f64,
}

impl<'a> Space<'a> {
    pub fn new(model: &'a Model, constraints: &[(usize, Constraint)], notes: &mut Vec<String>) -> Result<Self, Error> {
        let (inputs, support) = (&model.schema().inputs, model.support());
        let importance: Vec<f64> = model.summary().importance.iter().map(|known| known.unwrap_or(1.0)).collect();
        let mut by_input = vec![None; inputs.len()];
        for &(input, constraint) in constraints {
            let slot = by_input.get_mut(input).ok_or_else(|| Error::Invalid(format!("there is no input {input}")))?;
            if slot.replace(constraint).is_some() {
                let name = &inputs[input].name;
                return Err(Error::Invalid(format!("{name:?} is limited twice; give it one value or one range")));
            }
        }
        let (mut fixed, mut free) = (Vec::new(), Vec::new());
        for (input, constraint) in by_input.iter().enumerate() {
            let range = support.ranges[input];
            let mut dial = Dial::new(range, &support.spans[input]);
            match *constraint {
                Some(Constraint::Fixed(value)) => {
                    notes.extend(check_fixed(&inputs[input], support, input, value)?);
                    fixed.push((input, value, value.clamp(range.low, range.high)));
                    continue;
                }
                Some(Constraint::Range(low, high)) => dial.narrow(&inputs[input], low, high, notes)?,
                None => {}
            }
            free.push((input, dial));
        }
        // Bounded inputs go early, so that the others adapt to them.
        free.sort_by(|a, b| importance[b.0].total_cmp(&importance[a.0]));
        free.sort_by_key(|(input, dial)| (dial.width() > 0.0, by_input[*input].is_none()));
        let held = free.extract_if(.., |(_, dial)| dial.width() == 0.0).map(|(input, dial)| {
            let (value, range) = (dial.nearest(0.0), support.ranges[input]);
            (input, value, value.clamp(range.low, range.high))
        });
        fixed.extend(held);
        if free.len() > MAX_GENES {
            notes.push(format!("{MAX_GENES} of {} free inputs were searched; the others follow them", free.len()));
        }

        let searched = || free.iter().take(MAX_GENES);
        let greatest = searched().map(|(input, _)| importance[*input]).fold(0.0, f64::max);
        let clear_difference = |(input, dial): &(usize, Dial)| {
            let share = CLEAR_DIFFERENCE * if greatest > 0.0 { (greatest / importance[*input]).sqrt() } else { 1.0 };
            let is_category = matches!(inputs[*input].kind, ColumnKind::Category { .. });
            (share <= 1.0).then(|| (*input, if is_category { 1.0 } else { share * dial.width() }))
        };
        let telling = searched().filter_map(clear_difference).collect();

        let chain = support.factors.chain(fixed.iter().map(|fixed| fixed.0).chain(free.iter().map(|free| free.0)));
        let (mut walk, mut row) = (chain.walk(), vec![f64::NAN; inputs.len()]);
        for &(input, _, bounded) in &fixed {
            walk.step(bounded);
            row[input] = bounded;
        }
        let (ties, settled): (Vec<&Tie>, Vec<&Tie>) =
            support.ties.iter().partition(|tie| tie.inputs.iter().any(|&input| row[input].is_nan()));
        let usual = support.factors.usual_oddness;
        if let Some(tie) = settled.iter().find(|tie| !tie.allows(&row)) {
            let [first, second] = tie.inputs.map(|input| &inputs[input].name);
            notes
                .push(format!("no training rows combine {first:?} and {second:?} like this, so the model is guessing"));
        } else if walk.oddness > usual {
            notes.push("the fixed values are unusual together in the training rows, so the model is guessing".into());
        }
        // Unusual fixed values are the user's choice, and must not leave the free ones without room.
        let allowed_oddness = (usual - walk.oddness).max(usual * free.len() as f64 / inputs.len() as f64).max(1.0);
        Ok(Self { fixed, free, chain, ties, allowed_oddness, telling })
    }

    /// Each runs from 0 to 1.
    pub fn n_genes(&self) -> usize {
        self.free.len().min(MAX_GENES)
    }

    pub fn point(&self, genes: &[f64]) -> Point {
        let (mut walk, mut row) = (self.chain.walk(), vec![0.0; self.fixed.len() + self.free.len()]);
        for &(input, _, bounded) in &self.fixed {
            walk.step(bounded);
            row[input] = bounded;
        }
        walk.oddness = 0.0;
        let mut missed = 0.0;
        for (position, (input, dial)) in self.free.iter().enumerate() {
            let (expected, reach) = walk.expectation().unwrap_or((0.0, f64::INFINITY));
            row[*input] =
                genes.get(position).map_or_else(|| dial.nearest(expected), |&at| dial.at(at, expected, reach));
            missed += dial.miss(row[*input], expected, reach);
            walk.step(row[*input]);
        }
        let oddness = walk.oddness / self.allowed_oddness;
        let n_broken = self.ties.iter().filter(|tie| !tie.allows(&row)).count();
        self.fixed.iter().for_each(|&(input, value, _)| row[input] = value);
        Point { row, oddness, stray: n_broken as f64 + missed + (oddness - 1.0).max(0.0) }
    }

    /// From 1 for rows that are the same in all that matters, down to 0 for rows that clearly differ.
    pub fn likeness(&self, a: &[f64], b: &[f64]) -> f64 {
        let of_input = |&(input, clear): &(usize, f64)| 1.0 - (a[input] - b[input]).abs() / clear;
        self.telling.iter().map(of_input).fold(1.0, f64::min).max(0.0)
    }
}

/// Refuses a value that the column cannot hold, and gives a note for one that the training rows lack.
fn check_fixed(column: &InputColumn, support: &Support, input: usize, value: f64) -> Result<Option<String>, Error> {
    let (name, range, spans) = (&column.name, support.ranges[input], &support.spans[input]);
    let is_possible = match &column.kind {
        ColumnKind::Category { levels } => (0..levels.len()).any(|code| code as f64 == value),
        _ => value.is_finite(),
    };
    if !is_possible {
        return Err(Error::Invalid(format!("{name:?} cannot be fixed at {value}")));
    }
    let [shown, low, high] = [value, range.low, range.high].map(|value| column.spell(value));
    Ok(if !range.contains(value) {
        Some(format!("{name:?} = {shown} lies outside the training range, {low} to {high}, so the model is guessing"))
    } else if range.whole && value.fract() != 0.0 {
        Some(format!("{name:?} = {shown}, but the training rows have only whole numbers there"))
    } else if spans.len() > 1 && !spans.iter().any(|&(low, high)| (low..=high).contains(&value)) {
        Some(format!("{name:?} = {shown} is rare or absent in the training rows"))
    } else {
        None
    })
}
