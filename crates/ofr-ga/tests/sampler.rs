//! The sampler against distributions whose moments are known.

use ofr_ga::{Sampler, Schedule, Score};

const SCHEDULE: Schedule = Schedule { n_chains: 4, n_climbing: 60, n_wandering: 4000, n_kept: 500, seed: 1 };

fn sample(n_genes: usize, schedule: Schedule, score: impl Fn(&[f64]) -> Option<Score>) -> Vec<Vec<f64>> {
    let mut sampler = Sampler::new(n_genes, schedule);
    while !sampler.is_done() {
        let scores: Vec<_> = sampler.ask().map(&score).collect();
        sampler.tell(scores);
    }
    sampler.into_members()
}

fn moments(members: &[Vec<f64>], gene: usize) -> (f64, f64) {
    let count = members.len() as f64;
    let mean = members.iter().map(|genes| genes[gene]).sum::<f64>() / count;
    (mean, members.iter().map(|genes| (genes[gene] - mean).powi(2)).sum::<f64>() / count)
}

/// Each gene is measured to be 2, with these precisions.
const PRECISIONS: [f64; 4] = [0.0, 1.0, 30.0, 2000.0];

fn measured(genes: &[f64]) -> Option<Score> {
    let gradient: Vec<f64> = genes.iter().zip(PRECISIONS).map(|(gene, precision)| precision * (2.0 - gene)).collect();
    let log_likelihood = genes.iter().zip(&gradient).map(|(gene, slope)| -0.5 * slope * (2.0 - gene)).sum();
    Some(Score { log_likelihood, gradient })
}

#[test]
fn the_members_have_the_posterior_moments_whatever_the_scales() {
    let members = sample(4, SCHEDULE, measured);
    assert_eq!(members.len(), 2000);
    for (gene, precision) in PRECISIONS.into_iter().enumerate() {
        let (mean, variance) = moments(&members, gene);
        assert!((mean - 2.0 * precision / (1.0 + precision)).abs() < 0.1 * variance.sqrt(), "{gene}: {mean}");
        assert!((variance * (1.0 + precision) - 1.0).abs() < 0.12, "{gene}: {variance}");
    }
    assert_eq!(members, sample(4, SCHEDULE, measured));
}

#[test]
fn without_wandering_the_members_still_surround_the_peak() {
    let members = sample(4, Schedule { n_climbing: 2000, n_wandering: 0, n_kept: 100, ..SCHEDULE }, measured);
    for (gene, precision) in PRECISIONS.into_iter().enumerate() {
        let (mean, variance) = moments(&members, gene);
        assert!((mean - 2.0 * precision / (1.0 + precision)).abs() < 0.3 * variance.sqrt(), "{gene}: {mean}");
        assert!(variance * (1.0 + precision) > 0.7, "{gene}: {variance}");
    }
}

#[test]
fn genes_that_fail_are_never_members() {
    let half = |genes: &[f64]| (genes[0] >= 0.0).then(|| Score { log_likelihood: 0.0, gradient: vec![0.0] });
    let members = sample(1, SCHEDULE, half);
    assert!(members.iter().all(|genes| genes[0] >= 0.0));
    assert!((moments(&members, 0).0 - (2.0 / std::f64::consts::PI).sqrt()).abs() < 0.1);
}
