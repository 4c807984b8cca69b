//! Linear limits on the inputs, read from text such as `a + 2*b <= 100`.

use ofr_data::Schema;

use crate::Error;
use crate::column::{Column, is_category};

/// Nobody nests further, and the reader's stack stays small.
const MOST_BRACKETS: usize = 20;
/// The comparisons, each with whether it bounds its left side from above, and from below.
const COMPARISONS: [(&str, bool, bool); 8] = [
    ("<=", true, false),
    (">=", false, true),
    ("==", true, true),
    ("≤", true, false),
    ("≥", false, true),
    ("<", true, false),
    (">", false, true),
    ("=", true, true),
];

/// `constant` plus the inputs times their `factors`. As a limit, it must not rise above 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    pub factors: Vec<f64>,
    pub constant: f64,
}

/// One limit as the user wrote it, which is two inequalities if it is an equation or has two ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub text: String,
    pub inequalities: Vec<Linear>,
}

impl Linear {
    pub fn at(&self, row: &[f64]) -> f64 {
        let terms = self.factors.iter().zip(row).filter(|(factor, _)| **factor != 0.0);
        self.constant + terms.map(|(factor, value)| factor * value).sum::<f64>()
    }

    /// Itself plus `weight` times `other`. What cancels but for rounding becomes 0.
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        let factors = self.factors.iter().zip(&other.factors).map(|(&own, other)| add(own, weight * other));
        Self { factors: factors.collect(), constant: add(self.constant, weight * other.constant) }
    }

    pub fn is_constant(&self) -> bool {
        self.factors.iter().all(|&factor| factor == 0.0)
    }

    fn times(&self, weight: f64) -> Self {
        Self { factors: self.factors.iter().map(|factor| weight * factor).collect(), constant: weight * self.constant }
    }
}

fn add(a: f64, b: f64) -> f64 {
    if (a + b).abs() < 1e-13 * a.abs() { 0.0 } else { a + b }
}

impl Limit {
    pub fn parse(text: &str, schema: &Schema) -> Result<Self, Error> {
        let mut reader = Reader { rest: text.trim(), schema, names: Column::names(schema), depth: 0 };
        match reader.comparisons() {
            Ok(inequalities) => Ok(Self { text: text.trim().to_owned(), inequalities }),
            Err(problem) => Err(Error::Limit { limit: text.to_owned(), problem }),
        }
    }

    /// These inputs add up to `total`.
    pub fn total(inputs: &[usize], total: f64, schema: &Schema) -> Self {
        let factors = (0..schema.inputs.len()).map(|input| f64::from(inputs.contains(&input))).collect();
        let (sum, names) = (Linear { factors, constant: -total }, inputs.iter().map(|&at| &schema.inputs[at].name[..]));
        let text = format!("{} = {total}", names.collect::<Vec<_>>().join(" + "));
        Self { text, inequalities: vec![sum.times(-1.0), sum] }
    }

    pub fn is_equation(&self) -> bool {
        matches!(&self.inequalities[..], [first, second] if *first == second.times(-1.0))
    }

    /// Whether settings that someone wrote down keep it, but for the error of adding them up.
    pub fn allows(&self, row: &[f64]) -> bool {
        self.inequalities.iter().all(|side| {
            let terms = side.factors.iter().zip(row).filter(|(factor, _)| **factor != 0.0);
            side.at(row) <= 1e-9 * terms.map(|(factor, value)| (factor * value).abs()).sum::<f64>()
        })
    }

    pub fn involves(&self, input: usize) -> bool {
        self.inequalities.iter().any(|inequality| inequality.factors[input] != 0.0)
    }
}

/// Reads by recursive descent. A name may hold any character, so the schema's names say where one ends.
struct Reader<'a> {
    rest: &'a str,
    schema: &'a Schema,
    names: Vec<String>,
    depth: usize,
}

