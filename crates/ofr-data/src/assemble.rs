//! Gives a table's columns their roles, and joins them into a dataset.

use ndarray::Array2;

use crate::cell::Markers;
use crate::convert::{Cells, Converted};
use crate::dataset::unknown_notice;
use crate::error::quoted;
use crate::metrics::mean;
use crate::{ColumnKind, ColumnReading, Dataset, Description, Error, InputColumn, Role, Roles, Schema, Table};

const CURE_FOR_AN_INPUT: &str = "; --category reads the column as labels, and --ignore leaves it out";

/// A dataset in the making.
struct Parts<'a> {
    readings: Vec<ColumnReading>,
    inputs: Vec<Converted<'a>>,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    notes: Vec<String>,
}

/// The rows that have a target, and its values there.
struct Outcome {
    rows: Vec<usize>,
    values: Vec<f64>,
    notes: Vec<String>,
}

impl Table {
    /// The rows that have a target, with every column that a model can learn from as an input.
    pub fn dataset(&self, roles: &Roles) -> Result<Dataset, Error> {
        let markers = Markers::new(&self.options.missing);
        let target = self.find(&roles.target)?;
        let assigned = self.assign(roles, Some(target))?;
        let outcome = self.outcome(target, &markers)?;
        let parts = self.parts(&assigned, &outcome.rows, &markers)?;
        let inputs = parts.readings.iter().filter(|reading| reading.role == Role::Input);
        let inputs: Vec<_> = inputs
            .filter_map(|reading| Some(InputColumn { name: reading.name.clone(), kind: reading.kind.clone()? }))
            .collect();
        if inputs.is_empty() {
            let columns: Vec<_> =
                parts.readings.iter().take(10).map(|r| format!("{} ({})", quoted(&r.name), r.role)).collect();
            return Err(self.error(format!(
                "no column can be an input: the minimum is 2 rows that differ in one. Rows with a target: {}. Columns: {}",
                outcome.rows.len(),
                columns.join(", ")
            )));
        }
        let headerless_width = self.header.is_none().then_some(self.columns.len());
        let schema =
            Schema { inputs, target: self.names[target].clone(), missing: markers.spellings(), headerless_width };
        Ok(self.join(schema, parts, &outcome))
    }

    /// A validation or test table, read with the training table's columns and category codes.
    pub fn dataset_like(&self, schema: &Schema) -> Result<Dataset, Error> {
        let markers = self.markers_for(schema);
        let located = self.locate(schema, true)?;
        let target = located[schema.inputs.len()];
        let outcome = self.outcome(target, &markers)?;
        let mut parts = self.no_parts();
        parts.inputs = self.convert_like(schema, &located, &outcome.rows, &markers)?;
        parts.readings[target] = self.reading(target, Role::Target, Some(ColumnKind::Number), &Converted::default());
        for ((input, &index), converted) in schema.inputs.iter().zip(&located).zip(&parts.inputs) {
            self.cells(index, &outcome.rows, &markers).check_magnitude(&converted.values)?;
            parts.readings[index] = self.reading(index, Role::Input, Some(input.kind.clone()), converted);
            parts.notes.extend_from_slice(&converted.notes);
        }
        Ok(self.join(schema.clone(), parts, &outcome))
    }

    /// A model's inputs for every row, where a missing value or an unknown category is NaN, and what the user should
    /// know of them, one line each.
    pub fn inputs_like(&self, schema: &Schema) -> Result<(Array2<f64>, Vec<String>), Error> {
        let (rows, markers) = (self.all_rows(), self.markers_for(schema));
        let columns = self.convert_like(schema, &self.locate(schema, false)?, &rows, &markers)?;
        let notes = self.notes.iter().chain(columns.iter().flat_map(|column| &column.notes)).cloned();
        let unknown =
            schema.inputs.iter().zip(&columns).filter_map(|(input, own)| unknown_notice(&input.name, own.unknown));
        Ok((matrix(&columns, rows.len()), notes.chain(unknown).collect()))
    }

    /// How [`Table::dataset`] reads each column. An empty `roles.target` stands for no target.
    pub fn describe(&self, roles: &Roles) -> Result<Description, Error> {
        let markers = Markers::new(&self.options.missing);
        let target = (!roles.target.is_empty()).then(|| self.find(&roles.target)).transpose()?;
        let assigned = self.assign(roles, target)?;
        let outcome = match target {
            Some(target) => self.outcome(target, &markers)?,
            None => Outcome { rows: self.all_rows(), values: Vec::new(), notes: Vec::new() },
        };
        let parts = self.parts(&assigned, &outcome.rows, &markers)?;
        Ok(Description {
            rows: outcome.rows.len(),
            rows_without_target: self.n_rows() - outcome.rows.len(),
            target: target.map(|target| self.names[target].clone()),
            target_mean: target.map(|_| mean(&outcome.values)),
            columns: parts.readings,
            notes: [parts.notes, outcome.notes].concat(),
        })
    }

    pub(crate) fn all_rows(&self) -> Vec<usize> {
        (0..self.n_rows()).collect()
    }

    pub(crate) fn markers_for(&self, schema: &Schema) -> Markers {
        Markers::new(self.options.missing.iter().chain(&schema.missing))
    }

