//! Each kernel against plain loops, on every instruction set and at sizes around each edge of a tile.
//!
//! The values are small whole numbers, so every order of summation gives the same exact result.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::{levels, random};
use crate::activation::silu;
use crate::gated::{GatedSums, workspace_blocks};
use crate::matrix::{Block, LANES, Matrix, dot, totals};
use crate::narrow;
use crate::product::{BIASED, PLAIN, Product, Sums, TRANSPOSED, multiply};

const EDGES: [usize; 9] = [1, 15, 16, 17, 32, 33, 49, 65, 81];

fn whole(n_rows: usize, n_columns: usize, seed: u64) -> Matrix {
    let values = random(n_rows, n_columns, seed);
    Matrix::from_fn(n_rows, n_columns, |row, column| (8.0 * values[[row, column]]).round())
}

fn unset(n_rows: usize, n_columns: usize) -> Matrix {
    Matrix::from_fn(n_rows, n_columns, |_, _| f32::NAN)
}

/// The listed `rows` of `out` hold the expected values, and no other row was written.
#[track_caller]
fn assert_rows(out: &Matrix, rows: &[u32], expected: impl Fn(usize, usize) -> f32) {
    for row in 0..out.n_rows {
        let is_listed = rows.contains(&(row as u32));
        for (column, &found) in out.row(row).iter().enumerate() {
            let is_right = if is_listed { found == expected(row, column) } else { found.is_nan() };
            assert!(is_right, "{found} at {row}, {column} of {} by {}", out.n_rows, out.n_columns);
        }
    }
}

fn all(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}

fn most(count: usize) -> Vec<u32> {
    (0..count as u32).filter(|index| index % 5 != 1).collect()
}

/// One bit for each positive value.
fn gates_of(values: &Matrix) -> Vec<u16> {
    let gate = |block: &Block| block.0.iter().rev().fold(0, |bits, &value| 2 * bits + u16::from(value > 0.0));
    (0..values.n_rows).flat_map(|row| values.row_blocks(row)).map(gate).collect()
}

#[test]
fn products_match_plain_loops() {
    for (n_rows, n_columns) in (1..=17).chain([31]).flat_map(|n_rows| EDGES.map(|n_columns| (n_rows, n_columns))) {
        for (n_terms, level) in [1, 14, 33].into_iter().flat_map(|n| levels().into_iter().map(move |level| (n, level)))
        {
            let (left, right) = (&whole(n_rows, n_terms, 1), &whole(n_terms, n_columns, 2));
            let flipped = &Matrix::from_fn(n_terms, n_rows, |term, row| left.row(row)[term]);
            let sum = |terms: &[u32], row: usize, column: usize| -> f32 {
                terms.iter().map(|&term| left.row(row)[term as usize] * right.row(term as usize)[column]).sum()
            };
            let (rows, terms, n_blocks) = (&most(n_rows)[..], &most(n_terms)[..], right.width());
            let [mut dense, mut listed, mut transposed, mut biased] = [(); 4].map(|()| unset(n_rows, n_columns));
            dispatch!(level, simd => {
                multiply(simd, left, right, &mut dense);
                let sums = Product::<_, _, PLAIN> { left: left.into(), right, rows, terms, n_blocks };
                if sums.is_narrow() {
                    sums.for_each_narrow(simd, |row, block, sum| listed.row_blocks_mut(row)[block].store(sum));
                } else {
                    sums.store(simd, &mut listed);
                }
                Product::<_, _, TRANSPOSED> { left: flipped.into(), right, rows, terms, n_blocks }.store(simd, &mut transposed);
                Product::<_, _, BIASED> { left: left.into(), right, rows: 0..n_rows, terms: 0..n_terms - 1, n_blocks }.store(simd, &mut biased);
            });
            assert_rows(&dense, &all(n_rows), |row, column| sum(&all(n_terms), row, column));
            assert_rows(&biased, &all(n_rows), |row, column| {
                left.row(row)[n_terms - 1] + sum(&all(n_terms - 1), row, column)
            });
            assert_rows(&listed, rows, |row, column| sum(terms, row, column));
            assert_rows(&transposed, rows, |row, column| sum(terms, row, column));
        }
    }
}

