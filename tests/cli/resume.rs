//! A run that is cut short goes on, and ends as an undisturbed one does.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rand::RngExt;

use crate::harness::{Folder, QUICK, rng};

const FITS: [&str; 2] = [
    "fit t.csv --target y --generations 2 --threads 1 --out m.ofr",
    "fit t.csv --target y --preset thesis-3 --population 10 --generations 5 --epochs 600 --threads 1 --out m.ofr",
];

fn checkpoints(folder: &Folder) -> Vec<PathBuf> {
    let entries = [folder.path(""), folder.cache()].into_iter().flat_map(|place| place.read_dir()).flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "checkpoint")).collect()
}

/// Starts `command`, and returns once it has recorded more work or has ended.
fn under_way(folder: &Folder, mut command: Command) -> Child {
    let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
    let recorded = || checkpoints(folder).iter().map(size).sum::<u64>();
    let before = recorded();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while recorded() <= before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

/// Sends a signal, and gives the exit code.
fn after_signal(name: &str, child: Child) -> Option<i32> {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
    child.wait_with_output().unwrap().status.code()
}

#[test]
fn a_run_killed_at_random_moments_ends_with_the_same_bytes() {
    let mut rng = rng();
    for fit in FITS {
        let (calm, killed) = (Folder::with_t(), Folder::with_t());
        let expected = calm.json(fit);
        for _ in 0..4 {
            let mut child = under_way(&killed, killed.command(fit));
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
    let child = under_way(&folder, folder.command(FITS[0]));
    assert_eq!((after_signal("INT", child), folder.read("m.ofr")), (Some(130), "old".into()));

    let saved = |path: &PathBuf| (path.clone(), std::fs::read(path).unwrap());
    let before: Vec<_> = checkpoints(&folder).iter().map(saved).collect();
    let (_, notices) = folder.exits(0, &format!("{} --seed 1 --preset quick", FITS[0]));
    assert!(!notices.contains("going on") && before.len() == 1);
    assert!(checkpoints(&folder).iter().map(saved).eq(before));
}

#[test]
fn a_fit_under_nohup_outlives_a_hang_up() {
    let folder = Folder::with_t();
    let mut command = folder.program("nohup", "");
    command.arg(env!("CARGO_BIN_EXE_ofr")).args(QUICK.split_whitespace());
    assert_eq!(after_signal("HUP", under_way(&folder, command)), Some(0));
    assert_eq!(folder.files(), ["m.ofr", "t.csv"]);
}

#[test]
fn evaluate_goes_on_from_a_checkpoint_that_only_its_user_can_read() {
    let evaluate = "evaluate t.csv --target y --preset quick --population 2 --generations 0 --folds 2";
    let folder = Folder::with_t();
    assert_eq!(after_signal("TERM", under_way(&folder, folder.command(evaluate))), Some(130));
    let [checkpoint] = &checkpoints(&folder)[..] else { panic!("{:?}", checkpoints(&folder)) };
    let modes = [checkpoint, &folder.cache()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!((modes, folder.files()), ([0o600, 0o700], vec!["t.csv".to_owned()]));
    assert!(folder.exits(0, evaluate).1.contains("going on after") && checkpoints(&folder).is_empty());
}

#[test]
fn evaluate_runs_where_there_can_be_no_cache() {
    let folder = Folder::with_t();
    let mut command = folder.command("evaluate t.csv --target y --folds 2 --time-limit 0.001");
    let output = command.env("XDG_CACHE_HOME", folder.path("t.csv")).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("there is no checkpoint"));
}
