//! The parts that formats 1 and 2 share. Format 1 is released, so none of these may change.

use ofr_data::transform;
use ofr_nn::Mlp;
use serde::{Deserialize, Serialize};

use super::stored::{Stores, decode, encode, stored};
use crate::{summary, support, weights};

#[derive(Serialize, Deserialize)]
pub enum Kind {
    Number,
    Category { levels: Vec<String> },
    Date,
    TimeOfDay,
}

impl Stores<ofr_data::ColumnKind> for Kind {
    fn store(working: &ofr_data::ColumnKind) -> Self {
        match working {
            ofr_data::ColumnKind::Number => Self::Number,
            ofr_data::ColumnKind::Category { levels } => Self::Category { levels: levels.clone() },
            ofr_data::ColumnKind::Date => Self::Date,
            ofr_data::ColumnKind::TimeOfDay => Self::TimeOfDay,
        }
    }

    fn load(self) -> ofr_data::ColumnKind {
        match self {
            Self::Number => ofr_data::ColumnKind::Number,
            Self::Category { levels } => ofr_data::ColumnKind::Category { levels },
            Self::Date => ofr_data::ColumnKind::Date,
            Self::TimeOfDay => ofr_data::ColumnKind::TimeOfDay,
        }
    }
}

stored!(enum Search for summary::Search { Ensemble, Thesis });
stored!(struct Score for summary::Score {
    rows: usize, rmse: f64, rmse_range: (f64, f64), r2: f64, r2_range: (f64, f64), mae: f64,
});
stored!(struct Growth for crate::interval::Growth { center: f64, slope: f64 });

stored!(struct Support for support::Support {
    ranges: Vec<Range>, spans: Vec<Vec<(f64, f64)>>, ties: Vec<Tie>, factors: Factors,
});
stored!(struct Range for support::ColumnRange { low: f64, high: f64, whole: bool, has_missing: bool });
stored!(struct Tie for support::Tie {
    inputs: [usize; 2], cuts: [Vec<f64>; 2], occupied: Vec<u32>, extents: [Vec<(f64, f64)>; 2],
});
stored!(struct Factors for support::Factors { columns: Vec<Option<Loadings>>, usual_oddness: f64 });
stored!(struct Loadings for support::Loadings { mean: f64, deviation: f64, loadings: Vec<f32>, residual: f32 });

#[derive(Serialize, Deserialize)]
pub enum Column {
    Number(Number),
    Category(Category),
}

impl Stores<transform::ColumnTransform> for Column {
    fn store(working: &transform::ColumnTransform) -> Self {
        match working {
            transform::ColumnTransform::Number(number) => Self::Number(Stores::store(number)),
            transform::ColumnTransform::Category(category) => Self::Category(Stores::store(category)),
        }
    }

    fn load(self) -> transform::ColumnTransform {
        match self {
            Self::Number(number) => transform::ColumnTransform::Number(number.load()),
            Self::Category(category) => transform::ColumnTransform::Category(category.load()),
        }
    }
}

stored!(struct Number for transform::NumberTransform {
    fill: f64, log_floor: Option<f64>, center: f64, scale: f64, softness: Option<f64>, knots: Vec<f64>,
    flags_missing: bool,
});
stored!(struct Category for transform::CategoryTransform { indicated: Vec<u32>, effects: Vec<f32>, unknown: Vec<f32> });
stored!(struct Target for transform::TargetTransform {
    log_shift: Option<f64>, center: f64, spread: f64, low: f64, high: f64,
});

stored!(enum Activation for ofr_nn::Activation { Relu, Silu });

/// Checked as it is read.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Weights", into = "Weights")]
pub struct Network(pub Mlp);

#[derive(Serialize, Deserialize)]
struct Weights {
    activation: Activation,
    sizes: Vec<u32>,
    weights: String,
}

impl From<Network> for Weights {
    fn from(Network(network): Network) -> Self {
        let (sizes, values) = weights::flatten(&network);
        Self { activation: Stores::store(&network.activation()), sizes, weights: encode(values, f32::to_le_bytes) }
    }
}

impl TryFrom<Weights> for Network {
    type Error = String;

    fn try_from(stored: Weights) -> Result<Self, String> {
        let values = decode(&stored.weights, f32::from_le_bytes)?;
        weights::restore(stored.activation.load(), &stored.sizes, &values).map(Self)
    }
}
