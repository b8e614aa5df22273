//! Brings a BLAS up to date after its geometry's vertices have moved.
//!
//! If only a few vertices have moved, the refit visits only their triangles' leaves and the
//! ancestors of those leaves. It finds the leaves by a [`search`] if it can, and otherwise through
//! maps. If many vertices have moved, [`sweep`] rewrites every leaf. Either way, the BLAS then
//! holds the same inliers and [outliers](super::inliers) as a new BLAS would, and only the shape of
//! the tree differs.
//!
//! A triangle that becomes degenerate or an outlier keeps its lane in its leaf, and the lane is
//! disabled. A triangle that needs a lane and has none gets a new leaf.

mod search;
mod sweep;
#[cfg(test)]
mod tests;

use nalgebra::{Point3, Vector3};
use osgish_core::internal::{Cluster, MovedVertices, sorted_set};
use osgish_core::{BoundingBox, Geometry, PrimitiveKind};

use super::build::preferred_origin;
use super::inliers::Inliers;
use super::triangle_pair::TrianglePair;
use super::{Blas, TriangleLeaf};
use crate::bvh::BvhSpace;
use crate::triangle::plucker::padded_triangle_aabb;
use sweep::Sweep;

/// The entry in a map from primitives to leaves, for a primitive that is in no leaf.
pub(super) const NO_LEAF: u32 = u32::MAX;

/// The maps that a BLAS gets at the first refit that a search cannot do.
#[derive(Clone, Debug)]
pub(super) struct RefitMaps {
    /// The index of each triangle's leaf.
    leaf_of: Vec<u32>,
    /// This is built on first use, and dropped when a triangle gains or loses a lane.
    sweep: Option<Sweep>,
}

impl Blas {
    /// Refits the BLAS. Returns `None` if it must be rebuilt instead, and is unusable until then.
    pub(super) fn refit(&mut self, geometry: &Geometry, moved: &MovedVertices) -> Option<()> {
        let shells = self.shells.take();
        if let Some(shells) = shells.and_then(|shells| shells.refitted(geometry, moved)) {
            self.shells = Box::new(shells).into();
        }
        let old_space = self.space.clone();
        let cluster = geometry.cluster();
        let inliers = Inliers::find(geometry, cluster.as_ref());
        let old_inliers = std::mem::replace(&mut self.inliers, inliers);

        // Refit the triangles.
        let moved = match moved {
            MovedVertices::Few {
                indices,
                old_positions,
            } if self.can_refit_locally(&old_inliers) => {
                let mut triangles = self.triangles_near_limits(&old_inliers);
                if self
                    .refit_by_search(geometry, old_positions, &triangles)
                    .is_none()
                {
                    let maps = self.take_maps(geometry);
                    triangles.extend(geometry.primitives_using(PrimitiveKind::Triangle, indices));
                    let triangles = sorted_set(triangles);
                    self.settle(geometry, &triangles, maps)?;
                    self.refit_slivers(geometry, moved, &triangles);
                }
                moved
            }
            _ => {
                let mut maps = self.take_maps(geometry);
                self.space = fit_space(self.inliers.aabb, cluster.as_ref());
                let mut triangles = self.sweep(geometry, &mut maps);
                triangles.extend(self.outliers.ids());
                self.settle(geometry, &sorted_set(triangles), maps)?;
                self.refit_slivers(geometry, &MovedVertices::All, &[]);
                &MovedVertices::All
            }
        };

        // Refit the lines and points. A BVH that is dropped here is rebuilt on its next use.
        for cell in self.line_point_bvhs.iter_mut() {
            let refitted = cell.take().and_then(|bvh| {
                bvh.refitted(geometry, moved, [&old_space, &self.space], &self.inliers)
            });
            *cell = refitted.map(Into::into).unwrap_or_default();
        }
        (!self.triangles.has_decayed(&self.space)).then_some(())
    }

    /// Takes the maps out of the BLAS, or builds them if there are none yet.
    fn take_maps(&mut self, geometry: &Geometry) -> Box<RefitMaps> {
        if let Some(maps) = self.refit_maps.take() {
            return maps;
        }
        self.triangles.begin_refit(&self.space);
        let mut leaf_of = vec![NO_LEAF; geometry.triangle_count()];
        for (index, leaf) in (0..).zip(self.triangles.leaves()) {
            for triangle in leaf.triangles() {
                leaf_of[triangle as usize] = index;
            }
        }
        Box::new(RefitMaps {
            leaf_of,
            sweep: None,
        })
    }

    /// Returns whether the inliers still fit the BVH's space, and whether every inlier vertex that
    /// has not moved is still an inlier.
    fn can_refit_locally(&self, old: &Inliers) -> bool {
        let fits_space = self.inliers.aabb.is_none_or(|aabb| self.space.fits(&aabb));
        let keeps_inliers = match (&self.inliers.region, &old.aabb) {
            (Some(region), Some(old_aabb)) => region.contains_box(old_aabb),
            _ => true,
        };
        fits_space && keeps_inliers
    }

