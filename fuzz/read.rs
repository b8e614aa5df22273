//! Feeds the reader that `FUZZ_READER` names. `run` sets that, and makes the seeds.

#![no_main]

#[path = "../crates/osgish-io/tests/io/exercise.rs"]
mod exercise;

use std::sync::LazyLock;

static NAME: LazyLock<String> =
    LazyLock::new(
        || match &*std::env::var("FUZZ_READER").expect("FUZZ_READER") {
            "hgt" => "N00E000.hgt".into(),
            extension => format!("a.{extension}"),
        },
    );

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::exercise(&NAME, bytes);
});
