//! Writing a scene. What the formats' writers have in common is in `export.rs`.

mod atomic_file;
mod bake;
mod descriptor;
mod export;
mod instance;
mod linked_files;
mod outside;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use osgish_core::Scene;
use thiserror::Error;

pub use atomic_file::AtomicFile;
pub(crate) use export::{Export, check_unfolding, offset};
pub(crate) use instance::{COLLAPSED, PlainLook, flattened};
pub use linked_files::LinkedFiles;
#[cfg(feature = "elevation")]
pub(crate) use outside::outside_source;
use outside::{Coverage, without_outside_content};

use crate::Warning;
use crate::format::{extension, needs_feature};
use crate::outside::OutsideFile;
use crate::source::BUFFER_BYTES;

/// Writes `.osgb`, `.osgt`, `.glb` or `.obj`, as the extension says, and returns what the format
/// could not hold. An OBJ file's materials and images are written beside it.
///
/// Loaded [external](osgish_core::External) nodes are written with all that is in them.
/// GLB and OBJ are turned to y up, so that [`read`](crate::read) gives the same scene back.
///
/// Nothing is copied that a scene's file took from
/// [outside its folder](crate::ReadOptions::with_allowed_folder). It stays a link where the format
/// has links, and is otherwise left out, with a warning either way.
///
/// ```no_run
/// let scene = osgish_io::read("city.osgb")?.scene;
/// for warning in osgish_io::write(&scene, "city.glb")? {
///     eprintln!("{warning}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the extension is another, the scene is too large for the format or links to that very file,
/// its geometry would be copied from outside its folder, or the file cannot be written. A file that was there is then left as it was.
#[doc(alias = "writeNodeFile")]
pub fn write(scene: &Scene, path: impl AsRef<Path>) -> Result<Vec<Warning>, WriteError> {
    let file = path.as_ref();
    let (write_format, coverage) = writer(file).map_err(|error| WriteError::new(file, error))?;
    export(scene, file, |sink, export| {
        let scene = without_outside_content(scene, coverage, export)?;
        write_format(&scene, sink, export)
    })
}

/// Has `write` fill the file, which takes the old one's place only if all goes well.
pub(crate) fn export(
    scene: &Scene,
    file: &Path,
    write: impl FnOnce(&mut dyn Write, &mut Export) -> io::Result<()>,
) -> Result<Vec<Warning>, WriteError> {
    let write = || {
        let mut export = Export::new(scene, file)?;
        let mut sink = BufWriter::with_capacity(BUFFER_BYTES, AtomicFile::create(file)?);
        write(&mut sink, &mut export)?;
        export.finish(sink.into_inner()?)
    };
    write().map_err(|error| WriteError::new(file, error))
}

type Writer = fn(&Scene, &mut dyn Write, &mut Export) -> io::Result<()>;

#[allow(unreachable_patterns, reason = "unless a feature is off")]
fn writer(file: &Path) -> io::Result<(Writer, Coverage)> {
    let cause = match &*extension(file) {
        #[cfg(feature = "osg")]
        "osgb" => return Ok((crate::osg::write_binary, Coverage::WholeGraph)),
        #[cfg(feature = "osg")]
        "osgt" => return Ok((crate::osg::write_text, Coverage::WholeGraph)),
        #[cfg(feature = "gltf")]
        "glb" => return Ok((crate::gltf::write, Coverage::ActiveNodes)),
        #[cfg(feature = "obj")]
        "obj" => return Ok((crate::obj::write, Coverage::ActiveNodes)),
        "osgb" | "osgt" => needs_feature("osg"),
        "glb" => needs_feature("gltf"),
        "obj" => needs_feature("obj"),
        _ => "only .osgb, .osgt, .glb and .obj files are written".into(),
    };
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

/// Why a file could not be written.
#[derive(Debug, Error)]
#[error("{}: {kind}", file.display())]
pub struct WriteError {
    file: PathBuf,
    kind: WriteErrorKind,
}

impl WriteError {
    #[doc(hidden)]
    pub fn new(file: &Path, error: io::Error) -> Self {
        let outside = error.get_ref().and_then(|inner| inner.downcast_ref());
        let kind = match error.kind() {
            _ if let Some(OutsideFile(file)) = outside => WriteErrorKind::OutsideFolder {
                file: file.to_path_buf(),
            },
            _ if error.raw_os_error().is_some() => WriteErrorKind::Io(error),
            io::ErrorKind::Unsupported => WriteErrorKind::Unsupported {
                cause: error.to_string(),
            },
            io::ErrorKind::FileTooLarge => WriteErrorKind::TooLarge {
                cause: error.to_string(),
            },
            _ => WriteErrorKind::Io(error),
        };
        let file = file.into();
        Self { file, kind }
    }

    /// The file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// What was wrong.
    pub fn kind(&self) -> &WriteErrorKind {
        &self.kind
    }
}

/// The causes of a [`WriteError`]. The texts are for people, and may be reworded.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum WriteErrorKind {
    /// The system could not take the bytes.
    #[error(transparent)]
    Io(io::Error),
    /// The format is not written.
    #[error("{cause}")]
    #[non_exhaustive]
    Unsupported {
        /// What is wrong, in words.
        cause: String,
    },
    /// The scene's geometry would be copied from a file
    /// [outside its folder](crate::ReadOptions::with_allowed_folder).
    #[error("{}", OutsideFile(file.clone().into()))]
    #[non_exhaustive]
    OutsideFolder {
        /// The real path of that file.
        file: PathBuf,
    },
    /// The scene is more than the format can hold.
    #[error("{cause}")]
    #[non_exhaustive]
    TooLarge {
        /// What is wrong, in words.
        cause: String,
    },
}
