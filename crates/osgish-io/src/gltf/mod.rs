//! glTF 2 and GLB. Each node becomes a transform or a group, and each mesh one shared geode.

mod accessor;
mod container;
mod document;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use nalgebra::Matrix4;
use osgish_core::{
    Geode, Geometry, Group, Node, NodeId, NodeKind, PositionAttitude, PrimitiveMode, Transform,
};

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::{Import, attitude};
use crate::mesh::{Array, Mesh, Primitives};
use crate::source::{Source, read_whole};
use accessor::Elements;
use document::{Document, Primitive, Shape, item};

const ATTRIBUTES_SKIPPED: &str = "normals, colours and texture coordinates are skipped";

/// By their number in the file.
const MODES: [PrimitiveMode; 7] = [
    PrimitiveMode::Points,
    PrimitiveMode::Lines,
    PrimitiveMode::LineLoop,
    PrimitiveMode::LineStrip,
    PrimitiveMode::Triangles,
    PrimitiveMode::TriangleStrip,
    PrimitiveMode::TriangleFan,
];

/// An extension with one of these in its name changes only how things look.
const ONLY_LOOKS: [&str; 3] = ["_materials_", "_texture_", "_lights_"];
const QUANTIZATION: &str = "KHR_mesh_quantization";

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let bytes = &read_whole(source)?;
    let (json, binary_chunk) = container::split(bytes)?;
    let document: Document = serde_json::from_slice(json).map_err(|error| {
        let cause = error.to_string();
        Place::Line(error.line() as u64)
            .malformed(format!("not sound glTF 2: {}", cause.escape_debug()))
    })?;
    check_features(&document, import)?;
    let buffers = vec![OnceCell::new(); document.buffers.len()];
    Reader {
        document,
        binary_chunk,
        buffers,
    }
    .scene(import)
}

fn check_features(document: &Document, import: &mut Import) -> Result<()> {
    if !document.asset.version.starts_with("2.") {
        let version = quoted(&document.asset.version);
        return Err(Place::File.unsupported(format!("this is glTF {version}, and only 2 is read")));
    }
    let is_unknown = |name: &&String| *name != QUANTIZATION;
    let mut needed = document.extensions_required.iter().filter(is_unknown);
    if let Some(name) = needed.find(|name| !ONLY_LOOKS.iter().any(|part| name.contains(part))) {
        let name = quoted(name);
        return Err(
            Place::File.unsupported(format!("it needs the extension {name}, which is not read"))
        );
    }
    for name in document.extensions_used.iter().filter(is_unknown) {
        import.warn(
            Place::File,
            format!("the extension {} is skipped", quoted(name)),
        );
    }
    let skipped = [
        ("materials", document.materials.is_some()),
        ("animations", document.animations.is_some()),
        ("skins", document.skins.is_some()),
        ("cameras", document.cameras.is_some()),
        ("all scenes but the default one", document.scenes.len() > 1),
    ];
    for (what, _) in skipped.iter().filter(|(_, is_there)| *is_there) {
        import.warn(Place::File, format!("{what} are skipped"));
    }
    Ok(())
}

struct Reader<'a> {
    document: Document,
    binary_chunk: Option<&'a [u8]>,
    /// Each is loaded when a mesh first needs it.
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
}

