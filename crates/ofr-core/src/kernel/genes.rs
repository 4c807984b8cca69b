//! The prior: how standard normal genes become the traits of one process.

use ofr_kernel::Profile;

use super::tape::{Node, Tape};

// Places among a column's traits, and among its genes.
/// The multiplier in the distance between rows.
pub const MULTIPLIER: usize = 0;
/// The deviation of the column's slope.
pub const LINEAR: usize = 1;
/// Its multiplier in the squares and products.
pub const QUADRATIC: usize = 2;
/// The deviation of a curve of this column alone.
pub const CURVE: usize = 3;
/// The gene of its warp.
pub const BEND: usize = 4;
/// How the logarithm of the noise's variance grows along it.
pub const NOISE_SLOPE: usize = 5;
const PER_COLUMN: usize = 6;

// Places among the traits of the whole process, after the four coefficients of its profile.
/// The logarithm of the noise's variance at the centre.
pub const LOG_NOISE: usize = 4;
/// The gene of the target's warp.
pub const TARGET_BEND: usize = 5;
const PER_PROCESS: usize = 6;
/// The genes that belong to no column.
const N_SHARED: usize = 16;

const BASE: f64 = -0.8;
const BASE_DEVIATION: f64 = 0.7;
const SPREAD: f64 = 0.9;
const SPREAD_DEVIATION: f64 = 0.4;
const LINEAR_SCATTER: f64 = 0.6;
const QUADRATIC_SCATTER: f64 = 0.4;
const CURVE_SCATTER: f64 = 0.6;
const LINEAR_MEAN: f64 = -1.0;
const LINEAR_DEVIATION: f64 = 2.0;
const QUADRATIC_MEAN: f64 = -3.0;
const QUADRATIC_DEVIATION: f64 = 2.0;
const CURVE_MEAN: f64 = -4.0;
const CURVE_DEVIATION: f64 = 2.0;
const M1: f64 = -4.0;
const M3: f64 = -30.0;
const M5: f64 = -1.0;
const M7: f64 = -30.0;
const RADIAL_DEVIATION: f64 = 2.0;
const NOISE_MEAN: f64 = -3.5;
const NOISE_DEVIATION: f64 = 2.5;
const NOISE_SLOPES: f64 = 0.3;
const NOISE_SLOPES_DEVIATION: f64 = 0.8;

/// What a process is made of, or the derivatives of its evidence by the same.
#[derive(Clone, Debug)]
pub struct Traits<T = f64> {
    pub process: [T; PER_PROCESS],
    pub columns: Vec<[T; PER_COLUMN]>,
}

impl Traits {
    pub fn zeros(n_columns: usize) -> Self {
        Self { process: [0.0; PER_PROCESS], columns: vec![[0.0; PER_COLUMN]; n_columns] }
    }

    pub fn profile(&self) -> Profile {
        Profile(std::array::from_fn(|power| self.process[power]))
    }
}

impl<T: Copy> Traits<T> {
    fn all(&self) -> impl Iterator<Item = T> {
        self.process.iter().chain(self.columns.as_flattened()).copied()
    }
}

pub fn n_genes(n_columns: usize) -> usize {
    N_SHARED + PER_COLUMN * n_columns
}

/// The traits of some genes, and the way back.
pub struct Expression {
    tape: Tape,
    nodes: Traits<Node>,
}

impl Expression {
    /// Unless it may `rescale`, all columns get the same multipliers.
    pub fn new(genes: &[f64], rescale: bool) -> Self {
        let n_columns = (genes.len() - N_SHARED) / PER_COLUMN;
        let mut tape = Tape::new(genes);
        let [base, spread, linear, quadratic, curve, m1, m3, m5, m7, noise, noise_slopes, target_bend, ..] =
            std::array::from_fn::<_, N_SHARED, _>(|gene| tape.input(gene));
        let own: Vec<[Node; PER_COLUMN]> = (0..n_columns)
            .map(|column| std::array::from_fn(|gene| tape.input(N_SHARED + column * PER_COLUMN + gene)))
            .collect();
        let freedom = f64::from(rescale);
        let log_columns = libm::log(n_columns.max(1) as f64);

        let base = tape.affine(BASE + 0.5 * (libm::log(5.0) - log_columns), BASE_DEVIATION, base);
        let spread = log_normal(&mut tape, libm::log(SPREAD), SPREAD_DEVIATION, spread);
        let noise_slopes =
            log_normal(&mut tape, libm::log(NOISE_SLOPES) - 0.5 * log_columns, NOISE_SLOPES_DEVIATION, noise_slopes);
        let mut columns = own.clone();
        let mut logs = Vec::with_capacity(n_columns);
        for (traits, genes) in columns.iter_mut().zip(&own) {
            let relevance = tape.multiply(spread, genes[MULTIPLIER]);
            let log = tape.add(base, freedom, relevance);
            logs.push(log);
            traits[MULTIPLIER] = tape.exp(log);
            traits[NOISE_SLOPE] = tape.multiply(noise_slopes, genes[NOISE_SLOPE]);
        }

        // The quadratic term's variance is the fourth power of its multipliers' length, and the others' the square.
        let terms = [
            (LINEAR, LINEAR_SCATTER, log_normal(&mut tape, LINEAR_MEAN / 2.0, LINEAR_DEVIATION / 2.0, linear)),
            (
                QUADRATIC,
                QUADRATIC_SCATTER,
                log_normal(&mut tape, QUADRATIC_MEAN / 4.0, QUADRATIC_DEVIATION / 4.0, quadratic),
            ),
            (CURVE, CURVE_SCATTER, log_normal(&mut tape, CURVE_MEAN / 2.0, CURVE_DEVIATION / 2.0, curve)),
        ];
        for (term, scatter, length) in terms {
            let scattered: Vec<Node> =
                logs.iter().zip(&own).map(|(&log, genes)| tape.add(log, freedom * scatter, genes[term])).collect();
            for (traits, share) in columns.iter_mut().zip(tape.shares(&scattered, length)) {
                traits[term] = share;
            }
        }

        let mut process = [tape.affine(0.0, 0.0, base); PER_PROCESS];
        for (gene, mean, profile) in [
            (m1, M1, Profile::MATERN_1_2),
            (m3, M3, Profile::MATERN_3_2),
            (m5, M5, Profile::MATERN_5_2),
            (m7, M7, Profile::MATERN_7_2),
        ] {
            let variance = log_normal(&mut tape, mean, RADIAL_DEVIATION, gene);
            for (sum, coefficient) in process.iter_mut().zip(profile.0) {
                *sum = tape.add(*sum, coefficient, variance);
            }
        }
        process[LOG_NOISE] = tape.affine(NOISE_MEAN, NOISE_DEVIATION, noise);
        process[TARGET_BEND] = target_bend;
        Self { tape, nodes: Traits { process, columns } }
    }

    pub fn traits(&self) -> Traits {
        Traits {
            process: self.nodes.process.map(|node| self.tape.value(node)),
            columns: self.nodes.columns.iter().map(|nodes| nodes.map(|node| self.tape.value(node))).collect(),
        }
    }

    /// The derivatives by the genes, from those by the traits.
    pub fn gradient(&self, slopes: &Traits) -> Vec<f64> {
        self.tape.gradient(self.nodes.all().zip(slopes.all()))
    }
}

fn log_normal(tape: &mut Tape, mean: f64, deviation: f64, gene: Node) -> Node {
    let log = tape.affine(mean, deviation, gene);
    tape.exp(log)
}
