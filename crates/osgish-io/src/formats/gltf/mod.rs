//! glTF 2 and GLB. Each node becomes a transform or a group, and each mesh one shared geode.
//!
//! Read from `nodes.rs` down: `primitive.rs`, `material.rs`, `accessor.rs` and `buffer.rs`.

mod accessor;
mod buffer;
mod color;
mod container;
mod document;
mod draco;
mod json;
mod material;
mod meshopt;
mod nodes;
mod primitive;
mod write;

use std::collections::HashMap;

use osgish_core::internal::Indices;
use osgish_core::{NodeId, Texture, Wrap};

use crate::Place;
use crate::error::{Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{Source, read_all};
use crate::import::Import;
use crate::import::mesh::Array;
use buffer::Bytes;
use document::Document;
use primitive::Role;
pub(crate) use write::write;

/// The key of a node's mask in its `extras`.
const MASK_KEY: &str = "nodeMask";

const WRAPS: [(u32, Wrap); 3] = [
    (10497, Wrap::Repeat),
    (33071, Wrap::Clamp),
    (33648, Wrap::Mirror),
];

const UNLIT: &str = "KHR_materials_unlit";
const EXTENSIONS: [&str; 10] = [
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness",
    UNLIT,
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// An extension with one of these in its name changes only how things look.
const ONLY_LOOKS: [&str; 3] = ["_materials_", "_texture_", "_lights_"];

struct Reader<'a> {
    document: &'a Document,
    binary_chunk: Option<Bytes>,
    import: &'a mut Import,
    made: Made,
    /// The bytes that have been unpacked or copied out of buffers.
    inflated: u64,
}

/// What the file's items have become, by their indices. Each is made when it is first needed.
#[derive(Default)]
struct Made {
    buffers: HashMap<usize, Bytes>,
    /// The files of the buffers that are outside the scene's folder.
    outside_buffers: HashMap<usize, OutsideFile>,
    unpacked_views: HashMap<usize, Bytes>,
    arrays: HashMap<(usize, Role), Array>,
    indices: HashMap<usize, Indices>,
    images: HashMap<usize, Option<Texture>>,
    geodes: HashMap<usize, NodeId>,
}

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let (json, binary_chunk) = container::split(read_all(source)?.into())?;
    let document = &json::parse(&json, import)?;
    drop(json);
    check_features(document, import)?;
    let mut reader = Reader {
        document,
        binary_chunk,
        import,
        made: Made::default(),
        inflated: 0,
    };
    reader.note_named_files();
    reader.scene()
}

fn check_features(document: &Document, import: &mut Import) -> Result<()> {
    if !document.asset.version.starts_with("2.") {
        let version = quoted(&document.asset.version);
        return Err(Place::File.unsupported(format!("this is glTF {version}, and only 2 is read")));
    }
    let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
    let mut needed = document.extensions_required.iter().filter(is_unknown);
    if let Some(name) = needed.find(|name| !ONLY_LOOKS.iter().any(|part| name.contains(part))) {
        let cause = format!("it needs the extension {}, which is not read", quoted(name));
        return Err(Place::File.unsupported(cause));
    }
    for name in document.extensions_used.iter().filter(is_unknown) {
        let message = format!("the extension {} is skipped", quoted(name));
        import.warn(Place::File, message);
    }
    let skipped = [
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
