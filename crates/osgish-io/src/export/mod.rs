//! What every writer does in the same way: warnings, vertices, images and the files beside its own.

mod atomic_file;
mod bake;
mod descriptor;
mod error;
mod instance;
mod linked_files;
mod outside;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use nalgebra::Vector3;
use osgish_core::{
    BoundingBox, CoordinateSystem, Geometry, Mapping, Material, Scene, Texture, Traversal,
};

pub use atomic_file::AtomicFile;
use atomic_file::PendingRename;
use bake::BakedTextures;
pub use error::{WriteError, WriteErrorKind};
pub(crate) use instance::{ExportedMaterial, SINGULAR_MATRIX_WARNING, apply_singular_matrix};
pub use linked_files::LinkedFiles;
pub(crate) use outside::{Coverage, outside_source, without_outside_content};

use crate::files::outside::OutsideFile;
use crate::files::real_path::real_folder;
use crate::files::{BUFFER_BYTES, too_large_io_error};
use crate::path_count::count_paths;
use crate::text::decode_name;
use crate::texture::{ImageFile, to_png_or_jpeg};
use crate::{Place, ReadError, Warning, decode_texture, limits, warning};

/// A scene on its way into a file.
pub(crate) struct Export {
    pub(crate) file: PathBuf,
    warnings: Vec<Warning>,
    side_files: Vec<PendingRename>,
    linked: LinkedFiles,
    baked: BakedTextures,
    /// The farthest that a coordinate has been moved to fit an `f32`.
    worst_rounding: f64,
}

/// A geometry's vertices for a format that takes only `f32`.
pub(crate) struct F32Vertices {
    /// What a transform above them must add, if anything.
    pub(crate) offset: Option<Vector3<f64>>,
    pub(crate) vertices: Vec<[f32; 3]>,
}

impl Export {
    fn new(scene: &Scene, file: &Path) -> io::Result<Self> {
        let export = Self {
            file: file.into(),
            warnings: Vec::new(),
            side_files: Vec::new(),
            linked: LinkedFiles::new(scene),
            baked: BakedTextures::default(),
            worst_rounding: 0.0,
        };
        if export.linked.contains(file) {
            let cause = "the scene links to this file, which would be overwritten";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        Ok(export)
    }

    pub(crate) fn warn(&mut self, message: impl AsRef<str>) {
        warning::add_message(
            &mut self.warnings,
            &self.file,
            Place::File,
            message.as_ref(),
        );
    }

    /// For a format that has no coordinate systems.
    pub(crate) fn warn_of_lost_coordinate_systems(&mut self, scene: &Scene) {
        let systems = scene
            .root_node()
            .descendants()
            .filter_map(|node| node.coordinate_system());
        for message in systems.filter_map(lost_coordinate_system_warning) {
            self.warn(message);
        }
    }

    /// For a format that has only UVs.
    pub(crate) fn warn_of_sphere_map(&mut self, material: &Material) {
        if material.mapping() == Some(Mapping::Sphere) {
            self.warn("a sphere map becomes a plain texture");
        }
    }

    /// The vertices, less the geometry's [`recentering_offset`].
    pub(crate) fn f32_vertices(&mut self, geometry: &Geometry) -> F32Vertices {
        let offset = recentering_offset(geometry);
        let vertices = self.round_to_f32(geometry, offset.unwrap_or_default());
        F32Vertices { offset, vertices }
    }

    pub(crate) fn round_to_f32(
        &mut self,
        geometry: &Geometry,
        offset: Vector3<f64>,
    ) -> Vec<[f32; 3]> {
        let rounded = geometry.vertices().map(|vertex| {
            let single = (vertex - offset).cast::<f32>();
            let error = (single.cast() + offset - vertex).amax();
            self.worst_rounding = self.worst_rounding.max(error);
            single.into()
        });
        rounded.collect()
    }

    /// A texture as a PNG or JPEG file, or a warning.
    pub(crate) fn encoded_image<'a>(&mut self, texture: &'a Texture) -> Option<ImageFile<'a>> {
        self.copy_image(texture, to_png_or_jpeg)
    }

    /// Returns a texture as pixels, or warns.
    pub(crate) fn decoded_image(&mut self, texture: &Texture) -> Option<Texture> {
        self.copy_image(texture, decode_texture)
    }

    /// Every image goes into an output through here, so that none from outside does.
    fn copy_image<'a, T>(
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

    /// How the file being written should name another.
    pub(crate) fn relative_name(&mut self, other: &Path) -> String {
        let folder_of = |file: &Path| {
            let folder = real_folder(file);
            folder
                .or_else(|_| std::path::absolute(file.with_file_name(".")))
                .ok()
        };
        let relative = || {
            let way = pathdiff::diff_paths(folder_of(other)?, folder_of(&self.file)?)?;
            Some(way.join(other.file_name()?))
        };
        let path = relative().map_or(Cow::Borrowed(other), Cow::Owned);
        let (name, guess) = decode_name(path.as_os_str().as_encoded_bytes());
        if guess.is_some() {
            self.warn("a linked file's name is written in UTF-8, which it is not on the disk");
        }
        name.replace('\\', "/")
    }

    /// Writes a file beside this one, with `ending` in place of its extension, and returns its name.
    ///
    /// A file of that name is replaced, once all is written, only if `belongs_to_old_output` says
    /// so and the scene does not name it. Otherwise the new one gets a number.
    pub(crate) fn write_side_file(
        &mut self,
        ending: &str,
        bytes: &[u8],
        belongs_to_old_output: impl Fn(&str) -> bool,
    ) -> io::Result<String> {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let is_free = |name: &String| {
            let path = self.file.with_file_name(name);
            path.symlink_metadata().is_err()
                || (belongs_to_old_output(name) && !self.linked.contains(&path))
        };
        let mut names = (1..).map(|turn| match turn {
            1 => format!("{stem}{ending}"),
            _ => format!("{stem}_{turn}{ending}"),
        });
        let name = names.find(is_free).expect("there is no end of them");
        let mut file = AtomicFile::create(&self.file.with_file_name(&name))?;
        file.write_all(bytes)?;
        self.side_files.push(file.close()?);
        Ok(name)
    }

    fn finish(mut self, file: AtomicFile) -> io::Result<Vec<Warning>> {
        if self.worst_rounding > 0.0 {
            let worst = self.worst_rounding;
            self.warn(format!(
                "the format has only 32-bit vertices, so some are rounded, by at most {worst:.1e}"
            ));
        }
        // All the files are on the disk before the first is renamed.
        let file = file.close()?;
        for rename in self.side_files.into_iter().chain([file]) {
            rename.commit()?;
        }
        Ok(self.warnings)
    }
}

