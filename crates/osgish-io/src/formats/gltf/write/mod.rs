//! Writes GLB: what a query with the full mask reaches, with a node for each path to it.

mod material;
mod mesh;
mod nodes;
mod output;
mod shear;

use std::collections::HashMap;
use std::io::{self, Write};

use osgish_core::Geometry;
use osgish_core::{Scene, Texture};

use crate::export::{Export, check_unshared_node_count};
use output::Output;

struct Writer<'a> {
    export: &'a mut Export,
    output: Output,
    /// By an address that all the clones of a geometry have in common.
    geometries: HashMap<Geometry, mesh::Stored>,
    /// `None` for one that could not be written.
    images: HashMap<Texture, Option<usize>>,
}

pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    check_unshared_node_count(scene)?;
    export.warn_of_lost_coordinate_systems(scene);
    let mut writer = Writer {
        export,
        output: Output::default(),
        geometries: HashMap::new(),
        images: HashMap::new(),
    };
    let tops = nodes::write(scene, &mut writer)?;
    writer.output.finish(&tops, sink)
}
