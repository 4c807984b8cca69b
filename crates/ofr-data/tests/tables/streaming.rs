//! Reading for prediction, and writing the results.

use ofr_data::{ResultWriter, RowStream, Schema, Value};

use crate::*;

/// The output of a model that predicts its first input.
fn predict(schema: &Schema, text: &str) -> Result<String, Error> {
    let file = file(text);
    let stream = RowStream::open(file.path(), &ReadOptions::default(), schema)?;
    let mut writer = ResultWriter::new(Vec::new(), stream.header(), &["prediction"]).unwrap();
    for chunk in stream {
        let chunk = chunk?;
        for row in 0..chunk.n_rows() {
            writer.write_row(&chunk, row, &[Value::Number(chunk.inputs[[row, 0]])]).unwrap();
        }
    }
    Ok(String::from_utf8(writer.finish().unwrap()).unwrap())
}

fn schema() -> Schema {
    dataset("a,y\n1,2\n3,4\n").schema
}

#[test]
fn output_is_plain_and_holds_no_formula() {
    let text = "a;=note;other;prediction\n-1,5;=1+1;1.234,5;1\n2;-2+3;-7;2\n;@a, b;007;3\n";
    assert_eq!(
        predict(&schema(), text).unwrap(),
        "a,'=note,other,input_prediction,prediction\n-1.5,'=1+1,1234.5,1,-1.5\n2,'-2+3,-7,2,2\n,\"'@a, b\",007,3,\n"
    );
}

#[test]
fn one_row_or_one_column() {
    assert_eq!(predict(&schema(), "a\n1,5").unwrap(), "a,prediction\n1.5,1.5\n");
    assert_eq!(predict(&schema(), "a\n\"\"\n1\n\"\"\nNA\n").unwrap(), "a,prediction\n,\n1,1\n,\nNA,\n");
    assert_eq!(predict(&schema(), "a,b\n1,5").unwrap(), "a,b,prediction\n1,5,1\n");
    assert_eq!(predict(&schema(), "a,b\n").unwrap(), "a,b,prediction\n");
    assert_refused(predict(&schema(), "a\noops\n1\n"), &["oops"]);
    assert_refused(predict(&schema(), "a,b\noops,\n1,2\n"), &["oops"]);
}

#[test]
fn no_header_with_or_without_the_target() {
    let schema = table("9 5 2\n8 7 3\n").dataset(&Roles::target("1")).unwrap().schema;
    assert!(predict(&schema, "9 6 2\n").unwrap().ends_with("\n9,6,2,6\n"));
    assert!(predict(&schema, "6,2\n").unwrap().ends_with("\n6,2,6\n"));
    assert_refused(predict(&schema, "1 2 3 4\n"), &["4 columns", "3 columns"]);
}

#[test]
fn later_chunks_keep_the_dialect_and_count_rows_on() {
    let schema = dataset("a,c,y\n1,p,2\n3,q,4\n5,p,6\n").schema;
    let file = file(format!("a;c\n0,5;p\n{}oops;p\n", "1,250;r\n".repeat(140_000)));
    let mut stream = RowStream::open(file.path(), &ReadOptions::default(), &schema).unwrap();
    let first = stream.next().unwrap().unwrap();
    let second = stream.next().unwrap().unwrap();
    assert_eq!((second.inputs[[0, 0]], second.lines[0]), (1.25, first.n_rows() + 2));
    let n_unknown = first.n_rows() + second.n_rows() - 1;
    assert!(stream.notices().last().unwrap().text.ends_with(&format!("taken as missing: {n_unknown}")));
    assert_refused(stream.next().unwrap(), &["row 140002 (line 140003)"]);
}

#[test]
fn a_row_goes_out_for_every_row() {
    let rows = "mode,a\nnormal,5\nmin,5\nmax,5\n";
    assert_eq!(predict(&schema(), rows).unwrap(), "mode,a,prediction\nnormal,5,5\nmin,5,5\nmax,5,5\n");
    assert_eq!(predict(&schema(), "a,b\n,\n1,2\n,\n\n3,4\n,\n").unwrap(), "a,b,prediction\n,,\n1,2,1\n,,\n3,4,3\n");
    let with_total = predict(&schema(), "a,b\n1,2.5\n2,4.1\n3,3.2\nSumme,9.8\n").unwrap();
    assert!(with_total.ends_with("\n3,3.2,3\nSumme,9.8,\n"), "{with_total}");
}
