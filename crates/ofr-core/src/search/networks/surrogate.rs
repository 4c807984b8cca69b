//! Guesses which children are worth a training, by a Gaussian process over the ranks of those already scored.

/// How much of a rank is luck.
const NOISE: f64 = 0.06;
/// How many deviations of doubt count in a child's favour.
const OPTIMISM: f64 = 0.7;
const MAX_KNOWN: usize = 150;

/// Groups of coordinates, as [`super::genome::Genome::coordinates`] gives them.
pub type Point = Vec<Vec<f64>>;

/// The points so far, with the rows of the Cholesky factor of their covariance.
#[derive(Default)]
struct Process<'a> {
    points: Vec<&'a Point>,
    factor: Vec<Vec<f64>>,
    whitened: Vec<f64>,
}

/// The positions of the `count` most promising of `proposals`, given `known` points from best to worst.
pub fn most_promising(known: &[Point], proposals: &[Point], count: usize) -> Vec<usize> {
    let known = &known[..known.len().min(MAX_KNOWN)];
    let mut process = Process::default();
    for (rank, point) in known.iter().enumerate() {
        // The root sets the leaders further apart than the stragglers. The mean is about 0 and the deviation 1.
        process.add(point, Some(4.2 * (((rank as f64 + 0.5) / known.len() as f64).sqrt() - 2.0 / 3.0)));
    }
    let mut chosen = Vec::new();
    while chosen.len() < count.min(proposals.len()) {
        let hope = |at: usize| {
            let (_, mean, variance) = process.predict(&proposals[at]);
            (mean - OPTIMISM * variance.sqrt(), at)
        };
        let hopes = (0..proposals.len()).filter(|at| !chosen.contains(at)).map(hope);
        let (_, best) = hopes.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a proposal is left");
        // Taken as scored as expected, which turns the next choice elsewhere.
        process.add(&proposals[best], None);
        chosen.push(best);
    }
    chosen
}

impl<'a> Process<'a> {
    /// The factor's row for `point`, and the mean and variance there.
    fn predict(&self, point: &Point) -> (Vec<f64>, f64, f64) {
        let mut row = Vec::with_capacity(self.points.len() + 1);
        for (known, factor) in self.points.iter().zip(&self.factor) {
            row.push((covariance(point, known) - dot(&row, factor)) / factor[row.len()]);
        }
        let (mean, variance) = (dot(&row, &self.whitened), covariance(point, point) - dot(&row, &row));
        (row, mean, variance.max(0.0))
    }

    fn add(&mut self, point: &'a Point, value: Option<f64>) {
        let (mut row, mean, variance) = self.predict(point);
        let deviation = (variance + NOISE).sqrt();
        row.push(deviation);
        self.whitened.push(value.map_or(0.0, |value| (value - mean) / deviation));
        self.factor.push(row);
        self.points.push(point);
    }
}

/// Mostly a sum over the groups, so that what helped one candidate is expected to help another.
fn covariance(a: &Point, b: &Point) -> f64 {
    let (mut separately, mut squared_distance) = (0.0, 0.0);
    for (a, b) in a.iter().zip(b) {
        let square: f64 = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum();
        separately += 1.0 / (1.0 + 0.5 * square);
        squared_distance += square;
    }
    4.0 * separately / a.len() as f64 + 1.0 / (1.0 + 0.1 * squared_distance)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn two_changes_that_helped_are_expected_to_help_together() {
    let point = |place: [f64; 3]| place.map(|value| vec![value]).to_vec();
    let known = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(point);
    let proposals = [[1.0, 0.0, 1.0], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0]].map(point);
    assert_eq!(most_promising(&known, &proposals, 2), [1, 0]);
}
