//! First runs: spread over the space, and within it.

use crate::harness::{Folder, column};

#[test]
fn runs_fill_every_range_and_share_out_the_levels() {
    const CALL: &str = "design --range a=0..11 --range b=-1..1 --range c=25..95 --step c=10 --levels tool=CBN,steel \
                        --levels angle=20,30,40 --fix size=5 --target y --runs 12";
    let folder = Folder::new();
    let sheet = folder.ofr(CALL);
    assert!(sheet.starts_with("a,b,c,tool,angle,size,y\n") && sheet.matches(",5,\n").count() == 12, "{sheet}");
    assert_eq!([",CBN,", ",20,", ",30,"].map(|level| sheet.matches(level).count()), [6, 4, 4], "{sheet}");
    assert!(column(&sheet, "c").iter().all(|c| (25.0..=95.0).contains(c) && c % 10.0 == 5.0), "{sheet}");

    let (mut a, b) = (column(&sheet, "a"), column(&sheet, "b"));
    for (one, other) in (0..12).flat_map(|one| (0..one).map(move |other| (one, other))) {
        assert!(((a[one] - a[other]) / 11.0).hypot((b[one] - b[other]) / 2.0) > 0.12, "{sheet}");
    }
    assert!(!a.is_sorted());
    a.sort_by(f64::total_cmp);
    assert!(a.iter().zip(0..).all(|(a, stratum)| (a - f64::from(stratum)).abs() < 0.3), "{sheet}");
    assert!(
        [a[0], a[11]] == [0.0, 11.0] && folder.ofr(CALL) == sheet && folder.ofr(&format!("{CALL} --seed 1")) != sheet
    );
}

#[test]
fn limits_hold_exactly_and_the_runs_still_reach_the_corners() {
    let (folder, ranges) = (Folder::new(), "design --range a=0..100 --range b=0..100 --range c=0..100 --runs 15");
    let sheet = folder.ofr(&format!("{ranges} --limit a+b+c=100"));
    let [a, b, c] = ["a", "b", "c"].map(|name| column(&sheet, name));
    assert!((0..15).all(|run| (a[run] + b[run] + c[run] - 100.0).abs() < 1e-9), "{sheet}");
    for share in [a, b, c] {
        let mean = share.iter().sum::<f64>() / 15.0;
        assert!(share.iter().any(|&part| part > 75.0) && (25.0..42.0).contains(&mean), "{sheet}");
    }

    // Two equations leave a line, which no input can find by its own bounds.
    let sheet = folder.ofr(&format!("{ranges} --limit a+b+c=100 --limit a+2b+4c=220 --limit a<=50"));
    let [a, b, c] = ["a", "b", "c"].map(|name| column(&sheet, name));
    assert!(
        (0..15).all(|run| (a[run] + 2.0 * b[run] + 4.0 * c[run] - 220.0).abs() < 1e-9 && a[run] <= 50.0),
        "{sheet}"
    );
    assert!(a.iter().any(|&a| a < 5.0) && a.iter().any(|&a| a > 45.0), "{sheet}");
}

#[test]
fn a_space_without_room_is_refused() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("", "no input can vary"),
        ("--fix a=1", "no input can vary"),
        ("--range a=1..", "both ends"),
        ("--step a=1", "both ends"),
        ("--range a=2..1", "lower end first"),
        ("--levels a=x,,y", "empty level"),
        ("--levels a=x,y --step a=1", "categories"),
        ("--range a=0..1 --limit a+b<=1", "no column \"b\""),
        ("--range a=0..1 --range b=0..1 --limit a+b>=3", "no settings"),
        ("--range a=0..1 --range b=0..1 --limit a+b>=1.5 --limit a+2b<=1.6", "\"a+b>=1.5\" and \"a+2b<=1.6\""),
    ] {
        folder.refuses(&format!("design --runs 8 --out runs.csv {arguments}"), &[words]);
    }
    assert!(folder.exits(0, "design --levels a=1,2 --levels b=x,y --runs 8").1.contains("only 4 of the 8"));
}
