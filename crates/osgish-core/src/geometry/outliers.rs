//! Detection of a geometry's outliers: stray vertices far from the rest of the mesh.
//!
//! The other vertices are *inliers*. A [`Cluster`] is an estimate of their centre and radius.

use nalgebra::{Point3, Vector3};

use super::adjacency::Adjacency;
use super::box_tree::BoxTree;
use super::{Geometry, MovedVertices, PrimitiveKind};
use crate::math::{BoundingBox, Cluster, Sample, precise_normal};

/// The number of primitives that [`Geometry::cluster`] samples in its quick test for compactness.
const QUICK_SAMPLES: usize = 4;

/// A threshold for the ratio of a triangle's longest edge to its shortest edge. Above this ratio,
/// the ordinary cross product of two edges can round to zero.
const MAX_EDGE_RATIO: f64 = (1_u64 << 40) as f64;

/// The AABBs of an edited geometry's used vertices that lie within a region.
///
/// The tree is rebuilt if the region changes. That is rare, because the region comes from the
/// medians of a [`Cluster`].
#[derive(Clone)]
pub(super) struct RegionTree {
    region: BoundingBox,
    vertices: BoxTree,
}

/// The AABBs that make up the inlier box of an edited geometry that has outliers.
#[derive(Clone)]
pub(super) struct InlierTrees {
    cluster: Cluster,
    near_vertices: RegionTree,
    wide_triangles: BoxTree,
}

#[doc(hidden)]
impl Geometry {
    /// Returns the cluster of the geometry's primitives, or `None` if the geometry is too compact
    /// to have outliers. A geometry is compact if its AABB is not vastly larger than its
    /// primitives.
    pub fn cluster(&self) -> Option<Cluster> {
        let bounds = self.bounding_box()?;
        let count = self.primitive_count();
        // A geometry can have an AABB but no primitives, for example if its only triangle is
        // incomplete, with two indices instead of three. So `count` can be 0 here.
        let stride = count.div_ceil(QUICK_SAMPLES).max(1);
        let is_compact = (0..count)
            .step_by(stride)
            .map(|index| self.sample(index))
            .all(|sample| sample.is_some_and(|sample| sample.is_in_scale_with(&bounds)));
        (!is_compact).then(|| Cluster::from_items(0..count, |index| self.sample(index)))
    }

    /// Returns the AABB of the vertices that belong to a primitive and lie within `region`.
    pub fn box_within(&self, region: &BoundingBox) -> Option<BoundingBox> {
        if let Some(edits) = &self.0.edits {
            let update = |stale| RegionTree::update(stale, self, &edits.adjacency, *region);
            let tree = edits.region_tree.get_or_update(update);
            if tree.region == *region {
                return tree.vertices.bounds();
            }
        }
        let vertices = self.0.primitives.indices();
        let vertices = vertices.map(|index| self.0.vertices.get(index as usize));
        BoundingBox::around(vertices.filter(|&vertex| region.contains(vertex)))
    }

    /// Returns the geometry's AABB without its stray vertices.
    pub fn inlier_box(&self) -> Option<BoundingBox> {
        *self.0.inlier_box.get_or_init(|| self.find_inlier_box())
    }
}

impl Geometry {
    fn find_inlier_box(&self) -> Option<BoundingBox> {
        let bounds = self.bounding_box()?;
        let has_outliers = |cluster: &Cluster| !cluster.region_for(0.0).contains_box(&bounds);
        let Some(cluster) = self.cluster().filter(has_outliers) else {
            return Some(bounds);
        };

        // The inliers are the vertices inside the cluster's region, and the wide triangles.
        let parts = match &self.0.edits {
            Some(edits) => {
                let update = |stale| InlierTrees::update(stale, self, &edits.adjacency, cluster);
                let trees = edits.inlier_trees.get_or_update(update);
                [&trees.wide_triangles, &trees.near_vertices.vertices].map(BoxTree::bounds)
            }
            None => {
                let triangles = 0..self.triangle_count() as u32;
                let wide = triangles.map(|index| self.wide_triangle_box(index, &cluster));
                let near = self.box_within(&cluster.region_for(0.0));
                [BoundingBox::union_of(wide), near]
            }
        };
        BoundingBox::union_of(parts).or(Some(bounds))
    }

