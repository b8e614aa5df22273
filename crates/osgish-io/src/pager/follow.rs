//! Paging by the distance from a camera, for drawing.

use std::sync::atomic::Ordering::Relaxed;

use osgish_core::{Camera, Flow, NodeId, NodeKind, NodeRef, RangeMode, Scene, Traversal, Visit};
use rayon::prelude::*;

use super::loader::Lineage;
use super::{Pager, size};
use crate::import::external_ref::ExternalRef;

/// The user data of an external that has been followed into.
#[derive(Clone)]
enum State {
    Loaded {
        bytes: usize,
        /// The last in which it was wanted.
        frame: u64,
        lineage: Lineage,
    },
    /// Its size is known, so it is not read again until it fits.
    Unloaded {
        bytes: usize,
    },
    Failed,
}

struct Wish {
    external: NodeId,
    link: ExternalRef,
    above: Lineage,
    distance: f64,
    /// 0 if it has never been read.
    bytes: usize,
}

impl Pager {
    /// Loads into `scene` the nearest of the files that a camera's levels of detail want, one for
    /// each thread, and unloads the longest unwanted to keep them within the memory. Returns whether
    /// more may follow: call it in each frame, or until it says no.
    ///
    /// `scene` is yours, and is usually a clone of [`scene`](Self::scene). Queries on it see what is
    /// loaded; those on the pager still see the finest level. Each of the two has the whole memory
    /// to itself, so together they can take twice as much.
    #[doc(alias = "updateSceneGraph")]
    pub fn follow(&self, scene: &mut Scene, camera: &Camera) -> bool {
        let now = self.frames.fetch_add(1, Relaxed);
        let (wanted, mut wishes) = self.look(scene, camera);
        let mut room = self.cache.memory();
        for external in wanted {
            let state = scene.node_mut(external).ok().and_then(|it| it.data_mut());
            if let Some(State::Loaded { bytes, frame, .. }) = state
                && *frame != now
            {
                (*frame, room) = (now, room.saturating_sub(*bytes));
            }
        }
        wishes.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let fitting = wishes.iter().take_while(|wish| wish.bytes <= room);
        let wishes = Vec::from_iter(fitting.take(rayon::current_num_threads()));
        let read = |wish: &&Wish| {
            let lineage = self.files.descend(&wish.above, &wish.link)?;
            Some((self.files.read(&wish.link)?, lineage))
        };
        let files: Vec<_> = wishes.par_iter().map(read).collect();

        for (wish, file) in wishes.iter().zip(files) {
            // It is wished for once for each instance.
            if !scene.node(wish.external).is_ok_and(NodeRef::is_unloaded) {
                continue;
            }
            let state = file.map_or(State::Failed, |(file, lineage)| {
                let (bytes, frame) = (size::of(&file), now);
                if bytes > room {
                    return State::Unloaded { bytes };
                }
                room -= bytes;
                let grafted = scene.graft(wish.external, file.root_node());
                grafted.expect("an external can hold any node");
                State::Loaded {
                    bytes,
                    frame,
                    lineage,
                }
            });
            (scene.node_mut(wish.external).expect("it was found there")).set_data(state);
        }
        unload(scene, now, room);
        !wishes.is_empty()
    }

    /// The externals that the camera wants: those that are loaded, and those that are not.
    fn look(&self, scene: &Scene, camera: &Camera) -> (Vec<NodeId>, Vec<Wish>) {
        let (mut wanted, mut wishes, frustum) = (Vec::new(), Vec::new(), camera.frustum());
        let traversal = Traversal::default().with_mask(self.mask);
        scene.visit(traversal.with_camera(camera), |visit| {
            let node = visit.node();
            let is_unseen = || {
                let view = frustum.as_ref().zip(visit.world_box());
                view.is_some_and(|(frustum, bounds)| !frustum.may_touch(&bounds))
            };
            match node.kind() {
                // What is off the screen has no size on it.
                NodeKind::Lod(lod) if lod.range_mode() == RangeMode::PixelSize && is_unseen() => {
                    return Flow::Prune;
                }
                _ if node.is_unloaded() => wishes.extend(Wish::at(visit, camera)),
                NodeKind::External(_) => wanted.push(node.id()),
                _ => {}
            }
            Flow::Continue
        });
        (wanted, wishes)
    }
}

impl Wish {
    fn at(visit: &Visit<'_>, camera: &Camera) -> Option<Self> {
        let (node, eye) = (visit.node(), camera.eye());
        let bytes = match node.data() {
            Some(State::Failed) => return None,
            Some(&State::Unloaded { bytes }) => bytes,
            _ => 0,
        };
        let above = node.ancestors().find_map(|it| match it.data()? {
            State::Loaded { lineage, .. } => Some(lineage.clone()),
            _ => None,
        });
        Some(Self {
            external: node.id(),
            link: ExternalRef::from_node(node)?,
            above: above.unwrap_or_default(),
            distance: (visit.world_box()).map_or(0.0, |it| (it.nearest_to(eye) - eye).norm()),
            bytes,
        })
    }
}

/// Keeps the most recently wanted of the rest, as far as there is room.
fn unload(scene: &mut Scene, now: u64, mut room: usize) {
    let states = scene.root_node().find_by_data();
    let mut idle = Vec::from_iter(states.filter_map(|(node, state)| match *state {
        State::Loaded { bytes, frame, .. } if frame != now => Some((frame, node.id(), bytes)),
        _ => None,
    }));
    // Stable, so that a file comes before those within it.
    idle.sort_by_key(|&(frame, ..)| now.wrapping_sub(frame));
    for (_, external, bytes) in idle {
        if bytes <= room && scene.node(external).is_ok() {
            room -= bytes;
        } else if let Ok(mut node) = (scene.remove_children(external)).and(scene.node_mut(external))
        {
            node.set_data(State::Unloaded { bytes });
        }
    }
}
