//! Searches a model for the settings that serve a goal, within the region that its training rows cover.

mod dial;
mod search;
mod space;

use ofr_data::significant;
use ofr_model::{Model, Verdict};

use crate::Error;
use search::Search;
use space::Space;

/// What to do with the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Make it low.
    Minimize,
    /// Make it high.
    Maximize,
    /// Bring it to this value.
    Reach(f64),
}

/// What an input may be, in the units of [`Model::predict`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    /// Only this.
    Fixed(f64),
    /// From the first to the second. Either may be infinite.
    Range(f64, f64),
}

/// A question to a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// What to do with the target.
    pub goal: Goal,
    /// At most one for each input, with its position.
    pub constraints: Vec<(usize, Constraint)>,
    /// The most choices to give, up to [`Self::MAX_COUNT`].
    pub count: usize,
    /// The seed of the search.
    pub seed: u64,
}

/// A model's answer to a [`Request`].
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestions {
    /// At least one, best first. Any two differ clearly in an input that matters.
    pub choices: Vec<Choice>,
    /// For [`Goal::Reach`], whether the choices reach the value. Otherwise they come nearest to it.
    pub reached: Option<bool>,
    /// What the user should know before trusting them.
    pub notes: Vec<String>,
}

/// One set of settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// A row for [`Model::predict`].
    pub inputs: Vec<f64>,
    /// What that gives.
    pub prediction: f64,
}

impl Request {
    /// The most choices that can be asked for.
    pub const MAX_COUNT: usize = 20;

    /// Three choices, with every input free.
    pub fn new(goal: Goal) -> Self {
        Self { goal, constraints: Vec::new(), count: 3, seed: 0 }
    }
}

/// The best few settings for a goal. The same model and request give the same answer.
pub fn suggest(model: &Model, request: &Request) -> Result<Suggestions, Error> {
    let Request { goal, count, seed, .. } = *request;
    if !(1..=Request::MAX_COUNT).contains(&count) {
        return Err(Error::Invalid(format!("ask for 1 to {} choices, not {count}", Request::MAX_COUNT)));
    }
    if matches!(goal, Goal::Reach(value) if !value.is_finite()) {
        return Err(Error::Invalid("the value to reach must be a finite number".into()));
    }
    let mut notes = Vec::new();
    if matches!(model.summary().verdict, Verdict::NoSkill | Verdict::TooFewRows) {
        notes.push("the model has shown no skill on held-out rows, so these choices may mean little".to_owned());
    }
    let space = Space::new(model, &request.constraints, &mut notes)?;
    let mut search = Search::new(model, &space, goal, seed);
    let first = search.first()?;
    if search.has_left_support() {
        notes.push("no training rows are like any settings within these limits, so the model is guessing".into());
    }
    let is_reached = search.reaches(&first);
    let mut choices = vec![first];
    while choices.len() < count {
        // Once the value is reached, a choice that misses it is no alternative.
        let Some(next) = search.unlike(&choices)?.filter(|next| !is_reached || search.reaches(next)) else { break };
        choices.push(next);
    }
    // Choices that reach the value stay in the order found, the most usual first.
    if !is_reached {
        choices.sort_by(|a, b| search.cost(a.prediction).total_cmp(&search.cost(b.prediction)));
    }

    let reached = matches!(goal, Goal::Reach(_)).then(|| search.reaches(&choices[0]));
    if reached == Some(true) {
        choices.retain(|choice| search.reaches(choice));
    } else if let Goal::Reach(value) = goal {
        let nearest = significant(choices[0].prediction, 4);
        notes.push(format!("{value} cannot be reached within the limits and the data; the nearest is {nearest}"));
    }
    if choices.len() < count {
        notes.push(format!("found only {} of {count} clearly different choices", choices.len()));
    }
    Ok(Suggestions { choices, reached, notes })
}
