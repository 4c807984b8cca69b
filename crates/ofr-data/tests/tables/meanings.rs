//! What a cell means.

use ofr_data::{ColumnData, ColumnKind, DateOrder, Role};

use crate::*;

fn as_categories(cells: &[&str]) -> Dataset {
    read_with(cycling(cells, 24), &ReadOptions { categories: vec!["c".into()], ..Default::default() }).unwrap()
}

#[test]
fn labels_that_differ_stay_apart() {
    for cells in [
        &["CO", "Co", "Ni"][..],
        &["MPa", "mPa"],
        &["D", "d"],
        &["0A", "0a", "A0", "a0"],
        &["1.1", "1.10", "1.2"],
        &["007", "7"],
        &["20240101000000000", "20240101000000001"],
        &["AS", "EU", "NA"],
    ] {
        let found = as_categories(cells);
        assert_eq!(levels(&found), cells);
        let later = table(&cycling(cells, 24)).inputs_like(&found.schema).unwrap().0;
        assert_eq!(later, found.inputs);
    }
    let lots = Roles { group: Some("c".into()), ..Roles::target("y") };
    let groups = table(&cycling(&["20240101000000000", "20240101000000001"], 3000)).dataset(&lots).unwrap().groups;
    assert_eq!(groups.unwrap()[2998..], [0, 1]);
}

#[test]
fn plain_respellings_are_joined_and_named() {
    for (cells, expected) in [
        (&["worn", "Worn", "worn", "NEW"][..], ["NEW", "worn"]),
        (&["A", "a", "A", "B", "b", "B"], ["A", "B"]),
        (&["TRUE", "1", "False", "0"], ["false", "true"]),
    ] {
        let found = as_categories(cells);
        assert_eq!(levels(&found), expected);
        assert_noted(&found, &format!("\"{}\"", cells[1]));
    }
    assert_eq!(levels(&as_categories(&["2", "2.0", "3"])), ["2", "3"]);
}

#[test]
fn declared_categories_are_taken_as_they_are() {
    let labels = ["NA", "worn", "Worn", "1", "1.0", ""].map(String::from).to_vec();
    let y = ColumnData::Numbers(vec![1.0, 4.0, 2.0, 8.0, 5.0, 7.0]);
    let table =
        Table::from_columns(vec![("c".into(), ColumnData::Categories(labels)), ("y".into(), y)], &Default::default());
    let found = table.unwrap().dataset(&Roles::target("y")).unwrap();
    assert_eq!((levels(&found), found.readings[0].missing), (vec!["1", "1.0", "NA", "Worn", "worn"], 1));
}

#[test]
fn a_word_that_recurs_among_few_numbers_is_a_level() {
    for cells in [&["304", "316L", "420"][..], &["10", "5", "None"], &["10 mg", "5 mg", "kein"]] {
        assert_eq!(levels(&dataset(cycling(cells, 12))), cells);
    }
    assert_refused(read_with(cycling(&["5", "10", "<1"], 12), &ReadOptions::default()), &["\"<1\""]);
}

#[test]
fn tolerances_and_spreadsheet_errors() {
    let found = dataset(cycling(&["2.37 ± 0.15", "1.5+/-0.1", "#SPILL!", "#ÜBERLAUF!"], 4));
    assert_eq!(format!("{:?}", found.inputs.column(0).to_vec()), "[2.37, 1.5, NaN, NaN]");
}

#[test]
fn measurements_may_be_called_id_and_no() {
    let mut draw = draws(3);
    let rows = (0..90)
        .map(|row| format!("{},{},{},{}\n", row / 3 + 1, (draw() * 15.0).ceil(), (draw() * 20.0).ceil(), draw()));
    assert_eq!(input_names(&dataset(format!("run,ID,NO,y\n{}", rows.collect::<String>()))), ["ID", "NO"]);
    assert_eq!(input_names(&dataset("No,NO,y\n1,113,1\n2,87,4\n3,240,2\n")), ["NO"]);
}

#[test]
fn a_pattern_of_the_settings_is_no_input() {
    for signs in [["-", "0", "+"], ["1", "2", "3"]] {
        let rows =
            (0..18).map(|run| format!("{}{},{},{},{}\n", signs[run % 3], signs[run / 6], run % 3, run / 6, run * run));
        let found = dataset(format!("Pattern,A,B,y\n{}", rows.collect::<String>()));
        assert_eq!((input_names(&found), found.readings[0].role), (vec!["A", "B"], Role::Combination));
    }
    let alloys = ["oak,7,30", "ash,6,35", "elm,5,20", "fir,4,25"].map(|alloy| format!("{alloy},1\n{alloy},2\n"));
    assert_eq!(input_names(&dataset(format!("wood,a,b,y\n{}", alloys.concat()))), ["wood", "a", "b"]);
}

#[test]
fn two_digit_years() {
    let days = |cells: &[&str]| {
        read_with(cycling(cells, cells.len()), &ReadOptions::default()).map(|found| found.inputs[[0, 0]])
    };
    let july_30 = 19_934.0;
    assert_eq!(days(&["24/07/30", "24/07/31", "24/08/01"]).unwrap(), july_30);
    assert_eq!(days(&["24.07.30 00:00", "24.07.30 12:00", "24.07.31 00:00"]).unwrap(), july_30);
    assert_eq!(days(&["30/07/24", "31/07/24", "01/08/24"]).unwrap(), july_30);
    assert_eq!(days(&["30.07.24", "02.05.24", "21.06.24"]).unwrap(), july_30);
    let shuffled = ["24/07/30", "24/08/01", "24/07/31"];
    assert_refused(days(&shuffled), &["Dates(YearFirst)"]);
    let options = ReadOptions { dates: Some(DateOrder::YearFirst), ..Default::default() };
    let found = read_with(cycling(&shuffled, 3), &options).unwrap();
    assert_eq!((found.inputs[[0, 0]], &found.schema.inputs[0].kind), (july_30, &ColumnKind::Date));
}

/// Two sensors that read `gap` in every fifth row, beside a position that passes through -200 and a coded factor.
fn log(gap: &str) -> String {
    let mut draw = draws(4);
    let mut text = "t,position,coded,y\n".to_owned();
    for row in 0..60 {
        let [t, y] = [0, 1].map(|at| if row % 5 == at { gap.to_owned() } else { format!("{:.3}", 20.0 + draw()) });
        text += &format!("{t},{},{},{y}\n", 10 * row - 300, row % 3 - 1);
    }
    text
}

#[test]
fn a_far_value_in_several_columns_is_missing_where_it_is_far() {
    for gap in ["-200", "9999", "-1"] {
        let (found, blank) = (dataset(log(gap)), dataset(log("")));
        assert_eq!((shown(&found.inputs), found.target()), (shown(&blank.inputs), blank.target()));
        assert_noted(&found, &format!("\"{gap}\" as missing"));
        let later = table(&format!("t,position,coded\n{gap},-200,-1\n")).inputs_like(&found.schema).unwrap().0;
        assert_eq!(shown(&later), "[[NaN, -200.0, -1.0]]");
    }
    for idle in ["0", "5"] {
        assert_eq!(dataset(log(idle)).n_rows(), 60);
    }
    let options = ReadOptions { missing: vec![String::new()], ..Default::default() };
    assert_eq!(read_with(log("-200"), &options).unwrap().n_rows(), 60);
}
