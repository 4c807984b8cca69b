//! A batch that teaches most: each run removes most of the doubt that is left about the responses all over a pool.

use ofr_core::seed;

use super::improve::MOST_UNDER_WAY;
use super::outlook::Outlook;

/// The covariances come from so many joint draws.
const N_DRAWS: usize = 768;
/// Where a response has never varied, no run seems to teach anything. This much weight on distance spreads the runs.
const DISTANCE_WEIGHT: f64 = 1e-9;

/// A row of the pool that was chosen.
pub struct Lesson {
    pub at: usize,
    /// The share of the responses' variance over the pool that it removes, after the runs before it.
    pub share: f64,
}

/// `count` rows of `pool`, or all. `chosen` will be run anyway, as will the runs under way.
pub fn choose(
    outlook: &Outlook,
    widths: &[f64],
    pool: &[Vec<f64>],
    chosen: &[Vec<f64>],
    count: usize,
    seed: u64,
) -> Vec<Lesson> {
    let under_way = seed::sample(&outlook.runs.under_way.iter().collect::<Vec<_>>(), MOST_UNDER_WAY, seed);
    let rows: Vec<Vec<f64>> = pool.iter().chain(chosen).chain(under_way).cloned().collect();
    let (predictions, draws) = (outlook.predict(&rows), outlook.draws(&rows, N_DRAWS, seed));
    let mut doubts = Vec::new();
    for ((belief, predictions), draws) in outlook.beliefs.iter().zip(predictions).zip(draws) {
        let Some(belief) = belief else { continue };
        let noise = predictions
            .iter()
            .map(|own| own.deviation * own.deviation - own.response_deviation * own.response_deviation);
        let mut doubt = Doubt::new(draws, noise.collect(), belief.deviation, pool.len());
        (pool.len()..rows.len()).for_each(|row| doubt.measure(row));
        doubts.push(doubt);
    }

    let mut distances = vec![f64::MAX; pool.len()];
    outlook.runs.all().chain(chosen).for_each(|run| approach(&mut distances, pool, run, widths));
    let (mut open, mut lessons): (Vec<usize>, _) = ((0..pool.len()).collect(), Vec::new());
    while lessons.len() < count.min(pool.len()) {
        let removed = |at: usize| doubts.iter().map(|doubt| doubt.removed_by(at)).sum::<f64>();
        let scores = open.iter().map(|&at| (removed(at) + DISTANCE_WEIGHT * distances[at], at));
        let (_, at) = scores.max_by(|a, b| a.0.total_cmp(&b.0)).expect("some are left");
        let total: f64 = doubts.iter().map(Doubt::total).sum();
        lessons.push(Lesson { at, share: removed(at) / total.max(DISTANCE_WEIGHT) });
        doubts.iter_mut().for_each(|doubt| doubt.measure(at));
        approach(&mut distances, pool, &pool[at], widths);
        open.retain(|&other| other != at);
    }
    lessons
}

/// Lowers each row's squared distance to the nearest run, for a further `run`.
fn approach(distances: &mut [f64], pool: &[Vec<f64>], run: &[f64], widths: &[f64]) {
    for (distance, row) in distances.iter_mut().zip(pool) {
        // At most 1, which a missing value and an input that cannot move also get.
        let gaps = row.iter().zip(run).zip(widths).map(|((own, other), width)| ((own - other) / width).abs().min(1.0));
        *distance = distance.min(gaps.map(|gap| gap * gap).sum());
    }
}

/// The covariances of one response among some rows, in units of its deviation. The first rows are the pool.
struct Doubt {
    covariances: Vec<Vec<f64>>,
    /// The variance of each row's noise.
    noise: Vec<f64>,
    n_pool: usize,
}

impl Doubt {
    /// The least noise, which keeps the divisions sound.
    const LEAST_NOISE: f64 = 1e-9;

    fn new(mut draws: Vec<Vec<f64>>, noise: Vec<f64>, deviation: f64, n_pool: usize) -> Self {
        for draws in &mut draws {
            let mean = draws.iter().sum::<f64>() / N_DRAWS as f64;
            draws.iter_mut().for_each(|draw| *draw = (*draw - mean) / deviation);
        }
        let mut covariances = vec![vec![0.0; draws.len()]; draws.len()];
        for (a, own) in draws.iter().enumerate() {
            for (b, other) in draws[..=a].iter().enumerate() {
                let covariance = own.iter().zip(other).map(|(own, other)| own * other).sum::<f64>() / N_DRAWS as f64;
                (covariances[a][b], covariances[b][a]) = (covariance, covariance);
            }
        }
        let noise = noise.into_iter().map(|noise| (noise / (deviation * deviation)).max(Self::LEAST_NOISE)).collect();
        Self { covariances, noise, n_pool }
    }

    fn total(&self) -> f64 {
        (0..self.n_pool).map(|row| self.covariances[row][row]).sum()
    }

    /// How much of [`Self::total`] a measurement at `row` would remove.
    fn removed_by(&self, row: usize) -> f64 {
        let own = &self.covariances[row];
        own[..self.n_pool].iter().map(|covariance| covariance * covariance).sum::<f64>() / (own[row] + self.noise[row])
    }

    /// What is left after a measurement at `row`, which does not depend on its value.
    fn measure(&mut self, row: usize) {
        let own = self.covariances[row].clone();
        let variance = own[row] + self.noise[row];
        for (line, shared) in self.covariances.iter_mut().zip(&own) {
            line.iter_mut().zip(&own).for_each(|(covariance, other)| *covariance -= shared * other / variance);
        }
    }
}
