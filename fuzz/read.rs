//! A libFuzzer target that feeds arbitrary bytes to the reader of one file format.
//!
//! The environment variable `FUZZ_READER` gives the file extension, which selects the reader unless
//! the bytes identify another format. The script `fuzz/run` sets the variable and generates the
//! seed corpus.

#![no_main]

#[path = "../crates/osgish-io/tests/io/exercise.rs"]
mod exercise;

use std::sync::LazyLock;

/// The file name that is passed to the reader along with the bytes.
static FILE_NAME: LazyLock<String> = LazyLock::new(|| {
    let extension = std::env::var("FUZZ_READER").expect("FUZZ_READER is set to a file extension");
    match extension.as_str() {
        // The reader takes an SRTM tile's latitude and longitude from the file name.
        "hgt" => "N00E000.hgt".into(),
        _ => format!("a.{extension}"),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::exercise(&FILE_NAME, bytes);
});
