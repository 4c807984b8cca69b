//! Builds a model by hand that has every part a model can have, and saves it: `every_part FILE`.
//!
//! No single fit gives all of them, so the exports are tested on this one.

use ofr_data::Schema;
use ofr_data::transform::{ColumnTransform, TargetTransform};
use ofr_model::{Branch, Calibration, Centres, Edge, Ensemble, Error, Forest, Growth, Learner, Model, Node, Response};

/// Networks with logarithms, ramps, effects and a bent target, on feed, clock, heat, tool and lot.
const NETWORKS: &[u8] = include_bytes!("../tests/fixtures/every-transform.ofr");

fn main() -> Result<(), Error> {
    model()?.save(std::env::args().nth(1).expect("name the file to write").as_ref())
}

/// Its three targets are a blend of all kinds of member, trees alone, and a straight line with no member.
pub fn model() -> Result<Model, Error> {
    let fitted = Model::from_bytes(NETWORKS)?;
    let plain = &fitted.responses()[0];
    let mut columns = plain.mean.branches[0].columns.clone();
    // Trees take no logarithms, whose last digit depends on the runtime.
    for column in &mut columns {
        if let ColumnTransform::Number(number) = column
            && number.log_floor.take().is_some()
        {
            (number.center, number.scale) = (number.fill, number.scale / number.fill);
        }
    }
    let trees = |seed, depth, center| trees(&columns, seed, depth, center);
    let centres = centres(&plain.mean.branches[0].columns);
    let clock = fitted.ranges()[1].low;
    let edges = vec![
        Edge { input: 0, low: 0.5, high: 20.0, slope_below: 30.0, slope_above: -2.0, widening: 0.7 },
        Edge { input: 1, low: clock + 0.1, high: clock + 0.8, slope_below: 4.0, slope_above: 9.0, widening: 2.0 },
        Edge { input: 2, low: 0.1, high: 0.4, slope_below: -3.0, slope_above: 5.0, widening: 0.3 },
    ];
    let steps = |size: f64| (1..=99).map(|rank| size * f64::from(rank)).collect();
    let calibration = Calibration { below: steps(0.01), above: steps(0.03), n_errors: 99, floor: 6.0, ceiling: 50.0 };
    let blend = Response {
        mean: Ensemble::blend(1.0, [(0.7, &plain.mean), (0.3, &trees(1, 12, 20.0)), (0.4, &centres)]),
        spread: Ensemble::blend(0.5, [(0.1, &plain.mean), (0.2, &trees(2, 3, 20.0)), (0.02, &centres)]),
        growth: Growth { center: 25.0, slope: 0.05 },
        edges: edges.clone(),
        limits: (4.0, 60.0),
        calibration: calibration.clone(),
        ..plain.clone()
    };
    let forest = Response {
        mean: Ensemble::blend(0.0, [(1.0, &trees(3, 30, -5.0)), (1.0, &trees(4, 0, 0.0))]),
        ..plain.clone()
    };
    let line = Response { mean: Ensemble::constant(12.0), edges: edges[1..].to_vec(), calibration, ..plain.clone() };
    let targets = ["y", "</script> */ trees", "line"].map(str::to_owned).into();
    Model::new(Schema { targets, ..fitted.schema().clone() }, fitted.support().clone(), vec![blend, forest, line])
}

/// Random trees, each with one path of the full `depth`.
fn trees(columns: &[ColumnTransform], seed: u64, depth: usize, center: f64) -> Ensemble {
    let mut draws = Draws(seed);
    let mut trees = Vec::new();
    for _ in 0..6 {
        let (mut tree, mut depths) = (Vec::new(), vec![0]);
        while let Some(&own) = depths.get(tree.len()) {
            let is_last = tree.len() + 1 == depths.len();
            if own < depth && (is_last || own < 3 || draws.share() < 0.45) {
                let feature = (draws.share() * Branch::n_features(columns) as f32) as u32;
                // Half of the thresholds are 0, which many features equal exactly.
                let value = (2.0 * draws.share() - 1.0).max(0.0);
                tree.push(Node { feature, value, left: depths.len() as u32 });
                depths.extend([own + 1; 2]);
            } else {
                tree.push(Node { feature: 0, value: draws.share() - 0.5, left: 0 });
            }
        }
        trees.push(tree);
    }
    let target = TargetTransform { center, spread: 5.0, ..TargetTransform::RAW };
    Ensemble::of(columns.to_vec(), target, Learner::Forest(Forest { trees }))
}

fn centres(columns: &[ColumnTransform]) -> Ensemble {
    let (n_features, n_axes, n_centres, mut draws) = (Branch::n_features(columns), 3, 20, Draws(5));
    let mut random = |count: usize| (0..count).map(|_| draws.share() - 0.5).collect();
    let centres = Centres {
        slopes: random(n_features),
        projection: random(n_axes * n_features),
        places: random(n_centres * n_axes),
        weights: random(n_centres),
        profile: [1.0, 0.8, 0.3, 0.1],
    };
    let target = TargetTransform { spread: 3.0, low: -20.0, high: 20.0, ..TargetTransform::RAW };
    Ensemble::of(columns.to_vec(), target, Learner::Centres(centres))
}

/// Knuth's linear congruential generator.
struct Draws(u64);

impl Draws {
    /// At least 0 and less than 1.
    fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 54) as f32 / 1024.0
    }
}
