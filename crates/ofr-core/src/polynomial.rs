//! Linear and quadratic fits by least squares: the rivals that an engineer would try first.

use ndarray::ArrayView2;
use ofr_data::transform::{known, mean_and_deviation};

/// The time of a fit grows with the square of its terms, and nobody reads a longer equation.
const MAX_TERMS: usize = 320;
/// A term of which the earlier ones leave less than this share is left out, such as the square of a two-level factor.
const LEAST_NEW: f64 = 1e-9;

/// A polynomial in a table's inputs. A missing value counts as its column's mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    factors: Vec<Standardized>,
    /// The two factors of each term, where `None` stands for 1.
    terms: Vec<[Option<usize>; 2]>,
    coefficients: Vec<f64>,
}

/// One term of an equation in the table's own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// What the factors' product is multiplied by.
    pub coefficient: f64,
    /// None for the constant, one for a linear term, and two for a square or a product.
    pub factors: Vec<Factor>,
}

/// An input's value, or 1 where it has one category and 0 elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor {
    /// The input's position in the schema.
    pub input: usize,
    /// The category's code.
    pub level: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Standardized {
    factor: Factor,
    mean: f64,
    deviation: f64,
}

impl Polynomial {
    /// Of degree 1, or of degree 2 if `is_quadratic`. `n_levels` gives each column's number of categories, if it has
    /// any. `None` if the terms are too many, or if the rows are too few to leave any error.
    pub fn fit(rows: ArrayView2<f64>, n_levels: &[Option<usize>], target: &[f64], is_quadratic: bool) -> Option<Self> {
        let factors = factors(rows, n_levels)?;
        let mut terms = vec![[None, None]];
        terms.extend((0..factors.len()).map(|factor| [Some(factor), None]));
        for a in (0..factors.len()).filter(|_| is_quadratic) {
            let is_product =
                |&b: &usize| factors[a].factor.level.is_none() || factors[a].factor.input != factors[b].factor.input;
            terms.extend((a..factors.len()).filter(is_product).map(|b| [Some(a), Some(b)]));
        }
        if terms.len() > MAX_TERMS {
            return None;
        }
        let mut fitted = Self { factors, terms, coefficients: Vec::new() };
        let (center, _) = mean_and_deviation(target);
        // The lower triangle of the products of the terms, with the target's products as a last line.
        let mut products: Vec<Vec<f64>> = (0..=fitted.terms.len()).map(|line| vec![0.0; line + 1]).collect();
        for (row, &measured) in rows.rows().into_iter().zip(target) {
            let mut values = fitted.term_values(|input| row[input]);
            values.push(measured - center);
            for (line, &value) in products.iter_mut().zip(&values) {
                line.iter_mut().zip(&values).for_each(|(sum, other)| *sum += value * other);
            }
        }
        let rank;
        (fitted.coefficients, rank) = solve(products);
        fitted.coefficients[0] += center;
        (rank < target.len() && fitted.coefficients.iter().all(|value| value.is_finite())).then_some(fitted)
    }

    /// One prediction for each row.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        rows.rows().into_iter().map(|row| dot(&self.term_values(|input| row[input]), &self.coefficients)).collect()
    }

    /// Its terms in the table's own units: the constant, the linear ones, then the squares and products.
    pub fn equation(&self) -> Vec<Term> {
        let mut raw = vec![0.0; self.terms.len()];
        let scaling = |factor: Option<usize>| match factor.map(|factor| self.factors[factor]) {
            Some(Standardized { mean, deviation, .. }) => (deviation.recip(), -mean / deviation),
            None => (1.0, 0.0),
        };
        let linear_term = |factor: Option<usize>| factor.map_or(0, |factor| 1 + factor);
        for (term, (&[a, b], coefficient)) in self.terms.iter().zip(&self.coefficients).enumerate() {
            let ((scale_a, offset_a), (scale_b, offset_b)) = (scaling(a), scaling(b));
            raw[term] += coefficient * scale_a * scale_b;
            raw[linear_term(a)] += coefficient * scale_a * offset_b;
            raw[linear_term(b)] += coefficient * offset_a * scale_b;
            raw[0] += coefficient * offset_a * offset_b;
        }
        let term = |(factors, coefficient): (&[Option<usize>; 2], f64)| Term {
            coefficient,
            factors: factors.iter().flatten().map(|&factor| self.factors[factor].factor).collect(),
        };
        self.terms.iter().zip(raw).map(term).filter(|term| term.coefficient != 0.0).collect()
    }

    fn term_values(&self, input: impl Fn(usize) -> f64) -> Vec<f64> {
        let standardized = |own: &Standardized| match own.factor.value(input(own.factor.input)) {
            value if value.is_nan() => 0.0,
            value => (value - own.mean) / own.deviation,
        };
        let values: Vec<f64> = self.factors.iter().map(standardized).collect();
        self.terms.iter().map(|term| term.iter().flatten().map(|&factor| values[factor]).product()).collect()
    }
}

