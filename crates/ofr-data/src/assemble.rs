//! Gives a table's columns their roles, and joins them into a dataset.

use ndarray::Array2;

use crate::cell::{Markers, key};
use crate::convert::{Cells, Converted};
use crate::dataset::unknown_notice;
use crate::metrics::mean;
use crate::transform::known;
use crate::{
    CellProblem, ColumnKind, ColumnReading, Dataset, Description, Error, InputColumn, Notice, Role, Roles, Schema,
    Table, TableProblem, TargetReading,
};

/// A dataset in the making.
struct Parts<'a> {
    readings: Vec<ColumnReading>,
    inputs: Vec<Converted<'a>>,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    notes: Vec<Notice>,
}

/// The rows that have any target, and each target's values there.
struct Outcome {
    rows: Vec<usize>,
    values: Vec<Vec<f64>>,
    notes: Vec<Notice>,
}

impl Table {
    /// The rows that have a target, with every column that a model can learn from as an input.
    pub fn dataset(&self, roles: &Roles) -> Result<Dataset, Error> {
        let markers = Markers::new(&self.options.missing);
        let targets = self.find_all(&roles.targets)?;
        let assigned = self.assign(roles, &targets)?;
        let outcome = self.outcome(&targets, &markers)?;
        if let Some(empty) = outcome.values.iter().position(|values| values.iter().all(|value| value.is_nan())) {
            return Err(self.no_target(&targets[empty..=empty]));
        }
        let parts = self.parts(&assigned, &outcome.rows, &markers)?;
        let inputs = parts.readings.iter().filter(|reading| reading.role == Role::Input);
        let inputs: Vec<_> = inputs
            .filter_map(|reading| Some(InputColumn { name: reading.name.clone(), kind: reading.kind.clone()? }))
            .collect();
        if inputs.is_empty() {
            let columns = parts.readings.iter().take(10).map(|reading| (reading.name.clone(), reading.role)).collect();
            return Err(self.error(TableProblem::NoInput { rows: outcome.rows.len(), columns }));
        }
        let headerless_width = self.header.is_none().then_some(self.columns.len());
        let targets = targets.iter().map(|&target| self.names[target].clone()).collect();
        let schema = Schema { inputs, targets, missing: markers.spellings(), headerless_width, ..Schema::default() };
        Ok(self.join(schema, parts, &outcome))
    }

    /// A validation or test table, read with the training table's columns and category codes.
    pub fn dataset_like(&self, schema: &Schema) -> Result<Dataset, Error> {
        let markers = self.markers_for(schema);
        let located = self.locate(schema, true)?;
        let targets = &located[schema.inputs.len()..];
        let outcome = self.outcome(targets, &markers)?;
        let mut parts = self.no_parts();
        parts.inputs = self.convert_like(schema, &located, &outcome.rows, &markers)?;
        for &target in targets {
            parts.readings[target] =
                self.reading(target, Role::Target, Some(ColumnKind::Number), &Converted::default());
        }
        for ((input, &index), converted) in schema.inputs.iter().zip(&located).zip(&parts.inputs) {
            self.cells(index, &outcome.rows, &markers).check_magnitude(&converted.values)?;
            parts.readings[index] = self.reading(index, Role::Input, Some(input.kind.clone()), converted);
            parts.notes.extend_from_slice(&converted.notes);
        }
        Ok(self.join(schema.clone(), parts, &outcome))
    }

    /// As [`Table::dataset_like`], but some targets may have no column, and columns may give each row's time and group.
    pub fn measured_like(&self, schema: &Schema, time: Option<&str>, group: Option<&str>) -> Result<Dataset, Error> {
        let mut own = schema.clone();
        own.targets.retain(|target| self.names.iter().any(|name| key(name) == key(target)));
        let mut dataset = self.dataset_like(if own.targets.is_empty() { schema } else { &own })?;

        let roles = Roles { time: time.map(String::from), group: group.map(String::from), ..Roles::default() };
        let mut assigned = self.assign(&roles, &[])?;
        // In reverse, so that a column with both roles is reported as the time.
        assigned.reverse();
        let n_assigned = assigned.len();
        assigned.extend((0..self.names.len()).map(|index| (index, Role::Ignored)));
        let markers = self.markers_for(schema);
        let parts = self.parts(&assigned, &dataset.source_rows, &markers)?;
        for &(index, _) in &assigned[..n_assigned] {
            // An input keeps its own reading, which counts its unknown categories.
            if parts.readings[index].role == Role::Time || dataset.readings[index].role != Role::Input {
                dataset.readings[index] = parts.readings[index].clone();
            }
        }
        (dataset.times, dataset.groups) = (parts.times, parts.groups);
        Ok(dataset)
    }

    /// A model's inputs for every row, where a missing value or an unknown category is NaN, and what the user should
    /// know of them, one line each.
    pub fn inputs_like(&self, schema: &Schema) -> Result<(Array2<f64>, Vec<Notice>), Error> {
        let (rows, markers) = (self.all_rows(), self.markers_for(schema));
        let columns = self.convert_like(schema, &self.locate(schema, false)?, &rows, &markers)?;
        let notes = self.notes.iter().chain(columns.iter().flat_map(|column| &column.notes)).cloned();
        let unknown =
            schema.inputs.iter().zip(&columns).filter_map(|(input, own)| unknown_notice(&input.name, own.unknown));
        Ok((matrix(&columns, rows.len()), notes.chain(unknown).collect()))
    }

