//! Reads RON over existing settings, so that a file need hold only the fields that it changes.

use std::fmt;

use ofr_nn::Recipe;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::Settings;

pub struct Overlay<'a, T>(pub &'a mut T);

macro_rules! overlay {
    ($target:ident: $($field:ident)*; nested: $($nested:ident)*) => {
        impl Overlay<'_, $target> {
            const FIELDS: &'static [&'static str] = &[$(stringify!($field),)* $(stringify!($nested),)*];
        }

        impl<'de> DeserializeSeed<'de> for Overlay<'_, $target> {
            type Value = ();

            fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
                deserializer.deserialize_struct(stringify!($target), Self::FIELDS, self)
            }
        }

        impl<'de> Visitor<'de> for Overlay<'_, $target> {
            type Value = ();

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("fields in parentheses, such as (seed: 1)")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
                // Names every field, so that a new one cannot be forgotten here.
                let $target { $($field,)* $($nested,)* } = self.0;
                while let Some(name) = map.next_key::<String>()? {
                    match name.as_str() {
                        $(stringify!($field) => *$field = map.next_value()?,)*
                        $(stringify!($nested) => map.next_value_seed(Overlay(&mut *$nested))?,)*
                        unknown => return Err(A::Error::unknown_field(unknown, Self::FIELDS)),
                    }
                }
                Ok(())
            }
        }
    };
}

overlay!(Settings: search seed order scaling rescale kernel trees few_rows population children generations patience folds validation_rows search_rows budget
    networks held_out max_parameters; nested: recipe);
overlay!(Recipe: input_layer hidden activation init loss batch_size length rate schedule betas epsilon weight_decay
    precondition averaging validation_loss patience keep; nested:);
