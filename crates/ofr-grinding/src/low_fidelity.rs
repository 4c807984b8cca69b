//! The quasi-static model: geometry, static compliance and a smoothing contact arc.

use fearless_simd::{Level, dispatch};

use crate::infeed::Infeed;
use crate::setup::WIDEST_REACH;
use crate::{Error, Profile, Setup};

impl Setup {
    /// Grinds the blank without vibration or edge force. The profile's roundness is the feature `lf_roundness`.
    ///
    /// # Errors
    /// [`Error::Diverged`] if lobes grow until the numbers overflow.
    pub fn low_fidelity(&self) -> Result<Profile, Error> {
        // The compiler vectorizes the loops for each level, without fusing or reordering the arithmetic.
        dispatch!(Level::new(), _simd => grind(self))
    }
}

#[inline(always)]
fn grind(setup: &Setup) -> Result<Profile, Error> {
    let n_elements = setup.n_elements();
    let infeed = Infeed::new(setup);
    let weights = contact_weights(setup);
    let lag = weights.len() - 1;
    let elasticity = setup.quantities.elasticity;
    let mut as_cut = setup.blank.radius_loss().repeat(2);
    let mut smoothed = as_cut.clone();

    for turn in 0..setup.n_turns() {
        for block in infeed.blocks(lag, n_elements) {
            let cuts = &mut as_cut[block.clone()];
            infeed.command(&smoothed, turn, block.start, cuts);
            for (cut, before) in cuts.iter_mut().zip(&smoothed[block.start - n_elements..]) {
                let depth = *cut - before;
                *cut = before + elasticity * if depth < 0.0 { 0.0 } else { depth };
            }
            // The blank itself is not smoothed.
            let earliest = if turn == 0 { n_elements } else { 0 };
            let (first, end) = (earliest.max(block.start - lag), earliest.max(block.end - lag));
            smooth(&as_cut, first, &weights, &mut smoothed[first..end]);
        }
        as_cut.copy_within(n_elements.., 0);
        smoothed.copy_within(n_elements.., 0);
    }
    Profile::ground(&as_cut[..n_elements])
}

/// The centre and one side of a triangle as wide as the contact, scaled so that both sides together sum to 1.
fn contact_weights(setup: &Setup) -> Vec<f64> {
    let arc = 2.0 * setup.quantities.contact_length / setup.process.work_diameter;
    let half_width = arc.min(WIDEST_REACH) / setup.pitch();
    let heights = (0..=half_width as usize).map(|offset| 1.0 - offset as f64 / half_width);
    let total = 2.0 * heights.clone().sum::<f64>() - 1.0;
    heights.map(|height| height / total).collect()
}

/// Writes the weighted means of `as_cut` around `first` and the elements after it.
#[inline(always)]
fn smooth(as_cut: &[f64], first: usize, weights: &[f64], means: &mut [f64]) {
    for (mean, centre) in means.iter_mut().zip(&as_cut[first..]) {
        *mean = weights[0] * centre;
    }
    for (offset, weight) in weights.iter().enumerate().skip(1) {
        for ((mean, behind), ahead) in means.iter_mut().zip(&as_cut[first - offset..]).zip(&as_cut[first + offset..]) {
            *mean += weight * (behind + ahead);
        }
    }
}
