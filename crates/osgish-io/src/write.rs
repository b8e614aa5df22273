//! Writing a scene. What the formats' writers have in common is in `export/`.

use std::path::Path;

use osgish_core::Scene;

use crate::export::{export_file, without_outside_content};
use crate::files::lowercase_extension;
use crate::formats::find_writer;
use crate::{Warning, WriteError};

/// Writes `.osgb`, `.osgt`, `.glb` or `.obj`, as the extension says, and returns what the format
/// could not hold. An OBJ file's materials and images are written beside it.
///
/// Loaded [external](osgish_core::External) nodes are written with all that is in them.
/// GLB and OBJ are turned to y up, so that [`read`](crate::read()) gives the same scene back.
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
    let (write_format, coverage) =
        find_writer(&lowercase_extension(file)).map_err(|error| WriteError::new(file, error))?;
    export_file(scene, file, |sink, export| {
        let scene = without_outside_content(scene, coverage, export)?;
        write_format(&scene, sink, export)
    })
}
