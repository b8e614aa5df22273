//! Tests of TIFF compression, on files that GDAL wrote.
//!
//! `tests/data/grids/README.md` lists the GDAL options for each file.

use super::cell_heights;
use crate::{load, read_error};

/// Expands to the name and the contents of a file in `tests/data/grids/`.
macro_rules! grid_file {
    ($name:literal) => {
        (
            $name,
            include_bytes!(concat!("../../data/grids/", $name)).to_vec(),
        )
    };
}

/// Returns the same grid in each supported encoding. The height of a cell is its index in file
/// order.
pub(super) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        grid_file!("zstd.tif"),
        grid_file!("lerc.tif"),
        grid_file!("lerc-deflate.tif"),
        grid_file!("lerc-zstd.tif"),
        grid_file!("half.tif"),
        grid_file!("masked-cog.tif"),
    ]
}

#[test]
fn every_codec_gives_the_same_heights_at_full_resolution() {
    for (name, bytes) in specimens() {
        let mut expected: Vec<Option<f64>> = (0..360).map(|cell| Some(f64::from(cell))).collect();
        if name == "masked-cog.tif" {
            // This file's mask hides the first cell.
            expected[0] = None;
        }

        let file = load(name, bytes);

        assert_eq!(cell_heights(&file.scene), expected, "{name}");
        assert_eq!(file.warnings, [], "{name}");
    }
}

#[test]
fn lerc_in_a_big_endian_tiff_is_rejected() {
    let (name, bytes) = grid_file!("lerc-big-endian.tif");

    assert!(read_error(name, bytes).contains("LERC compression in a big-endian TIFF"));
}
