//! Rows of nominal values and limits, which enclose the measurements below or above them.

use super::figures::Figures;
use super::suspects::{Form, Suspect};

/// Limits are held against this many rows.
const SAMPLE_ROWS: usize = 1000;
/// With fewer, any two rows may enclose the others.
const FEWEST_ROWS: usize = 5;

/// Whether two rows of `run` enclose the measurements or have a third midway between them, or whether a nominal row and
/// two of tolerances enclose the measurements.
pub(super) fn are_limits(run: &[Suspect], columns: &[Figures], is_out: &[bool]) -> bool {
    if run.len() < 2 {
        return false;
    }
    let is_data = |row: &usize| !is_out[*row] && run.iter().all(|suspect| suspect.row != *row);
    let rows: Vec<usize> = (0..is_out.len()).filter(is_data).take(SAMPLE_ROWS).collect();
    let bulks: Vec<_> = columns.iter().map(|column| bulk(column, &rows)).collect();
    let fewest_columns = if run.iter().all(|suspect| suspect.form == Form::Foreign) { 1 } else { 2 };
    for lower in run {
        for upper in run.iter().filter(|upper| upper.row != lower.row) {
            let others = run.iter().map(|other| other.row).filter(|row| ![lower.row, upper.row].contains(row));
            for nominal in others.map(Some).chain([None]) {
                if nominal.is_some_and(|nominal| is_midway(columns, [lower.row, nominal, upper.row])) {
                    return true;
                }
                let (mut n_enclosed, mut n_missed) = (0, 0);
                for (column, bulk) in columns.iter().zip(&bulks) {
                    if let Some((limits, bulk)) = limits(column, lower.row, upper.row, nominal).zip(*bulk) {
                        let encloses = limits.0 < limits.1 && limits.0 <= bulk.0 && bulk.1 <= limits.1;
                        *(if encloses { &mut n_enclosed } else { &mut n_missed }) += 1;
                    }
                }
                // Some feature may well be out of tolerance.
                if n_enclosed >= fewest_columns && n_enclosed >= 3 * n_missed {
                    return true;
                }
            }
        }
    }
    false
}

/// Whether the second of `rows` is exactly midway between the others in every column, as no three measurements are.
fn is_midway(columns: &[Figures], rows: [usize; 3]) -> bool {
    let mut has_measurements = false;
    for column in columns {
        if let [Some(lower), Some(nominal), Some(upper)] = rows.map(|row| column.get(row)) {
            if lower >= upper || (lower + upper - 2.0 * nominal).abs() > 1e-6 * (upper - lower) {
                return false;
            }
            has_measurements |= !column.grain().holds_settings();
        }
    }
    has_measurements
}

/// The range of all but a tenth of the values at each end.
fn bulk(column: &Figures, rows: &[usize]) -> Option<(f64, f64)> {
    let mut values: Vec<f64> = rows.iter().filter_map(|&row| column.get(row)).collect();
    values.sort_by(f64::total_cmp);
    let tenth = values.len() / 10;
    (values.len() >= FEWEST_ROWS).then(|| (values[tenth], values[values.len() - 1 - tenth]))
}

fn limits(column: &Figures, lower: usize, upper: usize, nominal: Option<usize>) -> Option<(f64, f64)> {
    let (lower, upper) = (column.get(lower)?, column.get(upper)?);
    let Some(nominal) = nominal else { return Some((lower, upper)) };
    let nominal = column.get(nominal)?;
    // A tolerance is small beside its nominal value, or else three measured rows would do.
    let is_tolerance = 4.0 * lower.abs().max(upper.abs()) <= nominal.abs();
    Some(if is_tolerance { (nominal - lower.abs(), nominal + upper.abs()) } else { (nominal, nominal) })
}
