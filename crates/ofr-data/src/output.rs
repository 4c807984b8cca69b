//! Writes files so that a crash or a full disk leaves the old ones whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

/// A file that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    /// "read" or "write".
    pub action: &'static str,
    /// The file.
    pub path: PathBuf,
    /// What stood in the way.
    pub cause: io::Error,
}

impl FileError {
    /// Names `path` in an error of reading it.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self { action: "read", path: path.to_owned(), cause }
    }

    /// Names `path` in an error of writing it.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self { action: "write", path: path.to_owned(), cause }
    }
}

/// Refuses, before any work is done, an output that cannot be written or that would replace one of `others`, where `-`
/// is standard input.
pub fn check_output(path: &Path, others: &[&Path]) -> Result<(), FileError> {
    if is_stream(path) {
        return Ok(());
    }
    let target = resolve(path).map_err(FileError::writing(path))?;
    for other in others.iter().filter(|other| !is_stream(other)) {
        if resolve(other).is_ok_and(|other| other == target) || is_same_file(Handle::from_path(path), other) {
            return Err(also_used(path, other));
        }
    }
    temporary_beside(&target).map(drop).map_err(FileError::writing(path))
}

/// Refuses a standard output that leads to one of `others`, as after `>> table.csv`.
pub fn check_standard_output(others: &[&Path]) -> Result<(), FileError> {
    match others.iter().find(|other| !is_stream(other) && is_same_file(Handle::stdout(), other)) {
        Some(other) => Err(also_used(Path::new("standard output"), other)),
        None => Ok(()),
    }
}

/// `other` may be `-` for standard input. A terminal is both input and output, but no file.
fn is_same_file(output: io::Result<Handle>, other: &Path) -> bool {
    let other = if other == "-" { Handle::stdin() } else { Handle::from_path(other) };
    let (Ok(output), Ok(other)) = (output, other) else { return false };
    output == other && output.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
}

fn also_used(path: &Path, other: &Path) -> FileError {
    let other = if other == "-" { Path::new("standard input") } else { other };
    let problem = format!("this command also uses it as {}; choose another name", other.display());
    FileError::writing(path)(io::Error::other(problem))
}

/// Lets `write` fill a file beside `path`, which replaces `path` only once it is complete and on the disk.
pub fn write_atomically<E: From<FileError>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let failed = FileError::writing(path);
    if is_stream(path) {
        return write(&mut File::create(path).map_err(failed)?);
    }
    let target = resolve(path).map_err(&failed)?;
    let mut file = temporary_beside(&target).map_err(&failed)?;
    write(file.as_file_mut())?;
    file.as_file().sync_all().map_err(&failed)?;
    file.persist(target).map_err(|error| failed(error.error))?;
    Ok(())
}

/// Writes `bytes` as [`write_atomically`] does.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_atomically(path, |file| file.write_all(bytes).map_err(FileError::writing(path)))
}

/// Whether `path` is a pipe or a device, which a rename would destroy.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Through links, so that a link to a model stays a link.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("it is a folder; name a file"));
    }
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(_), Some(folder), Some(name)) => match folder.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other("its folder does not exist")),
            folder => Ok(folder?.join(name)),
        },
        (resolved, ..) => resolved,
    }
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    match fs::metadata(target).map(|metadata| metadata.permissions()) {
        Ok(permissions) if permissions.readonly() => return Err(io::Error::other("it is read-only")),
        Ok(permissions) => drop(builder.permissions(permissions)),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        // As for any new file; the library's default is for the owner alone.
        #[cfg(unix)]
        Err(_) => drop(builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))),
        #[cfg(not(unix))]
        Err(_) => {}
    }
    builder.prefix(".ofr-").tempfile_in(target.parent().unwrap_or(target))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.ofr");
        save(&path, b"old").unwrap();
        let full_disk = |file: &mut dyn Write| {
            file.write_all(b"half of the n").unwrap();
            Err(FileError::writing(&path)(io::ErrorKind::StorageFull.into()))
        };
        assert!(write_atomically(&path, full_disk).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
