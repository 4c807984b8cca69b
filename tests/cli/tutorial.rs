//! The tutorial's commands, as they stand in it.

use std::path::Path;
use std::process::Command;

use crate::harness::{Folder, column, csv};

#[test]
fn the_tutorial_ends_in_a_setting_that_the_simulator_finds_round() {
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
    let roundness = column(&runs, "hf_roundness");
    let roundest = |n_runs| roundness[..n_runs].iter().copied().fold(f64::MAX, f64::min);
    assert!(roundness.len() == 40 && roundest(40) < 0.8 * roundest(16), "{runs}");

    let answer = folder.json("suggest grinding.ofr --minimize --spec hf_roundness=..2 --levels blade_angle=20,30,40");
    let (header, chosen) = (runs.lines().next().unwrap(), &answer["choices"][0]["inputs"]);
    let row = header.split(',').map(|name| chosen[name].as_f64().unwrap_or(column(&runs, name)[0]));
    folder.write("chosen.csv", csv(header, [row]));
    let confirmed = column(&folder.ofr("grinding simulate chosen.csv"), "hf_roundness")[0];
    assert!(confirmed < roundest(16), "{confirmed} µm at {answer}");
}
