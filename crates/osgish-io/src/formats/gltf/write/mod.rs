//! Writes GLB.
//!
//! The output contains the nodes that a default traversal reaches, so it omits children that are
//! switched off, for example. A glTF node can have only one parent, so a shared node is written
//! once for each path that leads to it.
//!
//! `motion.rs` first finds what moves. `hierarchy.rs` then writes the nodes and their meshes. The
//! skins and the animations come last, because they refer to nodes by index.

mod accessor;
mod animation;
mod extras;
mod frames;
mod hierarchy;
mod influences;
mod losses;
mod material;
mod mesh;
mod morph;
mod motion;
mod node;
mod open_node;
mod output;
mod path;
mod sampler;
mod shear;
mod skin;
mod timeline;
mod track;
mod trs;

use std::collections::HashMap;
use std::io::{self, Write};

use osgish_core::{Geometry, NodeId, Scene, Texture};
use serde_json::json;

use crate::export::{Export, check_unshared_node_count};
use crate::import::Y_UP_TO_Z_UP;
use animation::Binding;
use extras::{Extras, ExtrasCache};
use frames::Frames;
use mesh::{WrittenDeformer, WrittenGeometry};
use motion::Motion;
use output::Output;
use skin::PendingSkin;

/// The state of writing one GLB file.
struct Writer<'a> {
    export: &'a mut Export,
    output: Output,
    /// The geometries written so far. A geometry hashes by identity, so its clones share an entry.
    geometries: HashMap<Geometry, WrittenGeometry>,
    /// The morph targets and skin weights written so far, by drawable.
    deformers: HashMap<NodeId, WrittenDeformer>,
    /// The index of each texture's image, or `None` if the image could not be read.
    images: HashMap<Texture, Option<usize>>,
    extras: ExtrasCache,
    /// The index of each mesh that nodes may share, keyed by the address of its extras and by the
    /// rest of its JSON.
    meshes: HashMap<(Option<*const Extras>, String), usize>,
    motion: Motion,
    /// The drivers of the nodes written so far.
    bindings: Vec<Binding>,
    frames: Frames,
    /// The index that each skin will have.
    skins: HashMap<PendingSkin, usize>,
}

/// Writes a scene to `sink` as GLB.
pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    check_unshared_node_count(scene)?;
    export.warn_of_lost_coordinate_systems(scene);

    let mut writer = Writer {
        motion: Motion::new(scene, export)?,
        export,
        output: Output::default(),
        geometries: HashMap::new(),
        deformers: HashMap::new(),
        images: HashMap::new(),
        extras: ExtrasCache::default(),
        meshes: HashMap::new(),
        bindings: Vec::new(),
        frames: Frames::new(&Y_UP_TO_Z_UP.transpose()),
        skins: HashMap::new(),
    };
    let mut top = hierarchy::write_nodes(scene, &mut writer)?;
    writer.finish_skins(scene, &mut top.children)?;
    writer.add_animations(&mut top.children)?;

    let mut json = json!({ "nodes": top.children });
    if let Some(name) = top.name {
        json["name"] = name.into();
    }
    if let Some(extras) = top.extras {
        json["extras"] = extras.json.clone();
    }
    writer.output.finish(&json, sink)
}
