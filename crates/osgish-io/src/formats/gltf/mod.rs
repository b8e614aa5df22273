//! Reads glTF 2.0 and its binary container GLB, and writes GLB.
//!
//! Each glTF node becomes a transform or a group. Each mesh becomes one *geode* (a group of
//! drawables), which is shared by all the nodes that use the mesh.
//!
//! The reader starts in `nodes.rs`, and follows the document's references through `primitive.rs`,
//! `material.rs`, `accessor.rs` and `buffer.rs`.

mod accessor;
mod buffer;
mod color;
mod document;
mod draco;
mod extras;
mod glb;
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
use buffer::SharedBytes;
use document::Document;
pub use extras::value_to_json;
use primitive::AttributeKind;
pub(crate) use write::write;

/// The key in a node's `extras` under which osgish stores the node mask.
const MASK_KEY: &str = "nodeMask";

/// The code of each sampler wrap mode. The first entry is glTF's default.
const WRAP_MODES: [(u32, Wrap); 3] = [
    (10497, Wrap::Repeat),
    (33071, Wrap::Clamp),
    (33648, Wrap::Mirror),
];

const UNLIT_EXTENSION: &str = "KHR_materials_unlit";

const SUPPORTED_EXTENSIONS: [&str; 10] = [
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness",
    UNLIT_EXTENSION,
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// An extension whose name contains one of these strings affects only appearance. The geometry can
/// be read without such an extension, even if the file requires it.
const APPEARANCE_EXTENSION_INFIXES: [&str; 3] = ["_materials_", "_texture_", "_lights_"];

/// The state of reading one glTF document.
struct Reader<'a> {
    document: &'a Document,
    /// The BIN chunk, if the file is a GLB that has one.
    binary_chunk: Option<SharedBytes>,
    import: &'a mut Import,
    cache: ItemCache,
    /// The number of bytes that have been decompressed or copied out of buffers so far.
    inflated_bytes: u64,
}

/// The buffers, accessors, images and meshes that have been converted so far, keyed by their
/// indices in the document. Each item is converted when it is first needed.
#[derive(Default)]
struct ItemCache {
    buffers: HashMap<usize, SharedBytes>,
    /// The buffers that are stored outside the scene's folder, each with its file.
    outside_buffers: HashMap<usize, OutsideFile>,
    /// The decoded content of each buffer view that uses meshopt compression.
    decoded_views: HashMap<usize, SharedBytes>,
    /// The accessors that have been read as vertex attributes.
    attributes: HashMap<(usize, AttributeKind), Array>,
    /// The accessors that have been read as indices.
    indices: HashMap<usize, Indices>,
    /// The texture of each image, or `None` if the image failed to load.
    images: HashMap<usize, Option<Texture>>,
    /// The geode of each mesh.
    geodes: HashMap<usize, NodeId>,
}

/// Reads a glTF or GLB file into the import's scene, and returns the file's root node.
pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let (json, binary_chunk) = glb::split_chunks(read_all(source)?.into())?;
    let document = &json::parse(&json, import)?;
    // Free the JSON text, which can be large if it contains data URIs.
    drop(json);
    check_features(document, import)?;

    let mut reader = Reader {
        document,
        binary_chunk,
        import,
        cache: ItemCache::default(),
        inflated_bytes: 0,
    };
    reader.record_referenced_files();
    reader.read_scene()
}

/// Rejects a document whose geometry cannot be read, and warns about features that are skipped.
fn check_features(document: &Document, import: &mut Import) -> Result<()> {
    if !document.asset.version.starts_with("2.") {
        let version = quoted(&document.asset.version);
        return Err(Place::File.unsupported(format!(
            "this is glTF {version}, but only version 2 is supported"
        )));
    }

    let is_unsupported = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    for name in document.extensions_required.iter().filter(is_unsupported) {
        if !APPEARANCE_EXTENSION_INFIXES
            .iter()
            .any(|infix| name.contains(infix))
        {
            let cause = format!(
                "it needs the extension {}, which is not supported",
                quoted(name)
            );
            return Err(Place::File.unsupported(cause));
        }
    }
    for name in document.extensions_used.iter().filter(is_unsupported) {
        let message = format!("the extension {} is skipped", quoted(name));
        import.warn(Place::File, message);
    }

    let skipped_features = [
        ("animations", document.animations.is_some()),
        ("skins", document.skins.is_some()),
        ("cameras", document.cameras.is_some()),
        ("all scenes but the default one", document.scenes.len() > 1),
    ];
    for (feature, is_present) in skipped_features {
        if is_present {
            import.warn(Place::File, format!("{feature} are skipped"));
        }
    }
    Ok(())
}
