//! The prediction pipeline: column transforms in f64, networks in f32, then each target's inverse and a weighted sum.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use ofr_data::transform::{Batch, ColumnTransform, TargetTransform};
use ofr_nn::Mlp;
use serde::{Deserialize, Serialize};

/// Rows whose features are held at once.
const ROWS_AT_ONCE: usize = 192;

/// Predicts `offset` plus the weighted predictions of all members, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    /// The part of the prediction that is the training mean, where the networks alone would be too bold.
    pub offset: f64,
    /// The members, gathered by the features that they take.
    pub branches: Vec<Branch>,
}

/// Networks that take the same features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    /// One for each input. Their features, one after the other, are the networks' inputs.
    pub columns: Vec<ColumnTransform>,
    /// The networks.
    pub members: Vec<Member>,
}

/// One network, with the multipliers folded into its first layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its share of the prediction.
    pub weight: f64,
    /// From its output to the target's units.
    pub target: TargetTransform,
    /// The network.
    #[serde(with = "super::file::network")]
    pub network: Mlp,
}

impl Ensemble {
    /// `offset` plus the weighted sum of `parts`.
    pub(crate) fn blend<'a>(offset: f64, parts: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let mut blend = Self { offset, branches: Vec::new() };
        for (weight, part) in parts {
            blend.offset += weight * part.offset;
            for Branch { columns, members } in &part.branches {
                let members = members.iter().map(|member| Member { weight: weight * member.weight, ..member.clone() });
                match blend.branches.iter_mut().find(|branch| branch.columns == *columns) {
                    Some(branch) => branch.members.extend(members),
                    None => blend.branches.push(Branch { columns: columns.clone(), members: members.collect() }),
                }
            }
        }
        blend
    }

    /// All members, in order.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.branches.iter().flat_map(|branch| &branch.members)
    }

    /// The number of weights and biases in all networks.
    pub fn n_parameters(&self) -> usize {
        self.members().map(|member| member.network.n_parameters()).sum()
    }

    /// One prediction for each row.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut predictions = vec![self.offset; rows.nrows()];
        for (rows, sums) in rows.axis_chunks_iter(Axis(0), ROWS_AT_ONCE).zip(predictions.chunks_mut(ROWS_AT_ONCE)) {
            let mut batch = Batch::new(rows);
            for Branch { columns, members } in &self.branches {
                let features = batch.features(columns);
                for Member { weight, target, network } in members {
                    let predictions = target.inverse_all(&network.predict(features.view()));
                    sums.iter_mut().zip(predictions).for_each(|(sum, prediction)| *sum += weight * prediction);
                }
            }
        }
        predictions
    }
}

impl Branch {
    pub(crate) fn n_features(columns: &[ColumnTransform]) -> usize {
        columns.iter().map(ColumnTransform::n_features).sum()
    }

    pub(crate) fn features(columns: &[ColumnTransform], rows: ArrayView2<f64>) -> Array2<f32> {
        Batch::new(rows).features(columns)
    }

    pub(crate) fn write_features(columns: &[ColumnTransform], row: ArrayView1<f64>, mut out: &mut [f32]) {
        for (column, &value) in columns.iter().zip(row) {
            let (own, rest) = out.split_at_mut(column.n_features());
            column.write(value, own);
            out = rest;
        }
    }
}
