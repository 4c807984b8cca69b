//! From genes to a row of settings, and how far that row strays from the training rows.

use ofr_data::{ColumnKind, InputColumn};
use ofr_model::{Chain, ColumnRange, Model, Tie};

use crate::Error;
use crate::column::is_category;
use crate::domain::{Domain, EVERYTHING, Window, is_count};
use crate::region::Region;
use crate::space::{Space, Stated};

/// Only so many free inputs are searched, the most important ones. The others take their expected values.
const MAX_GENES: usize = 32;
/// Two choices clearly differ by this share of the range of the most important free input. One with a quarter of its
/// importance must move twice as far, and one with under a sixteenth cannot set them apart.
const CLEAR_DIFFERENCE: f64 = 0.25;

/// The user's region, in which each free input moves around the value that those before it lead one to expect.
pub struct Supported<'a> {
    pub region: Region,
    ranges: &'a [ColumnRange],
    /// For each input, its gene if it is searched.
    genes: Vec<Option<usize>>,
    chain: Chain<'a>,
    /// Those that the search can do something about.
    ties: Vec<&'a Tie>,
    /// The oddness that is left for the free inputs.
    allowed_oddness: f64,
    /// The inputs that set choices apart, each with the difference that does so.
    telling: Vec<(usize, f64)>,
}

/// Settings, and how they lie among the training rows.
#[derive(Clone)]
pub struct Point {
    pub row: Vec<f64>,
    /// How unusual the free inputs are, where 1 is as unusual as training rows get.
    pub oddness: f64,
    /// 0 within the support, and more the further outside.
    pub stray: f64,
    /// 0 within the user's limits, and more the further outside.
    pub excess: f64,
}

/// How much each input matters to the question.
pub struct Importance {
    /// For each input, from 0 to 1. One whose importance is unknown may matter as much as any, and has 1.
    pub weights: Vec<f64>,
    /// All inputs, those that are known to matter most first.
    pub ranked: Vec<usize>,
}

impl<'a> Supported<'a> {
    pub fn new(
        model: &'a Model,
        space: &Space,
        importance: Importance,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (schema, support) = (model.schema(), model.support());
        let (stated, limits) = space.resolve(schema)?;
        let mut domains = Vec::new();
        for (input, column) in schema.inputs.iter().enumerate() {
            let trained = Trained { column, range: support.ranges[input], spans: &support.spans[input] };
            domains.push(trained.domain(&stated[input], notes)?);
        }

        // Restricted inputs go early, so that they are searched and the others adapt to them.
        let mut ranked = importance.ranked;
        ranked.sort_by_key(|&input| stated[input].is_empty() && !limits.iter().any(|limit| limit.involves(input)));
        let searched: Vec<usize> =
            ranked.iter().copied().filter(|&input| !domains[input].is_fixed()).take(MAX_GENES).collect();
        let region = Region::new(domains, limits, ranked)?;
        if region.free().len() > MAX_GENES {
            let n_free = region.free().len();
            notes.push(format!("{MAX_GENES} of {n_free} free inputs were searched; the others follow them"));
        }

        let mut supported = Self {
            ranges: &support.ranges,
            genes: (0..stated.len()).map(|input| searched.iter().position(|&own| own == input)).collect(),
            chain: support.factors.chain(region.order.iter().copied()),
            ties: Vec::new(),
            allowed_oddness: 1.0,
            telling: telling(&schema.inputs, &region, &searched, &importance.weights),
            region,
        };
        notes.extend(supported.allow_for_fixed(model));
        Ok(supported)
    }

    /// Each runs from 0 to 1.
    pub fn n_genes(&self) -> usize {
        self.genes.iter().flatten().count()
    }

    pub fn point(&self, genes: &[f64]) -> Point {
        let (mut row, mut walk) = self.walk_fixed();
        walk.oddness = 0.0;
        let mut missed = 0.0;
        for &input in self.region.free() {
            let (domain, window) = (&self.region.domains[input], self.region.window(input, &row));
            let (expected, reach) = walk.expectation().unwrap_or((0.0, f64::INFINITY));
            let usual = (window.0.max(expected - reach), window.1.min(expected + reach));
            let place = self.genes[input].and_then(|gene| domain.at(genes[gene], usual));
            let value = domain.nearest(place.unwrap_or(expected), window);
            let beyond = (value - expected).abs() - reach;
            if beyond > 0.0 {
                let range = self.ranges[input];
                missed += (beyond - domain.rounding(value)).max(0.0) / (range.high - range.low);
            }
            walk.step(self.within_range(input, value));
            row[input] = value;
        }
        let oddness = walk.oddness / self.allowed_oddness;
        let bounded = self.row_within_ranges(&row);
        let n_broken = self.ties.iter().filter(|tie| !tie.allows(&bounded)).count();
        let stray = n_broken as f64 + missed + (oddness - 1.0).max(0.0);
        Point { excess: self.region.excess(&row), row, oddness, stray }
    }

    /// From 1 for rows that are the same in all that matters, down to 0 for rows that clearly differ.
    pub fn likeness(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut likeness: f64 = 1.0;
        for &(input, clear) in &self.telling {
            likeness = likeness.min(1.0 - (a[input] - b[input]).abs() / clear);
        }
        likeness.max(0.0)
    }

