//! Writes GLB: what a query with the full mask reaches, with a node for each path to it.

mod material;
mod mesh;
mod nodes;
mod output;
mod shear;

use std::collections::HashMap;
use std::io::{self, Write};

use nalgebra::Matrix4;
use osgish_core::{NodeId, Scene, Texture, Traversal, Visit, Visitor};

use crate::source::too_large;
use crate::write::Export;
use output::Output;

/// More nodes than this make gigabytes of JSON, which no program would open.
const MOST_NODES: u64 = 10_000_000;

struct Writer<'a> {
    export: &'a mut Export,
    output: Output,
    /// By an address that all the clones of a geometry have in common.
    geometries: HashMap<*const (), mesh::Stored>,
    /// `None` for one that could not be written.
    images: HashMap<Texture, Option<usize>>,
}

pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    let mut paths = ActivePaths::default();
    scene.accept(&mut paths);
    if paths.0.get(&scene.root()) > Some(&MOST_NODES) {
        return Err(too_large(format!(
            "glTF cannot share nodes, and the scene unfolds into more than {MOST_NODES}"
        )));
    }
    let mut writer = Writer {
        export,
        output: Output::default(),
        geometries: HashMap::new(),
        images: HashMap::new(),
    };
    let tops = nodes::write(scene, &mut writer)?;
    writer.output.finish(&tops, sink)
}

/// How many paths to active nodes start at each node, found without walking them.
#[derive(Default)]
struct ActivePaths(HashMap<NodeId, u64>);

impl Visitor for ActivePaths {
    fn traversal(&self) -> Traversal {
        Traversal::default().once_per_node()
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        let (node, traversal) = (visit.node(), Traversal::default());
        let paths = (node.children().enumerate())
            .filter(|(index, _)| node.selects(*index, &Matrix4::identity(), &traversal))
            .filter_map(|(_, child)| self.0.get(&child.id()).copied())
            .fold(1, u64::saturating_add);
        self.0.insert(node.id(), paths);
    }
}