    /// How [`Table::dataset`] reads each column. It needs no target.
    pub fn describe(&self, roles: &Roles) -> Result<Description, Error> {
        let markers = Markers::new(&self.options.missing);
        let targets = self.find_all(&roles.targets)?;
        let assigned = self.assign(roles, &targets)?;
        let outcome = match &targets[..] {
            [] => Outcome { rows: self.all_rows(), values: Vec::new(), notes: Vec::new() },
            targets => self.outcome(targets, &markers)?,
        };
        let target = |(&index, values): (&usize, &Vec<f64>)| {
            let values = known(values);
            TargetReading { target: self.names[index].clone(), rows: values.len(), target_mean: mean(&values) }
        };
        let parts = self.parts(&assigned, &outcome.rows, &markers)?;
        Ok(Description {
            rows: outcome.rows.len(),
            rows_without_target: self.n_rows() - outcome.rows.len(),
            targets: targets.iter().zip(&outcome.values).map(target).collect(),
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
        Cells { table: self, index, rows, markers, role: Role::NotInModel }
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
    fn assign(&self, roles: &Roles, targets: &[usize]) -> Result<Vec<(usize, Role)>, Error> {
        let mut assigned: Vec<_> = targets.iter().map(|&target| (target, Role::Target)).collect();
        let inputs = self.find_all(&roles.inputs)?;
        for (columns, role) in [
            (Vec::from_iter(roles.group.as_ref().map(|name| self.find(name)).transpose()?), Role::Group),
            (Vec::from_iter(roles.time.as_ref().map(|name| self.find(name)).transpose()?), Role::Time),
            (self.find_all(&roles.ignore)?, Role::Ignored),
            (inputs.clone(), Role::Input),
        ] {
            for index in columns {
                let column = self.names[index].clone();
                if targets.contains(&index) {
                    return Err(self.error(TableProblem::TwoRoles { column, first: Role::Target, second: role }));
                }
                if role != Role::Input && inputs.contains(&index) {
                    return Err(self.error(TableProblem::TwoRoles { column, first: Role::Input, second: role }));
                }
                assigned.extend((role != Role::Input).then_some((index, role)));
            }
        }
        if !inputs.is_empty() {
            assigned.extend(
                (0..self.names.len()).filter(|index| !inputs.contains(index)).map(|index| (index, Role::Ignored)),
            );
        }
        Ok(assigned)
    }

    fn outcome(&self, targets: &[usize], markers: &Markers) -> Result<Outcome, Error> {
        if self.n_rows() == 0 {
            return Err(self.error(TableProblem::NoRows));
        }
        let mut outcome = Outcome { rows: self.all_rows(), values: Vec::new(), notes: Vec::new() };
        for &index in targets {
            let cells = Cells { role: Role::Target, ..self.cells(index, &outcome.rows, markers) };
            let converted = cells.convert(&ColumnKind::Number)?;
            cells.check_magnitude(&converted.values)?;
            outcome.notes.extend(converted.notes);
            outcome.values.push(converted.values.into_owned());
        }
        outcome.rows.retain(|&row| outcome.values.iter().any(|values| !values[row].is_nan()));
        if outcome.rows.is_empty() {
            return Err(self.no_target(targets));
        }
        for values in &mut outcome.values {
            *values = outcome.rows.iter().map(|&row| values[row]).collect();
        }
        Ok(outcome)
    }

    fn no_target(&self, targets: &[usize]) -> Error {
        self.error(TableProblem::NoTarget(targets.iter().map(|&index| self.names[index].clone()).collect()))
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
        let categories = self.find_all(&self.options.categories)?;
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
                    return Err(self.cell_error(rows[at], index, CellProblem::NoTime));
                }
                parts.times = Some(converted.values.to_vec());
            }
            parts.readings[index] = self.reading(index, role, kind, &converted);
        }
        for index in (0..self.columns.len()).filter(|&index| assigned.iter().all(|pair| pair.0 != index)) {
            let cells = Cells { role: Role::Input, ..self.cells(index, rows, markers) };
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
        let mut readings = parts.readings;
        for (name, values) in schema.targets.iter().zip(&outcome.values) {
            if let Some(reading) = readings.iter_mut().find(|reading| reading.name == *name) {
                reading.missing = values.iter().filter(|value| value.is_nan()).count();
            }
        }
        Dataset {
            schema,
            inputs: matrix(&parts.inputs, outcome.rows.len()),
            targets: outcome.values.clone(),
            groups: parts.groups,
            times: parts.times,
            rows_without_target: self.n_rows() - outcome.rows.len(),
            source_rows: outcome.rows.clone(),
            lines: outcome.rows.iter().map(|&row| self.lines[row]).collect(),
            readings,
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
