//! Parses binary STL. All numbers are little-endian.
//!
//! | bytes | content |
//! | --- | --- |
//! | 80 | a header, which may hold any text |
//! | 4 | the number of facets, as a `u32` |
//! | 50 for each facet | a normal and three vertices, as 12 `f32`s, and then a `u16` attribute |
//!
//! The specification gives the attribute no meaning, but some programs store a colour in it.

use std::io::{self, Read};

use osgish_core::{Geode, Material, Node};

use super::Solid;
use crate::Place;
use crate::error::Result;
use crate::files::Source;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh};

const HEADER_BYTES: usize = 80;
const NORMAL_BYTES: usize = 3 * size_of::<f32>();
const FACET_BYTES: usize = 50;

/// The offset of the first facet, which follows the header and the facet count.
pub(super) const FIRST_FACET_OFFSET: usize = HEADER_BYTES + size_of::<u32>();

/// Reads a whole binary file, which always holds exactly one solid (STL's term for a mesh).
pub(super) fn read_solid(source: &mut Source<'_>, import: &mut Import) -> Result<Solid> {
    // Read the header and the facet count.
    let [header @ .., count0, count1, count2, count3]: [u8; FIRST_FACET_OFFSET] =
        read_bytes(source, &Place::Byte(0), || "its header".into())?;
    let facet_count = u32::from_le_bytes([count0, count1, count2, count3]);
    let convention = ColorConvention::from_header(&header);

    // Read the facets. No memory is reserved ahead, because a damaged file may overstate the count.
    let mut coordinates = Vec::new();
    let mut colors = Vec::new();
    for index in 0..facet_count {
        let describe = || format!("facet {} of {facet_count}", index + 1);
        let [floats @ .., low, high]: [u8; FACET_BYTES] =
            read_bytes(source, &facet_place(index), describe)?;

        if let Some(color) = convention.facet_color(u16::from_le_bytes([low, high])) {
            // Earlier facets that had no colour get the default.
            colors.resize(coordinates.len() / 3, convention.default_color());
            colors.extend([color; 3]);
        }
        let (vertex_floats, _) = floats[NORMAL_BYTES..].as_chunks();
        coordinates.extend(vertex_floats.iter().copied().map(f32::from_le_bytes));
    }
    if !source.fill_buf()?.is_empty() {
        let message =
            format!("the header's facet count is {facet_count}; the data after that is skipped");
        import.warn(facet_place(facet_count), message);
    }

    // Use vertex colours if any facet has its own colour. Otherwise use the header's colour.
    let mut geode = Node::new(Geode::new());
    if !colors.is_empty() {
        colors.resize(coordinates.len() / 3, convention.default_color());
    } else if let ColorConvention::Materialise { object_color } = convention {
        geode = geode.with_material(Material::new().with_color(object_color.map(f64::from)));
    }
    let mesh = Mesh {
        vertices: Array::from_f32(3, coordinates),
        colors: (!colors.is_empty()).then(|| Array::from_f32(4, colors.into_flattened())),
        ..Mesh::default()
    };
    Ok(Solid { geode, mesh })
}

/// Returns the position of a facet in the file, for messages.
fn facet_place(index: u32) -> Place {
    Place::Byte(FIRST_FACET_OFFSET as u64 + FACET_BYTES as u64 * u64::from(index))
}

/// Reads exactly `N` bytes. If the file ends first, `describe` names the item that was cut short.
fn read_bytes<const N: usize>(
    source: &mut Source<'_>,
    place: &Place,
    describe: impl Fn() -> String,
) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    match Read::read_exact(source, &mut bytes) {
        Ok(()) => Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(place.malformed(format!("the file ends in {}", describe())))
        }
        Err(error) => Err(error.into()),
    }
}

/// A convention for storing a colour in a facet's attribute, with five bits for each channel.
#[derive(Clone, Copy)]
enum ColorConvention {
    /// The convention of VisCAM and SolidView. Blue is in the lowest bits, and the top bit is set
    /// if the facet has a colour.
    VisCam,
    /// The convention of Materialise Magics. Red is in the lowest bits, and the top bit is set if
    /// the facet uses the object's colour instead of its own.
    Materialise { object_color: [f32; 4] },
}

impl ColorConvention {
    /// Detects the convention. A Materialise header contains `COLOR=` followed by four RGBA bytes.
    fn from_header(header: &[u8; HEADER_BYTES]) -> Self {
        for window in header.array_windows::<10>() {
            if let [b'C', b'O', b'L', b'O', b'R', b'=', rgba @ ..] = *window {
                let object_color = rgba.map(|channel| f32::from(channel) / 255.0);
                return Self::Materialise { object_color };
            }
        }
        Self::VisCam
    }

    /// Returns the colour of facets that have no colour of their own.
    fn default_color(self) -> [f32; 4] {
        match self {
            Self::VisCam => [1.0; 4],
            Self::Materialise { object_color } => object_color,
        }
    }

    /// Returns the RGBA colour in a facet's attribute, or `None` if the facet has no colour.
    fn facet_color(self, attribute: u16) -> Option<[f32; 4]> {
        const CHANNEL_MASK: u16 = 0b1_1111;
        const TOP_BIT: u16 = 1 << 15;

        let [low, middle, high] = [0, 5, 10]
            .map(|shift| f32::from((attribute >> shift) & CHANNEL_MASK) / f32::from(CHANNEL_MASK));
        let has_top_bit = attribute & TOP_BIT != 0;
        match self {
            Self::VisCam => has_top_bit.then_some([high, middle, low, 1.0]),
            Self::Materialise { .. } => (!has_top_bit).then_some([low, middle, high, 1.0]),
        }
    }
}
