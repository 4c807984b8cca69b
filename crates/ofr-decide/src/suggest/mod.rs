//! Searches a model for the settings that serve the goals and meet the specs, within what its training rows cover.

mod question;
mod search;
mod support;
mod trade_off;

use ndarray::{Axis, aview1};
use ofr_model::{Model, Verdict};

use crate::column::Column;
use crate::error::{Error, check_count, listed};
use crate::goals::{Aim, Goal, Goals, Spec, check_movable, percent, shown};
use crate::space::Space;
use question::{Candidate, Question};
use search::{Objective, Search, Standing};
use support::Supported;

/// The choices that are given unless the request says otherwise.
const USUAL_COUNT: usize = 3;
/// The same for a trade-off, whose shape takes more to show.
const TRADE_OFF_COUNT: usize = 5;
/// Where the chance that was asked for is out of reach, the goals may cost the best chance this share of itself.
const CHANCE_GIVEN_UP: f64 = 0.05;

/// A question to a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// At least one goal or spec.
    pub goals: Goals,
    /// Inputs that it does not name move within their training range.
    pub space: Space,
    /// The most choices to give, up to [`Self::MAX_COUNT`]. The default is 3, and 5 for a trade-off.
    pub count: Option<usize>,
    /// The probability that an interval holds the measured value.
    pub level: f64,
    /// The chance of meeting all specs that the goals must leave, where it can be had.
    pub chance: f64,
    /// The seed of the search.
    pub seed: u64,
}

/// A model's answer to a [`Request`].
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestions {
    /// The request's goals.
    pub goals: Vec<Goal>,
    /// The request's specs.
    pub specs: Vec<Spec>,
    /// For each input, whether it could take only one value.
    pub fixed: Vec<bool>,
    /// At least one. The best comes first, and any two differ clearly in an input that matters, unless they show a
    /// trade-off.
    pub choices: Vec<Choice>,
    /// The goals that the choices trade against each other, by position, or none. The choices then run from the best
    /// in the first of these to the worst.
    pub trade_off: Vec<usize>,
    /// If there are values to reach, whether the choices reach them. Otherwise they come nearest.
    pub reached: Option<bool>,
    /// The specs that keep the predictions from meeting all, by position. There are none if all are met.
    pub binding: Vec<usize>,
    /// The level of the intervals, if any response has them.
    pub level: Option<f64>,
    /// What the user should know before trusting the choices.
    pub notes: Vec<String>,
}

/// One set of settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// A row for [`Model::predict`].
    pub inputs: Vec<f64>,
    /// One for each of the model's responses.
    pub outcomes: Vec<Outcome>,
    /// The chance that a run meets all specs, if there are any and the model has been tested.
    pub chance: Option<f64>,
}

/// What one response is expected to be at a choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The model's prediction.
    pub prediction: f64,
    /// The lower and the upper bound, which allow for the choice having been picked for looking good.
    pub interval: Option<(f64, f64)>,
    /// The chance that a run meets this response's spec.
    pub chance: Option<f64>,
}

impl Request {
    /// The most choices that can be asked for.
    pub const MAX_COUNT: usize = 20;
    /// The default of `level` and of `chance`.
    pub const USUAL_PROBABILITY: f64 = 0.9;

    /// With the defaults for all else.
    pub fn new(goals: Goals, space: Space) -> Self {
        Self { goals, space, count: None, level: Self::USUAL_PROBABILITY, chance: Self::USUAL_PROBABILITY, seed: 0 }
    }

    fn check(&self) -> Result<(), Error> {
        check_count("choices", self.count.unwrap_or(USUAL_COUNT), Self::MAX_COUNT)?;
        if let Some(odd) = [self.level, self.chance].into_iter().find(|&own| !(own > 0.0 && own < 1.0)) {
            return Err(Error::Probability(odd));
        }
        if self.goals == Goals::default() { Err(Error::NoGoal) } else { Ok(()) }
    }
}

impl Choice {
    /// The setting of an input, or the prediction of a response.
    pub fn value(&self, column: Column) -> f64 {
        match column {
            Column::Input(input) => self.inputs[input],
            Column::Response(response) => self.outcomes[response].prediction,
        }
    }
}