    pub(crate) fn cells<'a>(&'a self, index: usize, rows: &'a [usize], markers: &'a Markers) -> Cells<'a> {
        Cells { table: self, index, rows, markers, other_cure: "", is_target: false }
    }

    pub(crate) fn convert_like<'a>(
        &'a self,
        schema: &Schema,
        located: &[usize],
        rows: &'a [usize],
        markers: &'a Markers,
    ) -> Result<Vec<Converted<'a>>, Error> {
        schema
            .inputs
            .iter()
            .zip(located)
            .map(|(input, &index)| self.cells(index, rows, markers).convert(&input.kind))
            .collect()
    }

    /// The roles that the user gave, by column. One column may both group and order the rows.
    fn assign(&self, roles: &Roles, target: Option<usize>) -> Result<Vec<(usize, Role)>, Error> {
        let mut assigned: Vec<_> = target.map(|target| (target, Role::Target)).into_iter().collect();
        for (names, role, option) in [
            (roles.group.as_slice(), Role::Group, "--group"),
            (roles.time.as_slice(), Role::Time, "--time"),
            (roles.ignore.as_slice(), Role::Ignored, "--ignore"),
        ] {
            for name in names {
                let index = self.find(name)?;
                if Some(index) == target {
                    return Err(self.error(format!("column {} is given to both --target and {option}", quoted(name))));
                }
                assigned.push((index, role));
            }
        }
        Ok(assigned)
    }

    fn outcome(&self, index: usize, markers: &Markers) -> Result<Outcome, Error> {
        if self.n_rows() == 0 {
            return Err(self.error("it has a header but no rows"));
        }
        let mut rows = self.all_rows();
        let mut cells = Cells { is_target: true, ..self.cells(index, &rows, markers) };
        if cells.value_kind() != Some(ColumnKind::Number) {
            cells.other_cure = "; the target must be a column of numbers";
        }
        let converted = cells.convert(&ColumnKind::Number)?;
        cells.check_magnitude(&converted.values)?;
        let (notes, mut values) = (converted.notes, converted.values.into_owned());
        rows.retain(|&row| !values[row].is_nan());
        values.retain(|value| !value.is_nan());
        if rows.is_empty() {
            return Err(self.error(format!("no row has a value in the target column {}", quoted(&self.names[index]))));
        }
        Ok(Outcome { rows, values, notes })
    }

    fn no_parts<'a>(&self) -> Parts<'a> {
        let unused = |index| self.reading(index, Role::NotInModel, None, &Converted::default());
        let readings = (0..self.columns.len()).map(unused).collect();
        Parts { readings, inputs: Vec::new(), groups: None, times: None, notes: self.notes.clone() }
    }

    fn parts<'a>(
        &'a self,
        assigned: &[(usize, Role)],
        rows: &'a [usize],
        markers: &'a Markers,
    ) -> Result<Parts<'a>, Error> {
        let categories = self.options.categories.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?;
        let mut parts = self.no_parts();
        // In reverse, so that a column with two roles is reported with the first.
        for &(index, role) in assigned.iter().rev() {
            let cells = self.cells(index, rows, markers);
            let (mut kind, mut converted) =
                ((role == Role::Target).then_some(ColumnKind::Number), Converted::default());
            if role == Role::Group {
                let levels = cells.levels().0;
                let unlabelled = levels.len() as u32;
                converted = cells.convert(&ColumnKind::Category { levels })?;
                parts.groups = Some(
                    converted.values.iter().map(|&code| if code.is_nan() { unlabelled } else { code as u32 }).collect(),
                );
            } else if role == Role::Time {
                converted = cells.convert(kind.insert(cells.value_kind().unwrap_or(ColumnKind::Date)))?;
                if let Some(at) = converted.values.iter().position(|time| time.is_nan()) {
                    return Err(self.cell_error(
                        rows[at],
                        index,
                        "is no time, and --time needs one in every row with a target",
                    ));
                }
                parts.times = Some(converted.values.to_vec());
            }
            parts.readings[index] = self.reading(index, role, kind, &converted);
        }
        for index in (0..self.columns.len()).filter(|&index| assigned.iter().all(|pair| pair.0 != index)) {
            let cells = Cells { other_cure: CURE_FOR_AN_INPUT, ..self.cells(index, rows, markers) };
            let (role, kind, converted) = cells.candidate(categories.contains(&index))?;
            parts.readings[index] = self.reading(index, role, kind, &converted);
            if role == Role::Input {
                parts.notes.extend_from_slice(&converted.notes);
                parts.inputs.push(converted);
            }
        }
        Ok(parts)
    }

    fn reading(&self, index: usize, role: Role, kind: Option<ColumnKind>, converted: &Converted) -> ColumnReading {
        ColumnReading {
            name: self.names[index].clone(),
            kind,
            missing: converted.missing(),
            unknown: converted.unknown,
            role,
        }
    }

    fn join(&self, schema: Schema, parts: Parts, outcome: &Outcome) -> Dataset {
        Dataset {
            schema,
            inputs: matrix(&parts.inputs, outcome.rows.len()),
            target: outcome.values.clone(),
            groups: parts.groups,
            times: parts.times,
            rows_without_target: self.n_rows() - outcome.rows.len(),
            source_rows: outcome.rows.clone(),
            readings: parts.readings,
            notes: [parts.notes, outcome.notes.clone()].concat(),
        }
    }
}

pub(crate) fn matrix(columns: &[Converted], n_rows: usize) -> Array2<f64> {
    let columns: Vec<&[f64]> = columns.iter().map(|column| &*column.values).collect();
    let mut cells = Vec::with_capacity(n_rows * columns.len());
    for row in 0..n_rows {
        cells.extend(columns.iter().map(|column| column[row]));
    }
    Array2::from_shape_vec((n_rows, columns.len()), cells).expect("there is a cell for each row and column")
}
