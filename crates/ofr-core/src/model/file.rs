//! The model file: a line with the format's name, version and checksum, then JSON. See docs/formats.md.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use ofr_data::transform::ColumnTransform;
use ofr_data::{ColumnKind, InputColumn};
use xxhash_rust::xxh3::xxh3_64;

use super::{Branch, Model, Parts};
use crate::Error;

const NAME: &str = "ofr-model";
const VERSION: u32 = 1;

impl Model {
    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = serde_json::to_string(&self.0).expect("a model is plain data");
        format!("{NAME} {VERSION} {:016x}\n{body}\n", xxh3_64(body.as_bytes())).into_bytes()
    }

    /// The model in the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |why: &str| Error::Model(format!("the model is damaged ({why}); restore a copy or fit it again"));
        if !bytes.starts_with(NAME.as_bytes()) {
            return Err(Error::Model("this is no model file; `ofr fit` makes one".to_owned()));
        }
        let (header, body) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
        let header = String::from_utf8_lossy(header);
        let mut words = header.split_whitespace().skip(1);
        match words.next().and_then(|word| word.parse().ok()) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                let newer = format!("the model has format version {version}, and this ofr reads up to {VERSION}");
                return Err(Error::Model(newer + "; upgrade ofr"));
            }
            _ => return Err(damaged("it has no version")),
        }
        // Trimmed, so that a change of line endings does no harm.
        let body = body.trim_ascii();
        if words.next() != Some(&format!("{:016x}", xxh3_64(body))) {
            return Err(damaged("its checksum does not match"));
        }
        let parts: Parts = serde_json::from_slice(body).map_err(|error| damaged(&error.to_string()))?;
        if parts.fit_together() { Ok(Self(parts)) } else { Err(damaged("its parts do not fit together")) }
    }

    /// Saves it beside `path` and renames it into place.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        crate::save(path, &self.to_bytes())
    }

    /// Opens a saved model.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
        let mut bytes = Vec::new();
        // A huge table given in the model's place is refused without being read.
        if file.fill_buf().map_err(Error::reading(path))?.starts_with(NAME.as_bytes()) {
            file.read_to_end(&mut bytes).map_err(Error::reading(path))?;
        }
        Self::from_bytes(&bytes).map_err(|error| Error::Model(format!("{}: {error}", path.display())))
    }

    /// Whether `path` is a regular file that begins as a model does.
    pub fn is_saved_at(path: &Path) -> bool {
        let mut start = [0; NAME.len()];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == NAME.as_bytes()
    }
}

impl Parts {
    fn fit_together(&self) -> bool {
        let n_inputs = self.schema.inputs.len();
        let is_sound = |Branch { columns, members }: &Branch| {
            let is_consistent = |(column, input): (&ColumnTransform, &InputColumn)| match (column, &input.kind) {
                (ColumnTransform::Number(_), _) => true,
                (ColumnTransform::Category(category), ColumnKind::Category { levels }) => {
                    category.is_consistent() && category.n_codes() <= levels.len().max(1)
                }
                (ColumnTransform::Category(_), _) => false,
            };
            columns.len() == n_inputs
                && columns.iter().zip(&self.schema.inputs).all(is_consistent)
                && !members.is_empty()
                && members.iter().all(|member| member.network.n_inputs() == Branch::n_features(columns))
        };
        let branches = &self.ensemble.branches;
        [self.summary.multipliers.len(), self.summary.importance.len()] == [n_inputs; 2]
            && self.support.fits(n_inputs)
            && !branches.is_empty()
            && branches.iter().all(is_sound)
    }
}

/// A network as its layers' sizes and its weights in base 64.
pub(super) mod network {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use ndarray::Array2;
    use ofr_nn::{Activation, Layer, Mlp};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    #[derive(Serialize, Deserialize)]
    struct Stored {
        activation: Activation,
        sizes: Vec<u32>,
        weights: String,
    }

