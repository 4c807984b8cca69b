//! Suggested settings: the best ones, and only where the training rows give support.

use ofr_grinding::{Process, sample};
use rand::RngExt;
use serde_json::Value;

use crate::harness::{Folder, column, csv, number, rng};

const FIT: &str = "fit t.csv --target y --preset quick --out m.ofr";

/// A model of 400 rows that `row` makes from uniform numbers.
fn fitted<R: IntoIterator<Item: ToString>>(header: &str, row: impl Fn([f64; 4]) -> R) -> Folder {
    let (folder, mut rng) = (Folder::new(), rng());
    folder.write("t.csv", csv(header, (0..400).map(|_| row(rng.random()))));
    folder.write("small.ron", "(networks: 2, budget: 4.0)");
    folder.ofr(&format!("{FIT} --config small.ron"));
    folder
}

fn settings<const N: usize>(answer: &Value, names: [&str; N]) -> Vec<[f64; N]> {
    let choices = answer["choices"].as_array().unwrap();
    choices.iter().map(|choice| names.map(|name| number(&choice["inputs"][name]))).collect()
}

fn assert_notes(answer: &Value, words: &str) {
    assert!(answer["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(words)), "{answer}");
}

#[test]
fn the_goals_are_met_with_different_choices_and_honest_notes() {
    let folder = Folder::with_t();
    folder.ofr(FIT);
    // 3a + sin(6b) is lowest at a = 0 and b = π/4, and c plays no part.
    let lowest = folder.json("suggest m.ofr --minimize");
    let found = settings(&lowest, ["a", "b", "c"]);
    assert!(found.len() == 3 && found[0][0] < 0.05 && (found[0][1] - 0.785).abs() < 0.06, "{lowest}");
    for (one, other) in [(0, 1), (0, 2), (1, 2)] {
        assert!((0..2).any(|input| (found[one][input] - found[other][input]).abs() > 0.2), "{lowest}");
    }
    folder.write("chosen.csv", csv("a,b,c", found));
    let predicted = folder.ofr("predict m.ofr chosen.csv --interval 0.9");
    assert!(column(&predicted, "prediction").is_sorted());
    for name in ["prediction", "lower", "upper"] {
        assert_eq!([0, 1, 2].map(|choice| number(&lowest["choices"][choice][name]))[..], column(&predicted, name));
    }
    assert_eq!(folder.json("suggest m.ofr --minimize"), lowest);

    let bounded = folder.json("suggest m.ofr --maximize --range A=..0.5 --fix C=0.25 --count 1 --seed 7");
    let [[a, b, c]] = settings(&bounded, ["a", "b", "c"])[..] else { panic!("{bounded}") };
    assert!((0.49..=0.5).contains(&a) && (b - 0.262).abs() < 0.06 && c == 0.25, "{bounded}");

    let reached = folder.json("suggest m.ofr --reach -0.2 --count 2");
    assert!(reached["reached"] == true && reached["notes"][0].is_null(), "{reached}");
    assert!(settings(&reached, ["a", "b"]).iter().all(|[a, b]| (3.0 * a + (6.0 * b).sin() + 0.2).abs() < 0.15));

    let beyond = folder.json("suggest m.ofr --reach 9 --fix c=1.5 --interval 0.9999 --count 1");
    assert!(beyond["reached"] == false && beyond["choices"][0]["lower"].is_null(), "{beyond}");
    for words in ["9 cannot be reached", "\"c\" = 1.5 lies outside", "no interval"] {
        assert_notes(&beyond, words);
    }

    let (text, notes) = folder.exits(0, "suggest m.ofr --minimize --fix a=0.5 --fix b=0.5 --fix c=0.5");
    assert!(text.contains("90% interval") && text.contains("a (fixed)") && notes.contains("only 1 of 3"), "{text}");
}

#[test]
fn correlated_columns_stay_together() {
    // The model would love a low `a` with a high `b`, which no row has.
    let folder = fitted("a,b,y", |[a, gap, ..]| [a, a + 0.1 * gap, gap - a]);
    let answer = folder.json("suggest m.ofr --maximize");
    let found = settings(&answer, ["a", "b"]);
    assert!(found[0][0] < 0.1 && found.iter().all(|[a, b]| (0.07..0.13).contains(&(b - a))), "{answer}");
    assert_notes(&folder.json("suggest m.ofr --maximize --fix a=0.1 --fix b=0.9"), "combine");
    assert_notes(
        &folder.json("suggest m.ofr --maximize --range a=..0.1 --range b=0.8.. --count 1"),
        "no training rows",
    );
}

#[test]
fn the_shares_of_a_mixture_add_up() {
    let folder = fitted("p,q,r,s,y", |parts| {
        let [p, q, r, s] = parts.map(|part| 100.0 * part / parts.iter().sum::<f64>());
        [p, q, r, s, p + 2.0 * q + 3.0 * r]
    });
    let answer = folder.json("suggest m.ofr --maximize --fix s=20");
    let found = settings(&answer, ["p", "q", "r", "s"]);
    assert!(found[0][2] > 50.0 && found.iter().all(|row| (row.iter().sum::<f64>() - 100.0).abs() < 0.03), "{answer}");
}

#[test]
fn categories_levels_and_whole_numbers_are_respected() {
    let folder = fitted("tool,speed,passes,angle=deg,y", |[tool, speed, passes, angle]| {
        let (is_steel, passes, angle) = (tool < 0.5, (40.0 * passes).ceil(), [0.5, 1.5, 4.0][(3.0 * angle) as usize]);
        // Steel is the better tool, but was never run fast.
        let speed = if is_steel { 0.4 * speed } else { speed };
        let y = speed + 0.2 * f64::from(is_steel) - ((passes - 17.3) / 25.0).powi(2) - 0.1 * f64::abs(angle - 2.0);
        let numbers = [speed, passes, angle, y].map(|number| number.to_string());
        [if is_steel { "steel" } else { "CBN" }.to_owned()].into_iter().chain(numbers)
    });
    let answer = folder.json("suggest m.ofr --maximize");
    let found = settings(&answer, ["speed", "passes", "angle=deg"]);
    assert!(answer["choices"][0]["inputs"]["tool"] == "CBN" && found[0][0] > 0.9 && found[0][2] == 1.5, "{answer}");
    assert!(found.iter().all(|[_, passes, angle]| passes.fract() == 0.0 && [0.5, 1.5, 4.0].contains(angle)));

    let steel = folder.json("suggest m.ofr --maximize --fix tool=STEEL --fix angle=deg=2 --range passes=20.5..30");
    let [speed, passes] = settings(&steel, ["speed", "passes"])[0];
    assert!((0.35..0.42).contains(&speed) && (21.0..24.0).contains(&passes), "{steel}");
    assert_notes(&steel, "rare or absent");

    for (arguments, words) in [
        ("--fix sped=1", "did you mean \"speed\""),
        ("--fix tool=stel", "did you mean \"steel\""),
        ("--fix speed=fast", "needs a number"),
        ("--range tool=CBN..steel", "categories"),
        ("--range speed=2..1", "lower end first"),
        ("--range passes=3.2..3.8", "no whole number"),
        ("--fix speed=1 --range speed=0..1", "twice"),
    ] {
        folder.refuses(&format!("suggest m.ofr --minimize {arguments}"), &[words]);
    }
    for arguments in
        ["", "--minimize --maximize", "--reach nan", "--minimize --fix speed", "--minimize --range speed=1"]
    {
        folder.exits(2, &format!("suggest m.ofr {arguments}"));
    }
}

#[test]
fn suggested_grinding_settings_beat_random_ones_in_the_simulator() {
    const FREE: [&str; 4] = ["work_height", "blade_angle", "feed_velocity", "control_wheel_speed"];
    const N_PARTS: u64 = 20;
    const N_RANDOM: u64 = 50;
    let folder = Folder::new();
    folder.write("t.csv", include_bytes!("../../datasets/grinding.csv"));
    folder.ofr("fit t.csv --target roundness --ignore lf_roundness --out m.ofr");

    let share_beaten = |part: u64| {
        let own = sample(77, part).to_row();
        let fixed = Process::COLUMNS.iter().zip(own).filter(|(name, _)| !FREE.contains(name));
        let fixed: String = fixed.map(|(name, value)| format!(" --fix {name}={value}")).collect();
        let suggested = settings(&folder.json(&format!("suggest m.ofr --minimize --count 1{fixed}")), Process::COLUMNS);
        let random = (0..N_RANDOM).map(|draw| {
            let drawn = sample(78, part * N_RANDOM + draw).to_row();
            std::array::from_fn(|at| if FREE.contains(&Process::COLUMNS[at]) { drawn[at] } else { own[at] })
        });
        folder.write("runs.csv", csv(&Process::COLUMNS.join(","), suggested.into_iter().chain(random)));
        let roundness = column(&folder.ofr("grinding simulate runs.csv"), "hf_roundness");
        roundness.iter().filter(|&&other| other > roundness[0]).count() as f64 / N_RANDOM as f64
    };
    let mut shares: Vec<_> = (0..N_PARTS).map(share_beaten).collect();
    shares.sort_by(f64::total_cmp);
    eprintln!("the share of random settings that the first choice beats, for each part: {shares:?}");
    assert!(shares[shares.len() / 2 - 1] > 0.9);
}
