//! Reads GeoTIFF files as GDAL does: the first band of the first image, with its no-data masks and
//! its sidecar files (metadata files beside the TIFF).
//!
//! The *geotransform* maps a cell's column and row to map coordinates. The *CRS* (coordinate
//! reference system) says what those coordinates mean, and is stored in the TIFF's *GeoKeys*.

mod crs;
mod geokeys;
mod projection;
mod tags;

use osgish_core::NodeId;
use tiff_reader::{ExtraSample, Ifd, TiffFile};

pub(crate) use geokeys::GeoKeys;

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use super::grid::Grid;
use super::size::GridSize;
use super::tiff_band::{self, SampleType};
use super::{NO_DATA, pam, sidecar};
use crate::Place;
use crate::error::Result;
use crate::files::{Source, read_all};
use crate::import::Import;

const NEW_SUBFILE_TYPE_TAG: u16 = 254;

/// The value of the `NewSubfileType` tag that marks an image as a full-resolution mask. Masks at
/// reduced resolution have the value 5, and are not used.
const SUBFILE_TYPE_MASK: u32 = 4;

const WORLD_FILE_EXTENSIONS: [&str; 4] = ["tfw", "tifw", "tiffw", "wld"];

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let tiff = tiff_band::open(read_all(source)?)?;
    let image = tiff.ifd(0)?;
    let size = GridSize::new(image.width().into(), image.height().into(), &Place::File)?;
    size.check_decoding_limits(tiff_band::decoded_image_bytes(image)?, import)?;

    // Collect the metadata. The `.aux.xml` file overrides the TIFF's tags, and if neither has a
    // geotransform, one is read from a world file (such as `.tfw`).
    let pam_metadata = pam::read(import)?;
    let geokeys = GeoKeys::read(image);
    let mut tiff_metadata = tags::read(image, &geokeys, import)?;
    let is_crs_from_geokeys = pam_metadata.crs.is_none();
    if is_crs_from_geokeys {
        tiff_metadata.crs = crs::from_geokeys(&geokeys)?;
    }
    if pam_metadata.scaling.conflicts_with(tiff_metadata.scaling) {
        let message = "the scale or offset in the .aux.xml file overrides the TIFF's own; \
                       GDAL 3.6 would use the TIFF's";
        import.warn(Place::File, message);
    }
    let has_no_data_tag = tiff_metadata.no_data.is_some();
    let mut metadata = pam_metadata.or(tiff_metadata);
    if metadata.geotransform.is_none() {
        metadata.geotransform = sidecar::read_world_file(&WORLD_FILE_EXTENSIONS, import)?;
    }
    let geokeys_describe_scene = is_crs_from_geokeys
        && metadata.geotransform.is_some()
        && geokeys.is_complete()
        && geokeys.has_model_type();
    let (geotransform, crs) =
        complete_georeference(metadata.geotransform, metadata.crs, size, import);

    // Read the samples, and mark the cells that have no data.
    let mut samples = tiff_band::read(&tiff, image, 0)?;
    if let Some(no_data) = metadata.no_data {
        apply_no_data_value(image, no_data, &mut samples)?;
    }
    if has_no_data_tag {
        mask_sparse_blocks(image, size, &mut samples);
    }
    apply_masks(&tiff, image, size, &mut samples, import)?;

    // Free the file's bytes before the mesh is allocated.
    drop(tiff);
    let grid = Grid {
        size,
        values: samples,
        scaling: metadata.scaling,
        geotransform,
        crs,
    };
    let root = grid.into_scene(import)?;

    // Keep the GeoKeys on the root, so that `write_viewshed` can copy them when it writes a
    // visibility map of this scene as a GeoTIFF.
    if geokeys_describe_scene {
        let mut root_node = import
            .scene
            .node_mut(root)
            .expect("the root was just inserted");
        root_node.set_data(geokeys);
    }
    Ok(root)
}

