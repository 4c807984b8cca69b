//! A check in plain sentences and tables of text, which the terminal, the report and Python all show.

use ofr_data::significant;
use ofr_model::Lines;

use super::{Breach, Change, Check, Errors, InputCheck, LEVEL, Measurement, TargetCheck};

/// A rise of the RMSE by this factor is worth a word, even if chance explains it.
const NOTABLE_RISE: f64 = 1.25;
/// A check whose limit is this many times the stated error can miss much.
const WIDE_LIMIT: f64 = 2.0;
/// So few rows are named if they carry most of the error.
const MOST_CULPRITS: usize = 3;
/// An error of this many RMSEs of all other rows is likelier a mistake than chance.
const FAR_OFF: f64 = 6.0;
/// A wide table's other inputs are in the JSON.
const MOST_INPUTS: usize = 40;

/// Rows of cells. In a table the first row is the header, and sentences have one cell each.
pub type Rows = Vec<Vec<String>>;

impl Check {
    /// All that there is to say, for a front that shows plain text.
    pub fn paragraphs(&self) -> Vec<Rows> {
        let mut paragraphs = vec![sentences(vec![self.verdict_text()])];
        for target in &self.targets {
            paragraphs.extend([sentences(target.findings()), target.figures_table(), target.periods_table()]);
        }
        paragraphs.extend([self.inputs_table(), sentences(self.remarks())]);
        paragraphs.retain(|rows| !rows.is_empty());
        paragraphs
    }

    /// The verdict, in one sentence.
    pub fn verdict_text(&self) -> String {
        let rows = rows(self.rows);
        match self.holds {
            Some(true) => format!("The model's stated error holds, as far as {rows} can tell."),
            Some(false) if self.targets.len() == 1 => "The model's stated error no longer holds.".to_owned(),
            Some(false) => {
                let failed = self.targets.iter().filter(|target| target.holds == Some(false));
                let names: Vec<&str> = failed.map(|target| target.target.as_str()).collect();
                format!("The model's stated error no longer holds for {}.", names.join(" and "))
            }
            None => "The model states no error, since its fit held no rows out, so there is no verdict.".to_owned(),
        }
    }

    /// What has changed in the inputs, as a header and a row for each input that has. It is empty if none has.
    pub fn inputs_table(&self) -> Rows {
        let changes =
            self.inputs.iter().filter_map(|input| Some(vec![input.input.clone(), input.change_text(self.rows)?]));
        let mut table: Vec<_> = changes.collect();
        if table.len() > MOST_INPUTS {
            let n_more = table.drain(MOST_INPUTS..).count();
            table.push(vec![format!("and {n_more} more"), String::new()]);
        }
        if !table.is_empty() {
            table.insert(0, header(&["input", "change"]));
        }
        table
    }

    /// What else there is to say, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.inputs.iter().all(|input| input.change.is_none()) {
            remarks.push("No input has clearly drifted or gone missing.".to_owned());
        }
        if !self.unmeasured.is_empty() {
            remarks.push(format!("Not checked, for lack of measurements: {}.", self.unmeasured.join(", ")));
        }
        if self.holds == Some(false) {
            remarks.push("If the new measurements are right, fit the model again with them.".to_owned());
        }
        remarks
    }
}

impl TargetCheck {
    /// How far off the predictions are and what speaks against the promise, a sentence each.
    pub fn findings(&self) -> Vec<String> {
        let (name, rmse) = (&self.target, significant(self.errors.rmse, 3));
        let found = format!("Predictions of {name} are typically off by {rmse} (RMSE)");
        let Some((promised, limits)) = self.promised.as_ref().zip(self.errors.limits) else { return vec![found + "."] };
        let mut lines = vec![format!("{found}, and the fit stated {}.", significant(promised.rmse, 3))];
        lines.extend(self.errors.breaches.iter().map(|&breach| self.errors.breach_text(breach)));

        let n_failed = self.periods.iter().rev().take_while(|period| !period.errors.breaches.is_empty()).count();
        if n_failed > 0 && n_failed < self.periods.len() {
            let since = &self.periods[self.periods.len() - n_failed].from;
            lines.push(format!("From about {since} on, the errors are worse than chance explains."));
        }
        if self.holds == Some(true) && self.errors.rmse > NOTABLE_RISE * promised.rmse {
            lines.push("Chance can still explain that rise, so check again with more rows.".to_owned());
        } else if self.holds == Some(true) && limits.rmse > WIDE_LIMIT * promised.rmse && promised.rmse > 0.0 {
            lines.push(format!("This is weak evidence: any RMSE up to {} would pass.", significant(limits.rmse, 3)));
        }
        if let Some(culprits) = culprits(&self.measurements) {
            lines.push(format!("Most of the error comes from {culprits}: check the values there."));
        }
        lines
    }

