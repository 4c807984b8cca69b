//! Later tables and typed values, read as the training table was written.

use ofr_data::{Decimal, RowStream, Schema};

use crate::*;

fn trained_on(cells: &[&str]) -> Schema {
    dataset(cycling(cells, 12).replace(',', "\t").replace('_', ",")).schema
}

fn later(schema: &Schema, cell: &str) -> Result<f64, Error> {
    let value = table(&format!("c\ta\n{cell}\t1\n")).inputs_like(schema).map(|found| found.0[[0, 0]]);
    assert_eq!(value.as_ref().ok(), schema.parse_input(0, cell).as_ref().ok(), "{cell}");
    value
}

#[test]
fn units() {
    let schema = trained_on(&["2.5 mm", "40 mm"]);
    assert_eq!([later(&schema, "5 mm").unwrap(), later(&schema, "5").unwrap()], [5.0; 2]);
    assert_refused(later(&schema, "5 cm"), &["\"cm\"", "\"mm\""]);
    assert_refused(later(&trained_on(&["2.5", "40"]), "5 cm"), &["has a unit"]);
    let headed = dataset("a,b,y\nmm,s,N\n1,2,3\n4,3,9\n").schema;
    assert_refused(table("a,b\ncm,s\n1,2\n").inputs_like(&headed), &["\"cm\"", "\"mm\""]);
    assert_refused(table("a,b,y\n1,2,3 kN\n").dataset_like(&headed), &["\"kN\"", "\"N\""]);
    let forgetful = Schema { notations: Default::default(), ..schema };
    assert_eq!(table("c,a\n5 cm,1\n").inputs_like(&forgetful).unwrap().0[[0, 0]], 5.0);
}

#[test]
fn percent_signs() {
    for cells in [["42.8%", "7.9%"], ["0.428", "0.079"]] {
        let schema = trained_on(&cells);
        assert_eq!([later(&schema, "20%").unwrap(), later(&schema, "0.2").unwrap()], [0.2; 2]);
    }
    assert_refused(later(&trained_on(&["42.8%", "7.9%"]), "20"), &["no percent sign"]);
    assert_refused(later(&trained_on(&["0.5%", "0.1%"]), "0.3"), &["no percent sign"]);
    assert_refused(later(&trained_on(&["42.8", "7.9"]), "20%"), &["has a unit"]);
}

#[test]
fn decimal_marks() {
    let german = trained_on(&["1.234_5", "6.909"]);
    assert_eq!([later(&german, "5.000").unwrap(), later(&german, "1,250").unwrap()], [5000.0, 1.25]);
    assert_refused(table("c,a\n5.000,0.5\n").inputs_like(&german), &["\"5.000\"", "[Decimal]"]);
    let commas = trained_on(&["1_5", "2_25"]);
    assert_eq!(table("c,a\n1.250,1\n").inputs_like(&commas).unwrap().0[[0, 0]], 1.25);
    let options = ReadOptions { decimal: Some(Decimal::Comma), ..Default::default() };
    assert_refused(read_with("a;y\n1.5;1\n1.500;2\n", &options), &["\"1.500\"", "another decimal mark"]);
}

#[test]
fn one_column_is_not_read_in_two_ways() {
    let file = file(format!("c\ta\n{}1.234,5\t1\n", "5.000\t1\n".repeat(70_000)));
    let mut stream = RowStream::open(file.path(), &ReadOptions::default(), &trained_on(&["1", "2"])).unwrap();
    assert_refused(stream.nth(1).unwrap(), &["column \"c\"", "[Decimal]"]);
}

#[test]
fn date_orders() {
    let schema = trained_on(&["01/01/1970", "23/12/1970"]);
    assert_eq!([later(&schema, "02/03/1970").unwrap(), later(&schema, "1970-03-02").unwrap()], [60.0; 2]);
    assert_refused(later(&schema, "12/23/1970"), &["day first", "Dates(MonthFirst)"]);
}

#[test]
fn truths_and_symbols() {
    let schema = trained_on(&["True", "False"]);
    assert_eq!(["TRUE", "1", "0"].map(|cell| later(&schema, cell).unwrap()), [1.0, 1.0, 0.0]);
    assert!(table("c,a\nCO,1\n").inputs_like(&trained_on(&["Co", "Ni"])).unwrap().0[[0, 0]].is_nan());
}
