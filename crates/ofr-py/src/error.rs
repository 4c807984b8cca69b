//! Errors as Python's own exceptions.

use ofr_core::Error;
use ofr_data::{Cure, Notice, with_cures};
use pyo3::PyErr;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};

pub type Result<T> = std::result::Result<T, Exception>;

/// Lets `?` take the errors of Python and of our crates alike.
pub struct Exception(PyErr);

/// Each notice with the argument that undoes it.
pub fn worded(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.worded(argument)).collect()
}

fn argument(cure: &Cure) -> Option<String> {
    Some(match cure {
        Cure::Missing(text) => format!("`missing=[{text:?}]`"),
        Cure::KeepFarValues => "`missing=[\"\"]`".to_owned(),
        Cure::Category(column) => format!("`categories=[{column:?}]`"),
        Cure::Ignore(column) => format!("`ignore=[{column:?}]`"),
        Cure::Group(column) => format!("`groups={column:?}`"),
        Cure::MoreParameters => "`max_parameters`".to_owned(),
        Cure::MoreTime => "`time_limit`".to_owned(),
        // Python's users read their files themselves.
        Cure::Decimal | Cure::Dates(_) | Cure::Separator | Cure::Encoding => return None,
        Cure::Sheet | Cure::HeaderLine(_) | Cure::NoHeader => return None,
    })
}

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let message = with_cures(&error, error.cures(), argument);
        Self(match error {
            Error::File(file) | Error::Model(ofr_model::Error::File(file)) => {
                std::io::Error::new(file.cause.kind(), message).into()
            }
            Error::Execution(_) => PyRuntimeError::new_err(message),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            _ => PyValueError::new_err(message),
        })
    }
}

impl From<ofr_data::Error> for Exception {
    fn from(error: ofr_data::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<ofr_decide::Error> for Exception {
    fn from(error: ofr_decide::Error) -> Self {
        match error {
            ofr_decide::Error::Data(error) => error.into(),
            _ => Self(PyValueError::new_err(error.to_string())),
        }
    }
}

impl From<ofr_model::Error> for Exception {
    fn from(error: ofr_model::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<ofr_data::FileError> for Exception {
    fn from(error: ofr_data::FileError) -> Self {
        Error::from(error).into()
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}
