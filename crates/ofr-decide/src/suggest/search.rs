//! Runs of the genetic algorithm, each for the settings that are best by one objective.

use ofr_core::seed;
use ofr_data::transform::mean_and_deviation;
use ofr_ga::{Ga, Settings};
use rand::RngExt;

use super::question::{Candidate, Question, widening};
use super::support::Supported;
use crate::Error;
use crate::column::Column;
use crate::goals::Aim;
use crate::region::GENE;

const POPULATION: usize = 50;
/// The multiply-adds of a run, which take a fifth of a second.
const WORK: usize = 2_000_000_000;
/// A run tries at least and at most so many candidates.
const CANDIDATES: (usize, usize) = (600, 10_000);
/// The share of those that are random, and that all runs start from.
const RANDOM_SHARE: f64 = 0.2;
/// Among settings that are about as good, this prefers the more usual.
const ODDNESS_COST: f64 = 3e-3;
/// A value is reached within this share of the predictions' deviation,
const REACHED_BY_DEVIATION: f64 = 0.01;
/// or within this share of the model's error.
const REACHED_BY_ERROR: f64 = 0.1;
/// A value further out than so many deviations would drown the differences between predictions.
const FURTHEST: f64 = 1e3;
/// The distance between the fitness of one [`Standing`] and the next, which no cost or logarithm spans.
const STANDING_GAP: f64 = 1e6;

/// The first requirement that settings fail. No gain in a later one makes up for an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    MeetsAll,
    LacksMargin,
    MissesValue,
    MissesSpec,
    StraysOrRepeats,
    PassesLimit,
}

/// What a run makes low, among settings that meet all requirements.
pub enum Objective<'a> {
    /// The chance of missing a spec.
    Risk,
    /// The sum of the goals' costs.
    Goals,
    /// The cost of this goal.
    Goal(usize),
    /// The most by which a goal's cost passes its place on a trade-off.
    Balance(&'a [Aspiration]),
    /// The miss of this spec, which is no requirement in that run. Nor is any goal.
    Spec(usize),
}

/// The cost that one goal should get down to, and the width of the trade-off in that cost.
pub struct Aspiration {
    pub goal: usize,
    pub cost: f64,
    pub width: f64,
}

/// The mean and the deviation of one column among random settings.
struct Scale {
    center: f64,
    deviation: f64,
}

pub struct Search<'a> {
    pub question: &'a Question<'a>,
    supported: &'a Supported<'a>,
    seed: u64,
    n_generations: usize,
    n_runs: usize,
    /// Random settings, and the best of each earlier run.
    starts: Vec<Candidate>,
    goal_scales: Vec<Scale>,
    spec_scales: Vec<Scale>,
    /// How far settings may stray from the support, where the user's space has none within it.
    pub tolerated_stray: f64,
    /// The chance of meeting all specs that counts as a margin.
    pub least_chance: f64,
}

impl<'a> Search<'a> {
    pub fn new(question: &'a Question, supported: &'a Supported, seed: u64) -> Self {
        let n_candidates = (WORK / question.work()).clamp(CANDIDATES.0, CANDIDATES.1);
        let n_starts = (RANDOM_SHARE * n_candidates as f64) as usize;
        let (mut rng, mut genes) = (seed::rng(seed, "suggestion starts", 0), Vec::new());
        for start in 0..n_starts {
            // Many random genes together are always odd, so the starts range from the middle to the whole space.
            let extent = (2.0 * start as f64 / n_starts as f64).min(1.0);
            genes.push((0..supported.n_genes()).map(|_| 0.5 + extent * (rng.random::<f64>() - 0.5)).collect());
        }
        let starts = evaluate(question, supported, genes);
        Self {
            question,
            supported,
            seed,
            n_generations: (n_candidates - n_starts) / POPULATION,
            n_runs: 0,
            goal_scales: (0..question.goals.len()).map(|at| Scale::of(&starts, |own| own.goal_values[at])).collect(),
            spec_scales: (0..question.specs.len()).map(|at| Scale::of(&starts, |own| own.spec_values[at])).collect(),
            starts,
            tolerated_stray: 0.0,
            least_chance: 0.0,
        }
    }

    /// The best settings that clearly differ from all `others`, or the nearest to that.
    pub fn run(&mut self, objective: &Objective, others: &[Candidate]) -> Result<Candidate, Error> {
        let seed = seed::derive(self.seed, "suggestion", self.n_runs);
        let settings = Settings { population: POPULATION, children: POPULATION, overshoot: 0.5, seed };
        let mut ga = Ga::new(vec![GENE; self.supported.n_genes()], settings)?;
        ga.tell(self.starts.iter().map(|start| (start.genes.clone(), self.fitness(start, objective, others))))?;
        for _ in 0..self.n_generations {
            let children = evaluate(self.question, self.supported, ga.ask());
            ga.tell(children.iter().map(|child| (child.genes.clone(), self.fitness(child, objective, others))))?;
        }
        let best = evaluate(self.question, self.supported, vec![ga.survivors()[0].genes.clone()]).remove(0);
        self.starts.push(best.clone());
        self.n_runs += 1;
        Ok(best)
    }

