//! Building from the top down, by the surface area heuristic over bins
//! (Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007).

use std::ops::Range;

use fearless_simd::Level;
use nalgebra::Point3;
use osgish_core::BoundingBox;
use smallvec::{SmallVec, smallvec};

use super::{Box32, Bvh, Frame, Node, WIDTH};

const BINS: usize = 16;

#[derive(Clone, Copy)]
struct Item {
    bounds: Box32,
    id: u32,
}

/// Items that lie together in the list, and will be one child.
#[derive(Clone)]
struct Cluster {
    items: Range<usize>,
    bounds: Box32,
}

impl Bvh {
    /// A tree over numbered boxes that lie within `bounds` and mostly about `middle`, and the
    /// numbers in the order of its leaves. The search reports leaves as ranges of that order.
    pub(crate) fn build(
        bounds: Option<BoundingBox>,
        middle: Point3<f64>,
        boxes: impl Iterator<Item = (u32, BoundingBox)>,
        leaf_size: usize,
    ) -> (Self, Vec<u32>) {
        let frame = Frame::new(bounds, middle);
        let mut items: Vec<_> = boxes
            .map(|(id, b)| Item {
                bounds: frame.bounds(&b),
                id,
            })
            .collect();
        let mut nodes = vec![Node::default()];
        let mut pending = vec![(0, Cluster::of(&items, 0..items.len()))];
        while let Some((index, cluster)) = pending.pop() {
            let mut node = Node::default();
            for (lane, child) in cluster.divide(&mut items).into_iter().enumerate() {
                node.len += 1;
                node.set_lane_box(lane, child.bounds);
                if child.items.len() <= leaf_size {
                    node.firsts[lane] = child.items.start as u32;
                    node.counts[lane] = child.items.len() as u8;
                } else {
                    node.firsts[lane] = nodes.len() as u32;
                    pending.push((nodes.len(), child));
                    nodes.push(Node::default());
                }
            }
            nodes[index] = node;
        }
        nodes.shrink_to_fit();
        let bounds = bounds.filter(|_| !items.is_empty());
        let order = items.iter().map(|item| item.id).collect();
        (
            Self {
                nodes,
                frame,
                bounds,
                level: Level::new(),
            },
            order,
        )
    }
}

impl Cluster {
    fn of(all: &[Item], items: Range<usize>) -> Self {
        let boxes = all[items.clone()].iter().map(|item| item.bounds);
        Self {
            items,
            bounds: boxes.fold(Box32::EMPTY, Box32::union),
        }
    }

    /// Splits the costliest part until a node is full. Spare lanes cost nothing to test,
    /// so even parts that could be leaves are split.
    fn divide(self, all: &mut [Item]) -> SmallVec<[Self; WIDTH]> {
        let mut parts: SmallVec<[Self; WIDTH]> = smallvec![self];
        while parts.len() < WIDTH {
            let divisible = parts
                .iter()
                .enumerate()
                .filter(|(_, part)| part.items.len() > 1);
            let costliest = divisible.max_by(|(_, a), (_, b)| a.cost().total_cmp(&b.cost()));
            let Some((index, part)) = costliest else {
                break;
            };
            let [left, right] = part.split(all);
            parts[index] = left;
            parts.push(right);
        }
        parts
    }

    fn cost(&self) -> f32 {
        // The least area keeps the tree balanced over boxes that have none.
        self.bounds.area().max(f32::MIN_POSITIVE) * self.items.len() as f32
    }

    fn split(&self, all: &mut [Item]) -> [Self; 2] {
        let Range { start, end } = self.items;
        let items = &mut all[start..end];
        // Items that all have one centre can only be halved.
        let left_len = match Cut::best(items) {
            Some(cut) => partition(items, |item| {
                cut.bins.of(item)[cut.axis] < cut.first_right_bin
            }),
            None => items.len() / 2,
        };
        [
            Self::of(all, start..start + left_len),
            Self::of(all, start + left_len..end),
        ]
    }
}

/// Equal slices of the space that the items' centres span, along each axis.
#[derive(Clone, Copy)]
struct Bins {
    count: usize,
    start: [f32; 4],
    per_unit: [f32; 4],
}

impl Bins {
    fn over(items: &[Item]) -> Self {
        let centers = items
            .iter()
            .map(doubled_center)
            .map(|at| Box32 { min: at, max: at });
        let span = centers.fold(Box32::EMPTY, Box32::union);
        let count = items.len().min(BINS);
        let per_unit = std::array::from_fn(|axis| count as f32 / span.size(axis));
        Self {
            count,
            start: span.min,
            per_unit,
        }
    }

    /// Along an axis with no extent this is 0 × ∞, which the cast makes bin 0.
    #[inline]
    fn of(&self, item: &Item) -> [usize; 3] {
        let center = doubled_center(item);
        std::array::from_fn(|axis| {
            let bin = (center[axis] - self.start[axis]) * self.per_unit[axis];
            usize::from(bin as u8).min(self.count - 1)
        })
    }
}

#[inline]
fn doubled_center(item: &Item) -> [f32; 4] {
    std::array::from_fn(|axis| item.bounds.min[axis] + item.bounds.max[axis])
}

/// A plane between two bins.
struct Cut {
    bins: Bins,
    axis: usize,
    first_right_bin: usize,
}

impl Cut {
    /// The one with the least sum of area times count, among those with items on both sides.
    fn best(items: &[Item]) -> Option<Self> {
        let bins = Bins::over(items);
        let mut tallies = [[Tally::EMPTY; BINS]; 3];
        for item in items {
            for (tallies, bin) in tallies.iter_mut().zip(bins.of(item)) {
                tallies[bin] = tallies[bin].plus(Tally {
                    bounds: item.bounds,
                    count: 1,
                });
            }
        }
        let (mut best, mut least_cost) = (None, f32::INFINITY);
        for (axis, tallies) in tallies.iter().enumerate() {
            let (mut left, mut right) = (Tally::EMPTY, Tally::EMPTY);
            let mut right_costs = [0.0; BINS];
            for bin in (1..bins.count).rev() {
                right = right.plus(tallies[bin]);
                right_costs[bin] = right.cost();
            }
            for bin in 1..bins.count {
                left = left.plus(tallies[bin - 1]);
                let cost = left.cost() + right_costs[bin];
                if cost < least_cost {
                    (best, least_cost) = (
                        Some(Self {
                            bins,
                            axis,
                            first_right_bin: bin,
                        }),
                        cost,
                    );
                }
            }
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Tally {
    bounds: Box32,
    count: u32,
}

impl Tally {
    const EMPTY: Self = Self {
        bounds: Box32::EMPTY,
        count: 0,
    };

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            count: self.count + other.count,
        }
    }

    fn cost(&self) -> f32 {
        if self.count == 0 {
            f32::INFINITY
        } else {
            self.bounds.area() * self.count as f32
        }
    }
}

/// Moves the items that are on the left to the front, and returns their number.
fn partition(items: &mut [Item], is_left: impl Fn(&Item) -> bool) -> usize {
    let mut left_len = 0;
    for index in 0..items.len() {
        // Swapping every time is quicker than a branch that cannot be predicted.
        let goes_left = is_left(&items[index]);
        items.swap(index, left_len);
        left_len += usize::from(goes_left);
    }
    left_len
}
