//! The heights in a GeoTIFF's first band. `georeference.rs` says where they are.

use std::io::Cursor;

use osgish_core::NodeId;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};

use super::georeference;
use super::grid::{Grid, HOLE, Size};
use crate::error::{Fault, Result, quoted};
use crate::import::Import;
use crate::source::{Source, read_whole};
use crate::text::real;
use crate::{Place, limits};

pub(super) type Tiff = Decoder<Cursor<Vec<u8>>>;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// The farthest that rounding to 16 bits moves a number, as a share of it.
const F16_ROUNDING: f64 = 1.0 / 2048.0;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let file = read_whole(source)?;
    let mut limits = Limits::default();
    let most = limits::inflated_bytes(file.len() as u64) as usize;
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (most, most);
    let mut tiff = Decoder::new(Cursor::new(file))?.with_limits(limits);
    let (columns, rows) = tiff.dimensions()?;
    let size = Size::new(columns.into(), rows.into(), &Place::File)?;
    check_samples(&mut tiff, size, import)?;
    let (placement, system) = georeference::read(&mut tiff, size, import)?;
    let grid = Grid {
        size,
        heights: heights(tiff, size)?,
        placement,
        system,
    };
    grid.into_scene(import)
}

fn check_samples(tiff: &mut Tiff, size: Size, import: &mut Import) -> Result<()> {
    let bits = tiff.colortype()?.bit_depth();
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(Place::File.unsupported(format!("samples of {bits} bits are not read")));
    }
    // The decoder would turn the heights upside down.
    let photometric = tiff.find_tag_unsigned(Tag::PhotometricInterpretation)?;
    if photometric == Some(PhotometricInterpretation::WhiteIsZero.to_u16()) {
        return Err(Place::File.unsupported("a TIFF in which white is zero is not read"));
    }
    let bands = tiff.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1);
    if bands > 1 {
        import.warn(Place::File, "all bands but the first are skipped");
    }
    let metadata = text(tiff, GDAL_METADATA).ok().flatten().unwrap_or_default();
    if metadata.contains(r#"role="scale""#) || metadata.contains(r#"role="offset""#) {
        import.warn(
            Place::File,
            "the scale and offset of the heights are skipped",
        );
    }
    // A tile is unpacked to its full width, however little of that is in the picture.
    let columns = (size.columns as u64).checked_next_multiple_of(tiff.chunk_dimensions().0.into());
    let factors = [
        columns.unwrap_or(u64::MAX),
        size.rows as u64,
        bands,
        u64::from(bits / 8),
    ];
    size.check_unpacking(factors.into_iter().fold(1, u64::saturating_mul), import)
}

/// Strip by strip or tile by tile, so that memory is taken only as data comes.
fn heights(mut tiff: Tiff, size: Size) -> Result<Vec<f64>> {
    let no_data = no_data(&mut tiff)?;
    let sample_bytes = usize::from(tiff.colortype()?.bit_depth() / 8);
    let (chunk_columns, chunk_rows) = tiff.chunk_dimensions();
    let [chunk_columns, chunk_rows] = [chunk_columns, chunk_rows].map(|it| it.max(1) as usize);
    let tops = (0..size.rows).step_by(chunk_rows);
    let lefts = (0..size.columns).step_by(chunk_columns);
    let corners = tops.flat_map(|top| lefts.clone().map(move |left| (left, top)));
    let lengths = tiff.get_tag_u64_vec(match tiff.get_chunk_type() {
        ChunkType::Strip => Tag::StripByteCounts,
        ChunkType::Tile => Tag::TileByteCounts,
    })?;
    let (mut heights, mut samples) = (Vec::new(), DecodingResult::U8(Vec::new()));
    for (index, (left, top)) in corners.enumerate() {
        match lengths.get(index) {
            None => return Err(Place::File.malformed("the TIFF has too few strips or tiles")),
            // GDAL leaves out one that has no data at all.
            Some(0) => continue,
            Some(_) => {}
        }
        let columns = chunk_columns.min(size.columns - left);
        let rows = chunk_rows.min(size.rows - top);
        let cell_bytes = tiff.image_chunk_buffer_layout(index as u32)?.len / (columns * rows);
        // With its padding: the decoder loses its way in LZW if it has to skip that row by row.
        tiff.read_chunk_to_buffer(&mut samples, index as u32, chunk_columns * cell_bytes)?;
        heights.resize((top + rows) * size.columns, HOLE);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |it| (row, it))) {
            let at = (row * chunk_columns + column) * (cell_bytes / sample_bytes);
            heights[(top + row) * size.columns + left + column] = height(&samples, at, no_data);
        }
    }
    heights.resize(size.cells(), HOLE);
    Ok(heights)
}

fn no_data(tiff: &mut Tiff) -> Result<f64> {
    let Some(text) = text(tiff, Tag::GdalNodata)? else {
        return Ok(HOLE);
    };
    let cause = || format!("the no-data value {} is not a number", quoted(&text));
    real(text.trim().as_bytes()).ok_or_else(|| Place::File.malformed(cause()))
}

fn text(tiff: &mut Tiff, tag: Tag) -> Result<Option<String>> {
    Ok(tiff.find_tag(tag)?.map(|it| it.into_string()).transpose()?)
}

/// The no-data value is text, and must be rounded as the samples were before it equals any.
fn height(samples: &DecodingResult, at: usize, mut no_data: f64) -> f64 {
    let mut slack = 0.0;
    let sample = match samples {
        DecodingResult::U8(all) => all[at].into(),
        DecodingResult::I8(all) => all[at].into(),
        DecodingResult::U16(all) => all[at].into(),
        DecodingResult::I16(all) => all[at].into(),
        DecodingResult::U32(all) => all[at].into(),
        DecodingResult::I32(all) => all[at].into(),
        DecodingResult::U64(all) => all[at] as f64,
        DecodingResult::I64(all) => all[at] as f64,
        DecodingResult::F16(all) => {
            slack = no_data.abs().min(f64::MAX) * F16_ROUNDING;
            all[at].into()
        }
        DecodingResult::F32(all) => {
            no_data = (no_data as f32).into();
            all[at].into()
        }
        DecodingResult::F64(all) => all[at],
    };
    if (sample - no_data).abs() <= slack {
        HOLE
    } else {
        sample
    }
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        const LONGEST: usize = 200;
        let cause = String::from_iter(error.to_string().escape_debug().take(LONGEST));
        match error {
            TiffError::LimitsExceeded => Place::File.too_large(cause),
            TiffError::UnsupportedError(_) => {
                Place::File.unsupported(format!("this kind of TIFF is not read: {cause}"))
            }
            _ => Place::File.malformed(format!("the TIFF is damaged or cut short: {cause}")),
        }
    }
}
