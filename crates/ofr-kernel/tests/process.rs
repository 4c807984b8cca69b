//! The process against a naive reference, against scikit-learn, and against its own slopes.

use ndarray::{Array1, Array2, Axis, array};
use ofr_kernel::{Coefficients, Normal, NotPositive, Points, Process, Profile, Regression, exp_in_place};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Below, at and above the edges of a tile and of a group of panels.
const SIZES: [usize; 8] = [1, 2, 7, 8, 9, 32, 33, 75];
/// 0.2 of Matérn 1/2, 0.1 of 3/2, 0.7 of 5/2 and 0.4 of 7/2.
const PROFILE: Profile = Profile([1.4, 1.2, 0.7 / 3.0 + 0.16, 0.4 / 15.0]);

#[derive(Clone)]
struct Case {
    points: Points,
    profile: Profile,
    noise: Vec<f64>,
    values: Vec<f64>,
}

impl Case {
    fn new(n_points: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut random = |n_rows| Array2::from_shape_simple_fn((n_rows, n_points), || rng.random_range(-1.0..1.0));
        let points = Points { linear: random(9), quadratic: random(2), radial: random(3) * 2.0 };
        let noise = random(1).iter().map(|noise| 0.1 + 0.05 * noise).collect();
        Self { points, profile: PROFILE, noise, values: random(1).into_iter().collect() }
    }

    fn select(&self, kept: &[usize]) -> Self {
        let [linear, quadratic, radial] =
            [&self.points.linear, &self.points.quadratic, &self.points.radial].map(|all| all.select(Axis(1), kept));
        let [noise, values] = [&self.noise, &self.values].map(|all| kept.iter().map(|&point| all[point]).collect());
        Self { points: Points { linear, quadratic, radial }, profile: self.profile, noise, values }
    }

    fn process(&self) -> Process {
        Process::new(&self.points, self.profile, &self.noise, &self.values).unwrap()
    }

    /// The inverse of the covariance and the logarithm of its determinant, by Gauss-Jordan elimination.
    fn naive_inverse(&self) -> (Array2<f64>, f64) {
        let mut matrix = covariances(&self.points, &self.points) + Array2::from_diag(&Array1::from(self.noise.clone()));
        let (mut inverse, mut log_determinant) = (Array2::eye(matrix.nrows()), 0.0);
        for pivot in 0..matrix.nrows() {
            let value = matrix[[pivot, pivot]];
            log_determinant += value.ln();
            let (left, right) = (&matrix.row(pivot) / value, &inverse.row(pivot) / value);
            for row in 0..matrix.nrows() {
                let factor = matrix[[row, pivot]] - f64::from(row == pivot);
                matrix.row_mut(row).scaled_add(-factor, &left);
                inverse.row_mut(row).scaled_add(-factor, &right);
            }
        }
        (inverse, log_determinant)
    }

    fn naive_posterior(&self, points: &Points) -> (Array1<f64>, Array2<f64>) {
        let cross = covariances(points, &self.points);
        let gain = cross.dot(&self.naive_inverse().0);
        (gain.dot(&Array1::from(self.values.clone())), covariances(points, points) - gain.dot(&cross.t()))
    }
}

fn covariances(a: &Points, b: &Points) -> Array2<f64> {
    Array2::from_shape_fn((a.radial.ncols(), b.radial.ncols()), |(i, j)| {
        let r = (&a.radial.column(i) - &b.radial.column(j)).pow2().sum().sqrt();
        let cubic: f64 = (0..4).map(|power| PROFILE.0[power] * r.powi(power as i32)).sum();
        let inner = a.quadratic.column(i).dot(&b.quadratic.column(j));
        a.linear.column(i).dot(&b.linear.column(j)) + inner * inner + cubic * (-r).exp()
    })
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * (1.0 + expected.abs()), "{actual} is not {expected}");
}

#[test]
fn the_evidence_and_predictions_match_the_naive_ones() {
    for size in SIZES {
        let (case, new) = (Case::new(size, 0), Case::new(76 - size, 1).points);
        let (process, values) = (case.process(), Array1::from(case.values.clone()));
        let (inverse, log_determinant) = case.naive_inverse();
        let misfit = values.dot(&inverse.dot(&values));
        let expected = -0.5 * (misfit / 2.0 + log_determinant + size as f64 * (2.0 * std::f64::consts::TAU).ln());
        assert_close(process.log_evidence(2.0), expected, 1e-10);

        let ((means, covariances), predicted) = (case.naive_posterior(&new), process.predict(&new));
        assert_eq!(process.means(&new), predicted.iter().map(|normal| normal.mean).collect::<Vec<_>>());
        for (point, &mean) in means.iter().enumerate() {
            assert_close(predicted[point].mean, mean, 1e-10);
            assert_close(predicted[point].variance, covariances[[point, point]], 1e-10);
        }
    }
}

