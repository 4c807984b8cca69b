//! Converts between a format's own structs and the working types, so that no refactoring can change a format.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

/// Is what a file holds of a `W`.
pub trait Stores<W> {
    fn store(working: &W) -> Self;
    fn load(self) -> W;
}

/// Declares a struct or a plain enum of the file, with the same fields or variants as a working type. Once the two
/// differ it no longer compiles, and the conversion must be written out.
macro_rules! stored {
    (struct $name:ident for $working:path { $($field:ident: $kind:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name { $(pub $field: $kind),* }

        impl Stores<$working> for $name {
            fn store(working: &$working) -> Self {
                Self { $($field: Stores::store(&working.$field)),* }
            }

            fn load(self) -> $working {
                $working { $($field: self.$field.load()),* }
            }
        }
    };
    ($(#[$attribute:meta])* enum $name:ident for $working:ty { $($variant:ident),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $name { $($variant),* }

        impl Stores<$working> for $name {
            fn store(working: &$working) -> Self {
                type Working = $working;
                match working { $(Working::$variant => Self::$variant),* }
            }

            fn load(self) -> $working {
                match self { $(Self::$variant => <$working>::$variant),* }
            }
        }
    };
}
pub(super) use stored;

macro_rules! stored_as_they_are {
    ($($kind:ty),*) => {$(
        impl Stores<$kind> for $kind {
            fn store(working: &$kind) -> Self {
                working.clone()
            }

            fn load(self) -> $kind {
                self
            }
        }
    )*};
}
stored_as_they_are!(bool, u32, u64, usize, f32, f64, (f64, f64), [f64; 4], String);

impl<W, S: Stores<W>> Stores<Vec<W>> for Vec<S> {
    fn store(working: &Vec<W>) -> Self {
        working.iter().map(S::store).collect()
    }

    fn load(self) -> Vec<W> {
        self.into_iter().map(S::load).collect()
    }
}

impl<W, S: Stores<W>> Stores<BTreeMap<String, W>> for BTreeMap<String, S> {
    fn store(working: &BTreeMap<String, W>) -> Self {
        working.iter().map(|(name, value)| (name.clone(), S::store(value))).collect()
    }

    fn load(self) -> BTreeMap<String, W> {
        self.into_iter().map(|(name, value)| (name, value.load())).collect()
    }
}

impl<W, S: Stores<W>> Stores<Option<W>> for Option<S> {
    fn store(working: &Option<W>) -> Self {
        working.as_ref().map(S::store)
    }

    fn load(self) -> Option<W> {
        self.map(S::load)
    }
}

impl<W, S: Stores<W>> Stores<[W; 2]> for [S; 2] {
    fn store(working: &[W; 2]) -> Self {
        working.each_ref().map(S::store)
    }

    fn load(self) -> [W; 2] {
        self.map(S::load)
    }
}

/// Base 64 of the bytes of `values`, each little-endian.
pub fn encode<T, const N: usize>(values: impl IntoIterator<Item = T>, bytes: fn(T) -> [u8; N]) -> String {
    BASE64_STANDARD.encode(values.into_iter().flat_map(bytes).collect::<Vec<_>>())
}

/// The values that [`encode`] gave `text` for.
pub fn decode<T, const N: usize>(text: &str, value: fn([u8; N]) -> T) -> Result<Vec<T>, String> {
    let bytes = BASE64_STANDARD.decode(text).map_err(|error| error.to_string())?;
    match bytes.as_chunks() {
        (whole, []) => Ok(whole.iter().copied().map(value).collect()),
        _ => Err("a list of numbers is cut".to_owned()),
    }
}
