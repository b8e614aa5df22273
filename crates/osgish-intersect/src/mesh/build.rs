use osgish_core::Geometry;

use super::MeshTree;
use super::leaf::{Leaf, QUADS};
use super::quad::Quad;
use crate::block::Block;
use crate::bvh::{Built, Frame, Item, mean};
use crate::crew::{Crew, ITEMS_PER_TASK, chunks};

impl MeshTree {
    pub(super) fn build(geometry: &Geometry) -> Self {
        Crew::hire(geometry.triangle_count(), |crew| {
            let (frame, is_exact) = choose_frame(geometry, crew);
            let mut items = gather_quads(geometry, &frame, crew);
            let Built {
                root,
                nodes,
                leaf_starts,
            } = Built::over::<QUADS>(&mut items, crew);
            let mut leaves = Block::zeroed(leaf_starts.len());
            crew.map(chunks(&mut leaves), |(first, part)| {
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
                loose: Box::default(),
            }
        })
    }
}

/// A frame for the tree, and whether `f32` holds every vertex exactly in it.
fn choose_frame(geometry: &Geometry, crew: Crew) -> (Frame, bool) {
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
    let are_kept = |first: usize| {
        let mut vertices = (first..first + ITEMS_PER_TASK).map_while(|i| geometry.vertex(i as u32));
        vertices.all(|vertex| frame.keeps(vertex))
    };
    let firsts = (0..geometry.vertices().len()).step_by(ITEMS_PER_TASK);
    if !crew.map(firsts, are_kept).contains(&false) {
        return (frame, true);
    }
    let middle = mean(geometry.vertices()).sup(&bounds.min).inf(&bounds.max);
    (Frame::new(Some(bounds), middle), false)
}

/// An item for each quad.
fn gather_quads(geometry: &Geometry, frame: &Frame, crew: Crew) -> Block<Item> {
    // How many there are is known only afterwards.
    let mut room = Block::zeroed(geometry.triangle_count());
    let found = crew.map(chunks(&mut room), |(first, part)| {
        let mut len = 0;
        Quad::for_each(
            geometry,
            first as u32..(first + part.len()) as u32,
            |quad, bounds| {
                part[len] = Item::new(frame, &bounds, quad.to_bits());
                len += 1;
            },
        );
        &part[..len]
    });
    let mut items = Block::zeroed(found.iter().map(|part| part.len()).sum());
    let mut rest = &mut items[..];
    let moves = found
        .into_iter()
        .filter_map(|part| Some((rest.split_off_mut(..part.len())?, part)));
    crew.map(moves, |(place, part)| place.copy_from_slice(part));
    items
}
