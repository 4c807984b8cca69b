//! Damaged files give a sound dataset or an error.

use ofr_data::RowStream;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::*;

const PIECES: &[&str] = &[
    ",",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n",
    "\r",
    "\"",
    "y",
    "a",
    "1",
    "25",
    "234",
    ".",
    "-",
    "e",
    "#",
    "%",
    "€",
    "é",
    ":",
    "/",
    "NA",
    "Total",
    "2024-03-01",
    "sep=",
    "\0",
    "(",
    ")",
    "+",
    "pm",
];

fn check(bytes: &[u8]) {
    let (file, options) = (file(bytes), ReadOptions::default());
    let Ok(table) = Table::read(file.path(), &options) else { return };
    assert!(table.n_rows() * table.names().len() <= 1000 + bytes.len() * bytes.len());
    for target in ["y", "1"] {
        let Ok(found) = table.dataset(&Roles::target(target)) else { continue };
        assert!(found.target().iter().all(|value| value.is_finite()));
        assert!(found.inputs.iter().all(|value| !value.is_infinite()));
        assert_eq!(found.inputs.dim(), (table.n_rows() - found.rows_without_target, found.schema.inputs.len()));
        for chunk in RowStream::open(file.path(), &options, &found.schema).into_iter().flatten().flatten() {
            assert_eq!(chunk.inputs.nrows(), chunk.n_rows());
        }
    }
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn any_text(pieces in prop::collection::vec(select(PIECES), 0..40)) {
        check(pieces.concat().as_bytes());
    }

    #[test]
    fn edited_text(edits in prop::collection::vec((any::<Index>(), select(PIECES)), 1..5)) {
        let mut bytes = RUNS.as_bytes().to_vec();
        for (at, piece) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..=at, piece.bytes());
        }
        check(&bytes);
    }

    #[test]
    fn edited_binary_files(
        name in select(&["runs.xlsx", "runs.parquet", "runs.parquet"][..]),
        edits in prop::collection::vec(any::<(Index, u8)>(), 1..4),
        cut in prop::option::weighted(0.1, any::<Index>()),
    ) {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        check(&bytes[..cut.map_or(bytes.len(), |cut| cut.index(bytes.len()))]);
    }
}
