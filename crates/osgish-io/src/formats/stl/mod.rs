//! Reads STL, in its ASCII and binary encodings.
//!
//! An STL file is a list of triangles, called facets, which share no vertices. An ASCII file may
//! divide its facets into several named solids. Each solid becomes a *geode* (OSG's term for a
//! group of drawables) with one drawable, and all the geodes go under one root group. Facet normals
//! are ignored, because a facet's winding already gives its front.
//!
//! This is the smallest reader, and it follows the same steps as the others:
//!
//! 1. Parse the [`Source`] into a [`Mesh`]. Report bad input as an error at a [`Place`]. If the bad
//!    input can be skipped, call [`Import::warn`] instead.
//! 2. Call [`Mesh::build`], which validates the mesh and returns a geometry.
//! 3. Add the nodes to the [`Import`]'s scene, and return the root node.

mod ascii;
mod binary;

use osgish_core::{Group, Node, NodeId, PrimitiveMode};

use crate::Place;
use crate::error::Result;
use crate::files::Source;
use crate::import::Import;
use crate::import::mesh::{Mesh, Primitives};
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};
use crate::text::trim_trailing_nuls;

/// One parsed solid.
struct Solid {
    /// The solid's geode, which carries its name or its material.
    geode: Node,
    /// Three vertices for each triangle. The mesh has no primitives yet.
    mesh: Mesh,
}

/// Reads an STL file into the import's scene, and returns the file's root node.
pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let root = import.scene.insert(Group::new());
    if is_binary(source.fill_buf()?) {
        let solid = binary::read_solid(source, import)?;
        add_solid(root, solid, import)?;
    } else {
        let mut tokens = Tokenizer::new(source, 1, length_to_whitespace);
        while !tokens.peek()?.is_empty() {
            let solid = ascii::read_solid(&mut tokens, import)?;
            add_solid(root, solid, import)?;
        }
    }
    Ok(root)
}

/// Returns whether a file that starts with `head` is binary.
///
/// An ASCII file starts with the keyword `solid`, but a binary header may start with that word too.
/// So this function looks for NUL bytes instead, which an ASCII file has only as trailing padding.
fn is_binary(head: &[u8]) -> bool {
    let unpadded = trim_trailing_nuls(head);
    // A binary file with no facets is only a header. Its last field is a facet count of 0, and
    // those NUL bytes look like padding.
    let is_bare_header = unpadded.len() < head.len() && head.len() <= binary::FIRST_FACET_OFFSET;
    unpadded.contains(&0) || is_bare_header
}

/// Builds a solid's geometry, and adds the solid's geode and drawable under `root`.
fn add_solid(root: NodeId, solid: Solid, import: &mut Import) -> Result<()> {
    let Solid { geode, mut mesh } = solid;
    let indices: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
    mesh.primitives = Primitives::from_indices(PrimitiveMode::Triangles, indices);
    let geometry = mesh.build(&Place::File, import)?;

    let scene = &mut import.scene;
    let geode = scene.add(root, geode).expect("a group can hold a geode");
    scene
        .add(geode, geometry)
        .expect("a geode can hold a drawable");
    Ok(())
}
