//! A JavaScript module: one model's description as JSON, then the fixed code of `runtime.js`.

use ofr_data::transform::{CategoryTransform, ColumnTransform, NumberTransform, TargetTransform};
use serde_json::{Value, json};

use super::contents::{Contents, finite};
use super::legend;
use crate::file::encode;
use crate::{Branch, Centres, Edge, Ensemble, Growth, Interval, Learner, Member, Response, weights};

const RUNTIME: &str = include_str!("runtime.js");

pub fn module(contents: &Contents) -> String {
    let model = contents.model;
    let mut responses = Vec::new();
    for (target, own) in model.responses().iter().enumerate() {
        responses.push(response(own, contents.intervals.get(target)));
    }
    let ranges = model.ranges().iter();
    let ranges = ranges.map(|range| json!({ "low": range.low, "high": range.high, "hasMissing": range.has_missing }));
    let description = json!({
        "columns": contents.columns(),
        "targets": model.schema().targets,
        "level": contents.level,
        "ranges": ranges.collect::<Value>(),
        "testRows": contents.test_rows.to_json(),
        "largest": NumberTransform::LARGEST,
        "limit": NumberTransform::LIMIT,
        "furthest": Edge::FURTHEST,
        "leastGrowth": Growth::LEAST,
        "responses": responses,
    });
    // Only a string can hold this sign, and with it a name could end the script element of a page.
    let description = description.to_string().replace('<', "\\u003c");
    format!("{}\nconst MODEL = {description};\n\n{RUNTIME}", heading(contents))
}

fn heading(contents: &Contents) -> String {
    let mut functions = vec!["predict(row) gives a number, or for several targets an array."];
    if contents.level.is_some() {
        functions.push("estimate(row) gives { prediction, lower, upper, outside_range }.");
    }
    functions.push("test() gives the number of wrong answers on a few made-up rows.");
    legend::comment(contents, &functions, "A module for browsers and Node.js. It imports nothing.")
}

fn response(response: &Response, interval: Option<&Interval>) -> Value {
    let mut edges = Vec::new();
    for Edge { input, low, high, slope_below, slope_above, widening } in &response.edges {
        edges.push(json!({
            "input": input, "low": low, "high": high,
            "slopeBelow": slope_below, "slopeAbove": slope_above, "widening": widening,
        }));
    }
    let interval = interval.map(|&Interval { below, above, floor, ceiling }| {
        json!({
            "spread": ensemble(&response.spread),
            "growth": { "center": response.growth.center, "slope": response.growth.slope },
            "below": below, "above": above, "floor": finite(floor), "ceiling": finite(ceiling),
        })
    });
    let limits = [response.limits.0, response.limits.1].map(finite);
    json!({ "mean": ensemble(&response.mean), "edges": edges, "limits": limits, "interval": interval })
}

fn ensemble(ensemble: &Ensemble) -> Value {
    let mut branches = Vec::new();
    for Branch { columns, members } in &ensemble.branches {
        branches.push(json!({
            "nFeatures": Branch::n_features(columns),
            "columns": columns.iter().map(column).collect::<Value>(),
            "members": members.iter().map(member).collect::<Value>(),
        }));
    }
    json!({ "offset": ensemble.offset, "branches": branches })
}

fn column(column: &ColumnTransform) -> Value {
    match column {
        ColumnTransform::Number(NumberTransform { fill, log_floor, center, scale, softness, knots, flags_missing }) => {
            json!({
                "fill": fill, "logFloor": log_floor, "center": center, "scale": scale, "softness": softness,
                "knots": knots, "flagsMissing": flags_missing,
            })
        }
        ColumnTransform::Category(CategoryTransform { indicated, effects, unknown }) => {
            json!({ "indicated": indicated, "effects": effects, "unknown": unknown })
        }
    }
}

fn member(Member { weight, target, learner }: &Member) -> Value {
    let TargetTransform { log_shift, center, spread, low, high } = *target;
    let learner = match learner {
        Learner::Network(network) => {
            let (sizes, values) = weights::flatten(network);
            let values = encode(values, f32::to_le_bytes);
            json!({ "kind": "network", "activation": network.activation(), "sizes": sizes, "values": values })
        }
        Learner::Centres(Centres { slopes, projection, places, weights, profile }) => {
            let lists =
                [slopes, projection, places, weights].map(|list| encode(list.iter().copied(), f32::to_le_bytes));
            json!({ "kind": "centres", "lists": lists, "profile": profile, "farthest": Centres::FARTHEST })
        }
        Learner::Forest(forest) => {
            let nodes = || forest.trees.iter().flatten();
            let splits = encode(nodes().map(|node| node.split()), u16::to_le_bytes);
            let values = encode(nodes().map(|node| node.value), f32::to_le_bytes);
            json!({ "kind": "forest", "splits": splits, "values": values })
        }
    };
    json!({
        "weight": weight, "logShift": log_shift, "center": center, "spread": spread,
        "low": finite(low), "high": finite(high), "learner": learner,
    })
}
