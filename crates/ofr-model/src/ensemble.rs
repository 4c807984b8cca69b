//! The prediction pipeline: column transforms in f64, members in f32, then each target's inverse and a weighted sum.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use ofr_data::transform::{Batch, ColumnTransform, TargetTransform};
use ofr_data::{ColumnKind, InputColumn};
use ofr_kernel::Centres;
use ofr_nn::Mlp;
use serde::{Deserialize, Serialize};

use crate::forest::Forest;

/// Rows whose features are held at once.
pub(crate) const ROWS_AT_ONCE: usize = 192;

/// Predicts `offset` plus the weighted predictions of all members, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    /// The part of the prediction that is the training mean, where the members alone would be too bold.
    pub offset: f64,
    /// The members, gathered by the features that they take.
    pub branches: Vec<Branch>,
}

/// Members that take the same features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    /// One for each input. Their features, one after the other, are the members' inputs.
    pub columns: Vec<ColumnTransform>,
    /// The members.
    pub members: Vec<Member>,
}

/// One part of an ensemble.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its share of the prediction.
    pub weight: f64,
    /// From its output to the target's units.
    pub target: TargetTransform,
    /// From the features to its output.
    pub learner: Learner,
}

/// What a member has learnt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Learner {
    /// A network, with the multipliers folded into its first layer.
    Network(#[serde(with = "crate::weights")] Mlp),
    /// A sum of trees.
    Forest(Forest),
    /// A sum of bumps around centres that are no training rows.
    Centres(Centres),
}

impl Learner {
    /// One output for each row of `features`.
    pub fn predict(&self, features: ArrayView2<f32>) -> Vec<f32> {
        match self {
            Self::Network(network) => network.predict(features),
            Self::Forest(forest) => forest.predict(features),
            Self::Centres(centres) => centres.predict(features),
        }
    }

    /// The number of learnt values: a network's weights and biases, or the nodes of trees.
    pub fn n_parameters(&self) -> usize {
        match self {
            Self::Network(network) => network.n_parameters(),
            Self::Forest(forest) => forest.n_nodes(),
            Self::Centres(centres) => centres.n_parameters(),
        }
    }

    fn fits(&self, n_features: usize) -> bool {
        match self {
            Self::Network(network) => network.n_inputs() == n_features,
            Self::Forest(forest) => forest.fits(n_features),
            Self::Centres(centres) => centres.fits(n_features),
        }
    }
}

impl Ensemble {
    /// The same prediction for every row.
    pub fn constant(offset: f64) -> Self {
        Self { offset, branches: Vec::new() }
    }

    /// One member alone.
    pub fn of(columns: Vec<ColumnTransform>, target: TargetTransform, learner: Learner) -> Self {
        Self { offset: 0.0, branches: vec![Branch { columns, members: vec![Member { weight: 1.0, target, learner }] }] }
    }

    /// `offset` plus the weighted sum of `parts`.
    pub fn blend<'a>(offset: f64, parts: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let mut blend = Self::constant(offset);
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

    /// The number of members that are networks.
    pub fn n_networks(&self) -> usize {
        self.members().filter(|member| matches!(member.learner, Learner::Network(_))).count()
    }

    /// The number of learnt values in all members.
    pub fn n_parameters(&self) -> usize {
        self.members().map(|member| member.learner.n_parameters()).sum()
    }

    /// About how many bytes it takes in a model's file.
    pub fn n_bytes(&self) -> usize {
        // Base 64 of six bytes for a node and of four for any other value; a transform is JSON.
        let of_member = |member: &Member| match &member.learner {
            Learner::Forest(forest) => 8 * forest.n_nodes(),
            learner => 16 * learner.n_parameters() / 3,
        };
        let of_column = |column: &ColumnTransform| match column {
            ColumnTransform::Number(number) => 160 + 20 * number.knots.len(),
            ColumnTransform::Category(category) => 60 + 12 * (category.effects.len() + 2 * category.indicated.len()),
        };
        let columns = self.branches.iter().flat_map(|branch| &branch.columns);
        self.members().map(of_member).chain(columns.map(of_column)).sum()
    }

    /// One prediction for each row.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut predictions = vec![self.offset; rows.nrows()];
        if self.branches.is_empty() {
            return predictions;
        }
        for (rows, sums) in rows.axis_chunks_iter(Axis(0), ROWS_AT_ONCE).zip(predictions.chunks_mut(ROWS_AT_ONCE)) {
            let mut batch = Batch::new(rows);
            for Branch { columns, members } in &self.branches {
                let features = batch.features(columns);
                for Member { weight, target, learner } in members {
                    let predictions = target.inverse_all(&learner.predict(features.view()));
                    sums.iter_mut().zip(predictions).for_each(|(sum, prediction)| *sum += weight * prediction);
                }
            }
        }
        predictions
    }

    /// Whether it takes these inputs, as it must in a model read from a file.
    pub(crate) fn fits(&self, inputs: &[InputColumn]) -> bool {
        self.branches.iter().all(|Branch { columns, members }| {
            columns.len() == inputs.len()
                && columns.iter().zip(inputs).all(|(column, input)| takes(column, &input.kind))
                && !members.is_empty()
                && members.iter().all(|member| member.learner.fits(Branch::n_features(columns)))
        })
    }
}

fn takes(column: &ColumnTransform, kind: &ColumnKind) -> bool {
    match (column, kind) {
        (ColumnTransform::Number(_), _) => true,
        (ColumnTransform::Category(category), ColumnKind::Category { levels }) => {
            category.is_consistent() && category.n_codes() <= levels.len().max(1)
        }
        (ColumnTransform::Category(_), _) => false,
    }
}

impl Branch {
    /// How many features `columns` give.
    pub fn n_features(columns: &[ColumnTransform]) -> usize {
        columns.iter().map(ColumnTransform::n_features).sum()
    }

    /// Those features, for each of `rows`.
    pub fn features(columns: &[ColumnTransform], rows: ArrayView2<f64>) -> Array2<f32> {
        Batch::new(rows).features(columns)
    }

    /// Writes those of one row to `out`.
    pub fn write_features(columns: &[ColumnTransform], row: ArrayView1<f64>, mut out: &mut [f32]) {
        for (column, &value) in columns.iter().zip(row) {
            let (own, rest) = out.split_at_mut(column.n_features());
            column.write(value, own);
            out = rest;
        }
    }
}
