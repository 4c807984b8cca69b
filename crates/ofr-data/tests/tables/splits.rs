//! Splits divide the rows and leak nothing.

use std::collections::BTreeSet;

use ndarray::Array2;
use ofr_data::{Split, Splitter};
use proptest::prelude::*;

use crate::*;

fn with_settings(settings: impl Iterator<Item = u32>) -> Dataset {
    let values: Vec<_> = settings.map(f64::from).collect();
    Dataset::from_arrays(Array2::from_shape_vec((values.len(), 1), values.clone()).unwrap(), values).unwrap()
}

fn is_apart(split: &Split, label: impl Fn(usize) -> u32) -> bool {
    let tested: BTreeSet<_> = split.test.iter().map(|&row| label(row)).collect();
    let sides_are_sound = [&split.train, &split.test].iter().all(|side| !side.is_empty() && side.is_sorted());
    sides_are_sound && split.train.iter().all(|&row| !tested.contains(&label(row)))
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a Vec<usize>>) -> Vec<usize> {
    let mut rows: Vec<_> = parts.into_iter().flatten().copied().collect();
    rows.sort_unstable();
    rows
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn splits_partition_the_rows(
        cells in prop::collection::vec((0..200_u32, 0..40_u32, any::<bool>()), 1..80),
        grouped: bool, timed: bool, k in 2..6_usize, share in 0.01..0.99, seed: u64,
    ) {
        let mut data = with_settings(cells.iter().map(|cell| cell.0));
        data.groups = grouped.then(|| cells.iter().map(|cell| cell.1).collect());
        let time = |row: usize| cells[row].0 / 3;
        data.times = timed.then(|| (0..cells.len()).map(|row| f64::from(time(row))).collect());
        let rows: Vec<_> = (0..cells.len()).filter(|&row| cells[row].2).collect();
        let splitter = Splitter::new(&data);
        let (held, folds) = (splitter.hold_out(&rows, share, seed), splitter.folds(&rows, k, seed));
        prop_assert_eq!(held.is_ok(), splitter.n_units(&rows) >= 2);
        prop_assert_eq!(folds.is_ok(), splitter.n_units(&rows) >= k + usize::from(timed));
        for split in held.iter().chain(folds.iter().flatten()) {
            prop_assert!(is_apart(split, |row| cells[row].0));
            prop_assert!(!grouped || is_apart(split, |row| cells[row].1));
            if timed {
                prop_assert!(split.train.iter().all(|&a| split.test.iter().all(|&b| time(a) < time(b))));
            } else {
                prop_assert_eq!(&joined([&split.train, &split.test]), &rows);
            }
        }
        if let (Ok(held), false) = (&held, timed && grouped) {
            prop_assert_eq!(&joined([&held.train, &held.test]), &rows);
        }
        if let (Ok(folds), false) = (&folds, timed) {
            prop_assert_eq!(&joined(folds.iter().map(|fold| &fold.test)), &rows);
        }
    }
}

#[test]
fn no_lot_is_on_both_sides_of_an_inner_split() {
    let mut data = with_settings(0..300);
    data.groups = Some((0..300).map(|row| row / 10).collect());
    let splitter = Splitter::new(&data);
    let outer = splitter.hold_out(&data.source_rows, 0.2, 1).unwrap();
    assert_eq!(outer.test.len(), 60);
    for fold in splitter.folds(&outer.train, 4, 2).unwrap() {
        assert!(is_apart(&fold, |row| row as u32 / 10));
        assert_eq!(fold.test.len(), 60);
    }
}

#[test]
fn time_tests_on_the_latest_rows() {
    let mut data = with_settings((0..12).map(|row| row % 2));
    data.times = Some((0..12).map(f64::from).collect());
    let splitter = Splitter::new(&data);
    assert_eq!(splitter.hold_out(&data.source_rows, 0.25, 0).unwrap().test, [9, 10, 11]);
    let folds = splitter.folds(&data.source_rows, 3, 0).unwrap();
    assert_eq!(folds[1], Split { train: (0..6).collect(), test: vec![6, 7, 8] });
}

#[test]
fn few_settings_state_the_minimum() {
    let data = with_settings((0..90).map(|row| row % 3));
    assert_refused(Splitter::new(&data).folds(&data.source_rows, 5, 0), &["there are 3", "minimum is 5"]);
}

#[test]
fn the_seed_alone_decides() {
    let (rows, splitter) = ((0..100).collect::<Vec<_>>(), Splitter::ungrouped(100));
    let held = |seed| splitter.hold_out(&rows, 0.15, seed).unwrap().test;
    assert_eq!((held(1).len(), held(1) == held(1), held(1) == held(2)), (15, true, false));
    let sample = splitter.sample(&rows, 10, 1);
    assert!(sample.len() == 10 && sample.is_sorted() && sample != splitter.sample(&rows, 10, 2));
}