/// The best few settings for the request.
pub fn suggest(model: &Model, request: &Request) -> Result<Suggestions, Error> {
    request.check()?;
    let (goals, specs) = request.goals.resolve(model.schema())?;
    let question = Question { model, goals, specs };
    let mut notes = model_notes(&question, request.level);
    let supported = Supported::new(model, &request.space, question.importance(), &mut notes)?;
    check_movable(&question.goals, &supported.region.widths(), model.schema())?;

    let mut search = Search::new(&question, &supported, request.seed);
    let Found { choices, trade_off, binding } = find(&mut search, request, &mut notes)?;
    if choices[0].point.excess > 0.0 {
        return Err(supported.region.no_room());
    }
    let reached = reached(&search, &choices[0], &mut notes);
    let widening = question::widening(supported.n_genes());
    let choices: Vec<Choice> =
        choices.into_iter().map(|choice| describe(&question, choice.point.row, request.level, widening)).collect();
    let has_intervals = choices[0].outcomes.iter().any(|outcome| outcome.interval.is_some());
    Ok(Suggestions {
        goals: question.goals.clone(),
        specs: question.specs.clone(),
        fixed: supported.region.domains.iter().map(|domain| domain.is_fixed()).collect(),
        choices,
        trade_off,
        reached,
        binding,
        level: has_intervals.then_some(request.level),
        notes,
    })
}

struct Found {
    choices: Vec<Candidate>,
    trade_off: Vec<usize>,
    binding: Vec<usize>,
}

/// First finds how safely the specs can be met, and then serves the goals within that.
fn find(search: &mut Search, request: &Request, notes: &mut Vec<String>) -> Result<Found, Error> {
    let Question { goals, specs, .. } = search.question;
    let mut objective = if specs.is_empty() { Objective::Goals } else { Objective::Risk };
    let mut best = first_run(search, &objective, notes)?;
    let standing = search.standing(&best, &objective, &[]).0;
    let binding = if standing == Standing::MissesSpec { binding(search, &best, notes)? } else { Vec::new() };
    if binding.is_empty() && best.chance < request.chance {
        notes.push(format!(
            "the best chance of meeting all specs is {}; more runs, or wider specs, would raise it",
            percent(best.chance)
        ));
    }

    let directed: Vec<usize> = (0..goals.len()).filter(|&goal| !matches!(goals[goal].aim, Aim::Reach(_))).collect();
    if standing == Standing::MeetsAll && !directed.is_empty() {
        if !specs.is_empty() {
            let is_within_reach = best.chance >= request.chance;
            search.least_chance = if is_within_reach { request.chance } else { (1.0 - CHANCE_GIVEN_UP) * best.chance };
        }
        if directed.len() > 1 {
            let count = request.count.unwrap_or(TRADE_OFF_COUNT.max(directed.len() + 1).min(Request::MAX_COUNT));
            let choices = trade_off::choices(search, &directed, count, request.seed)?;
            if !choices.is_empty() {
                return Ok(Found { choices, trade_off: directed, binding });
            }
        }
        if !specs.is_empty() {
            objective = Objective::Goals;
            best = search.run(&objective, &[])?;
        }
    }
    let count = request.count.unwrap_or(USUAL_COUNT);
    let choices = with_alternatives(search, &objective, best, count)?;
    if choices.len() < count {
        notes.push(format!("found only {} of {count} clearly different choices", choices.len()));
    }
    Ok(Found { choices, trade_off: Vec::new(), binding })
}

fn first_run(search: &mut Search, objective: &Objective, notes: &mut Vec<String>) -> Result<Candidate, Error> {
    let best = search.run(objective, &[])?;
    if best.point.stray == 0.0 {
        return Ok(best);
    }
    notes.push("no training rows are like any settings within these limits, so the model is guessing".to_owned());
    // That run cared only for the support. With a little room, the next can serve the objective.
    search.tolerated_stray = 1.1 * best.point.stray + 0.5;
    search.run(objective, &[])
}

