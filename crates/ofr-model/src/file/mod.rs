//! The model file: a line with the format's name, version and checksum, then JSON. See docs/formats.md.

mod common;
mod stored;
mod v1;
mod v2;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use ofr_data::FileError;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Error;
use crate::model::Model;
pub(crate) use stored::encode;

const NAME: &str = "ofr-model";
const VERSION: u32 = 2;

impl Model {
    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = serde_json::to_string(&v2::File::store(self)).expect("a model is plain data");
        format!("{NAME} {VERSION} {:016x}\n{body}\n", xxh3_64(body.as_bytes())).into_bytes()
    }

    /// The model in the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.starts_with(NAME.as_bytes()) {
            return Err(Error::NoModel);
        }
        let (header, body) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
        let header = String::from_utf8_lossy(header);
        let mut words = header.split_whitespace().skip(1);
        let (version, checksum) = (words.next().and_then(|word| word.parse().ok()), words.next());
        match version {
            Some(1) => parse::<v1::File>(body, checksum)?.load(),
            Some(2) => parse::<v2::File>(body, checksum)?.load(),
            Some(found) if found > VERSION => Err(Error::Newer { found, known: VERSION }),
            _ => Err(Error::Damaged("it has no version".to_owned())),
        }
    }

    /// Saves it beside `path` and renames it into place.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(ofr_data::save(path, &self.to_bytes())?)
    }

    /// Opens a saved model.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut file = BufReader::new(File::open(path).map_err(FileError::reading(path))?);
        let mut bytes = Vec::new();
        // A huge table given in the model's place is refused without being read.
        if file.fill_buf().map_err(FileError::reading(path))?.starts_with(NAME.as_bytes()) {
            file.read_to_end(&mut bytes).map_err(FileError::reading(path))?;
        }
        Self::from_bytes(&bytes).map_err(|problem| Error::InFile { path: path.to_owned(), problem: Box::new(problem) })
    }

    /// Whether `path` is a regular file that begins as a model does.
    pub fn is_saved_at(path: &Path) -> bool {
        let mut start = [0; NAME.len()];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == NAME.as_bytes()
    }
}

fn parse<F: DeserializeOwned>(body: &[u8], checksum: Option<&str>) -> Result<F, Error> {
    // Trimmed, so that a change of line endings does no harm.
    let body = body.trim_ascii();
    if checksum != Some(&format!("{:016x}", xxh3_64(body))) {
        return Err(Error::Damaged("its checksum does not match".to_owned()));
    }
    serde_json::from_slice(body).map_err(|error| Error::Damaged(error.to_string()))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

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
        let estimate = model.estimate(rows.view(), 0.9).unwrap()[0];
        assert!((estimate.upper - estimate.prediction - 0.095).abs() < 1e-5);
        assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap(), model);
    }

    #[test]
    fn a_file_of_version_2_opens_whole_and_gives_its_pinned_intervals() {
        let bytes = include_bytes!("../../tests/fixtures/version-2.ofr");
        let model = Model::from_bytes(bytes).unwrap();
        let estimates = model.estimate(ndarray::array![[0.1, 200.0, 0.0], [0.9, f64::NAN, 2.0]].view(), 0.9).unwrap();
        let pinned = [
            [0.90109, 0.29988, 1.46951],
            [30.01713, 28.20006, 31.83502],
            [3.70147, 1.97241, 5.33625],
            [34.16033, 31.12833, 37.1937],
        ];
        for (own, pinned) in estimates.into_iter().zip(pinned) {
            assert!(ofr_data::rmse(&[own.prediction, own.lower, own.upper], &pinned) < 1e-5, "{own:?}");
        }
        assert_eq!(model.to_bytes().trim_ascii(), bytes.trim_ascii());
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
                let _ = model.estimate(rows.view(), 0.9);
            }
        }
    }
}
