//! Finds columns and sheets by what the user calls them.

use std::collections::HashSet;

use crate::NameError;
use crate::cell::{key, tidy};

/// The name of a column that has none.
pub(crate) fn positional(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// A distinct, tidy name for each cell of a header.
pub(crate) fn distinct(header: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, cell): (usize, &String)| {
        let mut name = Some(tidy(cell)).filter(|name| !name.is_empty()).unwrap_or_else(|| positional(index));
        while !taken.insert(name.clone()) {
            name = format!("{name} ({})", positional(index));
        }
        name
    };
    header.iter().enumerate().map(name).collect()
}

/// By name, or else by 1-based number. `what` is "column" or "sheet".
pub(crate) fn find(names: &[String], wanted: &str, what: &'static str) -> Result<usize, NameError> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let number = wanted.trim().parse::<usize>().ok().filter(|number| (1..=names.len()).contains(number));
    let found = by_name(names, &keys, wanted)?.or(number.map(|number| number - 1));
    found.ok_or_else(|| NameError::Unknown { what, wanted: wanted.to_owned(), names: names.to_vec() })
}

/// The exact name wins, since `d` and `D` are often two diameters.
pub(crate) fn by_name(names: &[String], keys: &[String], wanted: &str) -> Result<Option<usize>, NameError> {
    let (exact, wanted_key) = (tidy(wanted), key(wanted));
    let matches: Vec<_> = (0..names.len()).filter(|&index| keys[index] == wanted_key).collect();
    match (matches.iter().find(|&&index| names[index] == exact), &matches[..]) {
        (Some(&index), _) | (None, &[index]) => Ok(Some(index)),
        (None, []) => Ok(None),
        (None, &[a, b, ..]) => {
            Err(NameError::Ambiguous { wanted: wanted.to_owned(), first: names[a].clone(), second: names[b].clone() })
        }
    }
}

/// Whether a name says that its column only counts or labels rows.
pub(crate) fn is_counter_name(name: &str) -> bool {
    const COUNTERS: &[&str] = &[
        "",
        "id",
        "idx",
        "index",
        "no",
        "nr",
        "num",
        "number",
        "row",
        "rownames",
        "run",
        "runorder",
        "stdorder",
        "obs",
        "observation",
        "sample",
        "serial",
        "sno",
        "slno",
        "srno",
        "trial",
        "test",
        "exp",
        "experiment",
        "specimen",
        "record",
        "case",
        "unnamed",
        "indexlevel",
    ];
    let is_marked = name.ends_with("ID") && name.contains(char::is_lowercase) || name.ends_with("Id");
    let name = key(name);
    let letters: String = name.chars().filter(|c| c.is_alphabetic()).collect();
    let stems = ["", "id", "no", "nr", "number", "index"].into_iter().filter_map(|end| letters.strip_suffix(end));
    let is_numeral = letters.is_empty() && name != "#";
    !is_numeral
        && (is_marked
            || name.ends_with("_id")
            || name.ends_with(" id")
            || stems.into_iter().any(|stem| COUNTERS.contains(&stem)))
}