#[test]
fn narrow_layers_match_plain_loops() {
    for (n_units, n_inputs) in (1..=17).chain([100]).flat_map(|n_units| [1, 13, 15].map(|n| (n_units, n))) {
        let (weights, mut inputs) = (whole(n_units, n_inputs + 1, 1), whole(n_inputs + 1, 32, 2));
        inputs.row_mut(n_inputs).fill(1.0);
        assert!(narrow::fits(&weights, &inputs));
        let sum = |unit: usize, row: usize| -> f32 {
            weights.row(unit).iter().enumerate().map(|(input, weight)| weight * inputs.row(input)[row]).sum()
        };
        for level in levels() {
            let mut out = unset(n_units + 1, 32);
            dispatch!(level, simd => narrow::forward(simd, &weights, &inputs, &mut out));
            assert_rows(
                &out,
                &all(n_units + 1),
                |unit, row| if unit < n_units { sum(unit, row).max(0.0) } else { 1.0 },
            );
        }
    }
}

#[test]
fn gated_sums_match_plain_loops() {
    let workspace = &mut vec![Block::default(); workspace_blocks(5, 18)];
    for (n_units, n_terms) in [(1, 16), (10, 32), (11, 48), (23, 80)] {
        for n_columns in EDGES.into_iter().chain([96, 273]) {
            let (left, right) = (&whole(n_units, n_terms, 1), &whole(n_terms, n_columns, 2));
            let (errors, factors) = (whole(1, n_terms, 3), whole(1, n_units, 4));
            let (rows, gates) = (&most(n_units)[..], &gates_of(left)[..]);
            let open_sum = |unit: usize, column: usize, values: &[f32]| -> f32 {
                let open = (0..n_terms).filter(|&term| left.row(unit)[term] > 0.0);
                open.map(|term| values[term] * right.row(term)[column]).sum()
            };
            for level in levels() {
                let mut gated = unset(n_units, n_columns);
                dispatch!(level, simd => {
                    let (factors, errors) = (factors.row(0), errors.row_blocks(0));
                    GatedSums { units: rows, factors, gates, errors, inputs: right, workspace }.store(simd, &mut gated);
                });
                assert_rows(&gated, rows, |unit, column| factors.row(0)[unit] * open_sum(unit, column, errors.row(0)));
            }
        }
    }
}

#[test]
fn transposes_and_sums_match_plain_loops() {
    for level in levels() {
        for (n_rows, n_columns) in EDGES.into_iter().flat_map(|n_rows| EDGES.map(|n_columns| (n_rows, n_columns))) {
            let (matrix, mut out) = (whole(n_rows, n_columns, 1), unset(n_columns, n_rows));
            let found = dispatch!(level, simd => {
                matrix.transpose_into(simd, n_rows, n_columns, &mut out);
                dot(simd, matrix.row_blocks(0), matrix.row_blocks(n_rows - 1))
            });
            assert_rows(&out, &all(n_columns), |row, column| matrix.row(column)[row]);
            assert_eq!(found, matrix.row(0).iter().zip(matrix.row(n_rows - 1)).map(|(a, b)| a * b).sum::<f32>());
        }
        let blocks: [Block; LANES] = whole(LANES, LANES, 2).blocks.try_into().unwrap();
        let found = dispatch!(level, simd => totals(simd, &blocks).to_array());
        assert_eq!(found, blocks.map(|block| block.0.iter().sum::<f32>()));
    }
}

#[test]
fn silu_and_its_slope_are_accurate_everywhere() {
    for x in (-3000..3000).map(|step| step as f32 / 97.0).chain([-1e30, 1e4]) {
        let (value, slope) = dispatch!(levels()[0], simd => {
            let (value, slope) = silu(simd, f32x16::splat(simd, x));
            (f64::from(value[0]), f64::from(slope[0]))
        });
        let (x, sigmoid) = (f64::from(x), 1.0 / (1.0 + f64::from(-x).exp()));
        assert!((value - x * sigmoid).abs() < 3e-7 * x.max(0.5), "{value} at {x}");
        assert!((slope - sigmoid * (1.0 + x * (1.0 - sigmoid))).abs() < 2e-6, "{slope} at {x}");
    }
}