    /// A header, and a row each for the RMSE, the bias and the coverage.
    pub fn figures_table(&self) -> Rows {
        let (errors, limits) = (&self.errors, self.errors.limits);
        let mut table = vec![header(&[&format!("on {}", rows(errors.rows)), "found", "stated", "chance explains", ""])];
        table.push(vec![
            "RMSE".to_owned(),
            significant(errors.rmse, 3),
            self.promised.as_ref().map_or("unknown".to_owned(), |promised| significant(promised.rmse, 3)),
            limits.map(|limits| format!("up to {}", significant(limits.rmse, 3))).unwrap_or_default(),
            errors.mark(Breach::Rmse),
        ]);
        table.push(vec![
            "bias (measured − predicted)".to_owned(),
            significant(errors.bias, 3),
            "0".to_owned(),
            limits.map(|limits| format!("up to ±{}", significant(limits.bias, 3))).unwrap_or_default(),
            errors.mark(Breach::Bias),
        ]);
        if let Some(coverage) = errors.coverage {
            let least = limits.and_then(|limits| limits.coverage);
            table.push(vec![
                format!("within the {} interval", percent(LEVEL)),
                percent(coverage),
                percent(LEVEL),
                least.map(|least| format!("down to {}", percent(least))).unwrap_or_default(),
                errors.mark(Breach::Coverage),
            ]);
        }
        table
    }

    /// A header and a row for each period. It is empty if there are none.
    pub fn periods_table(&self) -> Rows {
        let header = header(&["from", "to", "rows", "RMSE", "bias", "within", ""]);
        let mut table = if self.periods.is_empty() { Vec::new() } else { vec![header] };
        for period in &self.periods {
            let errors = &period.errors;
            let marks: Vec<String> = errors.breaches.iter().map(|&breach| errors.mark(breach)).collect();
            table.push(vec![
                period.from.clone(),
                period.to.clone(),
                errors.rows.to_string(),
                significant(errors.rmse, 3),
                significant(errors.bias, 3),
                errors.coverage.map(percent).unwrap_or_default(),
                marks.join(", "),
            ]);
        }
        table
    }
}

impl Errors {
    fn breach_text(&self, breach: Breach) -> String {
        match breach {
            Breach::Rmse => "That is more than chance explains.".to_owned(),
            Breach::Bias => {
                let (size, side) = (significant(self.bias.abs(), 3), if self.bias > 0.0 { "above" } else { "below" });
                format!("The measurements lie {size} {side} the predictions on average.")
            }
            Breach::Coverage => {
                let (level, found) = (percent(LEVEL), percent(self.coverage.unwrap_or(0.0)));
                format!("The {level} intervals hold only {found} of the measurements.")
            }
        }
    }

    fn mark(&self, breach: Breach) -> String {
        match breach {
            _ if !self.breaches.contains(&breach) => "",
            Breach::Rmse => "RMSE too high",
            Breach::Bias => "biased",
            Breach::Coverage => "too few within",
        }
        .to_owned()
    }
}

impl InputCheck {
    fn change_text(&self, n_rows: usize) -> Option<String> {
        let of_all = rows(n_rows);
        Some(match self.change? {
            Change::NewCategories => format!("a new category or none in {} of {of_all}", self.missing),
            Change::Missing => format!("missing in {} of {of_all}", self.missing),
            Change::Stuck => "stuck at one value".to_owned(),
            Change::OutsideRange => format!("outside the training range in {} of {of_all}", self.outside_range),
            Change::Shifted => {
                let shift = self.shift?;
                let side = if shift > 0.0 { "higher" } else { "lower" };
                format!("{} standard deviations {side} on average", significant(shift.abs(), 2))
            }
        })
    }
}

/// The few rows that are far off and carry most of the squared error, if there are such.
fn culprits(rows: &[Measurement]) -> Option<Lines> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| b.error().abs().total_cmp(&a.error().abs()));
    let largest = rows[0].error().abs();
    let squares: Vec<f64> = rows.iter().map(|row| (row.error() / largest) * (row.error() / largest)).collect();
    // They are few only beside several times as many others.
    for count in (1..=MOST_CULPRITS.min(rows.len() / 5)).rev() {
        let [own, others] = [&squares[..count], &squares[count..]].map(|squares| squares.iter().sum::<f64>());
        if own > others && squares[count - 1] > FAR_OFF * FAR_OFF * others / (rows.len() - count) as f64 {
            return Lines::of(rows[..count].iter().map(|row| row.line));
        }
    }
    None
}

fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn sentences(lines: Vec<String>) -> Rows {
    lines.into_iter().map(|line| vec![line]).collect()
}

fn rows(count: usize) -> String {
    format!("{count} {}", if count == 1 { "row" } else { "rows" })
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
