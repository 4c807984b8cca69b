//! A summary in plain sentences, which the terminal, the report and Python all show.

use std::fmt;

use ofr_data::significant;

use crate::summary::{Lines, Score, Summary, Test, Verdict};

/// Errors that differ by less than this share are called about the same.
const SAME_WITHIN: f64 = 0.03;
/// A simple fit is called better below this share of the error, since less is often chance.
const BETTER_BELOW: f64 = 0.85;

impl Score {
    /// [`Self::r2`] or an end of its range, with the digits that tell them apart.
    pub fn spell_r2(&self, value: f64) -> String {
        let decimals = if self.r2 > 0.995 { 5 } else { 3 };
        if value > -10.0 { format!("{value:.decimals$}") } else { significant(value, 3) }
    }
}

impl Summary {
    /// How far off the model of `target` typically is.
    pub fn headline(&self, target: &str) -> String {
        match (&self.held_out, self.verdict) {
            (_, Verdict::ConstantTarget) => {
                format!("{target} never varies in the table, so there is nothing to learn.")
            }
            (None, _) => format!("No rows were held out, so the error of {target} on new rows is unknown."),
            (Some(Score { rmse, rmse_range: (low, high), .. }), _) => {
                let [rmse, low, high] = [rmse, low, high].map(|&value| significant(value, 3));
                let rows = if self.test == Test::LaterRows { " on later rows" } else { "" };
                format!("Predictions of {target} are typically off by {rmse}{rows} (RMSE; 95% range {low} to {high}).")
            }
        }
    }

    /// How that was tested, how simple fits compare, and what was set aside, a sentence each.
    pub fn explanation(&self) -> Vec<String> {
        let Some(own) = self.held_out.as_ref().filter(|_| self.verdict != Verdict::ConstantTarget) else {
            return self.gross_text().into_iter().collect();
        };
        let doubt = matches!(self.verdict, Verdict::NoSkill | Verdict::TooFewRows).then(|| self.standing());
        let sentences = [Some(self.test_text(own)), self.log_text(), self.rivals_text(own), doubt, self.gross_text()];
        sentences.into_iter().flatten().collect()
    }

    /// What the comparison with equal multipliers says, if there was one.
    pub fn rescaling_text(&self) -> Option<String> {
        let (own, baseline) = (self.between_rows.as_ref().or(self.held_out.as_ref())?, self.baseline.as_ref()?);
        let change = 100.0 * (own.rmse / baseline.rmse - 1.0).abs();
        Some(match self.verdict {
            Verdict::Helped => format!("Rescaling helped: the held-out error is {change:.0}% lower than without it."),
            Verdict::Hurt => format!("Rescaling hurt: the held-out error is {change:.0}% higher than without it."),
            Verdict::NoClearEffect => "Rescaling made no clear difference.".to_owned(),
            _ => return None,
        })
    }

    /// The verdict in one or two plain sentences.
    pub fn verdict_text(&self) -> String {
        self.rescaling_text().map_or_else(|| self.standing(), |rescaling| format!("{} {rescaling}", self.standing()))
    }

    /// Names the rows in which most inputs are missing, if there are any.
    pub fn mostly_missing_text(&self) -> Option<String> {
        Some(format!(
            "Most inputs are missing in {}, so the model can say little there.",
            self.mostly_missing.as_ref()?
        ))
    }

    fn standing(&self) -> String {
        match self.verdict {
            Verdict::NotTested => "No rows were held out, so the error on new rows is unknown.",
            Verdict::TooFewRows => "Too few independent rows were held out to judge the model.",
            Verdict::ConstantTarget => "The target never varies, so there is nothing to learn.",
            Verdict::NoSkill => "The model is not clearly better than always guessing the mean.",
            _ => "The model is clearly better than always guessing the mean.",
        }
        .to_owned()
    }

    fn test_text(&self, own: &Score) -> String {
        let which = match self.test {
            Test::Unknown | Test::RandomRows => "that the search never saw",
            Test::NewGroups => "of groups that the search never saw",
            Test::LaterRows => "that the search never saw, each predicted from earlier rows alone",
            Test::GivenRows => "of the test table",
        };
        let rows = if own.rows == 1 { "row" } else { "rows" };
        format!("That was measured on {} {rows} {which}; R² is {}.", own.rows, own.spell_r2(own.r2))
    }

    fn log_text(&self) -> Option<String> {
        let between = significant(self.between_rows.as_ref()?.rmse, 3);
        Some(format!(
            "The table is taken as a log, whose neighbouring rows depend on each other. Between its own rows the error is {between}."
        ))
    }

    fn rivals_text(&self, own: &Score) -> Option<String> {
        let rivals = self.rivals?;
        let mut text = format!("On the same rows, the mean is off by {}", significant(rivals.mean, 3));
        let fits = [("a linear fit", rivals.linear), ("a quadratic fit", rivals.quadratic)];
        let fits: Vec<_> = fits.into_iter().filter_map(|(name, rmse)| Some((name, rmse?))).collect();
        for (at, (name, rmse)) in fits.iter().enumerate() {
            text += &format!("{} {name} by {}", if at + 1 == fits.len() { " and" } else { "," }, significant(*rmse, 3));
        }
        let better = fits.iter().find(|(_, rmse)| *rmse < BETTER_BELOW * own.rmse);
        let as_good = better.or(fits.iter().find(|(_, rmse)| *rmse <= (1.0 + SAME_WITHIN) * own.rmse));
        Some(match as_good.filter(|_| self.verdict != Verdict::NoSkill) {
            Some((name, _)) if better.is_some() => format!("{text}, so {name} does better."),
            Some((name, _)) => format!("{text}, so {name} does as well."),
            None => text + ".",
        })
    }

    fn gross_text(&self) -> Option<String> {
        let gross = self.gross.as_ref()?;
        let (subject, object) = match gross.lines.count {
            1 => (format!("The value in {} is", gross.lines), "it"),
            _ => (format!("The values in {} are", gross.lines), "them"),
        };
        let with = gross.rmse_with.map(|rmse| format!(" With {object} the error is {}.", significant(rmse, 3)));
        Some(format!(
            "{subject} far from what the other rows say, so the model and its error leave {object} out: check {object}.{}",
            with.unwrap_or_default()
        ))
    }
}

/// As in "line 7", "lines 7 and 9", or "lines 7, 9 and 30 more".
impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items: Vec<String> = self.first.iter().map(usize::to_string).collect();
        if self.count > items.len() {
            items.push(format!("{} more", self.count - items.len()));
        }
        match items.split_last() {
            Some((last, [])) => write!(f, "line {last}"),
            Some((last, others)) => write!(f, "lines {} and {last}", others.join(", ")),
            None => f.write_str("no line"),
        }
    }
}
