//! The options that `suggest`, `next` and `design` share: the goals, and the space to keep to.

use clap::Args;
use ofr_data::find_name;
use ofr_decide::{Aim, Bounds, Goals, Restriction, Space, Value};

use crate::options::WrongCall;

#[derive(Args)]
#[command(next_help_heading = "Goals")]
pub struct GoalOptions {
    /// Make a response or an input low; a single response needs no name
    #[arg(long, value_name = "COL", num_args = 0..=1, default_missing_value = "")]
    minimize: Vec<String>,
    /// Make a response or an input high
    #[arg(long, value_name = "COL", num_args = 0..=1, default_missing_value = "")]
    maximize: Vec<String>,
    /// Bring a response to this value
    #[arg(long, value_name = "[COL=]VALUE", allow_hyphen_values = true)]
    reach: Vec<String>,
    /// Keep a response within bounds; one of the two may be left out
    #[arg(long, value_name = "COL=LOW..HIGH")]
    spec: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "What the inputs may be")]
pub struct SpaceOptions {
    /// Keep an input within bounds
    #[arg(long, value_name = "COL=LOW..HIGH")]
    range: Vec<String>,
    /// Let an input take only these numbers or categories
    #[arg(long, value_name = "COL=A,B,C")]
    levels: Vec<String>,
    /// Hold an input at a value
    #[arg(long, value_name = "COL=VALUE")]
    fix: Vec<String>,
    /// Move an input in steps of this size; 1 gives whole numbers
    #[arg(long, value_name = "COL=SIZE")]
    step: Vec<String>,
    /// Keep a sum of inputs within a bound or at a value, such as "a + 2*b <= 100"
    #[arg(long, value_name = "LIMIT", allow_hyphen_values = true)]
    limit: Vec<String>,
}

impl GoalOptions {
    /// `names` are the columns, which may hold an `=` or a comma themselves.
    pub fn goals(&self, names: &[String]) -> anyhow::Result<Goals> {
        const REACH: &str = "--reach needs a number, or COL=VALUE such as length=2.5";
        const SPEC: &str = "--spec needs COL=LOW..HIGH, such as hardness=60..75 or roundness=..2";
        let mut goals = Goals::default();
        for (arguments, aim) in [(&self.minimize, Aim::Minimize), (&self.maximize, Aim::Maximize)] {
            for argument in arguments {
                let listed = if is_name(names, argument) { vec![&argument[..]] } else { argument.split(',').collect() };
                goals
                    .aims
                    .extend(listed.into_iter().map(|name| ((!name.is_empty()).then(|| name.to_owned()), aim.clone())));
            }
        }
        for argument in &self.reach {
            let (name, text) =
                argument.rsplit_once('=').map_or((None, &argument[..]), |(name, text)| (Some(name), text));
            if !text.contains(|c: char| c.is_ascii_digit()) {
                return Err(wrong(REACH, argument).into());
            }
            goals.aims.push((name.map(str::to_owned), Aim::Reach(value(text))));
        }
        for argument in &self.spec {
            goals.specs.push(bounded(names, argument, SPEC)?);
        }
        Ok(goals)
    }
}

impl SpaceOptions {
    /// `names` are the columns, if any are known yet.
    pub fn space(&self, names: &[String]) -> anyhow::Result<Space> {
        let mut restrictions = Vec::new();
        for argument in &self.range {
            let (name, bounds) = bounded(names, argument, "--range needs COL=LOW..HIGH, such as feed=0.01..0.02")?;
            restrictions.push((name, Restriction::Range(bounds)));
        }
        for argument in &self.levels {
            let (name, text) = assignment(names, argument, "--levels needs COL=A,B,C, such as angle=20,30,40")?;
            restrictions.push((name, Restriction::Levels(text.split(',').map(value).collect())));
        }
        for argument in &self.fix {
            let (name, text) = assignment(names, argument, "--fix needs COL=VALUE, such as diameter=20")?;
            restrictions.push((name, Restriction::Fixed(value(text))));
        }
        for argument in &self.step {
            let (name, text) = assignment(names, argument, "--step needs COL=SIZE, such as temperature=5")?;
            restrictions.push((name, Restriction::Step(value(text))));
        }
        Ok(Space { restrictions, limits: self.limit.clone() })
    }
}

/// Marks a wrong call as such, and lets a table's error show its cures.
pub fn explain(error: ofr_decide::Error) -> anyhow::Error {
    use ofr_decide::Error::{Data, NoGoal, NoResponse, TwoGoals};
    match error {
        NoGoal => WrongCall(format!("{error}: --minimize, --maximize, --reach or --spec")).into(),
        NoResponse => WrongCall(format!("{error}, as in --minimize COL or --target COL")).into(),
        Data(error) => error.into(),
        TwoGoals(_) => WrongCall(error.to_string()).into(),
        _ => error.into(),
    }
}

fn bounded(names: &[String], argument: &str, usage: &str) -> Result<(String, Bounds), WrongCall> {
    let (name, text) = assignment(names, argument, usage)?;
    // In 1...5, nobody can tell whether the end is 5 or .5.
    let (low, high) = text.split_once("..").filter(|_| !text.contains("...")).ok_or_else(|| wrong(usage, argument))?;
    let [low, high] = [low, high].map(|end| (!end.trim().is_empty()).then(|| value(end)));
    Ok((name, Bounds { low, high }))
}

/// Splits at the last `=` that follows a column's name, since names and categories may hold one too.
fn assignment<'a>(names: &[String], argument: &'a str, usage: &str) -> Result<(String, &'a str), WrongCall> {
    let mut signs = argument.rmatch_indices('=').map(|(at, _)| at);
    let at = signs.find(|&at| is_name(names, &argument[..at])).or(argument.rfind('='));
    let at = at.filter(|&at| !argument[..at].trim().is_empty()).ok_or_else(|| wrong(usage, argument))?;
    Ok((argument[..at].to_owned(), &argument[at + 1..]))
}

fn is_name(names: &[String], text: &str) -> bool {
    find_name(names, text, "column").is_ok()
}

fn value(text: &str) -> Value {
    Value::Text(text.to_owned())
}

fn wrong(usage: &str, argument: &str) -> WrongCall {
    WrongCall(format!("{usage}, not {argument:?}"))
}
