//! Merges the scenes of several files into one scene, with one coordinate system at its root.

mod names;
mod placement;
mod raster;

use std::path::{Path, PathBuf};

use nalgebra::Matrix4;
use osgish_core::internal::top_coordinate_systems;
use osgish_core::{CoordinateSystem, Group, Node, NodeId, Scene, Transform, Traversal};

use crate::files::outside::OutsideGeometry;
use crate::path_count::count_paths;
use crate::{Place, ReadError, SceneFile, limits};

/// Merges several scenes into one, such as a terrain and its buildings. Each scene comes with the
/// path of its file.
///
/// The new root has one child for each scene, in order, which is named after the file. A single
/// scene is returned as it is. Every scene keeps its textures, links and animations.
///
/// The first scene that has a [`CoordinateSystem`] gives it to the result. Another scene in the
/// same system is moved and scaled to its place, if its origin or its unit of z differs. A scene
/// with no coordinate system stays where it is, unless it is evidently in map coordinates. The
/// result's warnings say what was assumed. To place a model yourself, use [`Scene::graft`] instead.
///
/// ```no_run
/// let terrain = osgish_io::read("dem.tif")?.scene;
/// let houses = osgish_io::read("houses.glb")?.scene;
/// let town = osgish_io::merge([("dem.tif", terrain), ("houses.glb", houses)])?.scene;
/// assert!(town.find("houses.glb").is_some());
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// If two scenes have different coordinate systems, so that one would have to be reprojected, or if
/// the scenes together exceed the limit on node paths.
#[doc(alias = "readNodeFiles", alias = "readRefNodeFiles")]
pub fn merge<P: AsRef<Path>>(
    scenes: impl IntoIterator<Item = (P, Scene)>,
) -> Result<SceneFile, ReadError> {
    let mut parts: Vec<Part> = scenes
        .into_iter()
        .map(|(file, scene)| Part::new(file.as_ref(), scene))
        .collect();
    let mut warnings = Vec::new();
    if parts.len() < 2 {
        let scene = parts.pop().map_or_else(Scene::new, |part| part.scene);
        return Ok(SceneFile { scene, warnings });
    }
    check_path_count(&parts)?;

    let base = parts.iter().position(Part::is_georeferenced);
    if let Some(base) = base {
        for index in (0..parts.len()).filter(|&index| index != base) {
            parts[index].matrix = placement::find(&parts[index], &parts[base], &mut warnings)?;
        }
    }

    // An elevation grid has a coordinate system node even if it names no system.
    let base = base.or_else(|| parts.iter().position(|part| part.system().is_some()));
    let mut root = base.map_or_else(|| Group::new().into(), |base| parts[base].to_root());
    if let Some(raster) = raster::covering(&parts) {
        root = root.with_data(raster);
    }

    let mut scene = Scene::with_root(root);
    let names = names::unique_names(parts.iter().map(|part| part.file.as_path()));
    for (part, name) in parts.into_iter().zip(names) {
        part.add_to(&mut scene, name);
    }
    Ok(SceneFile { scene, warnings })
}

/// One of the scenes that are being merged.
struct Part {
    file: PathBuf,
    scene: Scene,
    /// The transform from the part's coordinates to those of the merged scene.
    matrix: Matrix4<f64>,
}

impl Part {
    fn new(file: &Path, scene: Scene) -> Self {
        Self {
            file: file.into(),
            scene,
            matrix: Matrix4::identity(),
        }
    }

    /// Returns whether the part has a place on a map or on a planet.
    fn is_georeferenced(&self) -> bool {
        let blank = CoordinateSystem::new();
        let has_place = |system: &&CoordinateSystem| {
            !system.definition().is_empty()
                || (system.origin(), system.scale()) != (blank.origin(), blank.scale())
        };
        self.scene.globe().is_some() || top_coordinate_systems(&self.scene).iter().any(has_place)
    }

    /// Returns the coordinate system of the whole part. There is none if the part has several, or
    /// has a globe below a transform or a switch.
    fn system(&self) -> Option<&CoordinateSystem> {
        match (&top_coordinate_systems(&self.scene)[..], self.scene.globe()) {
            ([], None) => self.scene.root_node().coordinate_system(),
            ([system], None) => Some(system),
            ([system], Some(globe)) if system.ellipsoid().is_some() && !globe.is_ambiguous() => {
                Some(system)
            }
            _ => None,
        }
    }

    /// Returns the mark that the part has if its coordinate system may have come from a file
    /// outside its folder.
    fn outside_mark(&self) -> Option<&OutsideGeometry> {
        self.scene.root_node().data()
    }

    /// Returns a root for the merged scene, which has this part's georeference.
    fn to_root(&self) -> Node {
        let Some(system) = self.system() else {
            return Group::new().into();
        };
        let mut root = Node::new(system.clone());
        if let Some(mark) = self.outside_mark() {
            root = root.with_data(mark.clone());
        }
        #[cfg(feature = "elevation")]
        if let Some(keys) = self.scene.root_node().data() {
            root = root.with_data(crate::formats::elevation::GeoKeys::clone(keys));
        }
        root
    }

    /// Adds the part below the root of `scene`.
    fn add_to(mut self, scene: &mut Scene, name: String) {
        self.remove_system();
        let top = if self.matrix == Matrix4::identity() {
            Node::new(Group::new())
        } else {
            Node::new(Transform::new(self.matrix))
        };
        scene
            .add(scene.root(), top.with_name(name))
            .and_then(|top| scene.graft(top, self.scene.root_node()))
            .expect("groups, transforms and coordinate systems accept any child");
    }

    /// Turns the nodes of the part's coordinate system into groups, since the merged scene's root
    /// takes their place.
    fn remove_system(&mut self) {
        let Some(system) = self.system() else {
            return;
        };
        let nodes = self.scene.root_node().descendants();
        let ids: Vec<NodeId> = nodes
            .filter(|node| node.coordinate_system() == Some(system))
            .map(|node| node.id())
            .collect();
        for id in ids {
            self.scene
                .node_mut(id)
                .and_then(|mut node| node.set_kind(Group::new()))
                .expect("a group fits wherever a coordinate system does");
        }
    }
}

fn check_path_count(parts: &[Part]) -> Result<(), ReadError> {
    let limit = limits::MAX_NODE_PATHS;
    let mut count = 0;
    for part in parts {
        count = count_paths(&part.scene, Traversal::every_node()).saturating_add(count);
        if count > limit {
            let cause = format!("too many instances: the files have more than {limit} paths");
            return Err(Place::File.too_large(cause).in_file(&part.file));
        }
    }
    Ok(())
}
