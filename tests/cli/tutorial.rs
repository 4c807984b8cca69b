//! The tutorial's commands, as they stand in it.

use std::path::Path;
use std::process::Command;

use crate::harness::{Folder, column, csv, number};

#[test]
fn the_tutorial_ends_in_a_fast_setting_that_the_simulator_finds_round() {
    let blocks = include_str!("../../docs/tutorial.md").split("```sh\n").skip(1);
    let script: String = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    let (folder, programs) = (Folder::new(), Path::new(env!("CARGO_BIN_EXE_ofr")).parent().unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-eo", "pipefail", "-c", &script]).current_dir(folder.path(""));
    let done =
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    assert!(folder.read("grinding.c").contains("feed_velocity"));

    let runs = folder.read("runs.csv");
    let (feeds, roundness) = (column(&runs, "feed_velocity"), column(&runs, "hf_roundness"));
    let fastest = |n_runs| (0..n_runs).filter(|&run| roundness[run] <= 3.0).map(|run| feeds[run]).fold(0.0, f64::max);
    assert!(feeds.len() == 40 && fastest(40) > 1.1 * fastest(16), "{runs}");

    let answer = folder
        .json("suggest grinding.ofr --maximize feed_velocity --spec hf_roundness=..3 --levels blade_angle=20,30,40");
    let (header, chosen) = (runs.lines().next().unwrap(), &answer["choices"][0]["inputs"]);
    let row = header.split(',').map(|name| chosen[name].as_f64().unwrap_or(column(&runs, name)[0]));
    folder.write("chosen.csv", csv(header, [row]));
    let confirmed = column(&folder.ofr("grinding simulate chosen.csv"), "hf_roundness")[0];
    assert!(confirmed <= 3.0 && number(&chosen["feed_velocity"]) > 0.25 * fastest(40), "{confirmed} µm at {answer}");
}
