//! A journal of finished trainings.
//!
//! A fit is a pure function of its trainings' outcomes, so a resumed one simply runs again and finds them here.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use etcetera::BaseStrategy;
use ofr_data::FileError;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::remote::{BUILD, encode};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::{Data, Error, Settings};

/// An open journal file, which no other run can use meanwhile.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    earlier: HashMap<u128, Outcome>,
    /// The first failed write ends the journal, but not the fit.
    file: Mutex<io::Result<File>>,
}

impl Checkpoint {
    /// The journal of this very fit, named after `output` and a fingerprint of the data and the settings.
    pub fn beside(output: &Path, data: Data, settings: &Settings) -> Result<Self, Error> {
        let tables = [Some(data.table), data.validation, data.test];
        let tables = tables.map(|table| {
            table.map(|table| (Problem::new(table, &[]), &table.targets[1..], &table.groups, &table.times))
        });
        let mut path = output.as_os_str().to_owned();
        path.push(format!(".{:012x}.checkpoint", fingerprint(&(tables, settings)) >> 80));
        Self::open(Path::new(&path))
    }

    /// As [`Self::beside`], for work that writes no file. It lies in the user's cache, since others can reach the
    /// folder for temporary files.
    pub fn in_cache(name: &str, data: Data, settings: &Settings) -> Result<Self, Error> {
        let no_home = |error| FileError::writing(Path::new("the user's cache"))(io::Error::other(error));
        let folder = etcetera::choose_base_strategy().map_err(no_home)?.cache_dir().join("ofr");
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        builder.mode(0o700);
        builder.recursive(true).create(&folder).map_err(FileError::writing(&folder))?;
        Self::beside(&folder.join(name), data, settings)
    }

    /// Opens or creates the journal at `path`. A record that a crash left half written is dropped.
    ///
    /// Only its owner can read a new one, since it holds predictions for the table's rows.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let failed = FileError::writing(path);
        let mut options = File::options();
        #[cfg(unix)]
        options.mode(0o600);
        // Not for appending, since Windows refuses to shorten such a file.
        let mut file = options.read(true).write(true).create(true).truncate(false).open(path).map_err(&failed)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(failed(io::Error::other("the same command is already running")).into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(FileError::reading(path))?;
        let (mut earlier, mut rest) = (HashMap::new(), &bytes[..]);
        while let Ok(((checksum, record), after)) = postcard::take_from_bytes::<(u64, &[u8])>(rest)
            && xxh3_64(record) == checksum
            && let Ok((key, outcome)) = postcard::from_bytes(record)
        {
            earlier.insert(key, outcome);
            rest = after;
        }
        file.set_len((bytes.len() - rest.len()) as u64).map_err(&failed)?;
        file.seek(SeekFrom::End(0)).map_err(failed)?;
        Ok(Self { path: path.to_owned(), earlier, file: Mutex::new(Ok(file)) })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many trainings an earlier run left in it.
    pub fn n_resumed(&self) -> usize {
        self.earlier.len()
    }

    /// What to tell the user, if it stopped recording.
    pub fn failure(&self) -> Option<String> {
        let file = self.file.lock().expect("no holder panics");
        file.as_ref().err().map(|cause| format!("the checkpoint could not be kept up: {cause}"))
    }

    /// Deletes it, once the result is safe.
    pub fn remove(self) -> Result<(), Error> {
        drop(self.file);
        Ok(fs::remove_file(&self.path).map_err(FileError::writing(&self.path))?)
    }

    pub(super) fn get(&self, key: u128) -> Option<Outcome> {
        self.earlier.get(&key).cloned()
    }

    pub(super) fn record(&self, key: u128, outcome: &Outcome, score_only: bool) {
        let scores = Outcome { rmse: outcome.rmse, epochs: outcome.epochs, ..Outcome::default() };
        let record = encode(&(key, if score_only { &scores } else { outcome }));
        let framed = encode(&(xxh3_64(&record), &record[..]));
        let mut file = self.file.lock().expect("no holder panics");
        if let Some(error) = file.as_mut().ok().and_then(|file| file.write_all(&framed).err()) {
            *file = Err(error);
        }
    }
}

/// Covers the build too, since another one may train differently.
pub(super) fn fingerprint(value: &impl Serialize) -> u128 {
    let mut hasher = Xxh3::new();
    // The buffer flushes as it drops.
    postcard::to_io(&(BUILD, value), BufWriter::new(&mut hasher)).expect("hashing cannot fail");
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_bit_for_bit_and_a_torn_one_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let predictions = vec![0.09144338512092887, f64::INFINITY];
        let outcome = Outcome { rmse: Some(f64::INFINITY), predictions, ..Outcome::default() };
        let journal = Checkpoint::open(&path).unwrap();
        [1, 2].into_iter().for_each(|key| journal.record(key, &outcome, false));
        assert!(Checkpoint::open(&path).unwrap_err().to_string().contains("already running"));
        drop(journal);

        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 3]).unwrap();
        Checkpoint::open(&path).unwrap().record(3, &outcome, false);
        let journal = Checkpoint::open(&path).unwrap();
        assert_eq!([1, 2, 3].map(|key| journal.get(key)), [Some(outcome.clone()), None, Some(outcome)]);
    }

    #[test]
    fn the_file_is_open_for_writing_anywhere_as_windows_needs_to_shorten_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut file = Checkpoint::open(&path).unwrap().file.into_inner().unwrap().unwrap();
        file.write_all(b"old").unwrap();
        file.rewind().unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(file.metadata().unwrap().len(), 3);
    }
}
