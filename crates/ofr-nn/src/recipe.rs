//! Everything that says how a network is shaped and trained.

use serde::{Deserialize, Serialize};

use crate::{Activation, Error, Loss};

/// The most weights and biases that one network may have.
pub const MAX_PARAMETERS: usize = 20_000_000;
/// The most hidden layers that one network may have.
pub const MAX_LAYERS: usize = 64;
const MAX_BATCH: usize = 8192;

/// A network's shape and its training. The default suits standardized inputs and a standardized target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Whether a layer as wide as the inputs comes before `hidden`.
    pub input_layer: bool,
    /// The hidden layers' widths. One linear output follows them.
    pub hidden: Vec<usize>,
    /// What follows each hidden layer.
    pub activation: Activation,
    /// How the weights start.
    pub init: Init,
    /// What the training minimizes.
    pub loss: Loss,
    /// Rows in a step. The short last batch of an epoch is kept.
    pub batch_size: usize,
    /// How long the training lasts, unless `patience` ends it.
    pub length: Length,
    /// Adam's learning rate.
    pub rate: f64,
    /// How the rate changes along the training.
    pub schedule: Schedule,
    /// The decay of Adam's first and second moments.
    pub betas: (f64, f64),
    /// Added to the root of the second moment before its bias is corrected, as Keras does.
    pub epsilon: f64,
    /// Each step shrinks the weights by this times the scheduled rate.
    pub weight_decay: f64,
    /// Whether Adam runs in the eigenbasis of each layer's gradients (SOAP). A step costs more and achieves far more.
    pub precondition: bool,
    /// Checks and the result use a moving average of the weights over this share of the steps so far; 0 for none.
    pub averaging: f64,
    /// What the validation checks measure.
    pub validation_loss: Loss,
    /// Stop after this many checks in a row without a strict improvement.
    pub patience: Option<usize>,
    /// Which weights the training returns.
    pub keep: Keep,
}

/// How the weights start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Init {
    /// Normal weights of this deviation, and biases of 0.
    Normal(f64),
    /// Normal weights and biases, and an output layer of 0. Each layer's weights and learning rate are divided by the
    /// root of its number of inputs, so that one recipe serves every width.
    FanIn {
        /// The weights' deviation before that division.
        weights: f64,
        /// The biases' deviation.
        biases: f64,
    },
}

/// How long a training lasts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Length {
    /// Passes over the rows, with a validation check after each.
    Epochs(usize),
    /// Batches, with evenly spaced validation checks.
    Steps {
        /// The number of batches.
        steps: usize,
        /// The number of checks.
        checks: usize,
    },
}

/// How the learning rate changes along a training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Schedule {
    /// It stays.
    Constant,
    /// It rises linearly, then falls to 0 along half a cosine.
    Cosine {
        /// The share of the steps in which it rises.
        warm_up: f64,
    },
}

/// Which weights a training returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keep {
    /// Those of the best validation check; the last ones where there are no validation rows.
    Best,
    /// The last ones.
    Last,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            input_layer: false,
            hidden: vec![63, 63, 63],
            activation: Activation::Silu,
            init: Init::FanIn { weights: 1.4, biases: 0.5 },
            loss: Loss::PseudoHuber(1.0),
            batch_size: 128,
            length: Length::Steps { steps: 1000, checks: 20 },
            rate: 0.05,
            schedule: Schedule::Cosine { warm_up: 0.05 },
            betas: (0.9, 0.95),
            epsilon: 1e-9,
            weight_decay: 0.01,
            precondition: true,
            averaging: 0.0,
            validation_loss: Loss::Mse,
            patience: None,
            keep: Keep::Best,
        }
    }
}

impl Recipe {
    /// The width of the inputs, of each hidden layer and of the output.
    pub fn sizes(&self, n_inputs: usize) -> Vec<usize> {
        let input_layer = self.input_layer.then_some(n_inputs);
        [n_inputs].into_iter().chain(input_layer).chain(self.hidden.iter().copied()).chain([1]).collect()
    }

    /// The number of weights and biases.
    pub fn n_parameters(&self, n_inputs: usize) -> usize {
        let layer = |pair: &[usize]| pair[0].saturating_add(1).saturating_mul(pair[1]);
        self.sizes(n_inputs).windows(2).map(layer).fold(0, usize::saturating_add)
    }

    /// Checks that every field is in range for a network of `n_inputs` inputs.
    pub fn validate(&self, n_inputs: usize) -> Result<(), Error> {
        let require = |holds: bool, field, expected| holds.then_some(()).ok_or(Error::Recipe { field, expected });
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let share = |value: f64| (0.0..1.0).contains(&value);
        let n_hidden = self.hidden.len() + usize::from(self.input_layer);
        let widths = (1..=MAX_LAYERS).contains(&n_hidden) && !self.hidden.contains(&0);
        require(widths, "hidden", "1 to 64 widths of at least 1")?;
        let deviations = match self.init {
            Init::Normal(deviation) => positive(deviation),
            Init::FanIn { weights, biases } => positive(weights) && (biases == 0.0 || positive(biases)),
        };
        require(deviations, "init", "of positive deviation")?;
        for (loss, field) in [(self.loss, "loss"), (self.validation_loss, "validation_loss")] {
            require(!matches!(loss, Loss::PseudoHuber(width) if !positive(width.into())), field, "of positive width")?;
        }
        require((1..=MAX_BATCH).contains(&self.batch_size), "batch_size", "from 1 to 8192")?;
        let empty =
            matches!(self.length, Length::Epochs(0) | Length::Steps { steps: 0, .. } | Length::Steps { checks: 0, .. });
        require(!empty, "length", "at least 1")?;
        require(positive(self.rate), "rate", "positive")?;
        let warms_up = !matches!(self.schedule, Schedule::Cosine { warm_up } if !share(warm_up));
        require(warms_up, "schedule", "given a `warm_up` from 0 to below 1")?;
        require(share(self.betas.0) && share(self.betas.1), "betas", "from 0 to below 1")?;
        require(positive(self.epsilon), "epsilon", "positive")?;
        require(self.weight_decay == 0.0 || positive(self.weight_decay), "weight_decay", "0 or more")?;
        require(share(self.averaging), "averaging", "from 0 to below 1")?;
        require(self.patience != Some(0), "patience", "None or at least 1")?;
        match self.n_parameters(n_inputs) {
            n_parameters if n_parameters > MAX_PARAMETERS => Err(Error::TooLarge(n_parameters)),
            _ => Ok(()),
        }
    }
}

impl Length {
    /// The number of steps, and the steps from one validation check to the next.
    pub fn in_steps(self, steps_per_epoch: usize) -> (usize, usize) {
        match self {
            Self::Epochs(epochs) => (epochs.saturating_mul(steps_per_epoch), steps_per_epoch),
            Self::Steps { steps, checks } => (steps, steps.div_ceil(checks)),
        }
    }
}

impl Schedule {
    /// The share of the full rate in step `step` of `1..=n_steps`.
    pub(crate) fn factor(self, step: usize, n_steps: usize) -> f64 {
        let Self::Cosine { warm_up } = self else { return 1.0 };
        let progress = (step as f64 - 0.5) / n_steps as f64;
        if progress < warm_up {
            progress / warm_up
        } else {
            0.5 + 0.5 * libm::cos(std::f64::consts::PI * (progress - warm_up) / (1.0 - warm_up))
        }
    }
}
