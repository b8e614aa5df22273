//! The code that all writers share: warnings, vertex rounding, images and file handling.
//!
//! Here, a *sidecar file* is an extra file that is written next to the main output, such as an OBJ
//! file's material library.

mod atomic_file;
mod bake;
mod descriptor;
mod error;
mod instance;
mod linked_files;
mod motion;
mod outside;
mod sequences;
mod vertices;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use osgish_core::{CoordinateSystem, Mapping, Material, NodeKind, Scene, Texture, Traversal};

pub use atomic_file::AtomicFile;
use atomic_file::PendingRename;
use bake::BakedTextures;
pub use error::{WriteError, WriteErrorKind};
pub(crate) use instance::{ExportedMaterial, SINGULAR_MATRIX_WARNING, apply_singular_matrix};
pub use linked_files::LinkedFiles;
pub(crate) use motion::{KeyframeBudget, first_ancestors, inverse_scale, key_count};
pub(crate) use outside::{Coverage, inside_nodes, outside_source, without_outside_content};
pub(crate) use sequences::with_sequences_started;
pub(crate) use vertices::recentering_offset;

use crate::files::outside::OutsideFile;
use crate::files::real_path::real_folder;
use crate::files::{BUFFER_BYTES, too_large_io_error};
use crate::path_count::count_paths;
use crate::text::decode_name;
use crate::texture::{ImageFile, to_png_or_jpeg};
use crate::{Place, ReadError, Warning, decode_texture, limits, warning};

/// The state of one write operation, which is passed to the format's writer.
pub(crate) struct Export {
    /// The path of the main output.
    pub(crate) file: PathBuf,
    warnings: Vec<Warning>,
    /// The sidecar files that have been written, but still have temporary names.
    sidecar_files: Vec<PendingRename>,
    /// The files that the scene refers to, which must not be overwritten.
    linked: LinkedFiles,
    baked: BakedTextures,
    /// The largest change to any vertex coordinate from rounding it to `f32`.
    max_rounding_error: f64,
}

/// Calls `write` to fill `file`, and returns the warnings.
///
/// An existing file is replaced only if the whole write succeeds.
pub(crate) fn export_file(
    scene: &Scene,
    file: &Path,
    write: impl FnOnce(&mut dyn Write, &mut Export) -> io::Result<()>,
) -> Result<Vec<Warning>, WriteError> {
    let try_export = || {
        let mut export = Export::new(scene, file)?;
        let mut sink = BufWriter::with_capacity(BUFFER_BYTES, AtomicFile::create(file)?);
        write(&mut sink, &mut export)?;
        export.finish(sink.into_inner()?)
    };
    try_export().map_err(|error| WriteError::new(file, error))
}

