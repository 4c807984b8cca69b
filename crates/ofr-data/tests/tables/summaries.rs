//! Rows that sum up other rows, and rows that only look so.

use proptest::prelude::*;

use crate::*;

type Row = [f64; 3];

fn measured(seed: u64, n_rows: usize) -> Vec<Row> {
    let mut draw = draws(seed);
    (0..n_rows).map(|_| [draw(), 20.0 + draw(), 10.0 * draw()]).collect()
}

fn line(label: &str, [a, b, y]: Row) -> String {
    format!("{label},{a:.3},{b:.3},{y:.2}\n")
}

fn lines(rows: &[Row], label: impl Fn(usize) -> String) -> String {
    rows.iter().enumerate().map(|(at, &row)| line(&label(at), row)).collect()
}

fn sum(rows: &[Row]) -> Row {
    [0, 1, 2].map(|column| rows.iter().map(|row| row[column]).sum())
}

fn mean(rows: &[Row]) -> Row {
    sum(rows).map(|sum| sum / rows.len() as f64)
}

fn deviation(rows: &[Row]) -> Row {
    let squares = |column: usize| rows.iter().map(|row| (row[column] - mean(rows)[column]).powi(2)).sum::<f64>();
    [0, 1, 2].map(|column| (squares(column) / (rows.len() - 1) as f64).sqrt())
}

fn n_rows(body: &str) -> usize {
    dataset(format!("part,a,b,y\n{body}")).n_rows()
}

const LABELS: [fn(usize) -> String; 4] = [
    |at| format!("P{at}"),
    |at| at.to_string(),
    |at| ["steel", "brass", "iron"][at / 2 % 3].to_owned(),
    |at| format!("{}ium", char::from(b'a' + at as u8)),
];

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn summaries_in_any_language_at_either_end(seed in 0..1000_u64, n in 8..26_usize, label in 0..4_usize) {
        let rows = measured(seed, n);
        let body = lines(&rows, LABELS[label]);
        let (total, spread) = (line("Итого", sum(&rows)), line("平均", mean(&rows)) + &line("σ", deviation(&rows)));
        for summary in [&total, &spread, &line("", sum(&rows)), &format!("Toplam,,,{:.2}\n", sum(&rows)[2])] {
            prop_assert_eq!(n_rows(&format!("{body}{summary}")), n, "{}", summary);
            prop_assert_eq!(n_rows(&format!("{summary}{body}")), n, "{}", summary);
        }
    }

    #[test]
    fn subtotals_and_means_within_the_table(seed in 0..1000_u64, size in 3..9_usize) {
        let rows = measured(seed, 4 * size);
        let (mut totals, mut means) = (String::new(), String::new());
        for (lot, rows) in rows.chunks(size).enumerate() {
            totals += &(lines(rows, |_| format!("L{lot}")) + &format!("L{lot} Ergebnis,,,{:.2}\n", sum(rows)[2]));
            means += &lines(rows, |_| ["oak", "ash", "elm", "fir"][lot].to_owned());
            means += &(line("moyenne", mean(rows)) + &line("écart", deviation(rows)));
        }
        prop_assert_eq!(n_rows(&(totals + &line("Gesamt", sum(&rows)))), rows.len());
        prop_assert_eq!(n_rows(&means), rows.len());
    }

    #[test]
    fn measured_rows_stay_whatever_their_labels(seed in 0..1000_u64, n in 4..26_usize, label in 0..4_usize) {
        let rows = measured(seed, n + 2);
        let body = line("Total", rows[n]) + &lines(&rows[..n], LABELS[label]) + &line("max", rows[n + 1]);
        let options = ReadOptions { categories: vec!["part".into()], ..Default::default() };
        prop_assert_eq!(read_with(format!("part,a,b,y\n{body}"), &options).unwrap().n_rows(), n + 2);
    }
}

#[test]
fn rows_of_limits_and_tolerances() {
    let rows = measured(1, 20);
    let limits = line("Soll", [0.5, 20.5, 5.0]) + &line("OGW", [1.0, 21.0, 10.0]) + &line("UGW", [0.0, 20.0, 0.0]);
    for label in &LABELS[..3] {
        let found = dataset(format!("part,a,b,y\n{limits}{}", lines(&rows, label)));
        assert_eq!((found.n_rows(), found.lines[0], found.rows_without_target), (20, 5, 0));
        assert_noted(&found, ": 2-4");
    }
    let tight = "Nominal,0.5,20.5,5\nUSL,0.7,20.6,6\nLSL,0.3,20.4,4\nUnit,mm,s,N\n";
    assert_eq!(n_rows(&(tight.to_owned() + &lines(&rows, LABELS[0]))), 20);
    let parts: String = rows.iter().enumerate().map(|(at, [a, b, _])| format!("P{at},{},{b}\n", 30.0 + a)).collect();
    assert_eq!(dataset(format!("part,a,y\nNom,30.5,20.5\n+Tol,0.6,0.6\n-Tol,-0.6,-0.6\n{parts}")).n_rows(), 20);
}

#[test]
fn figures_of_each_category() {
    let rows = measured(3, 30);
    let [mut named, mut unnamed, mut body, mut closing] = [const { String::new() }; 4];
    for (rows, wood) in rows.chunks(10).zip(["oak", "ash", "elm"]) {
        let own = lines(rows, |_| wood.to_owned());
        named += &format!("{own}{wood} keskiarvo,,,{:.3}\n", mean(rows)[2]);
        unnamed += &(own.clone() + &line(wood, sum(rows)));
        body += &own;
        closing += &line(&format!("Mean {wood}"), mean(rows));
    }
    assert_eq!([named, unnamed, body + &closing].map(|text| n_rows(&text)), [30; 3]);
}

#[test]
fn a_stale_total_goes_and_a_control_stays() {
    let rows = measured(2, 21);
    let body = lines(&rows[..20], LABELS[0]);
    assert_eq!(n_rows(&(body.clone() + &line("Total", sum(&rows[..18])))), 20);
    assert_eq!(n_rows(&(body + &line("Control", rows[20]) + &line("Mean", mean(&rows)) + "Cpk,1.3,1.1,0.9\n")), 21);
}

#[test]
fn the_centre_of_a_design_is_no_mean() {
    let corners = (0..8).map(|run| [run & 1, run >> 1 & 1, run >> 2].map(|level| 2 * level - 1));
    let rows: String = corners.map(|[a, b, c]| format!("{a},{b},{c},{}\n", 10 + a + 2 * b + 4 * c)).collect();
    assert_eq!(dataset(format!("a,b,c,y\n{rows}0,0,0,10\n")).n_rows(), 9);
}

#[test]
fn a_run_that_ties_with_the_worst_one_is_no_minimum_of_the_others() {
    let row = |row: usize| match row {
        5 => "di-oxo-6 (dry),0.0\n".to_owned(),
        12 => "oxo-7,0.0\n".to_owned(),
        _ => format!("oxo-{},{:.8}\n", row % 9, 50.0 + 40.0 * (row as f64).sin()),
    };
    assert_eq!(dataset(format!("additive,y\n{}", (0..28).map(row).collect::<String>())).n_rows(), 28);
}
