//! One run of the genetic algorithm for each choice.

use ndarray::ArrayView2;
use ofr_core::seed;
use ofr_data::transform::mean_and_deviation;
use ofr_ga::{Ga, Gene, Settings};
use ofr_model::Model;
use rand::RngExt;

use super::space::{Point, Space};
use super::{Choice, Goal};
use crate::Error;

const GENE: Gene = Gene { low: 0.0, high: 1.0, mutation_rate: 0.2, mutation_step: 0.1 };
const POPULATION: usize = 50;
/// A run's multiply-adds, the bounds on its predictions, and the share of those that are random starting points.
const WORK: usize = 4_000_000_000;
const WORK_PER_INPUT: usize = 3000;
const PREDICTIONS: (usize, usize) = (600, 10_000);
const RANDOM_SHARE: f64 = 0.2;
/// Far above any cost, so that no gain pays for breaking a constraint.
const PENALTY: f64 = 1e6;
/// Among settings that are about as good, this prefers the more usual.
const ODDNESS_COST: f64 = 3e-3;
/// A value is reached within this share of the predictions' deviation, or this share of the model's error.
const REACHED_WITHIN: (f64, f64) = (0.01, 0.1);

pub struct Search<'a> {
    model: &'a Model,
    space: &'a Space<'a>,
    goal: Goal,
    seed: u64,
    n_generations: usize,
    /// Scored once, for all runs to start from.
    starts: Vec<Candidate>,
    /// The mean and the deviation of their predictions.
    center: f64,
    scale: f64,
    /// How far settings may stray from the support, where the constraints leave none within it.
    tolerated_stray: f64,
}

struct Candidate {
    genes: Vec<f64>,
    point: Point,
    prediction: f64,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Model, space: &'a Space, goal: Goal, seed: u64) -> Self {
        let work = model.n_parameters() + WORK_PER_INPUT * model.schema().inputs.len();
        let n_predictions = (WORK / work).clamp(PREDICTIONS.0, PREDICTIONS.1);
        let n_starts = (RANDOM_SHARE * n_predictions as f64) as usize;
        let mut rng = seed::rng(seed, "suggestion starts", 0);
        // Many random genes together are always odd, so the starts range from the middle to the whole space.
        let start = |start: usize| {
            let extent = (2.0 * start as f64 / n_starts as f64).min(1.0);
            (0..space.n_genes()).map(|_| 0.5 + extent * (rng.random::<f64>() - 0.5)).collect()
        };
        let starts = candidates(model, space, (0..n_starts).map(start).collect());
        let (center, deviation) = mean_and_deviation(&starts.iter().map(|start| start.prediction).collect::<Vec<_>>());
        let scale = if deviation.is_normal() { deviation } else { 1.0 };
        let n_generations = (n_predictions - n_starts) / POPULATION;
        Self { model, space, goal, seed, n_generations, starts, center, scale, tolerated_stray: 0.0 }
    }

    /// The best settings.
    pub fn first(&mut self) -> Result<Choice, Error> {
        let mut best = self.run(&[])?;
        if best.point.stray > 0.0 {
            // That run cared only for the support. With a little room, the next can serve the goal.
            self.tolerated_stray = 1.1 * best.point.stray + 0.5;
            self.starts.push(best);
            best = self.run(&[])?;
        }
        Ok(best.into())
    }

    /// The best settings that clearly differ from all `others`, if there are any.
    pub fn unlike(&self, others: &[Choice]) -> Result<Option<Choice>, Error> {
        let best = self.run(others)?;
        Ok((self.violation(&best.point, others) == 0.0).then(|| best.into()))
    }

    pub fn has_left_support(&self) -> bool {
        self.tolerated_stray > 0.0
    }

    pub fn reaches(&self, choice: &Choice) -> bool {
        let by_spread = if self.starts.iter().all(|start| start.prediction == self.center) { 0.0 } else { self.scale };
        let tolerance = (REACHED_WITHIN.0 * by_spread).max(REACHED_WITHIN.1 * self.model.summary().validation_rmse);
        matches!(self.goal, Goal::Reach(value) if (choice.prediction - value).abs() <= tolerance)
    }

    /// Lower is better, and 1 is one deviation of the predictions.
    pub fn cost(&self, prediction: f64) -> f64 {
        let standardized = |value: f64| (value - self.center) / self.scale;
        match self.goal {
            Goal::Minimize => standardized(prediction),
            Goal::Maximize => -standardized(prediction),
            // A value far out of reach would drown the differences between predictions.
            Goal::Reach(value) => (standardized(prediction) - standardized(value).clamp(-1e3, 1e3)).abs(),
        }
    }

    fn violation(&self, point: &Point, others: &[Choice]) -> f64 {
        let likeness: f64 = others.iter().map(|other| self.space.likeness(&point.row, &other.inputs)).sum();
        (point.stray - self.tolerated_stray).max(0.0) + likeness
    }

    fn run(&self, others: &[Choice]) -> Result<Candidate, Error> {
        let scored = |Candidate { genes, point, prediction }: &Candidate| {
            let violation = self.violation(point, others);
            let cost = self.cost(*prediction) + ODDNESS_COST * point.oddness.min(1.0);
            (genes.clone(), if violation > 0.0 { PENALTY * (1.0 + violation) } else { cost })
        };
        let seed = seed::derive(self.seed, "suggestion", others.len());
        let settings = Settings { population: POPULATION, children: POPULATION, overshoot: 0.5, seed };
        let mut ga = Ga::new(vec![GENE; self.space.n_genes()], settings)?;
        ga.tell(self.starts.iter().map(scored))?;
        for _ in 0..self.n_generations {
            ga.tell(candidates(self.model, self.space, ga.ask()).iter().map(scored))?;
        }
        Ok(candidates(self.model, self.space, vec![ga.survivors()[0].genes.clone()]).remove(0))
    }
}

impl From<Candidate> for Choice {
    fn from(candidate: Candidate) -> Self {
        Self { inputs: candidate.point.row, prediction: candidate.prediction }
    }
}

fn candidates(model: &Model, space: &Space, generation: Vec<Vec<f64>>) -> Vec<Candidate> {
    let points: Vec<_> = generation.iter().map(|genes| space.point(genes)).collect();
    let cells: Vec<f64> = points.iter().flat_map(|point| &point.row).copied().collect();
    let rows = ArrayView2::from_shape((points.len(), model.schema().inputs.len()), &cells).expect("each row is whole");
    let scored = generation.into_iter().zip(points).zip(model.responses()[0].predict(rows));
    scored.map(|((genes, point), prediction)| Candidate { genes, point, prediction }).collect()
}