    /// Returns the triangles that may have become inliers or outliers without moving, because the
    /// limits have changed.
    fn triangles_near_limits(&self, old: &Inliers) -> Vec<u32> {
        let min_magnitude = self.inliers.min_magnitude;
        let reaches_old_outliers = match (&old.region, &self.inliers.aabb) {
            (Some(old_region), Some(aabb)) => !old_region.contains_box(aabb),
            _ => false,
        };
        let mut triangles = Vec::new();
        if min_magnitude < old.min_magnitude || reaches_old_outliers {
            triangles = self.outliers.ids();
        }
        if min_magnitude > old.min_magnitude {
            let corner = Vector3::repeat(min_magnitude);
            let tiny = self.space.to_aabb32(&BoundingBox {
                min: Point3::origin() - corner,
                max: Point3::origin() + corner,
            });
            let leaves = self.triangles.leaves_near(&tiny).into_iter();
            triangles.extend(leaves.flat_map(TriangleLeaf::triangles));
        }
        triangles
    }

    /// Puts each of the triangles where it now belongs: in a leaf, among the outliers, or nowhere.
    /// Then returns the maps to the BLAS.
    fn settle(
        &mut self,
        geometry: &Geometry,
        triangles: &[u32],
        mut maps: Box<RefitMaps>,
    ) -> Option<()> {
        let leaf_of = |&triangle: &u32| maps.leaf_of[triangle as usize];
        let leaves = sorted_set(
            triangles
                .iter()
                .map(leaf_of)
                .filter(|&leaf| leaf != NO_LEAF),
        );
        let mut laneless = triangles.to_vec();
        laneless.retain(|triangle| leaf_of(triangle) == NO_LEAF);

        // Rewrite the leaves. If a pair has come apart, its second triangle loses its lane.
        for index in leaves {
            let old_leaf = self.triangles.leaves()[index as usize];
            let pairs = old_leaf.pairs().map(|pair| {
                if !pair.is_torn(geometry) {
                    return pair;
                }
                laneless.push(pair.primitive + 1);
                maps.leaf_of[pair.primitive as usize + 1] = NO_LEAF;
                maps.sweep = None;
                TrianglePair::single(pair.primitive)
            });
            let leaf = self.pack_leaf(geometry, pairs);
            self.triangles.refit_leaf(index as usize, leaf, leaf.aabb());
        }

        // Give a new leaf to each inlier that has no lane.
        laneless.retain(|&triangle| self.inlier_corners(geometry, triangle).is_some());
        if !self.triangles.has_room_for(laneless.len()) {
            return None;
        }
        let mut new_leaves = Vec::new();
        for (index, triangle) in (self.triangles.leaves().len() as u32..).zip(laneless) {
            let leaf = self.pack_leaf(geometry, [TrianglePair::single(triangle)].into_iter());
            new_leaves.push((leaf, leaf.aabb()));
            maps.leaf_of[triangle as usize] = index;
            maps.sweep = None;
        }
        self.triangles.insert(new_leaves)?;
        self.refit_maps = Some(maps);

        self.outliers.update(triangles.iter().map(|&triangle| {
            let corners = geometry.corners_with_area(triangle);
            let outlier = corners.filter(|&corners| !self.inliers.contains_triangle(corners));
            (triangle, outlier.map(padded_triangle_aabb))
        }));
        Some(())
    }

    /// Packs some pairs into a leaf in which only the inliers' lanes are enabled.
    pub(super) fn pack_leaf(
        &mut self,
        geometry: &Geometry,
        pairs: impl Iterator<Item = TrianglePair>,
    ) -> TriangleLeaf {
        let mut leaf = TriangleLeaf::new(geometry, &self.space, pairs);
        for lane in leaf.used_lanes() {
            match self.inlier_corners(geometry, leaf.primitive(lane)) {
                Some(corners) => {
                    self.has_exact_vertices = self.has_exact_vertices
                        && corners.iter().all(|&corner| self.space.round_trips(corner));
                }
                None => leaf.disable(lane),
            }
        }
        leaf
    }

    /// Returns a triangle's corners, unless the triangle is degenerate or an outlier.
    pub(super) fn inlier_corners(
        &self,
        geometry: &Geometry,
        triangle: u32,
    ) -> Option<[Point3<f64>; 3]> {
        let corners = geometry.corners_with_area(triangle);
        corners.filter(|&corners| self.inliers.contains_triangle(corners))
    }
}

/// Chooses the BVH's space without a pass over the vertices.
fn fit_space(inlier_aabb: Option<BoundingBox>, cluster: Option<&Cluster>) -> BvhSpace {
    let origin = inlier_aabb.and_then(|bounds| {
        let center = cluster.map(|cluster| bounds.nearest_to(cluster.center));
        preferred_origin(&bounds, cluster).or(center)
    });
    BvhSpace::new(inlier_aabb, origin.unwrap_or_default())
}
