//! Suggested settings: the best ones, and only where the training rows give support.

use ofr_grinding::{Process, sample};
use rand::RngExt;
use serde_json::Value;

use crate::harness::{Folder, column, csv, number, rng, shared};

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
    assert!(column(&predicted, "prediction").is_sorted() && lowest["target"] == "y");
    let [prediction, lower, upper] = ["prediction", "lower", "upper"].map(|name| column(&predicted, name));
    for (at, choice) in lowest["choices"].as_array().unwrap().iter().enumerate() {
        // Wider than `predict`'s, since the choice was picked for looking good.
        assert!(number(&choice["lower"]) < lower[at] && number(&choice["upper"]) > upper[at], "{lowest}");
        assert_eq!(number(&choice["prediction"]), prediction[at]);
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
fn a_small_mixture_design_is_left_between_its_levels_and_still_adds_up() {
    let (folder, third) = (Folder::new(), 0.333);
    let blends = [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.], [0.5, 0.5, 0.], [0.5, 0., 0.5], [0., 0.5, 0.5], [third; 3]];
    folder.write("t.csv", csv("p,q,r,y", blends.map(|[p, q, r]| [p, q, r, p + 2.0 * q + 5.0 * r])));
    folder.ofr(FIT);
    for goal in ["--maximize", "--reach 2.9"] {
        let answer = folder.json(&format!("suggest m.ofr {goal}"));
        let found = settings(&answer, ["p", "q", "r"]);
        assert!(found.iter().all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 0.003), "{answer}");
        assert!(answer["reached"] != false, "{answer}");
    }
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
    let answer = folder.json("suggest m.ofr --maximize --levels angle=deg=0.5,1.5,4");
    let found = settings(&answer, ["speed", "passes", "angle=deg"]);
    assert!(answer["choices"][0]["inputs"]["tool"] == "CBN" && found[0][0] > 0.9 && found[0][2] == 1.5, "{answer}");
    assert!(found.iter().all(|[_, passes, angle]| passes.fract() == 0.0 && [0.5, 1.5, 4.0].contains(angle)));

    let steel = folder.json("suggest m.ofr --maximize --fix tool=STEEL --fix angle=deg=2 --range passes=20.5..30");
    let [speed, passes] = settings(&steel, ["speed", "passes"])[0];
    assert!((0.35..0.42).contains(&speed) && (21.0..24.0).contains(&passes), "{steel}");

    let between = folder.json("suggest m.ofr --maximize --range angle=deg=2.1..3.9 --step speed=0.3 --count 1");
    let [speed, angle] = settings(&between, ["speed", "angle=deg"])[0];
    assert!(speed == 0.9 && (2.1..3.9).contains(&angle) && between["notes"][0].is_null(), "{between}");

    for (arguments, words) in [
        ("--fix sped=1", "did you mean \"speed\""),
        ("--fix tool=stel", "did you mean \"steel\""),
        ("--fix speed=fast", "needs a number"),
        ("--range tool=CBN..steel", "categories"),
        ("--range speed=2..1", "lower end first"),
        ("--range passes=3.2..3.8", "no whole number"),
        ("--fix speed=1 --range speed=0..1", "twice"),
        ("--fix y=1", "is a response"),
        ("--maximize tool", "categories"),
        ("--maximize speed --fix speed=0.5", "only one value"),
        ("--spec speed=0..1", "give it a range"),
        ("--spec y=2..1", "lower end first"),
        ("--spec z=..1", "no column \"z\""),
        ("--step speed=0", "above 0"),
        ("--limit speed+passes>=50", "no settings"),
        ("--limit speed*passes<=5", "only numbers"),
    ] {
        folder.refuses(&format!("suggest m.ofr --minimize {arguments}"), &[words]);
    }
    for arguments in
        ["", "--minimize --maximize", "--reach nan", "--minimize --fix speed", "--minimize --range speed=1"]
    {
        folder.exits(2, &format!("suggest m.ofr {arguments}"));
    }
}