    pub fn serialize<S: Serializer>(network: &Mlp, serializer: S) -> Result<S::Ok, S::Error> {
        let layers = network.layers();
        let sizes = [network.n_inputs()].into_iter().chain(layers.iter().map(|layer| layer.biases.len()));
        let values = layers.iter().flat_map(|layer| layer.weights.iter().chain(&layer.biases));
        let weights = BASE64_STANDARD.encode(values.flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        Stored { activation: network.activation(), sizes: sizes.map(|size| size as u32).collect(), weights }
            .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mlp, D::Error> {
        let Stored { activation, sizes, weights } = Stored::deserialize(deserializer)?;
        let bytes = BASE64_STANDARD.decode(weights).map_err(D::Error::custom)?;
        let n_values: u128 = sizes.windows(2).map(|pair| (u128::from(pair[0]) + 1) * u128::from(pair[1])).sum();
        if 4 * n_values != bytes.len() as u128 || sizes.contains(&0) {
            return Err(D::Error::custom("a network's sizes do not match its weights"));
        }
        let mut values = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let layer = |pair: &[u32]| {
            let shape = (pair[0] as usize, pair[1] as usize);
            let weights = Array2::from_shape_simple_fn(shape, || values.next().unwrap_or_default());
            Layer { weights, biases: values.by_ref().take(shape.1).collect() }
        };
        Mlp::new(&sizes.windows(2).map(layer).collect::<Vec<_>>(), activation).map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;
    use crate::{Goal, Request};

    const FIXTURE: &str = include_str!("../../tests/fixtures/version-1.ofr");

    fn values(value: &Value, pointer: String, pointers: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .take(3)
                    .for_each(|(at, item)| values(item, format!("{pointer}/{at}"), pointers));
            }
            Value::Object(map) => map.iter().for_each(|(key, item)| values(item, format!("{pointer}/{key}"), pointers)),
            _ => {}
        }
        pointers.push(pointer);
    }

    #[test]
    fn a_file_of_version_1_opens_and_predicts_as_it_always_did() {
        let model = Model::from_bytes(FIXTURE.as_bytes()).unwrap();
        let rows = ndarray::array![[0.1, 200.0, 0.0], [0.25, f64::NAN, 1.0], [9.0, -1.0, f64::NAN]];
        let predictions = model.predict(rows.view()).unwrap();
        for (prediction, pinned) in predictions.into_iter().zip([0.693_797_8, 2.092_727, 4.8957]) {
            assert!((prediction - pinned).abs() < 1e-5, "{prediction} against {pinned}");
        }
        assert_eq!(model.outside_range(rows.view()).unwrap(), [false, false, true]);
        assert!((model.interval(0.9).unwrap().around(1.0).1 - 1.095).abs() < 1e-5);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn a_changed_byte_or_a_cut_is_refused(at in 0..FIXTURE.len() - 1, byte in 33_u8..) {
            let mut bytes = FIXTURE.as_bytes().to_vec();
            prop_assert!(Model::from_bytes(&bytes[..at]).is_err());
            prop_assume!(bytes[at] != byte);
            bytes[at] = byte;
            prop_assert!(Model::from_bytes(&bytes).is_err());
        }

        #[test]
        fn a_changed_value_with_a_right_checksum_is_refused_or_usable(
            which: prop::sample::Index,
            new in prop::sample::select(vec!["[]", "0", "-1e308", "4294967295", "[4294967295, 0, 1]", "null", "\"\""]),
        ) {
            let mut body: Value = serde_json::from_str(FIXTURE.split_once('\n').unwrap().1).unwrap();
            let mut pointers = Vec::new();
            values(&body, String::new(), &mut pointers);
            let pointer: &String = which.get(&pointers);
            *body.pointer_mut(pointer).unwrap() = serde_json::from_str(new).unwrap();
            let body = body.to_string();
            let file = format!("{NAME} 1 {:016x}\n{body}", xxh3_64(body.as_bytes()));
            if let Ok(model) = Model::from_bytes(file.as_bytes()) {
                let rows = Array2::ones((2, model.schema().inputs.len()));
                prop_assert_eq!(model.predict(rows.view()).unwrap().len(), 2);
                prop_assert!(!model.to_onnx().is_empty() && !model.to_c().is_empty());
                if pointer.starts_with("/support") {
                    let _ = model.suggest(&Request { count: 1, ..Request::new(Goal::Minimize) });
                }
                let _ = model.interval(0.9).map(|interval| interval.around(1.0));
            }
        }
    }
}
