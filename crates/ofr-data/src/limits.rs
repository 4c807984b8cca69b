//! The largest tables that are read. Anything beyond is refused as soon as it is seen.

/// Rows of a table that is loaded whole. A streamed table has no such limit.
pub const MAX_ROWS: usize = 20_000_000;
/// Columns of a table.
pub const MAX_COLUMNS: usize = 5_000;
/// Rows times columns of a table that is loaded whole.
pub const MAX_CELLS: usize = 500_000_000;
/// Filled cells of a workbook's sheet.
pub const MAX_SHEET_CELLS: usize = 50_000_000;
/// Blank cells among those of a sheet, beyond nine for each filled one.
pub const MAX_BLANK_CELLS: usize = 5_000_000;
/// Categories of one input.
pub const MAX_CATEGORIES: usize = 1_000;
/// Bytes in one row of a text file.
pub const MAX_ROW_BYTES: usize = 4 << 20;
/// The magnitude of a number in a table to learn from or test on: its square must be finite.
pub const MAX_MAGNITUDE: f64 = 1e150;
