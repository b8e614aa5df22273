use osgish_core::Geometry;

use super::MeshTree;
use super::leaf::{Leaf, QUADS};
use super::quad::Quad;
use crate::block::Block;
use crate::bvh::{Built, Frame, Item, mean};
use crate::crew::Crew;

impl MeshTree {
    pub(super) fn build(geometry: &Geometry) -> Self {
        Crew::hire(geometry.triangle_count(), |crew| {
            let (frame, is_exact) = choose_frame(geometry);
            let mut room = Block::zeroed(geometry.triangle_count());
            let items = gather_quads(geometry, &frame, &mut room, crew);
            let Built {
                root,
                nodes,
                leaf_starts,
            } = Built::over::<QUADS>(items, crew);
            let mut leaves = Block::zeroed(leaf_starts.len());
            crew.map_parts(&mut leaves, |first, part| {
                for (number, leaf) in (first..).zip(part) {
                    let start = |number| {
                        leaf_starts
                            .get(number)
                            .map_or(items.len(), |&at| at as usize)
                    };
                    let items = items[start(number)..start(number + 1)].iter();
                    *leaf = Leaf::new(
                        geometry,
                        &frame,
                        items.map(|item| Quad::from_bits(item.number())),
                    );
                }
            });
            Self {
                frame,
                root,
                nodes,
                leaves,
                is_exact,
            }
        })
    }
}

/// A frame for the tree, and whether `f32` holds every vertex exactly in it.
fn choose_frame(geometry: &Geometry) -> (Frame, bool) {
    let Some(bounds) = geometry.bounding_box() else {
        return (Frame::new(None, Default::default()), true);
    };
    // The difference of two numbers within a factor of two is exact (Sterbenz).
    let exact_shift = |min: f64, max: f64| {
        if max - min <= min.abs().min(max.abs()) {
            min
        } else {
            0.0
        }
    };
    let frame = Frame::new(
        Some(bounds),
        bounds
            .min
            .coords
            .zip_map(&bounds.max.coords, exact_shift)
            .into(),
    );
    if geometry.vertices().all(|vertex| frame.keeps(vertex)) {
        return (frame, true);
    }
    let middle = mean(geometry.vertices()).sup(&bounds.min).inf(&bounds.max);
    (Frame::new(Some(bounds), middle), false)
}

/// Fills the start of `room`, which has a place for each triangle, with an item for each quad.
fn gather_quads<'a>(
    geometry: &Geometry,
    frame: &Frame,
    room: &'a mut [Item],
    crew: Crew,
) -> &'a mut [Item] {
    let filled = crew.map_parts(room, |first, part| {
        let mut len = 0;
        Quad::for_each(
            geometry,
            first as u32..(first + part.len()) as u32,
            |quad, bounds| {
                part[len] = Item::new(frame, &bounds, quad.to_bits());
                len += 1;
            },
        );
        first..first + len
    });
    let mut len = 0;
    for part in filled {
        room.copy_within(part.clone(), len);
        len += part.len();
    }
    &mut room[..len]
}
