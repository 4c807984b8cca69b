//! Reads tables as people save them, splits their rows and transforms their columns.
//!
//! A [`Table`] comes from a file or from memory. Given [`Roles`], it becomes a [`Dataset`] of
//! numbers, whose [`Schema`] is all that a model needs to read later tables, whole or through a
//! [`RowStream`]. A [`Splitter`] divides the rows for honest tests.
//!
//! ```
//! use ofr_data::{ReadOptions, Roles, Splitter, Table};
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "Feed;Tool;Ra\n0,1;new;1,5\n0,2;worn;2,25\n0,3;new;n/a\n0,4;new;3\n")?;
//!
//! let dataset = Table::read(file.path(), &ReadOptions::default())?.dataset(&Roles::target("ra"))?;
//! assert_eq!(dataset.target(), [1.5, 2.25, 3.0]);
//! assert_eq!(dataset.inputs.row(1).to_vec(), [0.2, 1.0]);
//!
//! let folds = Splitter::new(&dataset).folds(&[0, 1, 2], 3, 0)?;
//! assert!(folds.iter().all(|fold| fold.train.len() == 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Much of what gives a cell its meaning serves the readers alone.
#![cfg_attr(not(feature = "read"), allow(dead_code))]

#[cfg(feature = "read")]
mod assemble;
mod cell;
mod choices;
#[cfg(feature = "read")]
mod column;
#[cfg(feature = "read")]
mod combination;
#[cfg(feature = "read")]
mod convert;
mod cure;
mod dataset;
mod error;
#[cfg(feature = "read")]
mod far;
#[cfg(feature = "read")]
mod infer;
#[cfg(feature = "read")]
mod layout;
pub mod limits;
#[cfg(feature = "read")]
mod lookup;
mod metrics;
mod names;
mod notation;
mod options;
mod output;
mod reading;
mod role;
#[cfg(feature = "read")]
mod rows;
mod schema;
#[cfg(feature = "read")]
mod source;
mod split;
#[cfg(feature = "read")]
mod stream;
#[cfg(feature = "read")]
mod summary;
#[cfg(feature = "read")]
mod table;
mod text;
pub mod transform;
mod typed;
#[cfg(feature = "read")]
mod writer;

pub use cure::{Cure, Notice, Wording, with_cures};
pub use dataset::Dataset;
pub use error::{BadCell, CellProblem, Error, NameError, TableProblem};
#[cfg(feature = "read")]
pub use lookup::new_labels;
pub use metrics::{mae, r2, rmse};
pub use notation::Notation;
pub use options::{DateOrder, Decimal, ReadOptions, Roles, Separator};
pub use output::{FileError, check_output, check_standard_output, is_stream, save, write_atomically};
pub use reading::{ColumnReading, Description, TargetReading};
pub use role::Role;
pub use schema::{ColumnKind, InputColumn, Schema};
pub use split::{Split, Splitter};
#[cfg(feature = "read")]
pub use stream::{Chunk, RowStream};
#[cfg(feature = "read")]
pub use table::{ColumnData, Table};
pub use text::significant;
pub use typed::find as find_name;
#[cfg(feature = "read")]
pub use writer::{ResultWriter, Value};
