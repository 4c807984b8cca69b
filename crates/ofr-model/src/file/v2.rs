//! Format 2: a response for each target, several kinds of member, and a spread for each row.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::common::{Column, Growth, Kind, Network, Score, Search, Support, Target};
use super::stored::{Stores, decode, encode, stored};
use crate::error::Error;
use crate::model::Model;
use crate::{ensemble, forest, summary};

#[derive(Serialize, Deserialize)]
pub struct File {
    schema: Schema,
    support: Support,
    responses: Vec<Response>,
}

impl File {
    pub fn store(model: &Model) -> Self {
        let responses = model.responses().iter().map(Stores::store).collect();
        Self { schema: Stores::store(model.schema()), support: Stores::store(model.support()), responses }
    }

    pub fn load(self) -> Result<Model, Error> {
        Model::new(self.schema.load(), self.support.load(), self.responses.load())
    }
}

stored!(struct Schema for ofr_data::Schema {
    inputs: Vec<Input>, targets: Vec<String>, missing: Vec<String>, headerless_width: Option<usize>,
    notations: BTreeMap<String, Notation>,
});
stored!(struct Notation for ofr_data::Notation {
    unit: Option<String>, percent: bool, decimal: Option<Decimal>, thousands: bool, dates: Option<DateOrder>,
    bound: f64, missing: Vec<f64>,
});
stored!(#[serde(rename_all = "snake_case")] enum Decimal for ofr_data::Decimal { Point, Comma });
stored!(#[serde(rename_all = "snake_case")] #[allow(clippy::enum_variant_names)]
    enum DateOrder for ofr_data::DateOrder { DayFirst, MonthFirst, YearFirst });
stored!(struct Input for ofr_data::InputColumn { name: String, kind: Kind });

stored!(struct Response for crate::response::Response {
    summary: Summary, mean: Ensemble, spread: Ensemble, growth: Growth, edges: Vec<Edge>, limits: (f64, f64),
    calibration: Calibration,
});
stored!(struct Edge for crate::edge::Edge {
    input: usize, low: f64, high: f64, slope_below: f64, slope_above: f64, widening: f64,
});
stored!(struct Calibration for crate::interval::Calibration {
    below: Vec<f64>, above: Vec<f64>, n_errors: usize, floor: f64, ceiling: f64,
});

stored!(struct Summary for summary::Summary {
    search: Search, seed: u64, rows: usize, multipliers: Vec<f64>, importance: Vec<Option<f64>>, validation_rmse: f64,
    test: Test, held_out: Option<Score>, between_rows: Option<Score>, rivals: Option<Rivals>, baseline: Option<Score>,
    verdict: Verdict, gross: Option<Gross>, giveaways: Vec<usize>, mostly_missing: Option<Lines>,
});
stored!(#[serde(rename_all = "snake_case")] enum Test for summary::Test {
    Unknown, RandomRows, NewGroups, LaterRows, GivenRows,
});
stored!(#[serde(rename_all = "snake_case")] enum Verdict for summary::Verdict {
    NotTested, TooFewRows, ConstantTarget, NoSkill, NotCompared, NoClearEffect, Helped, Hurt,
});
stored!(struct Rivals for summary::Rivals { mean: f64, linear: Option<f64>, quadratic: Option<f64> });
stored!(struct Gross for summary::Gross { lines: Lines, rmse_with: Option<f64> });
stored!(struct Lines for summary::Lines { count: usize, first: Vec<usize> });

stored!(struct Ensemble for ensemble::Ensemble { offset: f64, branches: Vec<Branch> });
stored!(struct Branch for ensemble::Branch { columns: Vec<Column>, members: Vec<Member> });
stored!(struct Member for ensemble::Member { weight: f64, target: Target, learner: Learner });

#[derive(Serialize, Deserialize)]
pub enum Learner {
    Network(Network),
    Forest(Forest),
    Centres(Centres),
}

impl Stores<ensemble::Learner> for Learner {
    fn store(working: &ensemble::Learner) -> Self {
        match working {
            ensemble::Learner::Network(network) => Self::Network(Network(network.clone())),
            ensemble::Learner::Forest(forest) => Self::Forest(Forest(forest.clone())),
            ensemble::Learner::Centres(centres) => Self::Centres(Stores::store(centres)),
        }
    }

    fn load(self) -> ensemble::Learner {
        match self {
            Self::Network(network) => ensemble::Learner::Network(network.0),
            Self::Forest(forest) => ensemble::Learner::Forest(forest.0),
            Self::Centres(centres) => ensemble::Learner::Centres(centres.load()),
        }
    }
}

stored!(struct Centres for ofr_kernel::Centres {
    slopes: Floats, projection: Floats, places: Floats, weights: Floats, profile: [f64; 4],
});

/// Written as base 64.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Floats(Vec<f32>);

impl Stores<Vec<f32>> for Floats {
    fn store(working: &Vec<f32>) -> Self {
        Self(working.clone())
    }

    fn load(self) -> Vec<f32> {
        self.0
    }
}

impl From<Floats> for String {
    fn from(floats: Floats) -> Self {
        encode(floats.0, f32::to_le_bytes)
    }
}

impl TryFrom<String> for Floats {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        decode(&text, f32::from_le_bytes).map(Self)
    }
}

/// Checked as it is read.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Trees", into = "Trees")]
pub struct Forest(forest::Forest);

/// The nodes of all trees, each tree level by level, so that the children's places need not be stored.
#[derive(Serialize, Deserialize)]
struct Trees {
    /// 0 for a leaf, and else one more than the split's feature.
    splits: String,
    values: String,
}

impl From<Forest> for Trees {
    fn from(Forest(forest): Forest) -> Self {
        let nodes = || forest.trees.iter().flatten();
        let splits = nodes().map(|node| node.split());
        Self {
            splits: encode(splits, u16::to_le_bytes),
            values: encode(nodes().map(|node| node.value), f32::to_le_bytes),
        }
    }
}

impl TryFrom<Trees> for Forest {
    type Error = String;

    fn try_from(stored: Trees) -> Result<Self, String> {
        let (splits, values) =
            (decode(&stored.splits, u16::from_le_bytes)?, decode(&stored.values, f32::from_le_bytes)?);
        let (mut trees, mut tree, mut n_nodes) = (Vec::new(), Vec::new(), 1);
        for (&split, &value) in splits.iter().zip(&values) {
            if split == 0 {
                tree.push(forest::Node { feature: 0, value, left: 0 });
            } else {
                tree.push(forest::Node { feature: u32::from(split - 1), value, left: n_nodes });
                n_nodes += 2;
            }
            if tree.len() == n_nodes as usize {
                trees.push(std::mem::take(&mut tree));
                n_nodes = 1;
            }
        }
        if splits.len() != values.len() || !tree.is_empty() {
            return Err("a tree is cut".to_owned());
        }
        Ok(Self(forest::Forest { trees }))
    }
}