/// `best` and further choices that meet as many requirements, the best first.
fn with_alternatives(
    search: &mut Search,
    objective: &Objective,
    best: Candidate,
    count: usize,
) -> Result<Vec<Candidate>, Error> {
    let standing = search.standing(&best, objective, &[]).0;
    let mut choices = vec![best];
    while choices.len() < count {
        let next = search.run(objective, &choices)?;
        if search.standing(&next, objective, &choices).0 > standing {
            break;
        }
        choices.push(next);
    }
    choices.sort_by(|a, b| {
        let [a, b] = [a, b].map(|choice| (search.standing(choice, objective, &[]), search.cost(choice, objective)));
        a.partial_cmp(&b).expect("no cost is NaN")
    });
    let standing = search.standing(&choices[0], objective, &[]).0;
    choices.retain(|choice| search.standing(choice, objective, &[]).0 == standing);
    Ok(choices)
}

/// The specs of which any one could give way to let all be met. If no single one would do, those that `nearest` misses.
fn binding(search: &mut Search, nearest: &Candidate, notes: &mut Vec<String>) -> Result<Vec<usize>, Error> {
    let Question { model, specs, .. } = search.question;
    let mut binding = Vec::new();
    for (at, spec) in specs.iter().enumerate() {
        let objective = Objective::Spec(at);
        let best = search.run(&objective, &[])?;
        if search.standing(&best, &objective, &[]).0 == Standing::MeetsAll {
            let name = &model.schema().targets[spec.response];
            let (bounds, value) = (spec.bounds_text(), shown(best.spec_values[at]));
            let others = if specs.len() > 1 { "with the other specs met" } else { "within the limits and the data" };
            notes.push(format!("the spec of {name:?} binds: {bounds} cannot be met {others}; the nearest is {value}"));
            binding.push(at);
        }
    }
    if binding.is_empty() {
        binding.extend((0..specs.len()).filter(|&at| specs[at].miss(nearest.spec_values[at]) > 0.0));
        let names: Vec<_> = binding.iter().map(|&at| &model.schema().targets[specs[at].response]).collect();
        notes.push(format!("the specs cannot be met, even if any one gives way; those of {} bind", listed(&names)));
    }
    Ok(binding)
}

fn reached(search: &Search, best: &Candidate, notes: &mut Vec<String>) -> Option<bool> {
    let Question { model, goals, specs } = search.question;
    let mut reached = None;
    for (at, goal) in goals.iter().enumerate() {
        let Aim::Reach(value) = goal.aim else { continue };
        let is_reached = search.value_miss(best, at) == 0.0;
        if !is_reached {
            let (name, nearest) = (goal.column.name(model.schema()), shown(best.goal_values[at]));
            let within = if specs.is_empty() { "the limits" } else { "the specs, the limits" };
            notes.push(format!(
                "{name:?} = {value} cannot be reached within {within} and the data; the nearest is {nearest}"
            ));
        }
        reached = Some(is_reached && reached != Some(false));
    }
    reached
}

fn model_notes(question: &Question, level: f64) -> Vec<String> {
    let (model, mut notes) = (question.model, Vec::new());
    for (at, (name, response)) in model.schema().targets.iter().zip(model.responses()).enumerate() {
        let lacks_skill = matches!(response.summary.verdict, Verdict::NoSkill | Verdict::TooFewRows);
        if lacks_skill && question.responses().contains(&at) {
            notes.push(format!(
                "the model of {name:?} is not clearly better than guessing the mean, so these choices may mean little"
            ));
        }
        if let Err(why) = response.calibration.interval(level) {
            notes.push(format!("no interval is shown for {name:?}: {why}"));
        }
    }
    notes
}

fn describe(question: &Question, inputs: Vec<f64>, level: f64, widening: f64) -> Choice {
    let (row, mut outcomes) = (aview1(&inputs).insert_axis(Axis(0)), Vec::new());
    for (at, response) in question.model.responses().iter().enumerate() {
        let prediction = response.predict(row)[0];
        let spread = widening * response.spreads(row, &[prediction])[0];
        let estimate = response.calibration.interval(level).map(|interval| interval.around(prediction, spread));
        let spec = question.specs.iter().find(|spec| spec.response == at);
        outcomes.push(Outcome {
            prediction,
            interval: estimate.ok().map(|estimate| (estimate.lower, estimate.upper)),
            chance: spec.and_then(|spec| response.calibration.chance(prediction, spread, spec.low, spec.high)),
        });
    }
    let chance: Option<f64> = question.specs.iter().map(|spec| outcomes[spec.response].chance).product();
    Choice { inputs, outcomes, chance: chance.filter(|_| !question.specs.is_empty()) }
}
