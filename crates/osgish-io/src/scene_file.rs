use std::fs::File;
use std::io::Read;
use std::path::Path;

use osgish_core::Scene;

use crate::error::{Fault, Result};
use crate::format::{Format, HEAD_BYTES, without_byte_order_mark};
use crate::import::Import;
use crate::{Place, ReadError, Warning, gltf, limits, obj, osg};

/// A scene, and what its reader passed over.
#[derive(Clone, Debug)]
#[doc(alias = "ReadResult")]
#[non_exhaustive]
pub struct SceneFile {
    /// The scene, with z up.
    pub scene: Scene,
    /// What is in the file and not in the scene.
    pub warnings: Vec<Warning>,
}

/// Reads an `.osgt`, OBJ, glTF or GLB file, which it tells apart by their content.
///
/// OBJ and glTF are turned from y up to z up: `(x, y, z)` becomes `(x, −z, y)`.
///
/// # Errors
/// If the file cannot be opened, is damaged, is of another format or is past a limit.
#[doc(alias = "readNodeFile", alias = "readRefNodeFile")]
pub fn read(path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    let path = path.as_ref();
    let open = || {
        let file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        read_scene(file, path)
    };
    open().map_err(|fault| fault.in_file(path))
}

/// As [`read`], from any source. Messages call it `name`, and files that it links to are
/// looked for beside that.
///
/// ```
/// let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// let scene = osgish_io::read_from(obj.as_bytes(), "sail.obj")?.scene;
/// assert_eq!(scene.root_node().bounding_box().map(|b| b.max.z), Some(1.0));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// As [`read`].
#[doc(alias = "readNode")]
pub fn read_from(source: impl Read, name: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    read_scene(source, name.as_ref()).map_err(|fault| fault.in_file(name.as_ref()))
}

fn read_scene(source: impl Read, name: &Path) -> Result<SceneFile> {
    let mut source = source.take(limits::FILE_BYTES + 1);
    let mut bytes = Vec::new();
    source.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    let format = Format::detect(&bytes, name)?;
    source.read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;

    let bytes = without_byte_order_mark(&bytes)?;
    let mut import = Import::new(name, bytes.len());
    let root = match format {
        Format::OsgText => osg::read_text(bytes, &mut import),
        Format::Obj => obj::read(bytes, &mut import),
        Format::Gltf => gltf::read(bytes, &mut import),
    };
    import.finish(root?)
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Fault> {
    if bytes > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 30;
        return Err(Place::File.too_large(format!("the size exceeds the limit of {limit} GiB")));
    }
    Ok(())
}
