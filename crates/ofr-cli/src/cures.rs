//! The libraries' cures, as flags.

use ofr_data::{Cure, Notice, with_cures};

/// The chain of causes, and the flags that would mend it.
pub fn explained(error: &anyhow::Error) -> String {
    let cures = if let Some(error) = error.downcast_ref::<ofr_data::Error>() {
        error.cures()
    } else if let Some(error) = error.downcast_ref::<ofr_core::Error>() {
        error.cures()
    } else {
        &[]
    };
    with_cures(format_args!("{error:#}"), cures, flag)
}

/// Each notice with the flag that undoes it.
pub fn worded(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.worded(flag)).collect()
}

fn flag(cure: &Cure) -> Option<String> {
    Some(match cure {
        Cure::Missing(text) => format!("--missing {text:?}"),
        Cure::KeepFarValues => "--missing \"\"".to_owned(),
        Cure::Category(column) => format!("--category {column:?}"),
        Cure::Ignore(column) => format!("--ignore {column:?}"),
        Cure::Group(column) => format!("--group {column:?}"),
        Cure::Decimal => "--decimal comma or --decimal point".to_owned(),
        Cure::Dates(order) => format!("--dates {}", order.name()),
        Cure::Separator => "--separator".to_owned(),
        Cure::Encoding => "--encoding NAME".to_owned(),
        Cure::Sheet => "--sheet NAME".to_owned(),
        Cure::HeaderLine(line) => format!("--header-line {line}"),
        Cure::NoHeader => "--no-header".to_owned(),
        Cure::MoreParameters => "--max-parameters".to_owned(),
        Cure::MoreTime => "--time-limit".to_owned(),
    })
}
