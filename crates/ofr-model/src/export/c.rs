//! C source: the fixed code of `runtime.c` around one model's constant tables.

use std::collections::HashMap;

use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform, TargetTransform};
use ofr_nn::{Activation, Layer, Mlp};

use super::contents::{Contents, finite};
use super::legend;
use super::test_rows::TestRows;
use crate::{Branch, Centres, Edge, Ensemble, Forest, Growth, Interval, Learner, Member, Response};

const RUNTIME: &str = include_str!("runtime.c");
/// `OFR_BLOCK` in the runtime.
const BLOCK: usize = 8;

pub fn source(contents: &Contents) -> String {
    let model = contents.model;
    let mut tables = Tables::default();
    let mut responses = Vec::new();
    for (target, response) in model.responses().iter().enumerate() {
        responses.push(tables.response(response, contents.intervals.get(target)));
    }
    tables.define("struct ofr_response", "ofr_responses", &responses, 1);
    tables.test_rows(&contents.test_rows);
    if contents.level.is_some() {
        let ranges = model.ranges().iter();
        let ranges =
            ranges.map(|range| format!("{{{:?}, {:?}, {}}}", range.low, range.high, u8::from(range.has_missing)));
        tables.define("struct ofr_range", "ofr_ranges", &ranges.collect::<Vec<_>>(), 1);
    }

    let branches = || contents.ensembles().flat_map(|ensemble| &ensemble.branches);
    let is_raw = |column: &ColumnTransform| matches!(column, ColumnTransform::Number(number) if number.is_raw());
    let most_features = branches().map(|branch| Branch::n_features(&branch.columns)).fold(1, usize::max);
    let constants = [
        ("N_INPUTS", model.schema().inputs.len().to_string()),
        ("N_TARGETS", responses.len().to_string()),
        ("N_TEST_ROWS", contents.test_rows.inputs.nrows().to_string()),
        ("MOST_FEATURES", most_features.to_string()),
        ("MOST_UNITS", tables.most_units.max(BLOCK).to_string()),
        ("MOST_AXES", tables.most_axes.max(1).to_string()),
        ("HAS_INTERVAL", u8::from(contents.level.is_some()).to_string()),
        ("HAS_RAW_INPUTS", u8::from(branches().flat_map(|branch| &branch.columns).any(is_raw)).to_string()),
        ("LARGEST", format!("{:?}", NumberTransform::LARGEST)),
        ("LIMIT", format!("{:?}", NumberTransform::LIMIT)),
        ("FURTHEST", format!("{:?}", Edge::FURTHEST)),
        ("FARTHEST_CENTRE", format!("{:?}", Centres::FARTHEST)),
        ("LEAST_GROWTH", format!("{:?}", Growth::LEAST)),
    ];
    let constants = constants.map(|(name, value)| format!("#define OFR_{name} {value}\n")).concat();
    let body = RUNTIME.replace("/* MODEL */", &format!("{constants}\n{}", tables.text.trim_end()));
    format!("{}\n{body}", heading(contents))
}

fn heading(contents: &Contents) -> String {
    let mut functions = Vec::new();
    if contents.model.responses().len() == 1 {
        functions.push("double ofr_predict(const double *inputs);");
    }
    functions.extend(["void ofr_predict_all(const double *inputs, double *predictions);", "    One for each target."]);
    if contents.level.is_some() {
        functions.extend([
            "int ofr_predict_interval(const double *inputs, double *predictions, double *lower, double *upper);",
            "    Returns 1 if an input lies outside what the training rows held, and else 0.",
        ]);
    }
    functions.extend(["int ofr_predict_test(void);", "    Returns the number of wrong answers on a few made-up rows."]);
    legend::comment(contents, &functions, "C99 or C++; link with -lm. It allocates nothing and keeps no state.")
}

