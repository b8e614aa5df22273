use std::fs::File;
use std::io::Read;
use std::path::Path;

use osgish_core::{NodeId, Scene};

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

/// How to read a file. [`read`] and [`read_from`] use the default.
///
/// ```no_run
/// use osgish_io::{Externals, ReadOptions};
///
/// let coarse = ReadOptions::new().with_externals(Externals::Immediate).read("city.osgt")?;
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "Options")]
#[must_use]
pub struct ReadOptions {
    externals: Externals,
}

/// Which [`External`](osgish_core::External) nodes are loaded with the scene.
/// One whose file is missing or damaged stays unloaded, with a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Externals {
    /// All, down to the finest level, so that no answer depends on a camera.
    #[default]
    All,
    /// Those that OSG loads at once: no paged levels, and no deferred proxies.
    Immediate,
    /// None.
    None,
}

impl ReadOptions {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says which external nodes are loaded.
    pub fn with_externals(mut self, externals: Externals) -> Self {
        self.externals = externals;
        self
    }

    /// As [`read`].
    ///
    /// # Errors
    /// As [`read`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
        let path = path.as_ref();
        let open = || -> Result<File> {
            let file = File::open(path)?;
            check_size(file.metadata()?.len())?;
            Ok(file)
        };
        self.read_from(open().map_err(|fault| fault.in_file(path))?, path)
    }

    /// As [`read_from`].
    ///
    /// # Errors
    /// As [`read`].
    pub fn read_from(
        &self,
        source: impl Read,
        name: impl AsRef<Path>,
    ) -> Result<SceneFile, ReadError> {
        let mut import = Import::new(name.as_ref());
        let scene = read_root(source, &mut import).and_then(|root| {
            import.load_externals(root, self.externals);
            import.finish(root)
        });
        scene.map_err(|fault| fault.in_file(name.as_ref()))
    }
}

/// Reads an `.osgt`, OBJ, glTF or GLB file, which it tells apart by their content,
/// and the files that its paged and proxy nodes name.
///
/// OBJ and glTF are turned from y up to z up: `(x, y, z)` becomes `(x, −z, y)`.
///
/// # Errors
/// If the file cannot be opened, is damaged, is of another format or is past a limit.
#[doc(alias = "readNodeFile", alias = "readRefNodeFile")]
pub fn read(path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    ReadOptions::new().read(path)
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
    ReadOptions::new().read_from(source, name)
}

pub(crate) fn read_root(source: impl Read, import: &mut Import) -> Result<NodeId> {
    let mut source = source.take(limits::FILE_BYTES + 1);
    let mut bytes = Vec::new();
    source.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    let format = Format::detect(&bytes, &import.file)?;
    source.read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;

    let bytes = without_byte_order_mark(&bytes)?;
    import.allow_for(bytes.len());
    match format {
        Format::OsgText => osg::read_text(bytes, import),
        Format::Obj => obj::read(bytes, import),
        Format::Gltf => gltf::read(bytes, import),
    }
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Fault> {
    if bytes > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 30;
        return Err(Place::File.too_large(format!("the size exceeds the limit of {limit} GiB")));
    }
    Ok(())
}
