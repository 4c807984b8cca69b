//! C source: the fixed code of `runtime.c` around one model's constant tables.

use std::collections::HashMap;

use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform, TargetTransform};
use ofr_nn::{Activation, Layer};

use super::network_of;
use crate::{Branch, Member, Model};

const RUNTIME: &str = include_str!("runtime.c");
/// `OFR_BLOCK` in the runtime.
const BLOCK: usize = 8;

pub fn source(model: &Model) -> String {
    let ensemble = &model.responses()[0].mean;
    let mut tables = Tables::default();
    let branches: Vec<_> = ensemble.branches.iter().map(|branch| tables.branch(branch)).collect();
    let is_raw = |column: &ColumnTransform| matches!(column, ColumnTransform::Number(number) if number.is_raw());
    let has_raw_inputs = ensemble.branches.iter().flat_map(|branch| &branch.columns).any(is_raw);
    let most_features = ensemble.members().map(|member| network_of(member).n_inputs()).max().unwrap_or(1);
    let constants = [
        ("N_INPUTS", model.schema().inputs.len().to_string()),
        ("N_BRANCHES", branches.len().to_string()),
        ("MOST_FEATURES", most_features.to_string()),
        ("MOST_UNITS", tables.most_units.to_string()),
        ("HAS_RAW_INPUTS", u8::from(has_raw_inputs).to_string()),
        ("LARGEST", format!("{:?}", NumberTransform::LARGEST)),
        ("LIMIT", format!("{:?}", NumberTransform::LIMIT)),
        ("OFFSET", format!("({:?})", ensemble.offset)),
    ];
    let constants = constants.map(|(name, value)| format!("#define OFR_{name} {value}\n")).concat();
    let branches = format!("static const struct ofr_branch ofr_branches[] = {};", braced(&branches, 1));

    let version = env!("CARGO_PKG_VERSION");
    let mut heading = vec!["double ofr_predict(const double *inputs);".to_owned(), String::new()];
    heading.extend(super::legend(model));
    heading.push(String::new());
    heading.push(format!("Written by ofr {version}. C99; link with -lm. It allocates nothing and keeps no state."));
    heading.push("Do not compile it with -ffast-math, under which a missing value goes unnoticed.".to_owned());
    let heading: String = heading.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    let body = RUNTIME.replace("/* MODEL */", &format!("{constants}\n{}{branches}", tables.text));
    format!("/*\n{heading} */\n\n{body}")
}

/// The definitions of constant arrays. Each method gives the initializer that refers to what it defined.
#[derive(Default)]
struct Tables {
    text: String,
    /// By type and content, so that equal arrays are stored once.
    names: HashMap<(&'static str, String), String>,
    most_units: usize,
}

impl Tables {
    fn branch(&mut self, Branch { columns, members }: &Branch) -> String {
        let columns: Vec<_> = columns.iter().map(|column| self.column(column)).collect();
        let networks: Vec<_> = members.iter().map(|member| self.network(member)).collect();
        let columns = self.array("struct ofr_column", &columns);
        format!("{{{columns}, {}, {}}}", networks.len(), self.array("struct ofr_network", &networks))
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
                let knots = format!("{}, {}", knots.len(), self.array("double", &doubles(knots)));
                let number = format!("{{{}, {knots}, {}}}", doubles(&scaling).join(", "), u8::from(*flags_missing));
                format!("{{{}, 0}}", self.array("struct ofr_number", &[number]))
            }
            ColumnTransform::Category(CategoryTransform { indicated, effects, unknown }) => {
                let fields = [
                    indicated.len().to_string(),
                    self.array("long", &indicated.iter().map(u32::to_string).collect::<Vec<_>>()),
                    effects.len().to_string(),
                    self.array("float", &floats(effects)),
                    self.array("float", &floats(unknown)),
                ];
                format!("{{0, {}}}", self.array("struct ofr_category", &[format!("{{{}}}", fields.join(", "))]))
            }
        }
    }

    fn network(&mut self, member: &Member) -> String {
        let (Member { weight, target, .. }, network) = (member, network_of(member));
        let layers: Vec<_> = network.layers().iter().map(|layer| self.layer(layer)).collect();
        let TargetTransform { log_shift, center, spread, low, high } = *target;
        format!(
            "{{{}, {}, {}, {}, {}}}",
            layers.len(),
            self.array("struct ofr_layer", &layers),
            match network.activation() {
                Activation::Relu => 0,
                Activation::Silu => 1,
            },
            u8::from(log_shift.is_some()),
            doubles(&[log_shift.unwrap_or(0.0), center, spread, low, high, *weight]).join(", ")
        )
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

    /// C has no empty arrays, so one is a null pointer.
    fn array(&mut self, kind: &'static str, items: &[String]) -> String {
        if items.is_empty() {
            return "0".to_owned();
        }
        let (noun, per_line) = kind.strip_prefix("struct ofr_").map_or((kind, BLOCK), |noun| (noun, 1));
        let name = format!("ofr_{noun}s_{}", self.names.len());
        let entry = self.names.entry((kind, braced(items, per_line)));
        let name = entry.or_insert_with_key(|(_, content)| {
            self.text += &format!("static const {kind} {name}[] = {content};\n");
            name
        });
        name.clone()
    }
}

fn braced(items: &[String], per_line: usize) -> String {
    let lines: String = items.chunks(per_line).map(|line| format!("    {},\n", line.join(", "))).collect();
    format!("{{\n{lines}}}")
}

/// Rust's `{:?}` gives the shortest digits that read back exactly, always with a point or an exponent.
fn doubles(values: &[f64]) -> Vec<String> {
    values.iter().map(|value| format!("{value:?}")).collect()
}

fn floats(values: &[f32]) -> Vec<String> {
    values.iter().map(|value| format!("{value:?}f")).collect()
}