impl Reader<'_> {
    fn scene(&self, import: &mut Import) -> Result<NodeId> {
        let (name, tops) = self.top_nodes()?;
        let root = import.scene.insert(Node::new(Group::new()).with_name(name));
        let (mut nodes, mut meshes) = (HashMap::new(), HashMap::new());
        let mut pending: Vec<_> = tops.into_iter().rev().map(|top| (root, top)).collect();
        while let Some((parent, index)) = pending.pop() {
            let (node, place) = item(&self.document.nodes, "nodes", index)?;
            let cycle = |_| place.malformed("it is its own ancestor");
            if let Some(&known) = nodes.get(&index) {
                import.scene.link(parent, known).map_err(cycle)?;
                continue;
            }
            let kind = node_kind(node);
            import.check(&place, &kind);
            let id = import
                .scene
                .add(parent, Node::new(kind).with_name(&node.name))
                .map_err(cycle)?;
            nodes.insert(index, id);
            if let Some(mesh) = node.mesh {
                let geode = meshes
                    .get(&mesh)
                    .copied()
                    .map_or_else(|| self.mesh(mesh, import), Ok)?;
                meshes.insert(mesh, geode);
                import.scene.link(id, geode).map_err(cycle)?;
            }
            pending.extend(node.children.iter().rev().map(|&child| (id, child)));
        }
        Ok(root)
    }

    /// The default scene's name and nodes or, with no scene, the nodes that have no parent.
    fn top_nodes(&self) -> Result<(&str, Vec<usize>)> {
        let Document {
            scene,
            scenes,
            nodes,
            ..
        } = &self.document;
        if scenes.is_empty() {
            let children: HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
            return Ok((
                "",
                (0..nodes.len())
                    .filter(|node| !children.contains(node))
                    .collect(),
            ));
        }
        let (scene, _) = item(scenes, "scenes", scene.unwrap_or(0))?;
        Ok((&scene.name, scene.nodes.clone()))
    }

    fn mesh(&self, index: usize, import: &mut Import) -> Result<NodeId> {
        let (mesh, place) = item(&self.document.meshes, "meshes", index)?;
        let geode = import
            .scene
            .insert(Node::new(Geode::new()).with_name(&mesh.name));
        for primitive in &mesh.primitives {
            let geometry = self.geometry(primitive, &place, import)?;
            import
                .scene
                .add(geode, geometry)
                .expect("a geode holds drawables");
        }
        Ok(geode)
    }

    fn geometry(
        &self,
        primitive: &Primitive,
        place: &Place,
        import: &mut Import,
    ) -> Result<Geometry> {
        if primitive.attributes.len() > 1 {
            import.warn(place.clone(), ATTRIBUTES_SKIPPED);
        }
        if primitive.targets.is_some() {
            import.warn(place.clone(), "morph targets are skipped");
        }
        let mut primitives = Primitives::default();
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            import.warn(place.clone(), "a primitive with no positions is left empty");
            return Mesh::default().build(place, import);
        };
        let mode = primitive
            .mode
            .map_or(Some(&PrimitiveMode::Triangles), |mode| MODES.get(mode));
        let &mode =
            mode.ok_or_else(|| place.malformed("a primitive's mode is not one of 0 to 6"))?;
        let positions = self.elements(positions, Shape::Vec3, import)?;
        let indices = primitive
            .indices
            .map(|index| self.elements(index, Shape::Scalar, import));
        let indices = indices.transpose()?;
        let count = indices.as_ref().unwrap_or(&positions).count;
        import.spend(place, count)?;
        let index = |at| {
            indices
                .as_ref()
                .map_or(at as u32, |indices| indices.get(at, 0) as u32)
        };
        primitives.push(mode, (0..count).map(index));
        let vertex = |index| [0, 1, 2].map(|axis| positions.get(index, axis));
        let vertices = Array::doubles(3, (0..positions.count).flat_map(vertex).collect());
        Mesh {
            vertices,
            primitives,
            ..Mesh::default()
        }
        .build(place, import)
    }

    fn elements(&self, index: usize, shape: Shape, import: &mut Import) -> Result<Elements<'_>> {
        let (accessor, place) = item(&self.document.accessors, "accessors", index)?;
        if accessor.shape != shape {
            return Err(place.malformed(format!("expected the type {shape:?}")));
        }
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            return Err(
                place.unsupported("accessors that are sparse or have no buffer view are not read")
            );
        };
        let (view, _) = item(&self.document.buffer_views, "bufferViews", view)?;
        Elements::new(accessor, &place, view, self.buffer(view.buffer, import)?)
    }

    fn buffer(&self, index: usize, import: &mut Import) -> Result<&[u8]> {
        let (buffer, place) = item(&self.document.buffers, "buffers", index)?;
        if let Some(bytes) = self.buffers[index].get() {
            return Ok(bytes);
        }
        let bytes = container::load(buffer, &place, self.binary_chunk, import)?;
        Ok(self.buffers[index].get_or_init(|| bytes))
    }
}

fn node_kind(node: &document::Node) -> NodeKind {
    match (&node.matrix, node.translation, node.rotation, node.scale) {
        (Some(matrix), ..) => Transform::new(Matrix4::from_column_slice(matrix)).into(),
        (None, None, None, None) => Group::new().into(),
        (None, translation, rotation, scale) => {
            let none = PositionAttitude::default();
            Transform::from_position_attitude(PositionAttitude {
                position: translation.map_or(none.position, Into::into),
                attitude: rotation.map_or(none.attitude, attitude),
                scale: scale.map_or(none.scale, Into::into),
                ..none
            })
            .into()
        }
    }
}

pub(crate) fn write(
    _: &osgish_core::Scene,
    _: &mut dyn std::io::Write,
    _: &mut crate::write::Export,
) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
