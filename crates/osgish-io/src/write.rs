//! Writes a scene by calling its format's writer. The code that all writers share is in `export/`.

use std::borrow::Cow;
use std::path::Path;

use osgish_core::Scene;

use crate::export::{Coverage, export_file, with_sequences_started, without_outside_content};
use crate::files::lowercase_extension;
use crate::formats::find_writer;
use crate::{Warning, WriteError};

/// Writes a scene to a file, and returns warnings about the content that the format cannot store.
///
/// The extension selects the format: `.osgb`, `.osgt`, `.glb` or `.obj`. An OBJ file's materials
/// and images are written to separate files beside it.
///
/// Loaded [external](osgish_core::External) nodes are written with all their content. For GLB and
/// OBJ, the scene is rotated from z-up to y-up, and [`read`](crate::read()) rotates it back.
///
/// OSG's formats and GLB keep motion and [metadata](osgish_core::Metadata), but no format keeps
/// your own update callbacks. An OBJ file has the scene's current pose.
///
/// Content that was read from outside the scene's folder could be private, so it is not copied
/// unless it is in an [allowed folder](crate::ReadOptions::with_allowed_folder). Instead, the
/// output links to the original file where possible, and a material or texture that cannot be
/// linked is left out. Each link or omission gives a warning. Geometry that cannot be linked is an
/// error.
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
/// - The extension is not that of a writable format.
/// - The scene is too large for the format.
/// - The scene links to the file that would be replaced.
/// - Geometry would have to be copied from outside the scene's folder.
/// - The file cannot be written.
///
/// After an error, an existing file is left unchanged.
#[doc(alias = "writeNodeFile")]
pub fn write(scene: &Scene, path: impl AsRef<Path>) -> Result<Vec<Warning>, WriteError> {
    let file = path.as_ref();
    let (write_format, coverage) =
        find_writer(&lowercase_extension(file)).map_err(|error| WriteError::new(file, error))?;
    export_file(scene, file, |sink, export| {
        let scene = match coverage {
            Coverage::WholeGraph => Cow::Borrowed(scene),
            Coverage::ActiveNodes => with_sequences_started(scene),
        };
        let scene = without_outside_content(&scene, coverage, export)?;
        write_format(&scene, sink, export)
    })
}