/// The figures are those of scikit-learn 1.9.1's `GaussianProcessRegressor(kernel, alpha=0.05, optimizer=None)`, with
/// the Matérn kernels of [`PROFILE`], `DotProduct(0)` and its square.
#[test]
fn it_agrees_with_scikit_learn() {
    let x = Array2::from_shape_fn((2, 21), |(axis, i)| [(i * 7 % 11) as f64 / 5.0, (i * 5 % 13) as f64 / 6.0][axis]);
    let y: Vec<f64> = (0..21).map(|i| x[[0, i]] * x[[1, i]] - (i % 3) as f64 / 4.0).collect();
    let points = |x: Array2<f64>| Points { linear: x.clone(), quadratic: x.clone(), radial: x };
    let parts = [Profile::MATERN_1_2, Profile::MATERN_3_2, Profile::MATERN_5_2, Profile::MATERN_7_2];
    let profile = std::array::from_fn(|i| parts.iter().zip([0.2, 0.1, 0.7, 0.4]).map(|(part, w)| w * part.0[i]).sum());
    let process = Process::new(&points(x), Profile(profile), &[0.05; 21], &y).unwrap();
    assert_close(process.log_evidence(1.0), -12.081179914687372, 1e-11);
    let predicted = process.predict(&points(array![[0.3, 3.0], [1.1, -1.0]]));
    assert_close(predicted[0].mean, -0.0886214568039972, 1e-11);
    assert_close(predicted[1].mean, -2.700977703530427, 1e-11);
    assert_close(predicted[0].variance, 0.1320314108430285, 1e-11);
    assert_close(predicted[1].variance, 7.007543689618601, 1e-11);
}

#[test]
fn leaving_a_group_out_is_never_having_seen_it() {
    let case = Case::new(27, 2);
    let groups = [vec![3, 20], (5..15).collect(), vec![26]];
    let left_out = case.process().leave_out(&groups).unwrap();
    for group in groups.iter().chain([&vec![0]]) {
        let others: Vec<usize> = (0..27).filter(|point| !group.contains(point)).collect();
        let predicted = case.select(&others).process().predict(&case.select(group).points);
        for (&point, Normal { mean, variance }) in group.iter().zip(predicted) {
            assert_close(left_out[point].mean, mean, 1e-9);
            assert_close(left_out[point].variance, variance + case.noise[point], 1e-9);
        }
    }
}

#[test]
fn draws_have_the_posterior_covariance_even_at_repeated_points() {
    let (case, new) = (Case::new(20, 3), Case::new(40, 4).select(&(0..43).map(|i| i % 40).collect::<Vec<_>>()).points);
    let (means, expected) = case.naive_posterior(&new);
    let deviations = case.process().draws(&new, Array2::eye(43).view()).unwrap() - means.insert_axis(Axis(1));
    for (actual, expected) in deviations.dot(&deviations.t()).iter().zip(&expected) {
        assert_close(*actual, *expected, 1e-7);
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_evidence() {
    for size in [3, 8, 37] {
        let case = Case::new(size, 5);
        let gradient = case.process().gradient(1.5);
        let check = |slope: f64, argument: &dyn Fn(&mut Case) -> &mut f64| {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let mut moved = case.clone();
                *argument(&mut moved) += step;
                moved.process().log_evidence(1.5)
            });
            assert_close(slope, (above - below) / 2e-5, 1e-6);
        };
        for point in [0, size - 1] {
            check(gradient.points.linear[[8, point]], &|case| &mut case.points.linear[[8, point]]);
            check(gradient.points.quadratic[[1, point]], &|case| &mut case.points.quadratic[[1, point]]);
            check(gradient.points.radial[[2, point]], &|case| &mut case.points.radial[[2, point]]);
            check(gradient.noise[point], &|case| &mut case.noise[point]);
            check(gradient.values[point], &|case| &mut case.values[point]);
        }
        for power in 0..4 {
            check(gradient.profile.0[power], &|case| &mut case.profile.0[power]);
        }
    }
}

#[test]
fn a_matrix_that_is_not_positive_is_refused() {
    for (x, noise) in [(1.0, 0.0), (2.0, -2.0), (2.0, f64::NAN)] {
        let process = Process::new(&Points::radial(array![[1.0, x]]), Profile::MATERN_5_2, &[noise; 2], &[0.0, 1.0]);
        assert_eq!(process.err(), Some(NotPositive));
    }
}

#[test]
fn the_exponential_has_thirteen_digits() {
    let arguments: Vec<f64> = (-2000..=2000).map(|step| f64::from(step) * 0.3499).collect();
    let mut values = arguments.clone();
    exp_in_place(&mut values);
    for (value, argument) in values.iter().zip(arguments) {
        assert_close(value / argument.exp(), 1.0, 5e-14);
    }
}

/// Run it with `OFR_SIMD=avx2` too.
#[test]
fn every_cpu_gives_the_same_bits() {
    let (process, new) = (Case::new(75, 6).process(), Case::new(9, 7).points);
    let mut figures = vec![process.log_evidence(1.0)];
    figures.extend(process.gradient(1.0).points.radial);
    figures.extend(process.predict(&new).iter().map(|normal| normal.variance));
    figures.extend(process.draws(&new, Array2::eye(9).view()).unwrap());
    assert_eq!(figures.iter().fold(0_u64, |hash, figure| hash.rotate_left(7) ^ figure.to_bits()), 3064159243491950772);
}

#[test]
fn a_regression_with_a_centre_on_every_point_is_the_exact_process() {
    // Every point is measured five times, which makes more than one batch.
    let mut distinct = Case::new(75, 8);
    distinct.points.quadratic.fill(0.0);
    let case = distinct.select(&(0..375).map(|point| point % 75).collect::<Vec<_>>());
    let mut regression = Regression::new(distinct.points.radial.clone(), PROFILE, 9);
    regression.add(case.points.linear.view(), case.points.radial.view(), &case.noise, &case.values);
    let Coefficients { slopes, weights } = regression.solve().unwrap();

    let new = Case::new(5, 9).points;
    let bumps = covariances(&Points::radial(new.radial.clone()), &Points::radial(distinct.points.radial));
    let means = bumps.dot(&Array1::from(weights)) + new.linear.t().dot(&Array1::from(slopes));
    for (mean, expected) in means.iter().zip(case.process().means(&new)) {
        assert_close(*mean, expected, 1e-6);
    }
}
