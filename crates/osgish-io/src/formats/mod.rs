//! The scene formats, and the table that lists them.
//!
//! Format detection, reading, writing, error messages and the command-line tool all use
//! [`FORMATS`].
//!
//! # Adding a format
//!
//! 1. Write a module in this folder with a [`ReadFn`]. The function parses the bytes, adds nodes to
//!    `import.scene`, and returns the top node. [`Import`] provides warnings, size limits and file
//!    lookup, and [`Mesh`](crate::import::mesh::Mesh) validates arrays and builds a geometry. The
//!    caller handles gzip, byte-order marks, the up axis and linked files. `formats/stl/mod.rs` is
//!    a short example.
//! 2. If the format is also written, add a [`WriteFn`]. [`Export`] provides warnings, images and
//!    sidecar files (extra files beside the output). Add the extension to the documentation of
//!    [`write`](crate::write()).
//! 3. Declare the module below, behind its cargo feature, and add a [`Format`] to [`FORMATS`]. Its
//!    [`Sniffer`] says how the format's files are recognised.
//! 4. Declare the feature in this crate's `Cargo.toml`, and list it under `default`. Forward it in
//!    the top-level `Cargo.toml`, and list it there under `io`.
//! 5. Describe the format in `docs/formats.md`, and test it in `tests/io/`. Add a small valid file
//!    to `specimens()` in `tests/io/main.rs`. The damaged-file tests corrupt each of these files,
//!    and the fuzzer uses them as seeds.

mod detect;
#[cfg(feature = "elevation")]
pub(crate) mod elevation;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
#[cfg(feature = "obj")]
mod obj;
#[cfg(feature = "osg")]
mod osg;
pub(crate) mod osg_signatures;
#[cfg(feature = "ply")]
mod ply;
#[cfg(feature = "stl")]
mod stl;

use std::io::{self, Write};

use osgish_core::{NodeId, Scene};

use crate::error::{Result, disabled_feature_message};
use crate::export::{Coverage, Export};
use crate::files::Source;
use crate::import::Import;
use crate::{Place, UpAxis};
pub(crate) use detect::{HEAD_BYTES, detect, is_headerless};
use detect::{Sniffer, split_first_word};
use osg_signatures::OSGB_MAGIC;

/// A scene format: how its files are recognised, read and written.
pub(crate) struct Format {
    /// The name in messages. Related formats share one name.
    name: &'static str,
    /// The cargo feature that enables the reader and the writer.
    feature: &'static str,
    /// The file extensions, in lower case and without the dot.
    extensions: &'static [&'static str],
    /// The axis that points up in the format's files, unless the user says otherwise.
    pub(crate) up_axis: UpAxis,
    /// The test that recognises the format. It is compiled even if the feature is off, so that the
    /// error can name the feature to enable.
    sniffer: Sniffer,
    /// The read function, or `None` if the feature is off.
    reader: Option<ReadFn>,
    /// The writer, or `None` if the format is read-only.
    writer: Option<Writer>,
}

/// A function that reads a file into the import's scene, and returns the file's root node.
type ReadFn = for<'a> fn(&'a mut Source<'a>, &mut Import) -> Result<NodeId>;

/// A function that writes a scene to a byte sink.
type WriteFn = fn(&Scene, &mut dyn Write, &mut Export) -> io::Result<()>;

/// A format's write function, and the part of a scene that the format can hold.
struct Writer {
    /// The write function, or `None` if the feature is off.
    write: Option<WriteFn>,
    coverage: Coverage,
}

/// Evaluates to `Some(function)` if the cargo feature is on, and to `None` if it is off.
macro_rules! if_enabled {
    ($feature:literal, $function:path) => {
        cfg_select! {
            feature = $feature => Some($function),
            _ => None,
        }
    };
}

