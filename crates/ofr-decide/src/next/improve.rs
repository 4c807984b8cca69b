//! A batch by expected improvement: each run adds most to the best merit so far, on average over joint draws.
//!
//! The runs so far are drawn too, so a lucky measurement sets no false record, and those under way or already chosen
//! count with whatever they may turn out to be.

use ofr_core::seed;

use super::outlook::{Outlook, best_runs, favourites};

/// Enough to tell gains apart that come true in one draw of a hundred.
const N_DRAWS: usize = 768;
/// So many measured runs are drawn, those that could be the best.
const N_RECORDS: usize = 32;
/// They are sought among so many with the best measured values.
const N_CONTENDERS: usize = 400;
/// Of more runs under way, only a sample is drawn.
pub const MOST_UNDER_WAY: usize = 400;

/// A row of the pool that was chosen.
pub struct Pick {
    pub at: usize,
    /// The share of draws in which it beats all measured runs.
    pub chance_of_record: f64,
    /// The share in which it meets the specs.
    pub chance_of_specs: f64,
}

/// The runs that a new one must beat.
pub struct Rivals {
    /// The measured ones that could be the best.
    pub records: Vec<Vec<f64>>,
    under_way: Vec<Vec<f64>>,
}

impl Rivals {
    pub fn new(outlook: &Outlook, seed: u64) -> Self {
        let runs = outlook.runs;
        let contenders = best_runs(runs, outlook.merit, (0..runs.measured.len()).collect(), N_CONTENDERS).0;
        let judged = outlook.judge(contenders.into_iter().map(|run| runs.measured[run].clone()).collect());
        let under_way = seed::sample(&runs.under_way.iter().collect::<Vec<_>>(), MOST_UNDER_WAY, seed);
        Self {
            records: favourites(&judged, N_RECORDS).into_iter().map(|at| judged[at].row.clone()).collect(),
            under_way: under_way.into_iter().cloned().collect(),
        }
    }
}

/// At most `count` rows of `pool`, the greatest gain first. There are fewer if the others gain in no draw. A row for
/// which `is_redundant` holds beside a chosen one is passed over.
pub fn choose(
    outlook: &Outlook,
    rivals: &Rivals,
    pool: &[Vec<f64>],
    count: usize,
    is_redundant: impl Fn(&[f64], &[f64]) -> bool,
    seed: u64,
) -> Vec<Pick> {
    let merits = drawn_merits(outlook, &[pool, &rivals.records, &rivals.under_way].concat(), seed);
    let (records, under_way) = merits[pool.len()..].split_at(rivals.records.len());
    let mut record = vec![f64::NEG_INFINITY; N_DRAWS];
    records.iter().for_each(|own| raise(&mut record, own));
    let mut best = record.clone();
    under_way.iter().for_each(|own| raise(&mut best, own));

    let (mut open, mut picks): (Vec<usize>, _) = ((0..pool.len()).collect(), Vec::new());
    while picks.len() < count {
        let gains = open.iter().map(|&at| (gain(&merits[at], &best), at));
        let Some((_, at)) = gains.filter(|own| own.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        raise(&mut best, &merits[at]);
        open.retain(|&other| !is_redundant(&pool[at], &pool[other]));
        let n_records = merits[at].iter().zip(&record).filter(|(own, record)| own > record).count();
        let n_meeting = merits[at].iter().filter(|&&own| own >= 0.0).count();
        let [chance_of_record, chance_of_specs] = [n_records, n_meeting].map(|count| count as f64 / N_DRAWS as f64);
        picks.push(Pick { at, chance_of_record, chance_of_specs });
    }
    picks
}

/// For each row, its merit in each draw. Every draw weighs the goals in its own way.
fn drawn_merits(outlook: &Outlook, rows: &[Vec<f64>], seed: u64) -> Vec<Vec<f64>> {
    let (draws, mut rng) = (outlook.draws(rows, N_DRAWS, seed), seed::rng(seed, "weights", 0));
    let weights: Vec<Vec<f64>> = (0..N_DRAWS).map(|_| outlook.merit.weights(&mut rng)).collect();
    let mut merits = vec![Vec::with_capacity(N_DRAWS); rows.len()];
    for (at, row) in rows.iter().enumerate() {
        for (draw, weights) in weights.iter().enumerate() {
            merits[at].push(outlook.merit.of(weights, row, |response| draws[response][at][draw]));
        }
    }
    merits
}

fn gain(merits: &[f64], best: &[f64]) -> f64 {
    merits.iter().zip(best).map(|(own, best)| (own - best).max(0.0)).sum()
}

fn raise(best: &mut [f64], merits: &[f64]) {
    best.iter_mut().zip(merits).for_each(|(best, &own)| *best = best.max(own));
}