    /// The first requirement that `candidate` fails, and by how much.
    pub fn standing(&self, candidate: &Candidate, objective: &Objective, others: &[Candidate]) -> (Standing, f64) {
        let point = &candidate.point;
        let likeness: f64 = others.iter().map(|other| self.supported.likeness(&point.row, &other.point.row)).sum();
        let waived = if let Objective::Spec(spec) = *objective { Some(spec) } else { None };
        let specs = (0..self.spec_scales.len()).filter(|&spec| Some(spec) != waived);
        let goals = (0..self.goal_scales.len()).filter(|_| waived.is_none());
        let failures = [
            (Standing::PassesLimit, point.excess),
            (Standing::StraysOrRepeats, (point.stray - self.tolerated_stray).max(0.0) + likeness),
            (Standing::MissesSpec, specs.map(|spec| self.spec_miss(candidate, spec)).sum()),
            (Standing::MissesValue, goals.map(|goal| self.value_miss(candidate, goal)).sum()),
            (Standing::LacksMargin, self.least_chance - candidate.chance),
        ];
        failures.into_iter().find(|(_, amount)| *amount > 0.0).unwrap_or((Standing::MeetsAll, 0.0))
    }

    /// Lower is better.
    pub fn fitness(&self, candidate: &Candidate, objective: &Objective, others: &[Candidate]) -> f64 {
        match self.standing(candidate, objective, others) {
            (Standing::MeetsAll, _) => {
                self.cost(candidate, objective) + ODDNESS_COST * candidate.point.oddness.min(1.0)
            }
            (standing, amount) => STANDING_GAP * f64::from(standing as u8) + libm::log(amount.min(f64::MAX)),
        }
    }

    /// Lower is better, and 1 is one deviation of the predictions.
    pub fn cost(&self, candidate: &Candidate, objective: &Objective) -> f64 {
        /// A little weight on all goals rules out settings that could be better in one at no cost to another.
        const TIE_BREAK: f64 = 0.02;
        let goals = self.question.goals.iter().enumerate();
        let all: f64 = goals.clone().map(|(goal, _)| self.goal_cost(candidate, goal)).sum();
        let values = goals.filter(|(_, goal)| matches!(goal.aim, Aim::Reach(_)));
        let distance: f64 = values.map(|(goal, _)| self.goal_cost(candidate, goal)).sum();
        match *objective {
            Objective::Risk => distance - libm::log(candidate.chance.max(f64::MIN_POSITIVE)),
            Objective::Goals => all,
            Objective::Goal(goal) => distance + self.goal_cost(candidate, goal) + TIE_BREAK * all,
            Objective::Balance(aspirations) => {
                let passes = aspirations.iter().map(|own| (self.goal_cost(candidate, own.goal) - own.cost) / own.width);
                distance + passes.fold(f64::MIN, f64::max) + TIE_BREAK * all
            }
            Objective::Spec(spec) => self.spec_miss(candidate, spec),
        }
    }

    pub fn goal_cost(&self, candidate: &Candidate, goal: usize) -> f64 {
        let scale = &self.goal_scales[goal];
        let aim = match self.question.goals[goal].aim {
            Aim::Reach(value) => Aim::Reach(scale.standardize(value)),
            aim => aim,
        };
        aim.cost(scale.standardize(candidate.goal_values[goal]))
    }

    /// 0 unless `goal` is to reach a value, and `candidate` does not.
    pub fn value_miss(&self, candidate: &Candidate, goal: usize) -> f64 {
        let own = self.question.goals[goal];
        let error = match own.column {
            Column::Response(response) => self.question.model.responses()[response].summary.validation_rmse,
            Column::Input(_) => 0.0,
        };
        let tolerance = (REACHED_BY_DEVIATION * self.goal_scales[goal].deviation).max(REACHED_BY_ERROR * error);
        let is_missed = matches!(own.aim, Aim::Reach(_)) && own.aim.cost(candidate.goal_values[goal]) > tolerance;
        if is_missed { self.goal_cost(candidate, goal).max(f64::MIN_POSITIVE) } else { 0.0 }
    }

    fn spec_miss(&self, candidate: &Candidate, spec: usize) -> f64 {
        let (scale, value) = (&self.spec_scales[spec], candidate.spec_values[spec]);
        let own = self.question.specs[spec];
        if own.miss(value) == 0.0 {
            return 0.0;
        }
        (scale.standardize(value.clamp(own.low, own.high)) - scale.standardize(value)).abs().max(f64::MIN_POSITIVE)
    }
}

impl Scale {
    fn of(candidates: &[Candidate], value: impl Fn(&Candidate) -> f64) -> Self {
        let (center, deviation) = mean_and_deviation(&candidates.iter().map(value).collect::<Vec<_>>());
        // Equal values leave a deviation of rounding errors.
        Self { center, deviation: if deviation > 1e-12 * center.abs() { deviation } else { 0.0 } }
    }

    fn standardize(&self, value: f64) -> f64 {
        let unit = if self.deviation.is_normal() { self.deviation } else { 1.0 };
        ((value - self.center) / unit).clamp(-FURTHEST, FURTHEST)
    }
}

fn evaluate(question: &Question, supported: &Supported, generation: Vec<Vec<f64>>) -> Vec<Candidate> {
    let points = generation.into_iter().map(|genes| (genes.clone(), supported.point(&genes))).collect();
    question.candidates(points, widening(supported.n_genes()))
}
