//! Format 1, of release 0.2.0: one target, networks alone, and intervals that are the same on both sides.

use serde::Deserialize;

use super::common::{Column, Growth, Kind, Network, Score, Search, Support, Target};
use super::stored::Stores;
use crate::error::Error;
use crate::model::Model;
use crate::response::Response;
use crate::{ensemble, interval, summary};

#[derive(Deserialize)]
pub struct File {
    schema: Schema,
    summary: Summary,
    support: Support,
    calibration: Calibration,
    ensemble: Ensemble,
}

#[derive(Deserialize)]
struct Schema {
    inputs: Vec<Input>,
    target: String,
    missing: Vec<String>,
    headerless_width: Option<usize>,
}

#[derive(Deserialize)]
struct Input {
    name: String,
    kind: Kind,
}

#[derive(Deserialize)]
struct Summary {
    search: Search,
    seed: u64,
    rows: usize,
    multipliers: Vec<f64>,
    importance: Vec<f64>,
    validation_rmse: f64,
    held_out: Option<Score>,
    baseline: Option<Score>,
    verdict: Verdict,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    NotTested,
    TooFewRows,
    NoSkill,
    NotCompared,
    NoClearEffect,
    Helped,
    Hurt,
}

#[derive(Deserialize)]
struct Calibration {
    spread: Growth,
    scores: Vec<f64>,
    never_negative: bool,
}

#[derive(Deserialize)]
struct Ensemble {
    offset: f64,
    branches: Vec<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    columns: Vec<Column>,
    members: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    weight: f64,
    target: Target,
    network: Network,
}

impl File {
    pub fn load(self) -> Result<Model, Error> {
        let Calibration { spread, scores, never_negative } = self.calibration;
        let floor = if never_negative { 0.0 } else { f64::MIN };
        let branches = self.ensemble.branches.into_iter().map(Branch::load).collect();
        let response = Response {
            summary: self.summary.load(),
            mean: ensemble::Ensemble { offset: self.ensemble.offset, branches },
            spread: ensemble::Ensemble::constant(1.0),
            growth: spread.load(),
            edges: Vec::new(),
            limits: (f64::MIN, f64::MAX),
            calibration: interval::Calibration {
                n_errors: scores.len(),
                below: scores.clone(),
                above: scores,
                floor,
                ceiling: f64::MAX,
            },
        };
        Model::new(self.schema.load(), self.support.load(), vec![response])
    }
}

impl Schema {
    fn load(self) -> ofr_data::Schema {
        let input = |Input { name, kind }| ofr_data::InputColumn { name, kind: kind.load() };
        ofr_data::Schema {
            inputs: self.inputs.into_iter().map(input).collect(),
            targets: vec![self.target],
            missing: self.missing,
            headerless_width: self.headerless_width,
            notations: Default::default(),
        }
    }
}

impl Summary {
    fn load(self) -> summary::Summary {
        summary::Summary {
            search: self.search.load(),
            seed: self.seed,
            rows: self.rows,
            multipliers: self.multipliers,
            importance: self.importance.into_iter().map(Some).collect(),
            validation_rmse: self.validation_rmse,
            test: summary::Test::Unknown,
            held_out: self.held_out.load(),
            between_rows: None,
            rivals: None,
            baseline: self.baseline.load(),
            verdict: match self.verdict {
                Verdict::NotTested => summary::Verdict::NotTested,
                Verdict::TooFewRows => summary::Verdict::TooFewRows,
                Verdict::NoSkill => summary::Verdict::NoSkill,
                Verdict::NotCompared => summary::Verdict::NotCompared,
                Verdict::NoClearEffect => summary::Verdict::NoClearEffect,
                Verdict::Helped => summary::Verdict::Helped,
                Verdict::Hurt => summary::Verdict::Hurt,
            },
            gross: None,
            giveaways: Vec::new(),
            mostly_missing: None,
        }
    }
}

impl Branch {
    fn load(self) -> ensemble::Branch {
        let member = |Member { weight, target, network }| ensemble::Member {
            weight,
            target: target.load(),
            learner: ensemble::Learner::Network(network.0),
        };
        ensemble::Branch { columns: self.columns.load(), members: self.members.into_iter().map(member).collect() }
    }
}
