//! Tests that the dynamic BVH stays correct and efficient under edits.

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use nalgebra::{Point3, Vector3};

use super::*;
use crate::bvh::{PaddedRay, TraversalRay};
use crate::segment::{LineSegment, SlabRay};

/// A dynamic BVH, and a plain list of the same AABBs to check it against.
struct Cubes {
    bvh: DynamicBvh,
    aabbs: Vec<Option<BoundingBox>>,
    rebuild_count: usize,
}

fn cube(center: Point3<f64>, half_size: f64) -> Option<BoundingBox> {
    let half_size = Vector3::repeat(half_size);
    Some(BoundingBox {
        min: center - half_size,
        max: center + half_size,
    })
}

/// Returns the position of an item in a grid with 100 columns and unit spacing.
fn grid_position(item: usize) -> Point3<f64> {
    Point3::new(item % 100, item / 100, 0).cast()
}

impl Cubes {
    fn new(aabbs: Vec<Option<BoundingBox>>) -> Self {
        let with_ids = (0..)
            .zip(&aabbs)
            .filter_map(|(item, bounds)| Some((item, (*bounds)?)));
        Self {
            bvh: DynamicBvh::build(&with_ids.collect::<Vec<_>>()),
            aabbs,
            rebuild_count: 0,
        }
    }

    fn set(&mut self, item: usize, bounds: Option<BoundingBox>) {
        self.aabbs[item] = bounds;
        match bounds {
            Some(bounds) => {
                dispatch!(Level::new(), simd => self.bvh.insert_or_update(simd, item, &bounds))
            }
            None => self.bvh.remove(item),
        }
    }

    /// Commits the edits, and rebuilds the BVH if the commit calls for it.
    fn commit(&mut self) {
        if !self.bvh.commit() {
            *self = Self {
                rebuild_count: self.rebuild_count + 1,
                ..Self::new(self.aabbs.clone())
            };
        }
    }

    /// Traverses the BVH with a vertical segment through `point`, and returns the visited items in
    /// ascending order.
    fn visited_items(&self, point: Point3<f64>) -> Vec<usize> {
        let down = LineSegment::new(point + Vector3::z() * 9.0, point - Vector3::z() * 9.0);
        let items: Vec<usize> = (0..self.aabbs.len()).collect();
        let mut visited_items = Vec::new();
        dispatch!(Level::new(), simd => {
            let ray = PaddedRay::new_clipped(simd, &self.bvh.space, &down, Vector3::zeros()).unwrap();
            self.bvh.with_leaves(&items).traverse(simd, &TraversalRay::new(&ray), 1.0, |&item| {
                visited_items.push(item);
                None
            });
        });
        let slab_ray = SlabRay::new(down.start, down.direction(), Vector3::zeros());
        self.bvh.outliers().traverse(&slab_ray, 1.0, |item, _| {
            visited_items.push(item as usize);
            1.0
        });
        visited_items.sort_unstable();
        visited_items
    }

    /// Asserts that traversal visits exactly the items on the vertical line through `point`.
    fn assert_exact_at(&self, point: Point3<f64>) {
        let covers_point = |bounds: BoundingBox| {
            (0..2).all(|axis| (bounds.min[axis]..=bounds.max[axis]).contains(&point[axis]))
        };
        let expected =
            (0..self.aabbs.len()).filter(|&item| self.aabbs[item].is_some_and(covers_point));
        assert_eq!(self.visited_items(point), expected.collect::<Vec<_>>());
    }

    fn depth(&self) -> usize {
        let parent_location =
            |location: &ChildLocation| self.bvh.links[location.node as usize].parent_location;
        let depths = self
            .bvh
            .item_locations
            .iter()
            .map(|&location| std::iter::successors(location, parent_location).count());
        depths.max().unwrap()
    }
}

#[test]
fn a_huge_ground_does_not_loosen_the_aabbs_of_small_items() {
    let mut aabbs: Vec<_> = (0..10_000)
        .map(|item| cube(grid_position(item), 0.4))
        .collect();
    aabbs.push(cube(Point3::new(3e7, 0.0, 0.0), 1e8));
    assert_eq!(
        Cubes::new(aabbs).visited_items(grid_position(4321)),
        [4321, 10_000]
    );
}

#[test]
fn random_edits_keep_the_bvh_correct_and_its_area_low() {
    let rng = &mut Rng::with_seed(1);
    let mut cubes = Cubes::new(
        (0..2000)
            .map(|item| cube(grid_position(item), 0.3))
            .collect(),
    );
    for frame in 0..1000 {
        for _ in 0..50 {
            let item = rng.usize(..2000);
            let step = Vector3::from_fn(|_, _| f64::from(rng.i8(-1..=1)))
                .xy()
                .push(0.0);
            let moved = match (rng.u8(..10), cubes.aabbs[item]) {
                (0, _) => None,
                (1, _) | (_, None) => cube(grid_position(rng.usize(..2000)), 0.3),
                (_, Some(bounds)) => cube(bounds.center() + step, 0.3),
            };
            cubes.set(item, moved);
        }
        cubes.commit();
        cubes.assert_exact_at(grid_position(rng.usize(..2000)));
        if frame % 10 == 0 {
            let ratio = cubes.bvh.total_area() / Cubes::new(cubes.aabbs.clone()).bvh.total_area();
            assert!(
                ratio < 2.0,
                "in frame {frame}, the area is {ratio} times that of a fresh build"
            );
        }
    }
    assert!(
        cubes.rebuild_count < 100,
        "the BVH was rebuilt {} times",
        cubes.rebuild_count
    );
}

#[test]
fn inserting_in_sorted_order_keeps_the_bvh_shallow_with_few_rebuilds() {
    let mut cubes = Cubes::new(vec![None; 20_000]);
    let position = |item: usize| Point3::new(item as f64, 0.0, 0.0);
    for item in 0..20_000 {
        cubes.set(item, cube(position(item), 0.3));
        cubes.commit();
    }
    for item in (0..20_000).step_by(997) {
        cubes.assert_exact_at(position(item));
    }
    assert!(cubes.depth() < 12, "the depth is {}", cubes.depth());
    assert!(
        cubes.rebuild_count < 100,
        "the BVH was rebuilt {} times",
        cubes.rebuild_count
    );
}

#[test]
fn a_very_distant_item_neither_loosens_other_aabbs_nor_causes_a_rebuild() {
    let mut cubes = Cubes::new(
        (0..2000)
            .map(|item| cube(grid_position(item), 0.3))
            .collect(),
    );
    for exponent in 3..=308 {
        let far = 10_f64.powi(exponent);
        cubes.set(7, cube(Point3::new(far, -far, 0.0), 0.3));
        cubes.commit();
        assert_eq!(
            cubes.visited_items(grid_position(1234)),
            [1234],
            "at {far:e}"
        );
        assert!(
            cubes.visited_items(grid_position(7)).is_empty(),
            "at {far:e}"
        );
    }
    cubes.set(7, cube(grid_position(7), 0.3));
    cubes.commit();
    cubes.assert_exact_at(grid_position(7));
    assert!(cubes.bvh.outliers().is_empty());
    assert_eq!(cubes.rebuild_count, 0);
}
