use std::io::{self, Read};

use crate::limits;

/// Text in which every line, the last too, ends with one line feed and has a bounded length.
///
/// Only then does the CSV reader count lines rightly, and never hold much.
pub(super) struct PlainLines<R> {
    source: R,
    line_length: usize,
    is_after_return: bool,
}

impl<R> PlainLines<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source,
            line_length: 0,
            is_after_return: false,
        }
    }
}

impl<R: Read> Read for PlainLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if count == 0 && self.line_length > 0 && !buffer.is_empty() {
            (buffer[0], self.line_length) = (b'\n', 0);
            return Ok(1);
        }
        let mut kept = 0;
        for index in 0..count {
            let byte = buffer[index];
            if !(byte == b'\n' && self.is_after_return) {
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                self.line_length = if buffer[kept] == b'\n' {
                    0
                } else {
                    self.line_length + 1
                };
                kept += 1;
            }
            self.is_after_return = byte == b'\r';
        }
        if self.line_length > limits::ROW_BYTES {
            let cause = format!(
                "a row is longer than the limit of {} bytes",
                limits::ROW_BYTES
            );
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        // Nothing kept would be taken for the end.
        if kept == 0 && count > 0 {
            self.read(buffer)
        } else {
            Ok(kept)
        }
    }
}