impl Factor {
    fn value(self, cell: f64) -> f64 {
        self.level.filter(|_| !cell.is_nan()).map_or(cell, |level| f64::from(cell == level as f64))
    }
}

/// Those that vary in `rows`, unless they are too many. A column's first category is the reference for the others.
fn factors(rows: ArrayView2<f64>, n_levels: &[Option<usize>]) -> Option<Vec<Standardized>> {
    let mut factors = Vec::new();
    for (input, n_levels) in n_levels.iter().enumerate() {
        for level in n_levels.map_or(vec![None], |n_levels| (1..n_levels).map(Some).collect()) {
            let factor = Factor { input, level };
            let (mean, deviation) = mean_and_deviation(&known(&rows.column(input).mapv(|cell| factor.value(cell))));
            factors.extend(deviation.is_normal().then_some(Standardized { factor, mean, deviation }));
            if factors.len() >= MAX_TERMS {
                return None;
            }
        }
    }
    Some(factors)
}

/// The coefficients by a Cholesky factor of the normal equations, and how many terms were not left out.
fn solve(mut lines: Vec<Vec<f64>>) -> (Vec<f64>, usize) {
    let n_terms = lines.len() - 1;
    for at in 0..=n_terms {
        let (earlier, rest) = lines.split_at_mut(at);
        let line = &mut rest[0];
        for (term, other) in earlier.iter().enumerate() {
            line[term] = if other[term] > 0.0 { (line[term] - dot(&line[..term], other)) / other[term] } else { 0.0 };
        }
        let new = line[at] - dot(&line[..at], &line[..at]);
        line[at] = if new > LEAST_NEW * line[at] { new.sqrt() } else { 0.0 };
    }
    let mut coefficients = lines[n_terms][..n_terms].to_vec();
    for term in (0..n_terms).rev().filter(|&term| lines[term][term] > 0.0) {
        coefficients[term] /= lines[term][term];
        for earlier in 0..term {
            coefficients[earlier] -= lines[term][earlier] * coefficients[term];
        }
    }
    (coefficients, (0..n_terms).filter(|&term| lines[term][term] > 0.0).count())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn a_quadratic_comes_back_in_the_tables_units_without_the_terms_that_the_rows_cannot_tell() {
    let rows =
        ndarray::Array2::from_shape_fn((24, 3), |(row, column)| [100 + row % 4, row / 4 % 2, row / 8][column] as f64);
    let formula = |row: ndarray::ArrayView1<f64>| {
        7.0 - 0.5 * row[0] * row[0] + 2.0 * row[0] * row[1] + 3.0 * f64::from(row[2] == 2.0)
    };
    let (target, n_levels) = (rows.rows().into_iter().map(formula).collect::<Vec<_>>(), [None, None, Some(3)]);
    let fitted = Polynomial::fit(rows.view(), &n_levels, &target, true).unwrap();
    assert!(ofr_data::rmse(&target, &fitted.predict(rows.view())) < 1e-9);
    let terms = fitted.equation().into_iter().filter(|term| term.coefficient.abs() > 1e-6);
    let terms: Vec<_> = terms.map(|term| ((1e3 * term.coefficient).round(), term.factors.len())).collect();
    assert_eq!(terms, [(7e3, 0), (3e3, 1), (-500.0, 2), (2e3, 2)]);
    assert!(Polynomial::fit(rows.view().split_at(ndarray::Axis(0), 2).0, &n_levels, &target[..2], false).is_none());
}