/// Every scene format. Formats with the same [`Sniffer`] variant are tried in this order.
// This is a `const` rather than a `static` to keep the unit-test build short. A `static` is
// compiled even if unused, and would make the unit-test build include every reader and writer in
// the table.
const FORMATS: &[Format] = &[
    Format {
        name: "OSG",
        feature: "osg",
        extensions: &["osgb"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Magic(|head| {
            head.starts_with(OSGB_MAGIC.map(u32::to_le_bytes).as_flattened())
                || head.starts_with(OSGB_MAGIC.map(u32::to_be_bytes).as_flattened())
        }),
        reader: if_enabled!("osg", osg::read_binary),
        writer: Some(Writer {
            write: if_enabled!("osg", osg::write_binary),
            coverage: Coverage::WholeGraph,
        }),
    },
    Format {
        name: "OSG",
        feature: "osg",
        extensions: &["osgt"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Magic(|head| head.trim_ascii_start().starts_with(b"#Ascii")),
        reader: if_enabled!("osg", osg::read_text),
        writer: Some(Writer {
            write: if_enabled!("osg", osg::write_text),
            coverage: Coverage::WholeGraph,
        }),
    },
    // The `metadata.xml` of a photogrammetry survey, whose tiles are `.osgb` files.
    Format {
        name: "OSG",
        feature: "osg",
        extensions: &["xml"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::TextStart(|text| {
            let root_element = b"ModelMetadata";
            let mut windows = text.windows(root_element.len());
            text.starts_with(b"<") && windows.any(|window| window == root_element)
        }),
        reader: if_enabled!("osg", osg::read_photogrammetry),
        writer: None,
    },
    Format {
        name: "glTF",
        feature: "gltf",
        extensions: &["glb"],
        up_axis: UpAxis::Y,
        sniffer: Sniffer::Magic(|head| head.starts_with(b"glTF")),
        reader: if_enabled!("gltf", gltf::read),
        writer: Some(Writer {
            write: if_enabled!("gltf", gltf::write),
            coverage: Coverage::ActiveNodes,
        }),
    },
    Format {
        name: "glTF",
        feature: "gltf",
        extensions: &["gltf"],
        up_axis: UpAxis::Y,
        sniffer: Sniffer::TextStart(|text| text.starts_with(b"{")),
        reader: if_enabled!("gltf", gltf::read),
        writer: None,
    },
    Format {
        name: "OBJ",
        feature: "obj",
        extensions: &["obj"],
        up_axis: UpAxis::Y,
        sniffer: Sniffer::TextHeuristic(|text| {
            let mut lines = text.split(|byte| b"\r\n".contains(byte));
            lines.any(|line| matches!(line.trim_ascii_start(), [b'v', b' ' | b'\t', ..]))
        }),
        reader: if_enabled!("obj", obj::read),
        writer: Some(Writer {
            write: if_enabled!("obj", obj::write),
            coverage: Coverage::ActiveNodes,
        }),
    },
    // OSG's older text format, which starts with a class name and a brace.
    Format {
        name: "OSG",
        feature: "osg",
        extensions: &["osg"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::TextHeuristic(|text| split_first_word(text).1.starts_with(b"{")),
        reader: if_enabled!("osg", osg::read_dotosg),
        writer: None,
    },
    // Binary STL, whose header may hold any text.
    Format {
        name: "STL",
        feature: "stl",
        extensions: &["stl"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Extension,
        reader: if_enabled!("stl", stl::read),
        writer: None,
    },
    // Text STL.
    Format {
        name: "STL",
        feature: "stl",
        extensions: &["stl"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::TextStart(|text| split_first_word(text).0 == b"solid"),
        reader: if_enabled!("stl", stl::read),
        writer: None,
    },
    Format {
        name: "PLY",
        feature: "ply",
        extensions: &["ply"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Magic(|head| {
            matches!(head.get(3), Some(b'\r' | b'\n' | b' '))
                && head[..3].eq_ignore_ascii_case(b"ply")
        }),
        reader: if_enabled!("ply", ply::read),
        writer: None,
    },
    // GeoTIFF. The version number is 42 for TIFF and 43 for BigTIFF.
    Format {
        name: "elevation",
        feature: "elevation",
        extensions: &["tif", "tiff"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Magic(|head| {
            matches!(
                head,
                [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]
            )
        }),
        reader: if_enabled!("elevation", elevation::read_geotiff),
        writer: None,
    },
    // An ESRI ASCII grid, which may start with any of its header's keys.
    Format {
        name: "elevation",
        feature: "elevation",
        extensions: &["asc"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::TextStart(|text| match split_first_word(text).0.as_slice() {
            b"ncols" | b"nrows" | b"cellsize" | b"nodata_value" | b"dx" | b"dy" => true,
            key => key.starts_with(b"xllc") || key.starts_with(b"yllc"),
        }),
        reader: if_enabled!("elevation", elevation::read_esri_ascii),
        writer: None,
    },
    // An SRTM tile.
    Format {
        name: "elevation",
        feature: "elevation",
        extensions: &["hgt"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Headerless,
        reader: if_enabled!("elevation", elevation::read_srtm),
        writer: None,
    },
    // A height map in a PNG image.
    Format {
        name: "elevation",
        feature: "elevation",
        extensions: &["png"],
        up_axis: UpAxis::Z,
        sniffer: Sniffer::Magic(|head| head.starts_with(b"\x89PNG")),
        reader: if_enabled!("elevation", elevation::read_height_map),
        writer: None,
    },
];

impl Format {
    /// Reads a file of this format into the import's scene, and returns the file's root node.
    pub(crate) fn read<'a>(
        &self,
        source: &'a mut Source<'a>,
        import: &mut Import,
    ) -> Result<NodeId> {
        let Some(read) = self.reader else {
            return Err(Place::File.unsupported(disabled_feature_message(self.feature)));
        };
        read(source, import)
    }
}

/// Reads a photogrammetry survey that has no `metadata.xml`. `import.file` is the survey's folder.
pub(crate) fn read_photogrammetry_folder(import: &mut Import) -> Result<NodeId> {
    cfg_select! {
        feature = "osg" => osg::read_photogrammetry_folder(import),
        _ => Err(Place::File.unsupported(disabled_feature_message("osg"))),
    }
}

/// Returns the write function for a lower-case extension, and the part of a scene that it writes.
///
/// # Errors
/// If no format with this extension has a writer, or the format's feature is off.
pub(crate) fn find_writer(extension: &str) -> io::Result<(WriteFn, Coverage)> {
    let unsupported = |cause: String| io::Error::new(io::ErrorKind::Unsupported, cause);
    for format in FORMATS {
        if let Some(writer) = &format.writer
            && format.extensions.contains(&extension)
        {
            let Some(write) = writer.write else {
                return Err(unsupported(disabled_feature_message(format.feature)));
            };
            return Ok((write, writer.coverage));
        }
    }

    let extensions = writable_extensions();
    let (last, others) = extensions.split_last().expect("some formats have a writer");
    let others = others.join(", .");
    Err(unsupported(format!(
        "only .{others} and .{last} files can be written"
    )))
}

/// Returns the extensions of all formats that have a writer, including the disabled formats.
pub fn writable_extensions() -> Vec<&'static str> {
    FORMATS
        .iter()
        .filter(|format| format.writer.is_some())
        .flat_map(|format| format.extensions)
        .copied()
        .collect()
}
