//! A trained network: prediction, input gradients, and folding a rescaling into the first layer.

use std::borrow::Cow;
use std::cell::Cell;

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array1, Array2, ArrayView2};

use crate::activation::{relu, silu};
use crate::level::level;
use crate::matrix::{Block, LANES, Matrix, dot};
use crate::pass::Pass;
use crate::product::{Factors, Sums, dense};
use crate::{Activation, Error, Examples};

/// Rows that go through all layers together, few enough to stay in the first cache.
const ROWS_AT_ONCE: usize = 48;

thread_local! {
    /// Two layers' values. It outlives a prediction, since allocating it would double the time of a single row.
    static SCRATCH: Cell<Vec<Block>> = const { Cell::new(Vec::new()) };
}

/// One dense layer: `outputs = inputs · weights + biases`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Inputs by outputs.
    pub weights: Array2<f32>,
    /// One for each output.
    pub biases: Array1<f32>,
}

/// A multilayer perceptron with one linear output.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    /// Each layer's weights (inputs by outputs) and its one row of biases.
    layers: Vec<(Matrix, Matrix)>,
    /// The last layer's weights again, as one row.
    output: Matrix,
    activation: Activation,
}

impl Mlp {
    /// A network from its layers: at least one hidden one, then one with a single output.
    pub fn new(layers: &[Layer], activation: Activation) -> Result<Self, Error> {
        let chained = layers.windows(2).all(|pair| pair[0].weights.ncols() == pair[1].weights.nrows());
        let whole = layers.iter().all(|layer| !layer.weights.is_empty() && layer.weights.ncols() == layer.biases.len());
        if layers.len() < 2 || !chained || !whole || layers[layers.len() - 1].biases.len() != 1 {
            return Err(Error::Shape("the layers do not chain from the inputs through a hidden layer to one output"));
        }
        if !layers.iter().flat_map(|layer| layer.weights.iter().chain(&layer.biases)).all(|value| value.is_finite()) {
            return Err(Error::Shape("a weight is not finite"));
        }
        let pack = |Layer { weights, biases }: &Layer| {
            let packed = Matrix::from_fn(weights.nrows(), weights.ncols(), |input, unit| weights[[input, unit]]);
            (packed, Matrix::from_fn(1, biases.len(), |_, unit| biases[unit]))
        };
        let last = &layers[layers.len() - 1].weights;
        let output = Matrix::from_fn(1, last.nrows(), |_, unit| last[[unit, 0]]);
        Ok(Self { layers: layers.iter().map(pack).collect(), output, activation })
    }

    /// From the trainer's layout; `None` if a weight is not finite.
    pub(crate) fn from_unit_rows(weights: &[Matrix], activation: Activation) -> Option<Self> {
        let layer = |units: &Matrix| {
            let n_inputs = units.n_columns - 1;
            Layer {
                weights: Array2::from_shape_fn((n_inputs, units.n_rows), |(input, unit)| units.row(unit)[input]),
                biases: Array1::from_shape_fn(units.n_rows, |unit| units.row(unit)[n_inputs]),
            }
        };
        Self::new(&weights.iter().map(layer).collect::<Vec<_>>(), activation).ok()
    }

    /// In the trainer's layout.
    pub(crate) fn unit_rows(&self) -> Vec<Matrix> {
        let unit_rows = |(weights, biases): &(Matrix, Matrix)| {
            Matrix::from_fn(weights.n_columns, weights.n_rows + 1, |unit, input| {
                if input < weights.n_rows { weights.row(input)[unit] } else { biases.row(0)[unit] }
            })
        };
        self.layers.iter().map(unit_rows).collect()
    }

    /// A copy of the layers.
    pub fn layers(&self) -> Vec<Layer> {
        let unpack = |(weights, biases): &(Matrix, Matrix)| Layer {
            weights: Array2::from_shape_fn((weights.n_rows, weights.n_columns), |(input, unit)| {
                weights.row(input)[unit]
            }),
            biases: biases.row(0).iter().copied().collect(),
        };
        self.layers.iter().map(unpack).collect()
    }

    /// What follows each hidden layer.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// The number of inputs.
    pub fn n_inputs(&self) -> usize {
        self.layers[0].0.n_rows
    }

    /// The number of weights and biases.
    pub fn n_parameters(&self) -> usize {
        self.layers.iter().map(|(weights, _)| (weights.n_rows + 1) * weights.n_columns).sum()
    }