    /// Returns the AABB of a triangle that is an inlier although it leaves the cluster's region.
    ///
    /// A triangle can extend beyond the region for two reasons. A triangle with a stray corner is
    /// long and thin. A triangle that is just large, as in a ground plane, is wide as well as long.
    #[inline]
    fn wide_triangle_box(&self, triangle: u32, cluster: &Cluster) -> Option<BoundingBox> {
        let corners = self.corners_of(triangle);
        let region = cluster.region_for(0.0);
        let aabb = BoundingBox::around(corners).filter(|aabb| !region.contains_box(aabb))?;
        let width = precise_normal(&corners).amax() / (2.0 * aabb.half_size().max());
        let is_wide = cluster.region_for(width).contains_box(&aabb);
        is_wide.then_some(aabb)
    }

    fn primitive_count(&self) -> usize {
        self.triangle_count() + self.lines().len() + self.points().len()
    }

    /// Returns a primitive's position and size. `index` counts the triangles first, then the lines,
    /// then the points.
    fn sample(&self, index: usize) -> Option<Sample> {
        let Some(index) = index.checked_sub(self.triangle_count()) else {
            return self
                .corners_with_area(index as u32)
                .map(Sample::from_triangle);
        };
        let vertices = match index.checked_sub(self.lines().len()) {
            None => self.primitive(PrimitiveKind::Line, index),
            Some(index) => self.primitive(PrimitiveKind::Point, index),
        };
        Some(Sample {
            point: self.vertex(vertices?.last()?)?,
            size: 0.0,
        })
    }
}

impl RegionTree {
    /// Updates an outdated tree if it is for the same region, and otherwise builds a new tree.
    fn update(
        stale: Option<(Self, MovedVertices)>,
        geometry: &Geometry,
        adjacency: &Adjacency,
        region: BoundingBox,
    ) -> Self {
        let used = adjacency.used_vertices(&geometry.0.primitives, geometry.vertices().len());
        let vertex_box = |index: u32| {
            let vertex = geometry.vertex(index).filter(|_| used.contains(index));
            BoundingBox::around(vertex.filter(|&vertex| region.contains(vertex)))
        };
        match stale {
            Some((mut tree, MovedVertices::Few { indices, .. })) if tree.region == region => {
                tree.vertices.update(&indices, vertex_box);
                tree
            }
            _ => Self {
                region,
                vertices: BoxTree::build(geometry.vertices().len(), vertex_box),
            },
        }
    }
}

impl InlierTrees {
    /// Updates outdated trees if they are for the same cluster, and otherwise builds new trees.
    fn update(
        stale: Option<(Self, MovedVertices)>,
        geometry: &Geometry,
        adjacency: &Adjacency,
        cluster: Cluster,
    ) -> Self {
        let triangle_box = |triangle| geometry.wide_triangle_box(triangle, &cluster);
        let (stale_vertices, wide_triangles) = match stale {
            Some((
                mut trees,
                MovedVertices::Few {
                    indices,
                    old_positions,
                },
            )) if trees.cluster.center == cluster.center
                && trees.cluster.radius == cluster.radius =>
            {
                let triangles = geometry.primitives_using(PrimitiveKind::Triangle, &indices);
                trees.wide_triangles.update(&triangles, triangle_box);
                let moved = MovedVertices::Few {
                    indices,
                    old_positions,
                };
                (Some((trees.near_vertices, moved)), trees.wide_triangles)
            }
            _ => (
                None,
                BoxTree::build(geometry.triangle_count(), triangle_box),
            ),
        };
        let region = cluster.region_for(0.0);
        Self {
            cluster,
            near_vertices: RegionTree::update(stale_vertices, geometry, adjacency, region),
            wide_triangles,
        }
    }
}

/// Returns whether a triangle has an area even though its ordinary cross product is zero. This
/// happens if one corner is so distant that the two edges from it round to the same vector.
#[cold]
pub(super) fn has_hidden_area(corners: [Point3<f64>; 3]) -> bool {
    let [a, b, c] = corners;
    let lengths = Vector3::new((b - a).amax(), (c - b).amax(), (a - c).amax());
    lengths.min() > 0.0
        && lengths.max() > MAX_EDGE_RATIO * lengths.min()
        && precise_normal(&corners) != Vector3::zeros()
}
