//! Reads ESRI ASCII grids (`.asc`): a header of keywords and numbers, followed by one number (a
//! *sample*) for each cell, in rows from north to south.

use std::collections::HashMap;

use nalgebra::Vector2;
use osgish_core::NodeId;

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use super::grid::Grid;
use super::size::GridSize;
use super::{NO_DATA, pam, prj};
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::text::parse_float;
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};

const HEADER_KEYWORDS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

/// The sample that marks a cell as having no data, unless the header gives another value. ESRI
/// specifies this default.
const DEFAULT_NO_DATA_VALUE: f64 = -9999.0;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut tokens = Tokenizer::new(source, 1, length_to_whitespace);
    let header = Header::read(&mut tokens)?;
    let size = header.size()?;
    let geotransform = header.geotransform(size)?;
    let samples = read_samples(&mut tokens, size, header.no_data_value())?;

    let crs = prj::read(import)?
        .or_else(|| {
            GridCrs::guess(
                geotransform,
                size,
                "no .prj file names its coordinate system",
                import,
            )
        })
        .unwrap_or_default();
    let grid = Grid {
        size,
        values: samples,
        scaling: pam::read(import)?.scaling,
        geotransform,
        crs,
    };
    grid.into_scene(import)
}

struct Header {
    values: HashMap<&'static str, f64>,
    /// The position of the header's end, where errors about its values are reported.
    end: Place,
}

impl Header {
    /// Reads keywords and their numbers, up to the first token that is not a keyword.
    fn read(tokens: &mut Tokenizer<'_>) -> Result<Self> {
        let mut values = HashMap::new();
        while let Some(keyword) = find_keyword(tokens.peek()?) {
            tokens.take(keyword)?;
            let value = tokens.parse("a number", parse_number)?;
            if values.insert(keyword, value).is_some() {
                return Err(tokens
                    .place()
                    .malformed(format!("{keyword} is given twice")));
            }
        }
        let end = tokens.place();
        Ok(Self { values, end })
    }

    fn size(&self) -> Result<GridSize> {
        GridSize::new(self.count("ncols")?, self.count("nrows")?, &self.end)
    }

    fn geotransform(&self, size: GridSize) -> Result<GeoTransform> {
        let cell_size = Vector2::new(self.cell_size("dx")?, self.cell_size("dy")?);
        let south_west_center = Vector2::new(
            self.lower_left_center("x", cell_size.x)?,
            self.lower_left_center("y", cell_size.y)?,
        );
        Ok(GeoTransform::north_up(south_west_center, cell_size, size))
    }

    fn no_data_value(&self) -> f64 {
        self.get("nodata_value")
            .or(self.get("nodata"))
            .unwrap_or(DEFAULT_NO_DATA_VALUE)
    }

    fn count(&self, keyword: &str) -> Result<u64> {
        self.get(keyword)
            .filter(|&count| count >= 0.0 && count.fract() == 0.0)
            .map(|count| count as u64)
            .ok_or_else(|| self.missing(&format!("a whole number for {keyword}")))
    }

    /// Returns the cell size along the axis that `keyword` selects: `dx` or `dy`. If the header
    /// lacks that keyword, `cellsize` is used.
    fn cell_size(&self, keyword: &str) -> Result<f64> {
        self.get(keyword)
            .or(self.get("cellsize"))
            .filter(|&size| size > 0.0)
            .ok_or_else(|| self.missing(&format!("a positive cellsize or {keyword}")))
    }

    /// Returns one coordinate of the lower-left cell's centre. The header must give either that
    /// cell's corner or its centre, but not both.
    fn lower_left_center(&self, axis: &str, cell_size: f64) -> Result<f64> {
        let corner_keyword = format!("{axis}llcorner");
        let center_keyword = format!("{axis}llcenter");
        self.get(&corner_keyword)
            .map(|corner| corner + cell_size / 2.0)
            .xor(self.get(&center_keyword))
            .ok_or_else(|| self.missing(&format!("either {corner_keyword} or {center_keyword}")))
    }

    fn get(&self, keyword: &str) -> Option<f64> {
        self.values.get(keyword).copied()
    }

    /// Returns the error for a header that lacks a valid value.
    fn missing(&self, expected: &str) -> ParseError {
        self.end.malformed(format!("the header needs {expected}"))
    }
}

fn find_keyword(token: &[u8]) -> Option<&'static str> {
    HEADER_KEYWORDS
        .into_iter()
        .find(|keyword| token.eq_ignore_ascii_case(keyword.as_bytes()))
}

/// Reads one sample for each cell, and checks that the file ends after the last sample.
fn read_samples(
    tokens: &mut Tokenizer<'_>,
    size: GridSize,
    no_data_value: f64,
) -> Result<Vec<f64>> {
    let all_heights = format!("the {} by {} heights", size.columns, size.rows);
    let expected = format!("one of {all_heights}");

    // The vector is not preallocated, because a damaged header could claim a huge size.
    let mut samples = Vec::new();
    for _ in 0..size.cell_count() {
        let sample = tokens.parse(&expected, parse_number)?;
        samples.push(if sample == no_data_value {
            NO_DATA
        } else {
            sample
        });
    }

    if !tokens.peek()?.is_empty() {
        let found = quoted(tokens.take("")?);
        let cause = format!("expected the end of the file after {all_heights}, found {found}");
        return Err(tokens.place().malformed(cause));
    }
    Ok(samples)
}

/// Parses a number with a decimal point, or with the decimal comma that ArcGIS writes in some
/// locales.
fn parse_number(token: &[u8]) -> Option<f64> {
    parse_float(token).or_else(|| {
        let with_point: Vec<u8> = token
            .iter()
            .map(|&byte| if byte == b',' { b'.' } else { byte })
            .collect();
        parse_float(&with_point)
    })
}