    /// The network that gives for `x` what this one gives for `x · scales + offsets`, input by input.
    ///
    /// Offsets that are large beside the inputs' spread cancel badly in f32: subtract those in f64 beforehand.
    pub fn fold_inputs(&self, scales: &[f64], offsets: &[f64]) -> Result<Self, Error> {
        if scales.len() != self.n_inputs() || offsets.len() != self.n_inputs() {
            return Err(Error::Shape("folding needs one scale and one offset for each input"));
        }
        let mut layers = self.layers();
        let Layer { weights, biases } = &mut layers[0];
        for (mut column, bias) in weights.columns_mut().into_iter().zip(biases) {
            let shift: f64 = column.iter().zip(offsets).map(|(&weight, offset)| f64::from(weight) * offset).sum();
            *bias = (f64::from(*bias) + shift) as f32;
            column.iter_mut().zip(scales).for_each(|(weight, scale)| *weight = (f64::from(*weight) * scale) as f32);
        }
        Self::new(&layers, self.activation)
    }

    /// One output for each row of `inputs`. A row's output does not depend on the other rows.
    ///
    /// # Panics
    /// If `inputs` does not have [`Self::n_inputs`] columns.
    pub fn predict(&self, inputs: ArrayView2<f32>) -> Vec<f32> {
        assert_eq!(inputs.ncols(), self.n_inputs(), "the network has another number of inputs");
        dispatch!(level(), simd => self.predict_with(simd, inputs))
    }

    /// Vectors run along the units here, not along the rows as in training, so that a single row wastes no lanes.
    #[inline(always)]
    pub(crate) fn predict_with<S: Simd>(&self, simd: S, inputs: ArrayView2<f32>) -> Vec<f32> {
        let ((_, output_bias), hidden) = self.layers.split_last().expect("a network has an output layer");
        let widest = hidden.iter().map(|(weights, _)| weights.width()).max().unwrap_or(1);
        let room = widest * inputs.nrows().min(ROWS_AT_ONCE);
        let mut scratch = SCRATCH.take();
        scratch.resize(scratch.len().max(2 * room), Block::default());
        let (mut values, mut next) = scratch.split_at_mut(room);
        let mut outputs = Vec::with_capacity(inputs.nrows());
        let inputs = inputs.to_slice().map_or_else(|| inputs.iter().copied().collect(), Cow::Borrowed);
        for rows in inputs.chunks(ROWS_AT_ONCE * self.n_inputs()) {
            let n_rows = rows.len() / self.n_inputs();
            let mut left = Factors { values: rows, stride: self.n_inputs() };
            for (weights, biases) in hidden {
                let (width, biases) = (weights.width(), biases.row_blocks(0));
                let sums = &mut next[..n_rows * width];
                dense(left, n_rows, weights).for_each(
                    simd,
                    #[inline(always)]
                    move |row, block, sum| sums[row * width + block].store(sum + biases[block].load(simd)),
                );
                std::mem::swap(&mut values, &mut next);
                for value in &mut values[..n_rows * width] {
                    value.store(match self.activation {
                        Activation::Relu => relu(value.load(simd)),
                        Activation::Silu => silu(simd, value.load(simd)).0,
                    });
                }
                left = Factors { values: bytemuck::cast_slice(values), stride: width * LANES };
            }
            for row in values.chunks_exact(self.output.width()).take(n_rows) {
                outputs.push(dot(simd, row, self.output.row_blocks(0)) + output_bias.row(0)[0]);
            }
        }
        SCRATCH.set(scratch);
        outputs
    }

    /// The output's derivative by each input, at each row of `inputs`.
    ///
    /// # Panics
    /// If `inputs` does not have [`Self::n_inputs`] columns.
    pub fn input_gradients(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        assert_eq!(inputs.ncols(), self.n_inputs(), "the network has another number of inputs");
        let weights = self.unit_rows();
        let examples = Examples::new(inputs, &vec![0.0; inputs.nrows()]);
        let mut pass = Pass::new(&weights, self.activation, ROWS_AT_ONCE);
        let mut gradients = Array2::zeros(inputs.dim());
        for rows in (0..inputs.nrows() as u32).collect::<Vec<_>>().chunks(ROWS_AT_ONCE) {
            let by_input = dispatch!(level(), simd => {
                pass.forward(simd, &weights, &examples, rows);
                pass.input_gradients(simd, &weights).clone()
            });
            for (slot, &row) in rows.iter().enumerate() {
                let row = gradients.row_mut(row as usize);
                row.into_iter().enumerate().for_each(|(input, gradient)| *gradient = by_input.row(input)[slot]);
            }
        }
        gradients
    }
}
