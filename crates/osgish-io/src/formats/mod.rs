//! The formats that are read: how each is known, and who reads it.

#[cfg(feature = "elevation")]
pub(crate) mod elevation;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
#[cfg(feature = "obj")]
pub(crate) mod obj;
#[cfg(feature = "osg")]
pub(crate) mod osg;
pub(crate) mod osg_signatures;
#[cfg(feature = "ply")]
mod ply;
#[cfg(feature = "stl")]
mod stl;

use std::path::Path;

use osgish_core::NodeId;

use crate::error::{Result, disabled_feature_message};
use crate::files::{Source, lowercase_extension, strip_gz_extension};
use crate::formats::osg_signatures::OSGB_MAGIC;
use crate::import::Import;
use crate::text::trim_trailing_nuls;
use crate::{Place, UpAxis};

/// How much of a file is enough to tell its format.
pub(crate) const HEAD_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    OsgBinary,
    OsgText,
    OsgLegacy,
    Survey,
    Gltf,
    Obj,
    Stl,
    Ply,
    GeoTiff,
    EsriAscii,
    Srtm,
    HeightMap,
}

/// Returns whether a file is a tar or a zip archive.
fn is_archive(head: &[u8]) -> bool {
    const TAR_MAGIC_OFFSET: usize = 257;
    let tar_magic = head.get(TAR_MAGIC_OFFSET..).unwrap_or_default();
    head.starts_with(b"PK\x03\x04")
        || tar_magic.starts_with(b"ustar\0")
        || tar_magic.starts_with(b"ustar  \0")
}

impl Format {
    /// Goes by the content, and by the extension only where the content has no mark.
    pub(crate) fn detect(head: &[u8], file: &Path) -> Result<Self> {
        if let Some(format) = Self::by_mark(head) {
            return Ok(format);
        }
        let text = trim_trailing_nuls(head);
        let is_text = !text.is_empty() && !text.contains(&0);
        let refusal = match &*lowercase_extension(&strip_gz_extension(file)) {
            _ if is_archive(head) => {
                "this is a tar or zip archive; unpack it, and open the scene inside"
            }
            "hgt" => return Ok(Self::Srtm),
            _ if head.trim_ascii().is_empty() => {
                return Err(Place::File.malformed("the file is empty"));
            }
            "stl" => return Ok(Self::Stl),
            "ive" | "osgx" => {
                "OSG's .ive and .osgx are not read; convert this file with `osgconv FILE NEW.osgb`"
            }
            _ if matches!(head, [b' '..=b'~', 0, _, 0, ..] | [0, b' '..=b'~', 0, ..]) => {
                "unknown format; if this is UTF-16 with no byte-order mark, save it as UTF-8"
            }
            _ if is_text && let Some(format) = Self::by_words(text) => return Ok(format),
            "obj" if is_text => return Ok(Self::Obj),
            "osg" if is_text => return Ok(Self::OsgLegacy),
            _ => "unknown format: this is not an OSG, glTF, OBJ, STL, PLY or elevation file",
        };
        Err(Place::File.unsupported(refusal))
    }

    fn by_mark(head: &[u8]) -> Option<Self> {
        let is_osgb = |bytes: fn(u32) -> _| head.starts_with(OSGB_MAGIC.map(bytes).as_flattened());
        Some(match head {
            _ if is_osgb(u32::to_le_bytes) || is_osgb(u32::to_be_bytes) => Self::OsgBinary,
            [b'g', b'l', b'T', b'F', ..] => Self::Gltf,
            [
                b'p' | b'P',
                b'l' | b'L',
                b'y' | b'Y',
                b'\r' | b'\n' | b' ',
                ..,
            ] => Self::Ply,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::GeoTiff,
            [0x89, b'P', b'N', b'G', ..] => Self::HeightMap,
            _ if head.trim_ascii_start().starts_with(b"#Ascii") => Self::OsgText,
            _ => return None,
        })
    }

    fn by_words(text: &[u8]) -> Option<Self> {
        let text = text.trim_ascii_start();
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b":_".contains(byte);
        let (name, rest) = text.split_at(text.iter().take_while(is_in_name).count());
        let is_vertex = |line: &[u8]| matches!(line.trim_ascii_start(), [b'v', b' ' | b'\t', ..]);
        Some(
            match (&name.to_ascii_lowercase()[..], rest.trim_ascii_start()) {
                (b"", [b'{', ..]) => Self::Gltf,
                (b"", [b'<', ..]) if rest.windows(13).any(|it| it == b"ModelMetadata") => {
                    Self::Survey
                }
                (b"solid", _) => Self::Stl,
                (b"ncols" | b"nrows" | b"cellsize" | b"nodata_value", _) => Self::EsriAscii,
                ([b'x' | b'y', b'l', b'l', b'c', ..] | [b'd', b'x' | b'y'], _) => Self::EsriAscii,
                _ if text.split(|byte| b"\r\n".contains(byte)).any(is_vertex) => Self::Obj,
                (_, [b'{', ..]) => Self::OsgLegacy,
                _ => return None,
            },
        )
    }

    pub(crate) fn usual_up(self) -> UpAxis {
        match self {
            Self::Gltf | Self::Obj => UpAxis::Y,
            _ => UpAxis::Z,
        }
    }

    pub(crate) fn read<'a>(
        self,
        source: &'a mut Source<'a>,
        import: &mut Import,
    ) -> Result<NodeId> {
        match self {
            #[cfg(feature = "osg")]
            Self::OsgBinary => osg::read_binary(source, import),
            #[cfg(feature = "osg")]
            Self::OsgText => osg::read_text(source, import),
            #[cfg(feature = "osg")]
            Self::OsgLegacy => osg::read_dotosg(source, import),
            #[cfg(feature = "osg")]
            Self::Survey => osg::read_photogrammetry(source, import),
            #[cfg(feature = "gltf")]
            Self::Gltf => gltf::read(source, import),
            #[cfg(feature = "obj")]
            Self::Obj => obj::read(source, import),
            #[cfg(feature = "stl")]
            Self::Stl => stl::read(source, import),
            #[cfg(feature = "ply")]
            Self::Ply => ply::read(source, import),
            #[cfg(feature = "elevation")]
            Self::GeoTiff => elevation::read_geotiff(source, import),
            #[cfg(feature = "elevation")]
            Self::EsriAscii => elevation::read_esri_ascii(source, import),
            #[cfg(feature = "elevation")]
            Self::Srtm => elevation::read_srtm(source, import),
            #[cfg(feature = "elevation")]
            Self::HeightMap => elevation::read_height_map(source, import),
            #[allow(unreachable_patterns, reason = "unless a feature is off")]
            _ => Err(Place::File.unsupported(disabled_feature_message(self.feature()))),
        }
    }

    fn feature(self) -> &'static str {
        match self {
            Self::OsgBinary | Self::OsgText | Self::OsgLegacy | Self::Survey => "osg",
            Self::Gltf => "gltf",
            Self::Obj => "obj",
            Self::Stl => "stl",
            Self::Ply => "ply",
            Self::GeoTiff | Self::EsriAscii | Self::Srtm | Self::HeightMap => "elevation",
        }
    }
}

/// Reads the folder that is being imported as a survey with no `metadata.xml`.
#[cfg(feature = "osg")]
pub(crate) use osg::read_photogrammetry_folder;

#[cfg(not(feature = "osg"))]
pub(crate) fn read_photogrammetry_folder(_: &mut Import) -> Result<NodeId> {
    Err(Place::File.unsupported(disabled_feature_message(Format::Survey.feature())))
}
