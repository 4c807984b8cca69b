//! Choices along the trade-off between goals that pull different ways.

use ofr_core::seed;
use rand::RngExt;

use super::question::Candidate;
use super::search::{Aspiration, Objective, Search};
use crate::Error;

/// Goals agree if serving one costs another less than so many deviations. Choices this near each other are the same.
const NEGLIGIBLE: f64 = 0.03;

/// At most `count` choices of which none is better than another in all of `goals`, from the best in the first goal to
/// the worst. There are none if the goals agree.
pub fn choices(search: &mut Search, goals: &[usize], count: usize, seed: u64) -> Result<Vec<Candidate>, Error> {
    let mut ends = Vec::new();
    for &goal in goals {
        ends.push(search.run(&Objective::Goal(goal), &[])?);
    }
    if distinct_best(search, goals, ends.clone()).len() < 2 {
        return Ok(Vec::new());
    }
    // One choice is better a compromise than an extreme.
    let mut found = if count < ends.len() { Vec::new() } else { ends.clone() };
    for shares in places(goals.len(), count - found.len(), seed) {
        let mut aspirations = Vec::new();
        for &goal in goals {
            let costs: Vec<f64> = ends.iter().map(|end| search.goal_cost(end, goal)).collect();
            let (best, worst) = ofr_data::transform::extremes(costs.iter().copied());
            let cost = costs.iter().zip(&shares).map(|(cost, share)| cost * share).sum();
            aspirations.push(Aspiration { goal, cost, width: (worst - best).max(NEGLIGIBLE) });
        }
        found.push(search.run(&Objective::Balance(&aspirations), &[])?);
    }
    let mut found = distinct_best(search, goals, found);
    found.sort_by(|a, b| search.goal_cost(a, goals[0]).total_cmp(&search.goal_cost(b, goals[0])));
    Ok(found)
}

/// `count` places between the ends, as each end's share. Between two they are evenly spaced; among more, the first is
/// the middle and the others are random.
fn places(n_ends: usize, count: usize, seed: u64) -> Vec<Vec<f64>> {
    let (mut rng, mut places) = (seed::rng(seed, "trade-off", 0), Vec::new());
    for place in 0..count {
        let weights = match (n_ends, place) {
            (2, _) => vec![(place + 1) as f64, (count - place) as f64],
            (_, 0) => vec![1.0; n_ends],
            _ => (0..n_ends).map(|_| -libm::log(rng.random_range(f64::MIN_POSITIVE..1.0))).collect(),
        };
        let total: f64 = weights.iter().sum();
        places.push(weights.into_iter().map(|weight| weight / total).collect());
    }
    places
}

/// Drops each candidate that another is about as good as in every goal.
fn distinct_best(search: &Search, goals: &[usize], candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut kept: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        if !kept.iter().any(|other| is_as_good(search, goals, other, &candidate)) {
            kept.retain(|other| !is_as_good(search, goals, &candidate, other));
            kept.push(candidate);
        }
    }
    kept
}

fn is_as_good(search: &Search, goals: &[usize], one: &Candidate, other: &Candidate) -> bool {
    goals.iter().all(|&goal| search.goal_cost(one, goal) <= search.goal_cost(other, goal) + NEGLIGIBLE)
}
