//! Writes GLB.
//!
//! The output contains the nodes that a default traversal reaches, so it omits children that are
//! switched off, for example. A glTF node can have only one parent, so a shared node is written
//! once for each path that leads to it.

mod material;
mod mesh;
mod nodes;
mod output;
mod shear;

use std::collections::HashMap;
use std::io::{self, Write};

use osgish_core::{Geometry, Scene, Texture};

use crate::export::{Export, check_unshared_node_count};
use mesh::WrittenGeometry;
use output::Output;

/// The state of writing one GLB file.
struct Writer<'a> {
    export: &'a mut Export,
    output: Output,
    /// The geometries written so far. A geometry hashes by identity, so its clones share an entry.
    geometries: HashMap<Geometry, WrittenGeometry>,
    /// The index of each texture's image, or `None` if the image could not be read.
    images: HashMap<Texture, Option<usize>>,
}

/// Writes a scene to `sink` as GLB.
pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    check_unshared_node_count(scene)?;
    export.warn_of_lost_coordinate_systems(scene);

    let mut writer = Writer {
        export,
        output: Output::default(),
        geometries: HashMap::new(),
        images: HashMap::new(),
    };
    let root_nodes = nodes::write_nodes(scene, &mut writer)?;
    writer.output.finish(&root_nodes, sink)
}
