//! The copy-on-write edits that move a [`Geometry`]'s vertices.
//!
//! An edit updates the vertices and the AABB at once. Everything else that depends on the vertices
//! is updated when it is next needed (see `cache.rs`).

use std::sync::Arc;

use nalgebra::Point3;

use super::adjacency::Adjacency;
use super::box_tree::BoxTree;
use super::cache::Derived;
use super::moved::MovedVertices;
use super::outliers::{InlierTrees, RegionTree};
use super::vertices::is_in_range;
use super::{Geometry, Mesh, Vertices};
use crate::error::GeometryError;

/// The data that lets an edit cost only what it touches. A geometry gets it at its first edit.
#[derive(Clone, Default)]
pub(super) struct EditState {
    pub(super) adjacency: Arc<Adjacency>,
    /// The AABBs of the used vertices. They are built when a move of only some vertices may first
    /// have shrunk the geometry's AABB.
    pub(super) vertex_tree: Option<BoxTree>,
    /// The vertices that have moved since [`Geometry::recompute_normals`] made the normals.
    pub(super) moved_since_normals: MovedVertices,
    pub(super) region_tree: Derived<RegionTree>,
    pub(super) inlier_trees: Derived<InlierTrees>,
}

impl Geometry {
    /// Gives every vertex a new position. The primitives, normals, UVs and colours are unchanged.
    ///
    /// The next query refits the BVH, which is far quicker than building it. The BVH is rebuilt
    /// only when the mesh has changed so much that the refitted tree would be slow.
    ///
    /// # Errors
    /// Fails, and changes nothing, if there is not exactly one position for each vertex, or if a
    /// coordinate is not finite or is beyond ±3.4e38.
    #[doc(alias = "setVertexArray")]
    pub fn set_vertices(
        &mut self,
        vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>,
    ) -> Result<(), GeometryError> {
        let expected = self.0.vertices.len();
        let vertices = Vertices::new(vertices.into_iter().take(expected + 1));
        if vertices.len() != expected {
            return Err(GeometryError::WrongVertexCount { expected });
        }
        vertices.check()?;

        let mesh = Arc::make_mut(&mut self.0);
        mesh.log_vertices(None);
        mesh.vertices = vertices;
        mesh.update_bounding_box(&MovedVertices::All);
        mesh.note_moves(&MovedVertices::All);
        Ok(())
    }

    /// Moves some vertices, each given by its index and its new position. If an index is repeated,
    /// its last position counts.
    ///
    /// The first edit and the query after it may cost the whole mesh, because they build the maps
    /// that later edits use, and an elevation grid's array of vertices. So may the first edit of
    /// each kind: one that changes the AABB, that needs `f64`, or that finds or makes a degenerate
    /// triangle or a stray vertex. Any other edit and the next query take time in proportion to the
    /// number of moved vertices, unless the geometry has a clone or the mesh outgrows its BVH.
    ///
    /// ```
    /// # use osgish_core::HeightField;
    /// let mut ground = HeightField::new(3, [0.0; 9]).build()?;
    /// let flat = ground.clone();
    /// ground.move_vertices([(4, [1.0, 1.0, -2.0])])?;
    /// assert_eq!(ground.bounding_box().unwrap().min.z, -2.0);
    /// assert_eq!(flat.bounding_box().unwrap().min.z, 0.0);
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    ///
    /// # Errors
    /// Fails, and changes nothing, if an index is out of range, or if a coordinate is not finite or
    /// is beyond ±3.4e38.
    pub fn move_vertices(
        &mut self,
        moves: impl IntoIterator<Item = (u32, impl Into<Point3<f64>>)>,
    ) -> Result<(), GeometryError> {
        let vertex_count = self.0.vertices.len();
        let mut indices = Vec::new();
        let mut positions = Vec::new();
        for (index, position) in moves {
            if index as usize >= vertex_count {
                return Err(GeometryError::IndexOutOfRange {
                    index,
                    vertex_count,
                });
            }
            let position: Point3<f64> = position.into();
            if !position.iter().all(|&x| is_in_range(x)) {
                let index = index as usize;
                return Err(GeometryError::BadVertex { index });
            }
            indices.push(index);
            positions.push(position);
        }
        if indices.is_empty() {
            return Ok(());
        }

        let mesh = Arc::make_mut(&mut self.0);
        mesh.log_vertices(Some(&indices));
        let old_position = |&index: &u32| mesh.vertices.get(index as usize);
        let old_positions: Vec<Point3<f64>> = indices.iter().map(old_position).collect();
        mesh.vertices.set(&indices, &positions);

        let moved = MovedVertices::Few {
            indices,
            old_positions,
        };
        mesh.update_bounding_box(&moved);
        mesh.note_moves(&moved);
        Ok(())
    }
}

impl Mesh {
    /// Marks the data that is derived from the vertices as outdated.
    fn note_moves(&mut self, moved: &MovedVertices) {
        let count = self.vertices.len();
        let edits = self.edits.get_or_insert_default();
        self.inlier_box.take();
        self.dop.take();
        self.cache.0.note(moved, count);
        self.grid_cache.0.note(moved, count);
        edits.region_tree.note(moved, count);
        edits.inlier_trees.note(moved, count);
        edits.moved_since_normals.add(moved, count);
    }
}
