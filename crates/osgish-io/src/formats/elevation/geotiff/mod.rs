//! GeoTIFF, as GDAL reads it: the first band of the first image, with its mask and its side files.

mod definition;
mod keys;
mod tags;

use osgish_core::NodeId;
use tiff_reader::{ExtraSample, Ifd, TiffFile};

pub(super) use keys::Keys;

use super::grid::Grid;
use super::layout::{HOLE, Placement, Size};
use super::tiff_band::{self, SampleType};
use super::{side_files, system::System};
use crate::Place;
use crate::error::Result;
use crate::files::{Source, read_all};
use crate::import::Import;

const NEW_SUBFILE_TYPE: u16 = 254;
/// The subfile type of a mask at full size. An overview's mask has the bit 1 too.
const FULL_SIZE_MASK: u32 = 4;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let tiff = tiff_band::open(read_all(source)?)?;
    let image = tiff.ifd(0)?;
    let size = Size::new(image.width().into(), image.height().into(), &Place::File)?;
    size.check_unpacking(tiff_band::unpacked_bytes(image)?, import)?;

    // `FILE.aux.xml` overrides the tags, and a world file only stands in for them.
    let auxiliary = side_files::auxiliary_metadata(import)?;
    let keys = Keys::read(image);
    let mut own = tags::read(image, &keys, import)?;
    let has_own_system = auxiliary.system.is_none();
    if has_own_system {
        own.system = definition::system(&keys)?;
    }
    if auxiliary.scaling.contradicts(own.scaling) {
        let message =
            "the scale or offset in its .aux.xml overrides its own, which GDAL 3.6 would keep";
        import.warn(Place::File, message);
    }
    let sparse_value = own.no_data;
    let mut metadata = auxiliary.or(own);
    if metadata.placement.is_none() {
        metadata.placement = side_files::world_file(&["tfw", "tifw", "tiffw", "wld"], import)?;
    }
    let is_placed = metadata.placement.is_some();
    let (placement, system) = match (metadata.placement, metadata.system) {
        (Some(placement), Some(system)) => (placement, system),
        (Some(placement), None) => {
            let cause = "it names no coordinate system";
            (
                placement,
                placement
                    .guess_system(size, cause, import)
                    .unwrap_or_else(|| {
                        import.warn(
                            Place::File,
                            format!("{cause}, and is taken to be in metres"),
                        );
                        System::default()
                    }),
            )
        }
        (None, _) => {
            import.warn(
                Place::File,
                "it has no georeference, so its cells are put 1 apart",
            );
            (Placement::of_pixels(size), System::default())
        }
    };
    let is_as_keyed = has_own_system && keys.is_whole() && is_placed && keys.has_model();

    let mut heights = samples(&tiff, image, size, sparse_value, metadata.no_data)?;
    apply_masks(&tiff, image, size, &mut heights, import)?;
    drop(tiff);
    let grid = Grid {
        size,
        heights,
        scaling: metadata.scaling,
        placement,
        system,
    };
    let root = grid.into_scene(import)?;
    if is_as_keyed {
        let mut node = import.scene.node_mut(root).expect("it is in the scene");
        node.set_data(keys);
    }
    Ok(root)
}

/// Returns the stored numbers of the first band, with holes for the no-data value.
fn samples(
    tiff: &TiffFile,
    image: &Ifd,
    size: Size,
    sparse_value: Option<f64>,
    no_data: Option<f64>,
) -> Result<Vec<f64>> {
    let mut samples = tiff_band::read(tiff, image, 0)?;
    if let Some(no_data) = no_data {
        let sample_type = SampleType::from_ifd(image)?;
        for sample in &mut samples {
            if sample_type.matches(*sample, no_data) {
                *sample = HOLE;
            }
        }
    }
    if sparse_value.is_some() {
        let [columns, rows] = tiff_band::block_size(image);
        for ([left, top], _) in tiff_band::blocks(image).filter(|(_, is_stored)| !is_stored) {
            for row in samples.chunks_mut(size.columns).skip(top).take(rows) {
                row[left..size.columns.min(left + columns)].fill(HOLE);
            }
        }
    }
    Ok(samples)
}

/// Makes a hole of each cell that is 0 in an alpha band or in the file's internal mask.
fn apply_masks(
    tiff: &TiffFile,
    image: &Ifd,
    size: Size,
    heights: &mut [f64],
    import: &mut Import,
) -> Result<()> {
    let bands = usize::from(image.samples_per_pixel());
    let extras = image.extra_samples()?;
    let is_alpha = |extra: &ExtraSample| {
        matches!(
            extra,
            ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha
        )
    };
    // The extra samples are the last of each pixel.
    let alpha = extras.iter().position(is_alpha);
    let alpha = alpha.and_then(|index| (bands + index).checked_sub(extras.len()));
    let alpha = alpha.filter(|&band| band > 0);
    if bands > 1 + usize::from(alpha.is_some()) {
        import.warn(Place::File, "all bands but the first are skipped");
    }
    if let Some(band) = alpha {
        tiff_band::for_each_masked(tiff, image, band, size, |cell| heights[cell] = HOLE)?;
    }

    let is_mask = |other: &&Ifd| {
        let subfile_type = other
            .tag(NEW_SUBFILE_TYPE)
            .and_then(|tag| tag.value.as_u32());
        subfile_type == Some(FULL_SIZE_MASK)
            && [other.width(), other.height()] == [image.width(), image.height()]
    };
    if let Some(mask) = tiff.ifds().iter().skip(1).find(is_mask) {
        tiff_band::for_each_masked(tiff, mask, 0, size, |cell| heights[cell] = HOLE)?;
    }
    Ok(())
}
