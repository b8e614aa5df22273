//! GeoTIFFs that GDAL wrote. `tests/data/grids/README.md` says how.

use super::side_files::heights;
use crate::{load, read_error};

macro_rules! grids {
    ($($name:literal),*) => {
        vec![$(($name, include_bytes!(concat!("../../data/grids/", $name)).to_vec())),*]
    };
}

pub(super) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    grids![
        "zstd.tif",
        "lerc.tif",
        "lerc-deflate.tif",
        "lerc-zstd.tif",
        "half.tif",
        "masked-cog.tif"
    ]
}

#[test]
fn every_codec_gives_the_same_heights_at_full_size() {
    for (name, bytes) in specimens() {
        let file = load(name, bytes);
        let mut expected: Vec<Option<f64>> = (0..360).map(|cell| Some(f64::from(cell))).collect();
        if name == "masked-cog.tif" {
            expected[0] = None;
        }
        assert_eq!(
            (heights(&file.scene), file.warnings),
            (expected, vec![]),
            "{name}"
        );
    }
}

#[test]
fn lerc_with_swapped_bytes_is_refused() {
    let (name, bytes) = grids!["lerc-big-endian.tif"].remove(0);
    assert!(read_error(name, bytes).contains("LERC in a big-endian TIFF"));
}