impl Export {
    fn new(scene: &Scene, file: &Path) -> io::Result<Self> {
        let export = Self {
            file: file.into(),
            warnings: Vec::new(),
            sidecar_files: Vec::new(),
            linked: LinkedFiles::new(scene),
            baked: BakedTextures::default(),
            max_rounding_error: 0.0,
        };
        if export.linked.contains(file) {
            let cause = "the scene links to this file, which would be overwritten";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        Ok(export)
    }

    /// Adds a warning about the output file.
    pub(crate) fn warn(&mut self, message: impl AsRef<str>) {
        warning::add_message(
            &mut self.warnings,
            &self.file,
            Place::File,
            message.as_ref(),
        );
    }

    /// Warns that the writer has no code for a node kind.
    ///
    /// `NodeKind` is non-exhaustive, so the compiler cannot report a kind that a writer has missed.
    /// Each writer calls this method from the last arm of its `match` instead.
    pub(crate) fn warn_of_unsupported_kind(&mut self, kind: &NodeKind) {
        let label = kind.label();
        self.warn(format!(
            "{label} nodes are not supported in this format, so their settings are lost"
        ));
    }

    /// Warns about each coordinate system in the scene. Formats that cannot store coordinate
    /// systems call this method.
    pub(crate) fn warn_of_lost_coordinate_systems(&mut self, scene: &Scene) {
        let systems = inside_nodes(scene).filter_map(|node| node.coordinate_system());
        for message in systems.filter_map(lost_coordinate_system_warning) {
            self.warn(message);
        }
    }

    /// Warns if the material uses sphere mapping. Formats that map textures only by UVs call this
    /// method.
    pub(crate) fn warn_of_sphere_map(&mut self, material: &Material) {
        if material.mapping() == Some(Mapping::Sphere) {
            self.warn("a sphere map becomes a plain texture");
        }
    }

    /// Returns a texture's image encoded as PNG or JPEG, or warns and returns `None`.
    pub(crate) fn encoded_image<'a>(&mut self, texture: &'a Texture) -> Option<ImageFile<'a>> {
        self.read_image(texture, to_png_or_jpeg)
    }

    /// Returns a texture with its image decoded to pixels, or warns and returns `None`.
    pub(crate) fn decoded_image(&mut self, texture: &Texture) -> Option<Texture> {
        self.read_image(texture, decode_texture)
    }

    /// Calls `read` on a texture. Warns and returns `None` if that fails, or if the image comes
    /// from outside the scene's folder.
    ///
    /// Writers must read every image through this method, so that no image from outside that folder
    /// is copied into an output. Such an image could be private.
    fn read_image<'a, T>(
        &mut self,
        texture: &'a Texture,
        read: impl FnOnce(&'a Texture) -> Result<T, ReadError>,
    ) -> Option<T> {
        let message = match (texture.file(), texture.outside_file()) {
            (Some(file), Some(_)) if !file.exists() => {
                format!("a texture is left out: {file:?} is missing")
            }
            (_, Some(file)) => OutsideFile(file.clone()).to_string(),
            (_, None) => match read(texture) {
                Ok(image) => return Some(image),
                Err(error) => format!("a texture is left out: {error}"),
            },
        };
        self.warn(message);
        None
    }

    /// Returns the path of `target` relative to the output's folder, with forward slashes.
    ///
    /// If no relative path leads to `target`, this returns `target` itself.
    pub(crate) fn relative_name(&mut self, target: &Path) -> String {
        let relative = relative_path(target, &self.file);
        let path = relative.as_deref().unwrap_or(target);
        let (name, guessed_encoding) = decode_name(path.as_os_str().as_encoded_bytes());
        if guessed_encoding.is_some() {
            self.warn("a linked file's name is not UTF-8 on the disk, but is written in UTF-8");
        }
        name.replace('\\', "/")
    }

    /// Writes a sidecar file, and returns its name: the output's stem followed by `ending`.
    ///
    /// If a file with that name exists, a number is added to the name. The exception is a sidecar
    /// file of the old output that is being replaced: such a file is overwritten, unless the scene
    /// refers to it. `belongs_to_old_output` recognises these sidecar files by name.
    ///
    /// The sidecar file gets its final name only when the whole write has succeeded.
    pub(crate) fn write_sidecar_file(
        &mut self,
        ending: &str,
        bytes: &[u8],
        belongs_to_old_output: impl Fn(&str) -> bool,
    ) -> io::Result<String> {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let is_available = |name: &String| {
            let path = self.file.with_file_name(name);
            path.symlink_metadata().is_err()
                || (belongs_to_old_output(name) && !self.linked.contains(&path))
        };
        let name = (1..)
            .map(|number| match number {
                1 => format!("{stem}{ending}"),
                _ => format!("{stem}_{number}{ending}"),
            })
            .find(is_available)
            .expect("the sequence of candidate names is endless");

        let mut file = AtomicFile::create(&self.file.with_file_name(&name))?;
        file.write_all(bytes)?;
        self.sidecar_files.push(file.close()?);
        Ok(name)
    }

    /// Renames the sidecar files and the main output to their final names, and returns the
    /// warnings.
    fn finish(mut self, file: AtomicFile) -> io::Result<Vec<Warning>> {
        if self.max_rounding_error > 0.0 {
            let error = self.max_rounding_error;
            self.warn(format!(
                "the format has only 32-bit vertices, so some are rounded, by at most {error:.1e}"
            ));
        }

        // Flush every file before renaming any, so that a full disk leaves the old files unchanged.
        let file = file.close()?;
        for rename in self.sidecar_files.into_iter().chain([file]) {
            rename.commit()?;
        }
        Ok(self.warnings)
    }
}

/// Checks that the scene is small enough for a format that cannot share nodes. Such a format
/// stores a separate copy of a node for each path that leads to the node.
pub(crate) fn check_unshared_node_count(scene: &Scene) -> io::Result<()> {
    let limit = limits::MAX_UNSHARED_NODES;
    if count_paths(scene, Traversal::default()) > limit {
        let cause =
            format!("the format cannot share nodes, and would need more than {limit} nodes");
        return Err(too_large_io_error(cause));
    }
    Ok(())
}

/// Returns the path of `target` relative to the folder that contains `referrer`.
fn relative_path(target: &Path, referrer: &Path) -> Option<PathBuf> {
    let folder_of = |file: &Path| {
        real_folder(file)
            .or_else(|_| std::path::absolute(file.with_file_name(".")))
            .ok()
    };
    let folder = pathdiff::diff_paths(folder_of(target)?, folder_of(referrer)?)?;
    Some(folder.join(target.file_name()?))
}

/// Returns the warning for a coordinate system that is not written, or `None` if the system has
/// only default settings.
fn lost_coordinate_system_warning(system: &CoordinateSystem) -> Option<String> {
    let default = CoordinateSystem::new();
    let [x, y, z] = system.origin().into();
    if system.scale() != default.scale() {
        let [east, north, _] = system.scale().into();
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}, \
             and its units of x and y were {east} and {north} degrees"
        ))
    } else if system.origin() != default.origin() {
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}"
        ))
    } else {
        (*system != default).then(|| "the coordinate system is left out".into())
    }
}
