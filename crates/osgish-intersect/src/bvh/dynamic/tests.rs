//! Tests that the dynamic BVH stays correct and efficient under edits.

use std::cell::Cell;

use fastrand::Rng;
use fearless_simd::Level;
use nalgebra::{Point3, Vector3};

use super::quality::total_area;
use super::*;
use crate::bvh::TraversalRay;
use crate::segment::{LineSegment, SlabRay};
use crate::simd::dispatch;

/// A dynamic BVH, and a plain list of the same AABBs to check it against.
struct Cubes {
    bvh: DynamicBvh,
    aabbs: Vec<Option<BoundingBox>>,
    changed: Vec<u32>,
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
        let mut cubes = Self {
            bvh: DynamicBvh::new(),
            changed: (0..aabbs.len() as u32).collect(),
            aabbs,
            rebuild_count: 0,
        };
        cubes.commit();
        cubes.rebuild_count = 0;
        cubes
    }

    fn set(&mut self, item: usize, bounds: Option<BoundingBox>) {
        self.aabbs[item] = bounds;
        match bounds {
            Some(_) => self.changed.push(item as u32),
            None => self.bvh.remove(item),
        }
    }

    /// Updates the BVH, and returns the number of AABBs that it asked for.
    fn commit(&mut self) -> usize {
        let old_nodes = self.bvh.nodes.as_ptr();
        let read_count = Cell::new(0);
        self.bvh.update(&self.changed, |item| {
            read_count.set(read_count.get() + 1);
            self.aabbs[item as usize]
        });
        self.changed.clear();
        self.rebuild_count += usize::from(self.bvh.nodes.as_ptr() != old_nodes);
        read_count.get()
    }

    /// Returns the ratio of the nodes' total area to that of a fresh build.
    fn area_ratio(&self) -> f64 {
        let area = |bvh: &DynamicBvh| total_area(&bvh.links) * bvh.extent.space.inv_scale.powi(2);
        area(&self.bvh) / area(&Self::new(self.aabbs.clone()).bvh)
    }

    /// Traverses the BVH with a vertical segment through `point`, and returns the visited items in
    /// ascending order.
    fn visited_items(&self, point: Point3<f64>) -> Vec<usize> {
        let down = LineSegment::new(point + Vector3::z() * 9.0, point - Vector3::z() * 9.0);
        let items: Vec<usize> = (0..self.aabbs.len()).collect();
        let mut visited_items = Vec::new();
        dispatch!(Level::new(), simd => {
            if let Some(ray) = self.bvh.extent.padded_ray(simd, &down, 0.0) {
                self.bvh.with_leaves(&items).traverse(simd, &TraversalRay::new(&ray), 1.0, |&item| {
                    visited_items.push(item);
                    None
                });
            }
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
            |location: &ChildLocation| self.bvh.links[location.node()].parent_location;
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
            let ratio = cubes.area_ratio();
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

#[test]
fn a_swarm_stays_findable_and_tight_and_no_update_reads_many_items() {
    const ITEM_COUNT: usize = 10_000;
    const MOVES_PER_FRAME: usize = 50;
    type Motion = fn(Point3<f64>, &mut Rng) -> Point3<f64>;
    let motions: [(&str, Motion); 4] = [
        ("shuffle", |_, rng| grid_position(rng.usize(..ITEM_COUNT))),
        ("drift", |point, _| point + Vector3::x() * 700.0),
        ("explode", |point, _| point * 3.0),
        ("implode", |point, _| point * 0.7),
    ];
    for (name, motion) in motions {
        let rng = &mut Rng::with_seed(2);
        let mut points: Vec<Point3<f64>> = (0..ITEM_COUNT).map(grid_position).collect();
        let mut cubes = Cubes::new(points.iter().map(|&point| cube(point, 0.05)).collect());
        for frame in 0..1200 {
            for number in frame * MOVES_PER_FRAME..(frame + 1) * MOVES_PER_FRAME {
                let item = number * 7919 % ITEM_COUNT;
                points[item] = motion(points[item], rng);
                let is_present = rng.u8(..20) > 0;
                cubes.set(item, cube(points[item], 0.05).filter(|_| is_present));
            }
            let read_count = cubes.commit();
            assert!(read_count < 20 * MOVES_PER_FRAME, "{name}: {read_count}");
            assert!(cubes.bvh.outlier_aabbs.len() <= 16, "{name}, frame {frame}");

            let item = rng.usize(..ITEM_COUNT);
            let visited = cubes.visited_items(points[item]);
            let copies = visited.iter().filter(|&&other| other == item).count();
            let expected = usize::from(cubes.aabbs[item].is_some());
            assert_eq!(copies, expected, "{name}, frame {frame}");
        }
        assert!(cubes.rebuild_count > 0, "{name}");
        assert!(cubes.area_ratio() < 3.0, "{name}: {}", cubes.area_ratio());
    }
}

#[test]
fn a_swarm_that_jumps_out_of_range_is_followed() {
    let jumped = |item| grid_position(item) + Vector3::x() * 1e10;
    let mut cubes = Cubes::new(
        (0..1000)
            .map(|item| cube(grid_position(item), 0.3))
            .collect(),
    );
    for number in 0..4000 {
        cubes.set(number % 1000, cube(jumped(number % 1000), 0.3));
        if number % 20 == 19 {
            cubes.commit();
            assert!(
                cubes
                    .visited_items(jumped(number % 1000))
                    .contains(&(number % 1000))
            );
        }
    }
    assert!(cubes.bvh.outliers().is_empty());
    cubes.assert_exact_at(jumped(123));
}

#[test]
fn outliers_can_be_added_moved_and_removed_one_at_a_time() {
    let rng = &mut Rng::with_seed(3);
    let parked = |item| grid_position(item) + Vector3::x() * 1e12;
    let place = |item| {
        if item < 300 {
            parked(item)
        } else {
            grid_position(item)
        }
    };
    let mut cubes = Cubes::new((0..2000).map(|item| cube(place(item), 0.3)).collect());
    for _ in 0..1000 {
        let item = rng.usize(..400);
        let old = cubes.aabbs[item];
        let point = [parked, parked, grid_position][rng.usize(..3)](rng.usize(..400));
        cubes.set(item, cube(point, 0.3).filter(|_| rng.u8(..5) > 0));
        cubes.commit();

        let expected = usize::from(cubes.aabbs[item].is_some());
        let visited = cubes.visited_items(point);
        assert_eq!(visited.iter().filter(|&&id| id == item).count(), expected);
        if let Some(old) = old.filter(|old| (old.center() - point).norm() > 50.0) {
            assert!(!cubes.visited_items(old.center()).contains(&item));
        }
    }
    let expected: Vec<u32> = cubes.bvh.outlier_aabbs.keys().copied().collect();
    assert_eq!(cubes.bvh.outliers().ids(), expected);
}

#[test]
fn a_bvh_without_strays_grows_around_one_runaway_item() {
    for item_count in [100, 1000] {
        let mut cubes = Cubes::new(vec![None; item_count]);
        cubes.bvh = DynamicBvh::without_strays();
        for item in 0..item_count {
            cubes.set(item, cube(grid_position(item), 0.3));
        }
        cubes.commit();
        for step in 1..1000 {
            let point = Point3::new(-10.0 * f64::from(step), 0.0, 0.0);
            cubes.set(7, cube(point, 0.3));
            cubes.commit();
            assert!(cubes.bvh.outliers().is_empty());
            cubes.assert_exact_at(point);
        }
    }
}