/// A model of `wear` = feed² + (speed - 0.5)² and `rough` = feed + 0.2 · speed, with noise of deviation 0.02 in `rough`.
fn fitted_cutting() -> Folder {
    let (folder, mut rng) = (Folder::new(), rng());
    let mut rows = Vec::new();
    for _ in 0..300 {
        let [feed, speed, noise]: [f64; 3] = rng.random();
        rows.push([feed, speed, feed * feed + (speed - 0.5).powi(2), feed + 0.2 * speed + 0.07 * (noise - 0.5)]);
    }
    folder.write("t.csv", csv("feed,speed,wear,rough", rows));
    folder.ofr("fit t.csv --target wear,rough --preset quick --out m.ofr");
    folder
}

#[test]
fn several_responses_give_margins_trade_offs_and_binding_specs() {
    let folder = fitted_cutting();
    // The specs alone would allow a feed of 0.63 at a speed of 0.35.
    let most = folder.json("suggest m.ofr --maximize feed --spec rough=..0.7 --spec wear=..0.42 --count 1");
    let ([feed, speed], best) = (settings(&most, ["feed", "speed"])[0], &most["choices"][0]);
    assert!(feed > 0.55 && feed + 0.2 * speed < 0.69 && feed * feed + (speed - 0.5).powi(2) < 0.42, "{most}");
    assert!((0.9..0.92).contains(&number(&best["chance"])) && most["specs_met"] == true, "{most}");
    let bolder = folder.json("suggest m.ofr --maximize feed --spec rough=..0.7 --spec wear=..0.42 --chance 0.5");
    assert!(settings(&bolder, ["feed"])[0][0] > feed, "{bolder}");

    let centred = folder.json("suggest m.ofr --spec rough=0.5..0.6");
    assert!((number(&centred["choices"][0]["responses"]["rough"]["prediction"]) - 0.55).abs() < 0.015, "{centred}");

    let opposed = folder.json("suggest m.ofr --minimize wear --maximize feed");
    let found = settings(&opposed, ["feed", "speed"]);
    assert!(opposed["trade_off"] == serde_json::json!(["wear", "feed"]) && found.len() == 5, "{opposed}");
    assert!(found.is_sorted() && found[0][0] < 0.15 && found[4][0] > 0.95, "{opposed}");
    assert!(found.iter().all(|[_, speed]| (speed - 0.5).abs() < 0.15), "{opposed}");
    let agreed = folder.json("suggest m.ofr --minimize wear,feed");
    assert!(agreed["trade_off"][0].is_null() && settings(&agreed, ["feed"])[0][0] < 0.1, "{agreed}");

    let impossible = folder.json("suggest m.ofr --spec wear=..0.5 --spec rough=2..");
    assert!(impossible["specs_met"] == false && impossible["binding"] == serde_json::json!(["rough"]), "{impossible}");
    assert_notes(&impossible, "\"rough\" binds");

    let limited = folder.json("suggest m.ofr --maximize rough --limit 2*feed+speed=1.2 --limit speed>=feed");
    for [feed, speed] in settings(&limited, ["feed", "speed"]) {
        assert!((2.0 * feed + speed - 1.2).abs() < 1e-9 && speed >= feed, "{limited}");
    }
    assert_eq!(settings(&limited, ["feed", "speed"])[0], [0.4, 0.4]);
    folder.refuses("suggest m.ofr --minimize", &["which column", "\"wear\" and \"rough\""]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_known_answers_of_designed_experiments_hold() {
    let designs = shared("designs");
    let folder = Folder::new();
    for name in ["reaction.csv", "trebuchet.csv"] {
        folder.write(name, std::fs::read(designs.join(name)).unwrap());
    }
    folder.ofr("fit reaction.csv --target yield --inputs time,temperature --out m.ofr");
    let highest = folder.json("suggest m.ofr --maximize");
    let [time, temperature] = settings(&highest, ["time", "temperature"])[0];
    assert!((time - 86.9).abs() < 2.8 && (temperature - 176.5).abs() < 2.8, "{highest}");

    folder.ofr("fit trebuchet.csv --target y --out m.ofr");
    let reached = folder.json("suggest m.ofr --reach 70");
    assert!(
        reached["reached"] == true && (number(&reached["choices"][0]["prediction"]) - 70.0).abs() < 0.2,
        "{reached}"
    );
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
