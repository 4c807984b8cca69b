//! Reads tables as people save them, splits their rows and transforms their columns.

mod dataset;
mod error;
pub mod limits;
mod metrics;
mod options;
mod reading;
mod schema;
mod split;
pub mod transform;

pub use dataset::Dataset;
pub use error::Error;
pub use metrics::{mae, r2, rmse};
pub use options::{DateOrder, Decimal, ReadOptions, Roles, Separator};
pub use reading::{ColumnReading, Description, Role};
pub use schema::{ColumnKind, InputColumn, Schema};
pub use split::{Split, Splitter};
