//! A run that is cut short goes on, and ends as an undisturbed one does.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rand::RngExt;

use crate::harness::{Folder, rng};

const FITS: [&str; 2] = [
    "fit t.csv --target y --generations 2 --threads 1 --out m.ofr",
    "fit t.csv --target y --preset thesis-3 --population 10 --generations 5 --epochs 600 --threads 1 --out m.ofr",
];

fn checkpoints(folder: &Folder) -> Vec<String> {
    folder.files().into_iter().filter(|name| name.ends_with(".checkpoint")).collect()
}

/// Starts `fit`, and returns once it has recorded more work or has ended.
fn under_way(folder: &Folder, fit: &str) -> Child {
    let size = |name: &String| folder.path(name).metadata().map_or(0, |file| file.len());
    let recorded = || checkpoints(folder).iter().map(size).sum::<u64>();
    let before = recorded();
    let mut child = folder.command(fit).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while recorded() <= before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn a_run_killed_at_random_moments_ends_with_the_same_bytes() {
    let mut rng = rng();
    for fit in FITS {
        let (calm, killed) = (Folder::with_t(), Folder::with_t());
        let expected = calm.json(fit);
        for _ in 0..4 {
            let mut child = under_way(&killed, fit);
            std::thread::sleep(Duration::from_millis(rng.random_range(0..60)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        let (output, notices) = killed.exits(0, &format!("{fit} --json"));
        let resumed: serde_json::Value = serde_json::from_str(&output).unwrap();
        assert!(notices.contains("going on after"), "{notices}");
        assert!(["history", "evaluations", "epochs_trained"].iter().all(|key| resumed[key] == expected[key]));
        assert!(killed.read("m.ofr") == calm.read("m.ofr") && killed.files() == calm.files());
    }
}

#[test]
fn ctrl_c_keeps_the_old_model_and_a_checkpoint_that_other_settings_leave_alone() {
    let folder = Folder::with_t();
    folder.write("m.ofr", "old");
    let child = under_way(&folder, FITS[0]);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!((child.wait_with_output().unwrap().status.code(), folder.read("m.ofr")), (Some(130), "old".into()));

    let saved = |name: &String| (name.clone(), std::fs::read(folder.path(name)).unwrap());
    let before: Vec<_> = checkpoints(&folder).iter().map(saved).collect();
    let (_, notices) = folder.exits(0, &format!("{} --seed 1 --preset quick", FITS[0]));
    assert!(!notices.contains("going on") && before.len() == 1);
    assert!(checkpoints(&folder).iter().map(saved).eq(before));
}
