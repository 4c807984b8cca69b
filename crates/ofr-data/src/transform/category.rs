//! The features of a column of categories.

use serde::{Deserialize, Serialize};

use super::mean_and_deviation;

/// With more categories than this, only the most frequent get an indicator, and all get their effect on the target.
const MAX_INDICATORS: usize = 48;

/// Writes an indicator for each of `indicated`, then the category's entry in `effects` if there are any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CategoryTransform {
    /// The codes that have an indicator.
    pub indicated: Vec<u32>,
    /// Empty, or for each code its mean standardized target, shrunk toward 0 by how little evidence it has.
    pub effects: Vec<f32>,
    /// The features of a missing category, and of one that has neither indicator nor effect.
    pub unknown: Vec<f32>,
}

impl CategoryTransform {
    /// Fits to `codes` below `n_levels`, where NaN is missing, and to the same rows' `target`.
    pub fn fit(codes: &[f64], target: &[f64], n_levels: usize) -> Self {
        let mut counts = vec![0_usize; n_levels];
        codes.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize] += 1);
        let mut indicated: Vec<u32> = (0..n_levels as u32).filter(|&code| counts[code as usize] > 0).collect();
        let effects =
            if Self::has_effects(indicated.len()) { shrunk_effects(codes, target, &counts) } else { Vec::new() };
        indicated.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
        indicated.truncate(MAX_INDICATORS);
        if indicated.is_empty() {
            indicated.push(0);
        }
        // Where the training rows have blanks, no indicator at all is a state that the network learns.
        let has_blanks = counts.iter().sum::<usize>() < codes.len();
        let share = |&code: &u32| if has_blanks { 0.0 } else { counts[code as usize] as f32 / codes.len() as f32 };
        let unknown = indicated.iter().map(share).chain(effects.first().map(|_| 0.0)).collect();
        Self { indicated, effects, unknown }
    }

    /// Whether `n_levels` categories are too many for an indicator each.
    pub fn has_effects(n_levels: usize) -> bool {
        n_levels > MAX_INDICATORS
    }

    /// The most features that a column of `n_levels` categories can have.
    pub fn most_features(n_levels: usize) -> usize {
        n_levels.clamp(1, MAX_INDICATORS + 1)
    }

    /// Whether the lengths of the fields agree, as they must in a transform read from a file.
    pub fn is_consistent(&self) -> bool {
        self.unknown.len() == self.n_features()
    }

    /// Whether `code` has an indicator or an effect.
    pub fn knows(&self, code: u32) -> bool {
        (code as usize) < self.effects.len() || self.indicated.contains(&code)
    }

    /// One more than the highest code that it knows.
    pub fn n_codes(&self) -> usize {
        self.indicated.iter().map(|&code| code as usize + 1).fold(self.effects.len(), usize::max)
    }

    pub(super) fn n_features(&self) -> usize {
        self.indicated.len() + usize::from(!self.effects.is_empty())
    }

    pub(super) fn write(&self, value: f64, out: &mut [f32]) {
        let code = if value >= 0.0 && value.fract() == 0.0 { value as u32 } else { u32::MAX };
        if !self.knows(code) {
            return out.copy_from_slice(&self.unknown);
        }
        out.iter_mut().zip(&self.indicated).for_each(|(feature, &own)| *feature = f32::from(own == code));
        if let Some(&effect) = self.effects.get(code as usize) {
            out[self.indicated.len()] = effect;
        }
    }
}

/// Random effects by the method of moments: a column that explains nothing beyond chance gets none.
fn shrunk_effects(codes: &[f64], target: &[f64], counts: &[usize]) -> Vec<f32> {
    let (mean, deviation) = mean_and_deviation(target);
    let (mut sums, mut total_square) = (vec![0.0; counts.len()], 0.0);
    for (&code, value) in codes.iter().zip(target).filter(|(code, _)| !code.is_nan()) {
        let standardized = (value - mean) / deviation.max(f64::MIN_POSITIVE);
        sums[code as usize] += standardized;
        total_square += standardized * standardized;
    }
    let present = || sums.iter().zip(counts).filter(|(_, count)| **count > 0);
    let (n_rows, n_present) = (counts.iter().sum::<usize>() as f64, present().count() as f64);
    let explained: f64 = present().map(|(sum, &count)| sum * sum / count as f64).sum();
    let within = if n_rows > n_present { ((total_square - explained) / (n_rows - n_present)).max(1e-9) } else { 1.0 };
    // Two standard errors off, since a row's own target is in its effect and the network would learn to read it.
    let between = (explained - within * (n_present + 2.0 * (2.0 * n_present).sqrt())) / n_rows;
    let effect =
        |(sum, &count): (&f64, &usize)| if between > 0.0 { sum / (count as f64 + within / between) } else { 0.0 };
    sums.iter().zip(counts).map(|level| effect(level) as f32).collect()
}