impl Reader<'_> {
    fn comparisons(&mut self) -> Result<Vec<Linear>, String> {
        let (mut left, mut inequalities) = (self.sum()?, Vec::new());
        while let Some((_, is_at_most, is_at_least)) = COMPARISONS.into_iter().find(|(sign, ..)| self.take(sign)) {
            let right = self.sum()?;
            inequalities.extend(is_at_most.then(|| left.plus(-1.0, &right)));
            inequalities.extend(is_at_least.then(|| right.plus(-1.0, &left)));
            left = right;
        }
        if !self.rest.is_empty() {
            Err(format!("{:?} is not part of a sum such as a + 2.5*b <= 100", self.rest))
        } else if inequalities.is_empty() {
            Err("it needs <=, >= or =, as in a + 2*b <= 100".to_owned())
        } else if inequalities.iter().any(Linear::is_constant) {
            Err("it names no input".to_owned())
        } else if !inequalities.iter().all(|side| side.factors.iter().chain([&side.constant]).all(|x| x.is_finite())) {
            Err("a number in it is too large, or is divided by 0".to_owned())
        } else {
            Ok(inequalities)
        }
    }

    fn sum(&mut self) -> Result<Linear, String> {
        let mut sum = self.number(0.0);
        let mut next = self.sign().or(Some(1.0));
        while let Some(sign) = next {
            sum = sum.plus(sign * self.sign().unwrap_or(1.0), &self.product()?);
            next = self.sign();
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Linear, String> {
        let mut product = self.factor()?;
        loop {
            let is_division = self.take("/");
            // As in 2b and 2(a + b).
            let is_implied = product.is_constant() && self.rest.starts_with(|c: char| c.is_alphabetic() || c == '(');
            if !(is_division || is_implied || self.take("*")) {
                return Ok(product);
            }
            let factor = self.factor()?;
            product = match (product.is_constant(), factor.is_constant(), is_division) {
                (_, true, true) => product.times(1.0 / factor.constant),
                (_, true, false) => product.times(factor.constant),
                (true, false, false) => factor.times(product.constant),
                _ => return Err("only numbers may multiply or divide an input; write a/b <= 2 as a <= 2*b".to_owned()),
            };
        }
    }

    fn factor(&mut self) -> Result<Linear, String> {
        let (name_length, number_length) = (self.name_length(), number_length(self.rest));
        if number_length > 0 && number_length >= name_length {
            let number = self.advance(number_length).parse().expect("its length was found by parsing");
            return Ok(self.number(number));
        }
        if name_length == 0 && self.depth < MOST_BRACKETS && self.take("(") {
            self.depth += 1;
            let sum = self.sum()?;
            self.depth -= 1;
            return if self.take(")") { Ok(sum) } else { Err("a bracket is not closed".to_owned()) };
        }
        let word_length = self.rest.find(|c| "+-*/()<>=≤≥".contains(c)).unwrap_or(self.rest.len());
        let name = self.advance(if name_length > 0 { name_length } else { word_length });
        if name.is_empty() {
            return Err("a name or a number is missing".to_owned());
        }
        match Column::find(self.schema, &name).map_err(|error| error.to_string())? {
            Column::Response(_) => Err(Error::RestrictedResponse(name).to_string()),
            Column::Input(input) if is_category(&self.schema.inputs[input]) => Err(Error::NotANumber(name).to_string()),
            Column::Input(input) => {
                let mut term = self.number(0.0);
                term.factors[input] = 1.0;
                Ok(term)
            }
        }
    }

    /// The length of the longest name that comes next as a whole word, or 0.
    fn name_length(&self) -> usize {
        let mut longest = 0;
        for name in &self.names {
            if let Some((start, after)) = self.rest.split_at_checked(name.len())
                && start.to_lowercase() == name.to_lowercase()
                && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            {
                longest = longest.max(name.len());
            }
        }
        longest
    }

    fn number(&self, constant: f64) -> Linear {
        Linear { factors: vec![0.0; self.schema.inputs.len()], constant }
    }

    fn sign(&mut self) -> Option<f64> {
        [("+", 1.0), ("-", -1.0), ("−", -1.0)].into_iter().find(|(sign, _)| self.take(sign)).map(|(_, sign)| sign)
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_next = self.rest.starts_with(sign);
        if is_next {
            self.advance(sign.len());
        }
        is_next
    }

    fn advance(&mut self, length: usize) -> String {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken.trim().to_owned()
    }
}

/// The length of the longest number without a sign at the start of `text`, or 0.
fn number_length(text: &str) -> usize {
    /// Longer than any that a person types.
    const LONGEST: usize = 40;
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return 0;
    }
    (1..=LONGEST).rfind(|&length| text.get(..length).is_some_and(|start| start.parse::<f64>().is_ok())).unwrap_or(0)
}

#[test]
fn limits_are_read_as_people_write_them() {
    let inputs = ["a", "Feed (mm/rev)", "e", "a-b"];
    let inputs = inputs.map(|name| ofr_data::InputColumn { name: name.to_owned(), kind: ofr_data::ColumnKind::Number });
    let schema = Schema { inputs: inputs.into(), targets: vec!["y".to_owned()], ..Schema::default() };
    for (text, expected) in [
        ("a + 2*feed (mm/rev) <= 100", vec![[1.0, 2.0, 0.0, 0.0, -100.0]]),
        ("-a-b/4>=2e - 1e1", vec![[0.0, 0.0, 2.0, 0.25, -10.0]]),
        ("1 < 2(a + e) ≤ 3", vec![[-2.0, 0.0, -2.0, 0.0, 1.0], [2.0, 0.0, 2.0, 0.0, -3.0]]),
        ("a = e*.5", vec![[1.0, 0.0, -0.5, 0.0, 0.0], [-1.0, 0.0, 0.5, 0.0, 0.0]]),
    ] {
        let read = Limit::parse(text, &schema).unwrap().inequalities;
        assert_eq!(Vec::from_iter(read.into_iter().map(|side| [side.factors, vec![side.constant]].concat())), expected);
    }
    for (text, words) in [
        ("a + e", "needs <="),
        ("a * e <= 1", "only numbers"),
        ("a + y <= 1", "is a response"),
        ("a + fed <= 1", "no column \"fed\""),
        ("a <= 2,5", "\",5\""),
        ("a/0 <= 1", "divided by 0"),
        ("1 <= 2", "no input"),
        ("(a <= 2", "bracket"),
        ("a <=", "missing"),
    ] {
        let message = Limit::parse(text, &schema).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