/// Has `write` fill the file, which takes the old one's place only if all goes well.
pub(crate) fn export_file(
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

/// For a format that cannot share nodes, and has each again for every path to it.
pub(crate) fn check_unshared_node_count(scene: &Scene) -> io::Result<()> {
    if count_paths(scene, Traversal::default()) > limits::MAX_UNSHARED_NODES {
        let most = limits::MAX_UNSHARED_NODES;
        let cause =
            format!("the format cannot share nodes, and the scene unfolds into more than {most}");
        return Err(too_large_io_error(cause));
    }
    Ok(())
}

/// What to take from vertices that do not fit an `f32`: their centre, if that makes them fit or
/// saves digits. It is a round number in binary, and so adds no digits of its own.
pub(crate) fn recentering_offset(geometry: &Geometry) -> Option<Vector3<f64>> {
    /// Within so many times its size of the origin, a geometry would gain a few bits at most.
    /// It is then rounded where it lies, as its neighbours are, and no crack opens between them.
    const NEAR: f64 = 8.0;
    let fits = |offset: Vector3<f64>| {
        let mut vertices = geometry.vertices();
        vertices.all(|vertex| (vertex - offset).cast::<f32>().cast() + offset == vertex)
    };
    let BoundingBox { min, max } = geometry
        .bounding_box()
        .filter(|_| !fits(Vector3::zeros()))?;
    let round = |center: f64, size: f64| {
        let step = size.log2().floor().exp2() / 2.0;
        Some((center / step).round() * step)
            .filter(|it| it.is_finite())
            .unwrap_or(center)
    };
    let center = (min.coords.lerp(&max.coords, 0.5)).zip_map(&(max - min), round);
    (center.amax() > NEAR * (max - min).amax() || fits(center)).then_some(center)
}

/// Returns the warning for a format that cannot hold a node's place, if the node has one.
fn lost_coordinate_system_warning(system: &CoordinateSystem) -> Option<String> {
    let blank = CoordinateSystem::new();
    let [x, y, z] = system.origin().into();
    if system.scale() != blank.scale() {
        let [east, north, _] = system.scale().into();
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}, \
             and its units of x and y were {east} and {north} degrees"
        ))
    } else if system.origin() != blank.origin() {
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}"
        ))
    } else {
        (*system != blank).then(|| "the coordinate system is left out".into())
    }
}