/// Replaces a missing geotransform or CRS by a default, with a warning. If the geotransform is
/// missing, any CRS is ignored.
fn complete_georeference(
    geotransform: Option<GeoTransform>,
    crs: Option<GridCrs>,
    size: GridSize,
    import: &mut Import,
) -> (GeoTransform, GridCrs) {
    let Some(geotransform) = geotransform else {
        let message = "it has no georeference, so its cells are placed 1 unit apart";
        import.warn(Place::File, message);
        return (GeoTransform::unit_pixels(size), GridCrs::default());
    };
    let cause = "it names no coordinate system";
    let crs = crs.or_else(|| GridCrs::guess(geotransform, size, cause, import));
    if crs.is_none() {
        import.warn(
            Place::File,
            format!("{cause}, so its x and y are taken to be metres"),
        );
    }
    (geotransform, crs.unwrap_or_default())
}

fn apply_no_data_value(image: &Ifd, no_data: f64, samples: &mut [f64]) -> Result<()> {
    let sample_type = SampleType::from_ifd(image)?;
    for sample in samples {
        if sample_type.is_no_data(*sample, no_data) {
            *sample = NO_DATA;
        }
    }
    Ok(())
}

/// Marks the cells of each sparse block as having no data. A sparse block is a strip or tile for
/// which the file stores no bytes.
fn mask_sparse_blocks(image: &Ifd, size: GridSize, samples: &mut [f64]) {
    let [block_columns, block_rows] = tiff_band::block_size(image);
    for block in tiff_band::blocks(image).filter(|block| block.is_sparse) {
        let right = size.columns.min(block.left + block_columns);
        for row in samples
            .chunks_mut(size.columns)
            .skip(block.top)
            .take(block_rows)
        {
            row[block.left..right].fill(NO_DATA);
        }
    }
}

/// Marks a cell as having no data if it is 0 in the alpha band or in the file's internal mask. Also
/// warns if the image has bands that are not used.
fn apply_masks(
    tiff: &TiffFile,
    image: &Ifd,
    size: GridSize,
    samples: &mut [f64],
    import: &mut Import,
) -> Result<()> {
    let alpha_band = find_alpha_band(image)?;
    let used_band_count = 1 + usize::from(alpha_band.is_some());
    if usize::from(image.samples_per_pixel()) > used_band_count {
        import.warn(Place::File, "all bands but the first are skipped");
    }
    if let Some(band) = alpha_band {
        tiff_band::apply_mask(tiff, image, band, size, samples)?;
    }
    if let Some(mask) = find_internal_mask(tiff, image) {
        tiff_band::apply_mask(tiff, mask, 0, size, samples)?;
    }
    Ok(())
}

/// Returns the index of the image's alpha band. Band 0 is never used as alpha, because it holds
/// the heights.
fn find_alpha_band(image: &Ifd) -> Result<Option<usize>> {
    let band_count = usize::from(image.samples_per_pixel());
    let extra_samples = image.extra_samples()?;
    let is_alpha = |extra: &ExtraSample| {
        matches!(
            extra,
            ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha
        )
    };
    // The `ExtraSamples` tag describes the last bands of the image.
    Ok(extra_samples
        .iter()
        .position(is_alpha)
        .and_then(|index| (band_count + index).checked_sub(extra_samples.len()))
        .filter(|&band| band > 0))
}

/// Returns the file's internal mask: a later image that is marked as a mask and has the same size.
fn find_internal_mask<'a>(tiff: &'a TiffFile, image: &Ifd) -> Option<&'a Ifd> {
    tiff.ifds().iter().skip(1).find(|candidate| {
        let subfile_type = candidate
            .tag(NEW_SUBFILE_TYPE_TAG)
            .and_then(|tag| tag.value.as_u32());
        subfile_type == Some(SUBFILE_TYPE_MASK)
            && candidate.width() == image.width()
            && candidate.height() == image.height()
    })
}
