//! What becomes of each column.

use ofr_data::{ColumnKind, Role};

use crate::*;

#[test]
fn constants_counters_and_identifiers_are_no_inputs() {
    let rows =
        (0..1000).map(|i| format!("{},{i},S{i},14.62,,{},{},{}\n", i * 7 % 1013, 1_700_000_000 + i, i + 1, i % 9));
    let text = format!(",Run No.,label,fixed,blank,x,teeth,y\n{}", rows.collect::<String>());
    let found = dataset(&text);
    let roles: Vec<_> = found.readings.iter().map(|reading| reading.role).collect();
    use Role::*;
    assert_eq!(roles, [RowCounter, RowCounter, Identifier, Constant, Empty, Input, Input, Target]);
    assert_eq!(found.notices().len(), 5);
    let moved = table(&text.replace("14.62", "99")).inputs_like(&found.schema).unwrap().0;
    assert_eq!(moved, found.inputs);
}

#[test]
fn later_tables_match_by_name() {
    let schema = dataset("a,b,c,y\n1,2,3,4\n5,6,7,8\n").schema;
    assert_eq!(shown(&table("C ,extra,a,b\n3,x,1,2\n").inputs_like(&schema).unwrap().0), "[[1.0, 2.0, 3.0]]");
    assert_refused(table("a,c\n1,3\n").inputs_like(&schema), &["missing column \"b\""]);
    assert_refused(table("a,b,c\n1,2,3\n").dataset_like(&schema), &["missing column \"y\""]);
    assert_refused(table("a,b,c,b\n1,2,3,4\n").inputs_like(&schema), &["both called \"b\""]);
    let diameters = dataset("d,D,y\n1,2,3\n4,5,6\n").schema;
    assert_refused(table("D,y\n2,3\n").inputs_like(&diameters), &["missing column \"d\""]);
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    assert_refused(table(RUNS).dataset(&Roles::target("sped")), &["did you mean \"speed\""]);
    assert_eq!(table(RUNS).dataset(&Roles::target(" SPEED ")).unwrap().schema.targets, ["speed"]);
}

#[test]
fn unknown_categories_are_missing_and_counted() {
    let schema = dataset("c,y\nB,1\nA,2\nA ,3\nA,4\n").schema;
    assert_eq!(schema.inputs[0].kind, ColumnKind::Category { levels: vec!["A".into(), "B".into()] });
    let found = table("c,y\nA,1\n A ,1\nb,1\nC,1\n,1\n").dataset_like(&schema).unwrap();
    assert_eq!(shown(&found.inputs), "[[0.0], [0.0], [1.0], [NaN], [NaN]]");
    assert_eq!((found.readings[0].unknown, found.readings[0].missing), (1, 1));
    let (_, notices) = table("c\nA\nC\n").inputs_like(&schema).unwrap();
    assert_eq!(notices, ["unknown categories in column \"c\", taken as missing: 1".to_owned().into()]);
}

#[test]
fn none_and_minus_can_be_categories() {
    let found = dataset("coolant,level,x,y\nnone,+,-,1\noil,-,2,2\nnone,-,3,3\n");
    assert_eq!(shown(&found.inputs), "[[0.0, 0.0, NaN], [1.0, 1.0, 2.0], [0.0, 1.0, 3.0]]");
}

#[test]
fn a_stray_cell_is_named() {
    let with = |cell: &str| format!("a,b,y\n{}7,{cell},1\n8,2,\n", "1,5,3\n2,6,4\n".repeat(3));
    for cell in ["inf", "broken", "12 mm", "1e200"] {
        assert_refused(read_with(with(cell), &ReadOptions::default()), &["row 7 (line 8)", "column \"b\"", "Missing("]);
    }
    let marked =
        read_with(with("Broken"), &ReadOptions { missing: vec!["broken".into()], ..Default::default() }).unwrap();
    assert_eq!((marked.n_rows(), marked.rows_without_target, marked.readings[1].missing), (7, 1, 1));
    let labels = read_with(with("12L14"), &ReadOptions { categories: vec!["b".into()], ..Default::default() }).unwrap();
    assert_eq!(
        labels.schema.inputs[1].kind,
        ColumnKind::Category { levels: ["12L14", "5", "6"].map(String::from).to_vec() }
    );
    assert!(dataset(with("422-528")).notices()[0].text.contains("\"422-528\""));
}

#[test]
fn a_numeric_marker_matches_any_spelling_and_is_remembered() {
    let options = ReadOptions { missing: vec!["-200".into()], ..Default::default() };
    let found = read_with("a;y\n-200,0;1\n2,5;-200\n3;2\n4;3\n", &options).unwrap();
    assert_eq!((shown(&found.inputs).as_str(), &found.source_rows[..]), ("[[NaN], [3.0], [4.0]]", &[0, 2, 3][..]));
    assert_eq!(shown(&table("a\n-200.00\n").inputs_like(&found.schema).unwrap().0), "[[NaN]]");
}

#[test]
fn group_and_time_are_no_inputs() {
    let roles =
        Roles { group: Some("tool".into()), time: Some("day".into()), ignore: vec!["2".into()], ..Roles::target("y") };
    let found = table(RUNS).dataset(&roles).unwrap().select(&[3, 0]);
    assert_eq!(input_names(&found), ["speed"]);
    assert_eq!((found.groups, found.times), (Some(vec![1, 0]), Some(vec![19797.0, 19783.0])));
    assert_refused(table(&RUNS.replace("2024-03-02", "")).dataset(&roles), &["row 2", "orders the rows"]);
}

#[test]
fn too_many_categories_are_refused() {
    let rows: String = (0..3003).map(|i| format!("c{},{i}\n", i / 3)).collect();
    assert_refused(read_with(format!("c,y\n{rows}"), &ReadOptions::default()), &["1001 categories", "Ignore("]);
}
