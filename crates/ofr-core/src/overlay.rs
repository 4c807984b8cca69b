//! Reads RON over existing settings, so that a file need hold only the fields that it changes.

pub struct Overlay<'a, T>(pub &'a mut T);

/// Lets RON be read over the named fields of a struct, and over those of its `nested` ones.
macro_rules! overlay {
    ($target:ident: $($field:ident)*; nested: $($nested:ident)*) => {
        impl Overlay<'_, $target> {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field),)* $(stringify!($nested),)*];
        }

        impl<'de> serde::de::DeserializeSeed<'de> for Overlay<'_, $target> {
            type Value = ();

            fn deserialize<D: serde::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
                deserializer.deserialize_struct(stringify!($target), Self::FIELDS, self)
            }
        }

        impl<'de> serde::de::Visitor<'de> for Overlay<'_, $target> {
            type Value = ();

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("fields in parentheses, such as (seed: 1)")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
                // Names every field, so that a new one cannot be forgotten here.
                let $target { $($field,)* $($nested,)* } = self.0;
                while let Some(name) = map.next_key::<String>()? {
                    match name.as_str() {
                        $(stringify!($field) => *$field = map.next_value()?,)*
                        $(stringify!($nested) => map.next_value_seed(Overlay(&mut *$nested))?,)*
                        unknown => return Err(serde::de::Error::unknown_field(unknown, Self::FIELDS)),
                    }
                }
                Ok(())
            }
        }
    };
}

pub(crate) use overlay;
