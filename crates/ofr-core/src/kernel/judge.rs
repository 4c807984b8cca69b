//! Scores genes by the evidence of all rows, or of a block of them.

use ndarray::ArrayView2;
use ofr_ga::Score;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::encoding::{Encoded, Encoding, Target};
use super::genes::{Expression, Genome, MULTIPLIER, Traits};
use super::member::{Member, NOISE_FLOOR, View};
use super::sample;

/// Up to this many rows, a score is the evidence of all. Beyond, it is that of a block, scaled up to all.
pub const MAX_EXACT_ROWS: usize = 320;
const BLOCK: usize = 256;
/// This many of a block's rows are neighbours, which show the fine detail. The rest, from all over, show the trends.
const NEIGHBOURS: usize = 192;

pub struct Judge<'a> {
    genome: &'a Genome,
    encoding: Encoding,
    rows: Encoded,
    target: Target,
}

impl<'a> Judge<'a> {
    /// `None` if the target never varies.
    pub fn new(genome: &'a Genome, rows: ArrayView2<f64>, n_levels: &[Option<usize>], target: &[f64]) -> Option<Self> {
        let (target, encoding) = (Target::new(target, genome.bends_target)?, Encoding::new(rows, n_levels));
        Some(Self { genome, rows: encoding.encode(rows), encoding, target })
    }

    /// The multiply-adds of one score, or what else takes as long. The factors are measured.
    pub fn work(n_rows: usize, n_levels: &[Option<usize>]) -> f64 {
        let rows = if n_rows > MAX_EXACT_ROWS { BLOCK } else { n_rows.next_multiple_of(8) } as f64;
        let width = Encoding::width(n_rows, n_levels);
        rows * rows * (0.5 * rows + 100.0 + 6.0 * width) + (200.0 * rows + 5e3) * width + 1e5
    }

    pub fn score(&self, genes: &[f64], rng: &mut ChaCha8Rng) -> Option<Score> {
        let expression = self.genome.express(genes);
        let n_rows = self.rows.n_rows();
        if n_rows <= MAX_EXACT_ROWS {
            return self.evidence(&expression, &self.rows, &self.target, 1.0);
        }
        let block = self.block(&expression.traits(), rng);
        self.evidence(&expression, &self.rows.select(&block), &self.target.select(&block), n_rows as f64 / BLOCK as f64)
    }

    fn block(&self, traits: &Traits, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let (n_rows, positions) = (self.rows.n_rows(), &self.rows.positions);
        let scales: Vec<f64> =
            self.encoding.features.iter().map(|feature| traits.columns[feature.column][MULTIPLIER]).collect();
        let mut block = sample::nearest(positions, &scales, positions.column(rng.random_range(0..n_rows)), NEIGHBOURS);
        while block.len() < BLOCK {
            let row = rng.random_range(0..n_rows);
            if !block.contains(&row) {
                block.push(row);
            }
        }
        block
    }

    fn evidence(&self, expression: &Expression, rows: &Encoded, target: &Target, weight: f64) -> Option<Score> {
        let traits = expression.traits();
        let view = View::new(&self.encoding, &traits, rows);
        let member = Member::new(traits, &view, target, NOISE_FLOOR).ok()?;
        let (log_evidence, slopes) = member.evidence(&self.encoding, rows, &view, target);
        let gradient = expression.gradient(&slopes).iter().map(|slope| weight * slope).collect();
        Some(Score { log_likelihood: weight * log_evidence, gradient })
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_evidence_by_every_gene() {
    let (rows, n_levels, target) = super::tests::table(21, 0);
    let mut rng = crate::seed::rng(0, "genes", 0);
    for genome in [21, 200].map(|n_rows| Genome::new(n_rows, &n_levels, true)) {
        let judge = Judge::new(&genome, rows.view(), &n_levels, &target).unwrap();
        let genes: Vec<f64> = (0..genome.n_genes()).map(|_| ofr_ga::standard_normal(&mut rng)).collect();
        for (gene, slope) in judge.score(&genes, &mut rng).unwrap().gradient.into_iter().enumerate() {
            let [below, above] = [-1e-4, 1e-4].map(|step| {
                let mut moved = genes.clone();
                moved[gene] += step;
                judge.score(&moved, &mut rng).unwrap().log_likelihood
            });
            let expected = (above - below) / 2e-4;
            assert!((slope - expected).abs() < 1e-4 * (1.0 + expected.abs()), "gene {gene}: {slope} is not {expected}");
        }
    }
}
