//! Errors as Python's own exceptions.

use ofr_core::Error;
use pyo3::PyErr;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};

/// The flags that messages suggest as a cure, and the arguments that stand for them here.
const ARGUMENTS: [(&str, &str); 8] = [
    ("--category", "`categories`"),
    ("--group", "`groups`"),
    ("--ignore", "`ignore`"),
    ("--max-parameters", "`max_parameters`"),
    ("--missing", "`missing`"),
    ("--test", "`test`"),
    ("--time ", "`times` "),
    ("--validation", "`validation`"),
];

pub type Result<T> = std::result::Result<T, Exception>;

/// Lets `?` take the errors of Python and of our crates alike.
pub struct Exception(PyErr);

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let message = ARGUMENTS.iter().fold(error.to_string(), |text, (flag, argument)| text.replace(flag, argument));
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
