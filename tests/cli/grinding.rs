//! The grinding commands.

use crate::harness::{Folder, column};

const DATASET: &str = include_str!("../../datasets/grinding.csv");

fn with_parts() -> Folder {
    let folder = Folder::new();
    folder.ofr("grinding generate --rows 6 --out parts.csv");
    folder
}

#[test]
fn the_dataset_comes_from_generate_and_simulate_repeats_it() {
    let folder = with_parts();
    let parts = folder.read("parts.csv");
    assert!(parts.lines().count() == 7 && DATASET.starts_with(&parts), "{parts}");
    let simulated = folder.ofr("grinding simulate parts.csv --threads 1");
    assert_eq!(column(&simulated, "hf_roundness"), column(&parts, "roundness"));
    assert_eq!(column(&simulated, "lf_roundness"), column(&parts, "lf_roundness"));
    assert!(!folder.ofr("grinding simulate parts.csv --low-fidelity-only").contains("hf_roundness"));
}

#[test]
fn lobes_name_the_least_stable_one() {
    let lobes = with_parts().ofr("grinding lobes parts.csv");
    assert!(column(&lobes, "hf_lobes").iter().all(|lobes| (2.0..=50.0).contains(lobes)));
    let is_stable = lobes.lines().skip(1).map(|line| line.ends_with("true"));
    assert!(is_stable.eq(column(&lobes, "hf_growth").iter().map(|&growth| growth <= 0.0)));
}

#[test]
fn a_machine_file_changes_the_result_and_an_impossible_row_is_named() {
    let folder = with_parts();
    let roundness = |option| column(&folder.ofr(&format!("grinding simulate parts.csv {option}")), "hf_roundness");
    folder.write("m.ron", "(spark_out_revolutions: 10)");
    assert_ne!(roundness("--machine m.ron"), roundness(""));
    folder.write("m.ron", "(spark_out: 10)");
    folder.refuses("grinding simulate parts.csv --machine m.ron", &["m.ron", "spark_out"]);

    folder.write("parts.csv", folder.read("parts.csv") + "10,30,-1,20,50,20,400,300,20,20000,1,400,0,0\n");
    folder.refuses("grinding simulate parts.csv --out out.csv", &["parts.csv", "row 7", "feed_velocity"]);
}
