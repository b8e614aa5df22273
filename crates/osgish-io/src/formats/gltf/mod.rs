//! Reads glTF 2.0 and its binary container GLB, and writes GLB.
//!
//! Each glTF node becomes a transform or a group. Each mesh becomes a *geode* (a group of
//! drawables), which is shared by all the nodes that use the mesh without deforming it. The
//! animations become the clips of an animator on the top node.
//!
//! The reader starts in `nodes.rs`, and follows the document's references through `mesh.rs`,
//! `primitive.rs`, `material.rs`, `accessor.rs` and `buffer.rs`.

mod accessor;
mod animation;
mod buffer;
mod color;
mod document;
mod draco;
mod extras;
mod glb;
mod instancing;
mod json;
mod material;
mod mesh;
mod meshopt;
mod morph;
mod nodes;
mod primitive;
mod skin;
mod write;

use std::collections::HashMap;
use std::rc::Rc;

use osgish_core::internal::Indices;
use osgish_core::{NodeId, Skin, Texture, Wrap};

use crate::error::{Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{Source, read_all};
use crate::import::Import;
use crate::import::mesh::Array;
use crate::{Place, ReadErrorKind};
use animation::{SamplerKey, SamplerOutput};
use buffer::SharedBytes;
use document::Document;
pub use extras::value_to_json;
use mesh::MeshTemplate;
use primitive::AttributeKind;
pub(crate) use write::write;

/// The key in a mesh's `extras` under which most programs store the names of its morph targets.
const TARGET_NAMES_KEY: &str = "targetNames";

/// The approximate memory cost of one node, measured in elements (vertices or indices). The reader
/// limits the number of elements in a file. Each node that it adds of its own accord, such as an
/// instance, counts as this many elements towards that limit.
const ELEMENTS_PER_NODE: usize = 64;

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
    meshes: HashMap<usize, Rc<MeshTemplate>>,
    /// The shared geode of each mesh.
    geodes: HashMap<usize, NodeId>,
    /// The skin of each primitive, by the indices of a glTF skin and a mesh.
    skins: HashMap<(usize, usize), Rc<[Option<Skin>]>>,
    /// The accessors that have been read as the times of keyframes.
    times: HashMap<usize, Rc<[f32]>>,
    samplers: HashMap<SamplerKey, Rc<SamplerOutput>>,
}

impl Reader<'_> {
    /// Turns an error in a skin, morph or animation into a warning, because a scene is useful even
    /// if a part of it stays still. Exceeding a limit remains an error.
    fn skip_if_damaged<T>(&mut self, part: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !matches!(error.kind(), ReadErrorKind::TooLarge { .. }) => {
                let message = format!("{part} is skipped: {}", error.kind());
                self.import.warn(error.place().clone(), message);
                Ok(None)
            }
            result => result.map(Some),
        }
    }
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