/// The definitions of constant arrays. Each method gives the initializer that refers to what it defined.
#[derive(Default)]
struct Tables {
    text: String,
    /// By type and content, so that equal arrays are stored once.
    names: HashMap<(&'static str, String), String>,
    most_units: usize,
    most_axes: usize,
}

impl Tables {
    fn response(&mut self, response: &Response, interval: Option<&Interval>) -> String {
        let mut edges = Vec::new();
        for &Edge { input, low, high, slope_below, slope_above, widening } in &response.edges {
            edges.push(format!("{{{input}, {}}}", listed(&[low, high, slope_below, slope_above, widening])));
        }
        let mean = self.ensemble(&response.mean);
        let edges = self.counted("struct ofr_edge", &edges);
        let limits = listed(&[response.limits.0, response.limits.1]);
        let interval = interval.map(|&Interval { below, above, floor, ceiling }| {
            let Growth { center, slope } = response.growth;
            let numbers = listed(&[center, slope, below, above, floor, ceiling]);
            format!("{{{}, {numbers}}}", self.ensemble(&response.spread))
        });
        format!("{{{mean}, {edges}, {limits}, {}}}", self.array("struct ofr_interval", interval.as_slice()))
    }

    fn ensemble(&mut self, Ensemble { offset, branches }: &Ensemble) -> String {
        let branches: Vec<_> = branches.iter().map(|branch| self.branch(branch)).collect();
        format!("{{{offset:?}, {}}}", self.counted("struct ofr_branch", &branches))
    }

    fn branch(&mut self, Branch { columns, members }: &Branch) -> String {
        let columns: Vec<_> = columns.iter().map(|column| self.column(column)).collect();
        let members: Vec<_> = members.iter().map(|member| self.member(member)).collect();
        let columns = self.array("struct ofr_column", &columns);
        format!("{{{columns}, {}}}", self.counted("struct ofr_member", &members))
    }

    fn column(&mut self, column: &ColumnTransform) -> String {
        match column {
            ColumnTransform::Number(NumberTransform {
                fill,
                log_floor,
                center,
                scale,
                softness,
                knots,
                flags_missing,
            }) => {
                let scaling = [*fill, log_floor.unwrap_or(0.0), *center, *scale, softness.unwrap_or(0.0)];
                let knots = self.counted("double", &doubles(knots));
                let number = format!("{{{}, {knots}, {}}}", listed(&scaling), u8::from(*flags_missing));
                format!("{{{}, 0}}", self.array("struct ofr_number", &[number]))
            }
            ColumnTransform::Category(CategoryTransform { indicated, effects, unknown }) => {
                let fields = [
                    self.counted("long", &indicated.iter().map(u32::to_string).collect::<Vec<_>>()),
                    self.counted("float", &floats(effects)),
                    self.array("float", &floats(unknown)),
                ];
                format!("{{0, {}}}", self.array("struct ofr_category", &[format!("{{{}}}", fields.join(", "))]))
            }
        }
    }

    fn member(&mut self, Member { weight, target, learner }: &Member) -> String {
        let learners = match learner {
            Learner::Network(network) => format!("{}, 0, 0", self.network(network)),
            Learner::Forest(forest) => format!("0, {}, 0", self.forest(forest)),
            Learner::Centres(centres) => format!("0, 0, {}", self.centres(centres)),
        };
        let TargetTransform { log_shift, center, spread, low, high } = *target;
        let numbers = listed(&[log_shift.unwrap_or(0.0), center, spread, low, high, *weight]);
        format!("{{{learners}, {}, {numbers}}}", u8::from(log_shift.is_some()))
    }

    fn network(&mut self, network: &Mlp) -> String {
        let layers: Vec<_> = network.layers().iter().map(|layer| self.layer(layer)).collect();
        let is_silu = match network.activation() {
            Activation::Relu => 0,
            Activation::Silu => 1,
        };
        let network = format!("{{{}, {is_silu}}}", self.counted("struct ofr_layer", &layers));
        self.array("struct ofr_network", &[network])
    }

