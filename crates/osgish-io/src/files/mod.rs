//! Opens files for the readers, counts the bytes that are read, and enforces the file size limit.

pub(crate) mod inflate;
pub(crate) mod outside;
pub(crate) mod real_path;

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::limits;

/// A buffered stream of a file's bytes. A reader loads a whole file into memory only if the format
/// requires it.
pub(crate) type Source<'a> = dyn BufRead + 'a;

/// The size of a read buffer.
pub(crate) const BUFFER_BYTES: usize = 1 << 16;

/// A count of the bytes that have been read for one scene. Several size limits grow with this
/// count.
///
/// Clones share the count.
#[derive(Clone, Default)]
pub(crate) struct ByteCounter(Arc<Counts>);

#[derive(Default)]
struct Counts {
    /// The number of bytes that were read from files.
    stored: AtomicU64,
    /// The value of `stored` when reading of the current scene file began.
    stored_before_file: AtomicU64,
    /// The number of bytes that decompression produced.
    inflated: AtomicU64,
}

/// A reader that adds the bytes it reads to a [`ByteCounter`].
pub(crate) struct CountingReader<R> {
    source: R,
    /// The number of bytes that were read from this source alone.
    source_bytes: u64,
    byte_counter: ByteCounter,
}

impl ByteCounter {
    /// Returns the number of bytes that were read from files, plus the number that decompression
    /// produced.
    pub(crate) fn bytes(&self) -> u64 {
        self.stored_bytes() + self.0.inflated.load(Ordering::Relaxed)
    }

    /// Returns the number of bytes that were read from files.
    pub(crate) fn stored_bytes(&self) -> u64 {
        self.0.stored.load(Ordering::Relaxed)
    }

    /// Returns the number of bytes that were read since [`start_file`](Self::start_file).
    pub(crate) fn current_file_bytes(&self) -> u64 {
        self.stored_bytes() - self.0.stored_before_file.load(Ordering::Relaxed)
    }

    /// Marks the start of a new scene file.
    pub(crate) fn start_file(&self) {
        self.0
            .stored_before_file
            .store(self.stored_bytes(), Ordering::Relaxed);
    }

    fn add_stored(&self, bytes: usize) {
        self.0.stored.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub(crate) fn add_inflated(&self, bytes: usize) {
        self.0.inflated.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Returns a reader that counts the bytes of `source`, and fails at the file size limit.
    pub(crate) fn wrap<R: Read>(&self, source: R) -> CountingReader<R> {
        CountingReader {
            source,
            source_bytes: 0,
            byte_counter: self.clone(),
        }
    }
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.byte_counter.add_stored(count);
        self.source_bytes += count as u64;
        check_file_size(self.source_bytes)?;
        Ok(count)
    }
}

/// Opens a regular file, and limits reading to its present length.
///
/// Use this for every path that comes from a scene file. Such a path could name a pipe or a device.
/// Reading a pipe could block for ever, and reading a device might never end.
pub(crate) fn open_regular_file(path: &Path) -> io::Result<io::Take<File>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    check_file_size(metadata.len())?;
    Ok(File::open(path)?.take(metadata.len()))
}

/// Returns an error if `bytes` exceeds [`limits::MAX_FILE_BYTES`].
pub(crate) fn check_file_size(bytes: u64) -> io::Result<()> {
    if bytes > limits::MAX_FILE_BYTES {
        let limit = limits::MAX_FILE_BYTES >> 30;
        return Err(too_large_io_error(format!(
            "the size exceeds the limit of {limit} GiB"
        )));
    }
    Ok(())
}

/// Returns the error for an exceeded limit, for code that can return only an [`io::Error`].
pub(crate) fn too_large_io_error(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

pub(crate) fn read_all(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Returns a file's extension in lower case, or an empty string if the file has none.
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