    /// Unusual fixed values are the user's choice: they get a note, and must not leave the free inputs without room.
    fn allow_for_fixed(&mut self, model: &'a Model) -> Option<String> {
        let (row, walk) = self.walk_fixed();
        let (row, oddness, usual) = (self.row_within_ranges(&row), walk.oddness, model.support().factors.usual_oddness);
        let free_share = self.region.free().len() as f64 / row.len() as f64;
        self.allowed_oddness = (usual - oddness).max(usual * free_share).max(1.0);
        let settled: Vec<&Tie>;
        (self.ties, settled) =
            model.support().ties.iter().partition(|tie| tie.inputs.iter().any(|&input| row[input].is_nan()));
        if let Some(tie) = settled.iter().find(|tie| !tie.allows(&row)) {
            let [first, second] = tie.inputs.map(|input| &model.schema().inputs[input].name);
            return Some(format!(
                "no training rows combine {first:?} and {second:?} like this, so the model is guessing"
            ));
        }
        // A hair more, or a corner of a factorial design would be unusual by rounding.
        let note = "the fixed values are unusual together in the training rows, so the model is guessing";
        (oddness > 1.001 * usual).then(|| note.to_owned())
    }

    fn walk_fixed(&self) -> (Vec<f64>, ofr_model::Walk<'_>) {
        let (row, mut walk) = (self.region.fixed_row(), self.chain.walk());
        for &input in self.region.order.iter().take_while(|&&input| !row[input].is_nan()) {
            walk.step(self.within_range(input, row[input]));
        }
        (row, walk)
    }

    /// A value beyond the training range has had its note, and goes with the other inputs as the range's end does.
    fn within_range(&self, input: usize, value: f64) -> f64 {
        value.clamp(self.ranges[input].low, self.ranges[input].high)
    }

    fn row_within_ranges(&self, row: &[f64]) -> Vec<f64> {
        row.iter().enumerate().map(|(input, &value)| self.within_range(input, value)).collect()
    }
}

fn telling(inputs: &[InputColumn], region: &Region, searched: &[usize], weights: &[f64]) -> Vec<(usize, f64)> {
    let greatest = searched.iter().map(|&input| weights[input]).fold(0.0, f64::max);
    let mut telling = Vec::new();
    for &input in searched {
        let share = CLEAR_DIFFERENCE * if greatest > 0.0 { (greatest / weights[input]).sqrt() } else { 1.0 };
        if share <= 1.0 {
            let width = region.domains[input].width();
            telling.push((input, if is_category(&inputs[input]) { 1.0 } else { share * width }));
        }
    }
    telling
}

/// What the training rows held of one input.
struct Trained<'a> {
    column: &'a InputColumn,
    range: ColumnRange,
    spans: &'a [Window],
}

impl Trained<'_> {
    /// The values that the training rows support and the user allows. Where the two conflict, the user wins.
    fn domain(&self, stated: &Stated, notes: &mut Vec<String>) -> Result<Domain, Error> {
        for &level in stated.levels.iter().flatten() {
            notes.extend(self.note_on(level));
        }
        let (low, high) = stated.range.unwrap_or(EVERYTHING);
        let mut spans = self.usable_spans();
        spans.retain(|span| span.0 <= high && low <= span.1);
        for span in &mut spans {
            *span = (span.0.max(low), span.1.min(high));
        }
        let name = &self.column.name;
        if spans.is_empty() {
            notes.push(format!("the range of {name:?} misses its training values, which run from {}", self.text()));
            let nearest = self.range.low.clamp(low, high);
            let is_between = low > self.range.low && high < self.range.high;
            let span = if is_between { (low, high) } else { (nearest, nearest) };
            return stated.domain(self.column, &[span], is_between && self.is_count());
        }
        if (low.is_finite() && low < self.range.low) || (high.is_finite() && high > self.range.high) {
            notes.push(format!("{name:?} is kept within its training range, {}", self.text()));
        }
        stated.domain(self.column, &spans, self.is_count() || (stated.is_empty() && self.is_switch()))
    }

    /// A number moves freely between its levels, but stays out of wide gaps between clusters.
    fn usable_spans(&self) -> Vec<Window> {
        match self.spans {
            [] => vec![(self.range.low, self.range.high)],
            [first, .., last] if self.has_levels() && self.column.kind == ColumnKind::Number => vec![(first.0, last.1)],
            spans => spans.to_vec(),
        }
    }

    fn has_levels(&self) -> bool {
        self.spans.iter().all(|(low, high)| low == high)
    }

    fn is_count(&self) -> bool {
        let n_values = self.spans.iter().map(|(low, high)| high - low + 1.0).sum();
        self.range.whole && (is_count(n_values) || self.column.kind == ColumnKind::Date)
    }

    fn is_switch(&self) -> bool {
        self.range.whole && (self.range.low, self.range.high) == (0.0, 1.0)
    }

    fn note_on(&self, value: f64) -> Option<String> {
        let setting = format!("{:?} = {}", self.column.name, self.column.spell(value));
        if !self.range.contains(value) {
            Some(format!("{setting} lies outside the training range, {}, so the model is guessing", self.text()))
        } else if (self.is_count() || self.is_switch()) && value.fract() != 0.0 {
            Some(format!("{setting}, but the training rows have only whole numbers there"))
        } else if !self.usable_spans().iter().any(|&(low, high)| (low..=high).contains(&value)) {
            Some(format!("{setting} is rare or absent in the training rows"))
        } else {
            None
        }
    }

    fn text(&self) -> String {
        format!("{} to {}", self.column.spell(self.range.low), self.column.spell(self.range.high))
    }
}
