//! The types that Parquet itself lacks, which Arrow's writers note in a file's metadata.

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{self, MessageHeaderRef, MessageRef, TypeRef};

/// What a column's values are, where the row reader does not say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    AsRead,
    Categories,
    Duration { ticks_per_second: f64 },
    NanosecondsSince1970,
    NanosecondsSinceMidnight,
}

pub(super) fn meanings(file: &FileMetaData) -> Vec<Meaning> {
    let noted = noted_meanings(file).unwrap_or_default();
    let mut meanings = Vec::new();
    for (column, field) in file.schema().get_fields().iter().enumerate() {
        meanings.push(match field.get_basic_info().logical_type_ref() {
            Some(LogicalType::Timestamp(stamp)) if stamp.unit == TimeUnit::NANOS => Meaning::NanosecondsSince1970,
            Some(LogicalType::Time(time)) if time.unit == TimeUnit::NANOS => Meaning::NanosecondsSinceMidnight,
            _ => noted.get(column).copied().unwrap_or(Meaning::AsRead),
        });
    }
    meanings
}

fn noted_meanings(file: &FileMetaData) -> Option<Vec<Meaning>> {
    let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
    let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
    // The message follows its length, which newer writers put after four bytes of ones.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let MessageHeaderRef::Schema(schema) = MessageRef::read_as_root(message).ok()?.header().ok()?? else { return None };
    let mut meanings = Vec::new();
    for field in schema.fields().ok()?? {
        let field = field.ok()?;
        meanings.push(match field.type_().ok()?? {
            TypeRef::Duration(duration) => Meaning::Duration {
                ticks_per_second: match duration.unit().ok()? {
                    ipc::TimeUnit::Second => 1.0,
                    ipc::TimeUnit::Millisecond => 1e3,
                    ipc::TimeUnit::Microsecond => 1e6,
                    ipc::TimeUnit::Nanosecond => 1e9,
                },
            },
            _ if field.dictionary().ok()?.is_some() => Meaning::Categories,
            _ => Meaning::AsRead,
        });
    }
    Some(meanings)
}