    fn forest(&mut self, forest: &Forest) -> String {
        let mut trees = Vec::new();
        for tree in &forest.trees {
            let nodes = tree.iter().map(|node| format!("{{{}, {:?}f, {}}}", node.feature, node.value, node.left));
            trees.push(format!("{{{}}}", self.array("struct ofr_node", &nodes.collect::<Vec<_>>())));
        }
        let forest = format!("{{{}}}", self.counted("struct ofr_tree", &trees));
        self.array("struct ofr_forest", &[forest])
    }

    fn centres(&mut self, centres: &Centres) -> String {
        let Centres { slopes, projection, places, weights, profile } = centres;
        self.most_axes = self.most_axes.max(centres.n_axes());
        let lists = [slopes, projection, places, weights].map(|values| self.array("float", &floats(values)));
        let counts = format!("{}, {}, {}", slopes.len(), centres.n_axes(), weights.len());
        self.array("struct ofr_radial", &[format!("{{{counts}, {}, {{{}}}}}", lists.join(", "), listed(profile))])
    }

    fn layer(&mut self, Layer { weights, biases }: &Layer) -> String {
        let n_blocks = biases.len().div_ceil(BLOCK);
        self.most_units = self.most_units.max(n_blocks * BLOCK);
        let mut values = Vec::new();
        for block in 0..n_blocks {
            for row in weights.rows().into_iter().chain([biases.view()]) {
                values.extend((0..BLOCK).map(|unit| row.get(block * BLOCK + unit).copied().unwrap_or(0.0)));
            }
        }
        format!("{{{}, {n_blocks}, {}}}", weights.nrows(), self.array("float", &floats(&values)))
    }

    fn test_rows(&mut self, rows: &TestRows) {
        let mut items = Vec::new();
        for (row, &is_outside) in rows.outside_range.iter().enumerate() {
            let inputs = self.array("double", &doubles(&rows.inputs.row(row).to_vec()));
            let answers = rows.answers.row(row).into_iter();
            let answers: Vec<_> = answers.flat_map(|answer| [answer.prediction, answer.lower, answer.upper]).collect();
            items.push(format!("{{{inputs}, {}, {}}}", self.array("double", &doubles(&answers)), u8::from(is_outside)));
        }
        self.define("struct ofr_test_row", "ofr_test_rows", &items, 1);
        self.define("double", "ofr_tolerances", &doubles(&rows.tolerances), BLOCK);
    }

    /// An array that the runtime knows by its name.
    fn define(&mut self, kind: &str, name: &str, items: &[String], per_line: usize) {
        self.text += &definition(kind, name, &braced(items, per_line));
    }

    /// An array's length, then the array.
    fn counted(&mut self, kind: &'static str, items: &[String]) -> String {
        format!("{}, {}", items.len(), self.array(kind, items))
    }

    /// C has no empty arrays, so one is a null pointer.
    fn array(&mut self, kind: &'static str, items: &[String]) -> String {
        if items.is_empty() {
            return "0".to_owned();
        }
        let (noun, per_line) = kind.strip_prefix("struct ofr_").map_or((kind, BLOCK), |noun| (noun, 1));
        let name = format!("ofr_{noun}s_{}", self.names.len());
        let entry = self.names.entry((kind, braced(items, per_line)));
        let name = entry.or_insert_with_key(|(_, content)| {
            self.text += &definition(kind, &name, content);
            name
        });
        name.clone()
    }
}

fn definition(kind: &str, name: &str, content: &str) -> String {
    format!("static const {kind} {name}[] = {content};\n")
}

fn braced(items: &[String], per_line: usize) -> String {
    let lines: String = items.chunks(per_line).map(|line| format!("    {},\n", line.join(", "))).collect();
    format!("{{\n{lines}}}")
}

/// Rust's `{:?}` gives the shortest digits that read back exactly, always with a point or an exponent.
fn doubles(values: &[f64]) -> Vec<String> {
    values.iter().map(|&value| if value.is_nan() { "NAN".to_owned() } else { format!("{:?}", finite(value)) }).collect()
}

fn listed(values: &[f64]) -> String {
    doubles(values).join(", ")
}

fn floats(values: &[f32]) -> Vec<String> {
    values.iter().map(|value| format!("{value:?}f")).collect()
}
