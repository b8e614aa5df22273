//! One segment against one geometry, in the geometry's own frame.

mod crossings;
mod triangle;

use osgish_core::{BoundingBox, Geometry};

pub(crate) use crossings::Crossings;
pub(crate) use triangle::LocalFrame;
use triangle::{LocalSegment, TriangleTest};

use crate::bvh::{Bvh, mean};

const TRIANGLES_PER_LEAF: usize = 4;

/// A tree over a geometry's triangles, less the degenerate ones.
#[derive(Debug)]
pub(crate) struct MeshTree {
    bvh: Bvh,
    /// In the order of the leaves.
    triangles: Vec<Triangle>,
}

/// The indices are copied here to spare the search a cache miss.
#[derive(Clone, Copy, Debug)]
struct Triangle {
    vertices: [u32; 3],
    primitive: u32,
}

impl MeshTree {
    /// The geometry's tree, which is built on first use.
    #[inline]
    pub(crate) fn of(geometry: &Geometry) -> &Self {
        geometry.cache().get_or_build(|| Self::build(geometry))
    }

    fn build(geometry: &Geometry) -> Self {
        let numbered = (0..).zip(geometry.triangles());
        let boxes = numbered
            .filter(|&(_, triangle)| geometry.has_area(triangle))
            .filter_map(|(primitive, triangle)| {
                Some((primitive, BoundingBox::around(geometry.corners(triangle))?))
            });
        let (bvh, order) = Bvh::build(
            geometry.bounding_box(),
            mean(geometry.vertices()),
            boxes,
            TRIANGLES_PER_LEAF,
        );
        let triangles = order.into_iter().map(|primitive| {
            let vertices = geometry
                .triangle(primitive as usize)
                .expect("it was numbered above");
            Triangle {
                vertices,
                primitive,
            }
        });
        Self {
            bvh,
            triangles: triangles.collect(),
        }
    }

    /// Gathers the crossings up to the ratio `reach`; some beyond it may come too.
    #[inline]
    pub(crate) fn search(
        &self,
        geometry: &Geometry,
        local: &LocalSegment,
        reach: f64,
        found: &mut Crossings,
    ) {
        let test = TriangleTest::new(local);
        self.bvh
            .search(&local.segment, local.margin(), reach, |leaf| {
                for triangle in &self.triangles[leaf] {
                    let corners = geometry.corners(triangle.vertices);
                    if let Some(crossing) = test.cross(&corners, triangle.primitive) {
                        found.add(crossing);
                    }
                }
                Some(found.reach()?.min(reach))
            });
        found.finish(geometry);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix4, Point3, Vector3};
    use osgish_core::internal::ToLocal;

    use super::*;
    use crate::bvh::every_level;
    use crate::{HitLimit, LineSegment};

    /// The plain version, which says what the tree must find: every triangle in turn.
    fn scan(geometry: &Geometry, local: &LocalSegment, found: &mut Crossings) {
        let test = TriangleTest::new(local);
        let numbered = (0..).zip(geometry.triangles());
        for (primitive, triangle) in numbered.filter(|&(_, triangle)| geometry.has_area(triangle)) {
            if let Some(crossing) = test.cross(&geometry.corners(triangle), primitive) {
                found.add(crossing);
            }
        }
        found.finish(geometry);
    }

    /// On a coarse lattice, so that segments often lie in the faces of boxes and meet edges.
    fn lattice_point(random: &mut fastrand::Rng, reach: i32) -> Vector3<f64> {
        Vector3::from_fn(|_, _| f64::from(random.i32(-reach..=reach)))
    }

    #[test]
    fn every_instruction_set_finds_the_same_bits_as_a_plain_scan() {
        let mut hits = 0;
        for (seed, scale, shift) in [
            (1, 1.0, 0.0),
            (2, 0.1, 5.4e6),
            (3, 1e-30, 0.0),
            (4, 1e20, 0.0),
        ] {
            let random = &mut fastrand::Rng::with_seed(seed);
            let place = |point: Vector3<f64>| Point3::from(point * scale + Vector3::repeat(shift));
            let corners = (0..600).flat_map(|_| {
                let center = lattice_point(random, 6);
                [(); 3].map(|()| place(center + lattice_point(random, 2)))
            });
            let corners: Vec<_> = corners.collect();
            let triangles = (0..600).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
            let geometry = Geometry::new(corners, triangles).unwrap();
            let identity = ToLocal::new(&Matrix4::identity()).unwrap();
            let frame = LocalFrame::new(identity, &geometry.bounding_box().unwrap());
            let mut tree = MeshTree::build(&geometry);

            for _ in 0..300 {
                let (through, along) = (lattice_point(random, 6), lattice_point(random, 2));
                let run_up = [0.0, 3.0, 1e7][random.usize(..3)];
                let segment = LineSegment::new(
                    place(through - along * run_up),
                    place(through + along * 4.0),
                );
                let local = frame.segment(&segment);
                for limit in [HitLimit::All, HitLimit::Nearest] {
                    let mut expected = Crossings::new(limit);
                    scan(&geometry, &local, &mut expected);
                    hits += expected.as_slice().len();
                    for level in every_level() {
                        tree.bvh.level = level;
                        let mut found = Crossings::new(limit);
                        tree.search(&geometry, &local, 1.0, &mut found);
                        assert_eq!(
                            found.as_slice(),
                            expected.as_slice(),
                            "{level:?}, {segment:?}"
                        );
                    }
                }
            }
        }
        assert!(hits > 2000, "only {hits} hits were compared");
    }
}
