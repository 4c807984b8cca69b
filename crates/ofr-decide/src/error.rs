//! What can be wrong with a question.

/// Why a question has no answer. A lone `String` is a column's name, unless its variant says otherwise.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name or a value that the columns do not know, in the words of their reader.
    #[error("{0}")]
    Unreadable(String),
    /// A count is out of range.
    #[error("ask for 1 to {most} {what}, not {asked}")]
    Count {
        /// What is counted, in the plural.
        what: &'static str,
        /// The count that was given.
        asked: usize,
        /// The highest that is allowed.
        most: usize,
    },
    /// A level or a chance is out of range.
    #[error("a probability must lie between 0 and 1, such as 0.9, not {0}")]
    Probability(f64),

    /// Nothing is asked for.
    #[error("give a goal or a spec")]
    NoGoal,
    /// A goal has no name, and there are these responses.
    #[error("say which column the goal is for; the responses are {}", listed(.0))]
    UnnamedGoal(Vec<String>),
    /// A column has two goals.
    #[error("{0:?} has two goals; give it one")]
    TwoGoals(String),
    /// A goal is on an input of categories.
    #[error("{0:?} holds categories, so it cannot be a goal")]
    GoalOnCategory(String),
    /// A goal is on an input that cannot move.
    #[error("{0:?} can take only one value, so it cannot be a goal")]
    GoalOnFixed(String),
    /// A response has two specs.
    #[error("{0:?} has two specs; give both ends in one")]
    TwoSpecs(String),
    /// A spec is on an input.
    #[error("{0:?} is an input, so give it a range and not a spec")]
    SpecOnInput(String),
    /// A spec has no ends, or no room between them.
    #[error("the spec of {0:?} needs at least one end, and the lower end first; for a single value, ask to reach it")]
    EmptySpec(String),

    /// A response is restricted as if it could be set.
    #[error("{0:?} is a response, which cannot be set; give it a spec or a goal")]
    RestrictedResponse(String),
    /// An input has restrictions that do not go together.
    #[error("{0:?} is restricted twice; give it one value, one list of levels, or one range and one step")]
    RestrictedTwice(String),
    /// An input of categories has a range or a step, or stands in a limit.
    #[error("{0:?} holds categories, so it has no range, step or limit; fix it at one, or list its levels")]
    NotANumber(String),
    /// A range runs backwards.
    #[error("the range of {0:?} is empty; give the lower end first")]
    EmptyRange(String),
    /// A range lies between two whole numbers.
    #[error("the range of {0:?} holds no whole number, and the column has only whole numbers; give it a step")]
    NoWholeNumber(String),
    /// An input lacks an end that nothing else supplies.
    #[error("{0:?} needs a range with both ends")]
    OpenRange(String),
    /// A list of levels, or one of them, is empty.
    #[error("{0:?} has an empty level or value")]
    EmptyLevel(String),
    /// A step is not positive, or no multiple of it lies in the range.
    #[error("the step of {0:?} must be above 0, and small enough to fall within its range")]
    Step(String),
    /// A limit cannot be understood.
    #[error("cannot read the limit {limit:?}: {problem}")]
    Limit {
        /// As written.
        limit: String,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// No settings keep these limits.
    #[error("no settings within the inputs' ranges keep {}; widen a range or loosen a limit", listed(.0))]
    NoRoom(Vec<String>),
    /// Every input is fixed.
    #[error("no input can vary; give at least one a range or levels")]
    NothingVaries,

    /// No column of the runs is known to be measured.
    #[error("name at least one response, which is a column that is measured and has no range")]
    NoResponse,
    /// A response has too few values.
    #[error("{name:?} has a value in only {found} runs, and the minimum is {least}; start with a design")]
    TooFewRuns {
        /// The response.
        name: String,
        /// Its values.
        found: usize,
        /// How many are needed.
        least: usize,
    },
    /// The candidates have no column for an input that varies.
    #[error("the candidates lack the input {0:?}; add it, fix it, ignore it, or name it as a target if it is measured")]
    CandidatesLack(String),
    /// None of the candidates can be run.
    #[error("no candidate is left: {n_outside} lie outside the ranges and limits, and {n_repeats} have been run")]
    NoCandidates {
        /// Those that the space rules out.
        n_outside: usize,
        /// Those that repeat a run.
        n_repeats: usize,
    },
    /// The space has only settings that have been run.
    #[error("every setting within the ranges, levels and limits has been run; widen them, or take smaller steps")]
    AllRun,

    /// A table cannot be read as asked.
    #[error(transparent)]
    Data(#[from] ofr_data::Error),
    /// The threads cannot be started.
    #[error(transparent)]
    Threads(#[from] ofr_core::Error),
    /// The genetic algorithm failed.
    #[error(transparent)]
    Search(#[from] ofr_ga::Error),
}

/// Refuses a count outside 1 to `most`.
pub(crate) fn check_count(what: &'static str, asked: usize, most: usize) -> Result<(), Error> {
    if (1..=most).contains(&asked) { Ok(()) } else { Err(Error::Count { what, asked, most }) }
}

/// As in `"a", "b" and "c"`.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    /// A longer list would not be read.
    const MOST: usize = 12;
    let mut items: Vec<String> = names.iter().take(MOST).map(|name| format!("{:?}", name.as_ref())).collect();
    if names.len() > MOST {
        items.push(format!("{} more", names.len() - MOST));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
