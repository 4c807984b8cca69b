//! Finds columns and sheets by what the user calls them.

use std::collections::HashSet;

use crate::cell::{key, tidy};
use crate::error::quoted;

const NAMES_LISTED: usize = 20;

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
pub(crate) fn find(names: &[String], wanted: &str, what: &str) -> Result<usize, String> {
    let keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    let number = wanted.trim().parse::<usize>().ok().filter(|number| (1..=names.len()).contains(number));
    let found = by_name(names, &keys, wanted)?.or(number.map(|number| number - 1));
    found.ok_or_else(|| format!("there is no {what} {}{}", quoted(wanted), hint(names, wanted, what)))
}

/// The exact name wins, since `d` and `D` are often two diameters.
pub(crate) fn by_name(names: &[String], keys: &[String], wanted: &str) -> Result<Option<usize>, String> {
    let (exact, wanted_key) = (tidy(wanted), key(wanted));
    let matches: Vec<_> = (0..names.len()).filter(|&index| keys[index] == wanted_key).collect();
    match (matches.iter().find(|&&index| names[index] == exact), &matches[..]) {
        (Some(&index), _) | (None, &[index]) => Ok(Some(index)),
        (None, []) => Ok(None),
        (None, &[a, b, ..]) => {
            Err(format!("{} could be {} or {}; write it exactly", quoted(wanted), quoted(&names[a]), quoted(&names[b])))
        }
    }
}

/// The nearest name if there is a near one, and what there is to choose from.
pub(crate) fn hint(names: &[String], wanted: &str, what: &str) -> String {
    let short = |name: &str| key(name).chars().take(100).collect::<String>();
    let wanted = short(wanted);
    let nearness = |name: &String| {
        let name = short(name);
        strsim::jaro_winkler(&name, &wanted).max(strsim::normalized_damerau_levenshtein(&name, &wanted) + 0.25)
    };
    let nearest = names.iter().rev().map(|name| (nearness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let guess = nearest
        .filter(|near| near.0 >= 0.75)
        .map_or(".".to_owned(), |near| format!("; did you mean {}?", quoted(near.1)));
    let listed: Vec<_> = names.iter().take(NAMES_LISTED).map(|name| quoted(name)).collect();
    let more =
        if names.len() > NAMES_LISTED { format!(" and {} more", names.len() - NAMES_LISTED) } else { String::new() };
    format!("{guess} The {what}s are {}{more}", listed.join(", "))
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
