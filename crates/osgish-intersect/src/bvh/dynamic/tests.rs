use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use nalgebra::{Point3, Vector3};

use super::*;
use crate::bvh::{PaddedRay, TraversalRay};
use crate::segment::{LineSegment, SlabRay};

/// A tree, and the plain list that it must agree with.
struct Cubes {
    tree: DynamicBvh,
    boxes: Vec<Option<BoundingBox>>,
    builds: usize,
}

fn cube(center: Point3<f64>, half: f64) -> Option<BoundingBox> {
    let half = Vector3::repeat(half);
    Some(BoundingBox {
        min: center - half,
        max: center + half,
    })
}

fn lot(item: usize) -> Point3<f64> {
    Point3::new(item % 100, item / 100, 0).cast()
}

impl Cubes {
    fn new(boxes: Vec<Option<BoundingBox>>) -> Self {
        let numbered = (0..)
            .zip(&boxes)
            .filter_map(|(item, bounds)| Some((item, (*bounds)?)));
        Self {
            tree: DynamicBvh::build(&numbered.collect::<Vec<_>>()),
            boxes,
            builds: 0,
        }
    }

    fn set(&mut self, item: usize, bounds: Option<BoundingBox>) {
        self.boxes[item] = bounds;
        match bounds {
            Some(bounds) => {
                dispatch!(Level::new(), simd => self.tree.insert_or_update(simd, item, &bounds))
            }
            None => self.tree.remove(item),
        }
    }

    fn commit(&mut self) {
        if !self.tree.commit() {
            *self = Self {
                builds: self.builds + 1,
                ..Self::new(self.boxes.clone())
            };
        }
    }

    /// The items that a search straight down through a point opens.
    fn opened(&self, point: Point3<f64>) -> Vec<usize> {
        let down = LineSegment::new(point + Vector3::z() * 9.0, point - Vector3::z() * 9.0);
        let (items, mut opened): (Vec<_>, _) = ((0..self.boxes.len()).collect(), Vec::new());
        dispatch!(Level::new(), simd => {
            let line = PaddedRay::new_clipped(simd, &self.tree.space, &down, Vector3::zeros()).unwrap();
            self.tree.with_leaves(&items).traverse(simd, &TraversalRay::new(&line), 1.0, |&item| {
                opened.push(item);
                None
            });
        });
        let slab_ray = SlabRay::new(down.start, down.direction(), Vector3::zeros());
        self.tree.outliers().traverse(&slab_ray, 1.0, |item, _| {
            opened.push(item as usize);
            1.0
        });
        opened.sort_unstable();
        opened
    }

    fn check(&self, point: Point3<f64>) {
        let is_over = |b: BoundingBox| (0..2).all(|i| (b.min[i]..=b.max[i]).contains(&point[i]));
        let expected = (0..self.boxes.len()).filter(|&item| self.boxes[item].is_some_and(is_over));
        assert_eq!(self.opened(point), expected.collect::<Vec<_>>());
    }

    fn depth(&self) -> usize {
        let parent_location =
            |lane: &ChildLocation| self.tree.links[lane.node as usize].parent_location;
        let depths = self
            .tree
            .item_locations
            .iter()
            .map(|&lane| std::iter::successors(lane, parent_location).count());
        depths.max().unwrap()
    }
}

#[test]
fn a_vast_ground_does_not_blur_the_small_things_on_it() {
    let mut boxes: Vec<_> = (0..10_000).map(|item| cube(lot(item), 0.4)).collect();
    boxes.push(cube(Point3::new(3e7, 0.0, 0.0), 1e8));
    assert_eq!(Cubes::new(boxes).opened(lot(4321)), [4321, 10_000]);
}

#[test]
fn items_that_wander_come_and_go_leave_the_tree_right_and_do_not_wear_it_out() {
    let random = &mut Rng::with_seed(1);
    let mut cubes = Cubes::new((0..2000).map(|item| cube(lot(item), 0.3)).collect());
    for frame in 0..1000 {
        for _ in 0..50 {
            let item = random.usize(..2000);
            let step = Vector3::from_fn(|_, _| f64::from(random.i8(-1..=1)))
                .xy()
                .push(0.0);
            let moved = match (random.u8(..10), cubes.boxes[item]) {
                (0, _) => None,
                (1, _) | (_, None) => cube(lot(random.usize(..2000)), 0.3),
                (_, Some(bounds)) => cube(bounds.center() + step, 0.3),
            };
            cubes.set(item, moved);
        }
        cubes.commit();
        cubes.check(lot(random.usize(..2000)));
        if frame % 10 == 0 {
            let ratio = cubes.tree.total_area() / Cubes::new(cubes.boxes.clone()).tree.total_area();
            assert!(
                ratio < 2.0,
                "{ratio} times a new tree's area in frame {frame}"
            );
        }
    }
    assert!(cubes.builds < 100, "it was built {} times", cubes.builds);
}

#[test]
fn a_row_that_grows_at_one_end_makes_a_shallow_tree_and_few_builds() {
    let mut cubes = Cubes::new(vec![None; 20_000]);
    let place = |item: usize| Point3::new(item as f64, 0.0, 0.0);
    for item in 0..20_000 {
        cubes.set(item, cube(place(item), 0.3));
        cubes.commit();
    }
    (0..20_000)
        .step_by(997)
        .for_each(|item| cubes.check(place(item)));
    assert!(cubes.depth() < 12, "it is {} deep", cubes.depth());
    assert!(cubes.builds < 100, "it was built {} times", cubes.builds);
}

#[test]
fn a_runaway_item_neither_blurs_the_others_nor_causes_a_build() {
    let mut cubes = Cubes::new((0..2000).map(|item| cube(lot(item), 0.3)).collect());
    for exponent in 3..=308 {
        let far = 10_f64.powi(exponent);
        cubes.set(7, cube(Point3::new(far, -far, 0.0), 0.3));
        cubes.commit();
        assert_eq!(cubes.opened(lot(1234)), [1234], "at {far:e}");
        assert!(cubes.opened(lot(7)).is_empty(), "at {far:e}");
    }
    cubes.set(7, cube(lot(7), 0.3));
    cubes.commit();
    cubes.check(lot(7));
    assert!(cubes.tree.outliers().is_empty());
    assert_eq!(cubes.builds, 0);
}
