//! Where a reader's bytes come from.

pub(crate) mod inflate;
pub(crate) mod outside;
pub(crate) mod real_path;

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::limits;

/// The bytes of a file, as they come. Large files are never held whole unless their format needs it.
pub(crate) type Source<'a> = dyn BufRead + 'a;

pub(crate) const BUFFER_BYTES: usize = 1 << 16;

/// Counts the bytes that have really been read, on which the limits depend.
#[derive(Clone, Default)]
pub(crate) struct ByteCounter(Arc<Counts>);

#[derive(Default)]
struct Counts {
    stored: AtomicU64,
    /// The value of `stored` when the current scene file began.
    stored_before_file: AtomicU64,
    inflated: AtomicU64,
}

pub(crate) struct CountingReader<R> {
    source: R,
    own_bytes: u64,
    byte_counter: ByteCounter,
}

impl ByteCounter {
    /// Returns the bytes that were read from files, and those that were decompressed from them.
    pub(crate) fn bytes(&self) -> u64 {
        self.stored_bytes() + self.0.inflated.load(Ordering::Relaxed)
    }

    /// Returns the bytes that were read from files.
    pub(crate) fn stored_bytes(&self) -> u64 {
        self.0.stored.load(Ordering::Relaxed)
    }

    /// Returns the bytes that were read since [`start_file`](Self::start_file).
    pub(crate) fn current_file_bytes(&self) -> u64 {
        self.stored_bytes() - self.0.stored_before_file.load(Ordering::Relaxed)
    }

    pub(crate) fn start_file(&self) {
        self.0
            .stored_before_file
            .store(self.stored_bytes(), Ordering::Relaxed);
    }

    pub(crate) fn add_inflated(&self, bytes: usize) {
        self.0.inflated.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Counts what is read from `source`, and fails once that is more than a file may be.
    pub(crate) fn wrap<R: Read>(&self, source: R) -> CountingReader<R> {
        CountingReader {
            source,
            own_bytes: 0,
            byte_counter: self.clone(),
        }
    }
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.byte_counter
            .0
            .stored
            .fetch_add(count as u64, Ordering::Relaxed);
        self.own_bytes += count as u64;
        check_file_size(self.own_bytes).map(|()| count)
    }
}

/// A name from a file must not make us wait on a pipe, or read a device without end.
pub(crate) fn open_regular_file(path: &Path) -> io::Result<io::Take<File>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    check_file_size(metadata.len())?;
    Ok(File::open(path)?.take(metadata.len()))
}

pub(crate) fn check_file_size(bytes: u64) -> io::Result<()> {
    if bytes > limits::MAX_FILE_BYTES {
        let limit = limits::MAX_FILE_BYTES >> 30;
        return Err(too_large_io_error(format!(
            "the size exceeds the limit of {limit} GiB"
        )));
    }
    Ok(())
}

/// For a limit that is met where only an [`io::Error`] can be returned.
pub(crate) fn too_large_io_error(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

pub(crate) fn read_all(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// In lower case.
pub(crate) fn lowercase_extension(file: &Path) -> String {
    let extension = file.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Returns the name that a file has once it is unpacked: `N44W072.hgt` for `N44W072.hgt.gz`.
pub(crate) fn strip_gz_extension(file: &Path) -> PathBuf {
    if lowercase_extension(file) == "gz" {
        return file.with_extension("");
    }
    file.into()
}
