//! View-dependent paging for rendering: loads the files that the scene's LOD nodes select for a
//! camera.
//!
//! Each linked file is represented in the scene by an external node. The file is *active* in a
//! frame if a traversal with that frame's camera reaches that node, whether or not the file is
//! loaded. Active files have first claim on the pager's memory budget. Inactive files stay loaded
//! if they fit in the rest of the budget, and the most recently used of them have priority.

use std::sync::atomic::Ordering::Relaxed;

use osgish_core::{Camera, Flow, NodeId, NodeKind, NodeRef, RangeMode, Scene, Traversal, Visit};
use rayon::prelude::*;

use super::Pager;
use super::loader::Ancestors;
use super::size::estimate_bytes;
use crate::import::external_ref::ExternalRef;

/// User data for an external node whose file [`Pager::follow`] has tried to load.
#[derive(Clone)]
enum PagingState {
    Loaded {
        bytes: usize,
        last_active_frame: u64,
        ancestors: Ancestors,
    },
    /// The file was evicted, or did not fit in the budget. It is not read again until the budget
    /// has `bytes` free.
    Unloaded {
        bytes: usize,
    },
    Failed,
}

/// A request for a file that the camera needs, but that is not loaded yet.
struct LoadRequest {
    external: NodeId,
    reference: ExternalRef,
    referrer_ancestors: Ancestors,
    /// The distance from the camera to the external node's world AABB.
    distance: f64,
    /// The file's size in memory, or 0 if the file has never been read.
    bytes: usize,
}

impl Pager {
    /// Loads more of the files that are needed to render `scene` from `camera`. The scene's LOD
    /// nodes select those files.
    ///
    /// Each call loads at most one file per thread, nearest first. To stay within the memory
    /// budget, it unloads the least recently selected files. It returns `true` if another call may
    /// load more. Call it once per frame, or repeatedly until it returns `false`.
    ///
    /// `scene` belongs to the caller, and is usually a clone of [the pager's scene](Self::scene).
    /// Queries on `scene` see only the files that are loaded in it, while queries on the pager
    /// still see the finest level of detail.
    ///
    /// Animate `scene` with [`Update::at`](osgish_core::Update::at), at the pager's
    /// [time](Self::set_time). A file is posed at the scene's time as it is loaded, with its clock
    /// starting at 0. If both times are still unset, the file stays as it is stored.
    ///
    /// `scene` and the pager's own cache each get the whole budget, so together they can use twice
    /// the budget.
    #[doc(alias = "updateSceneGraph")]
    pub fn follow(&self, scene: &mut Scene, camera: &Camera) -> bool {
        let frame = self.frame_count.fetch_add(1, Relaxed);
        let (loaded_externals, mut requests) = self.find_active_externals(scene, camera);

        // The active files that are already loaded are charged to the budget first.
        let mut free_bytes = self.cache.budget();
        for external in loaded_externals {
            let state = scene
                .node_mut(external)
                .ok()
                .and_then(|node| node.data_mut());
            if let Some(PagingState::Loaded {
                bytes,
                last_active_frame,
                ..
            }) = state
                && *last_active_frame != frame
            {
                *last_active_frame = frame;
                free_bytes = free_bytes.saturating_sub(*bytes);
            }
        }

        // Read the nearest requested files in parallel.
        let time = Some(scene.time()).filter(|_| self.is_posed(scene));
        requests.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let requests: Vec<LoadRequest> = requests
            .into_iter()
            .take_while(|request| request.bytes <= free_bytes)
            .take(rayon::current_num_threads())
            .collect();
        let files: Vec<Option<(Scene, Ancestors)>> = requests
            .par_iter()
            .map(|request| self.read_requested_file(request, time))
            .collect();

        // Attach each file to the scene, if the budget has room for it.
        for (request, file) in requests.iter().zip(files) {
            // A shared external node has one request per instance, so an earlier request may have
            // loaded the node's file already.
            if !scene.node(request.external).is_ok_and(NodeRef::is_unloaded) {
                continue;
            }
            let state = match file {
                None => PagingState::Failed,
                Some((file_scene, ancestors)) => {
                    let bytes = estimate_bytes(&file_scene);
                    if bytes > free_bytes {
                        PagingState::Unloaded { bytes }
                    } else {
                        free_bytes -= bytes;
                        scene
                            .graft(request.external, file_scene.root_node())
                            .expect("an external node accepts any child");
                        PagingState::Loaded {
                            bytes,
                            last_active_frame: frame,
                            ancestors,
                        }
                    }
                }
            };
            let mut node = scene
                .node_mut(request.external)
                .expect("the node was checked above");
            node.set_data(state);
        }

        evict_inactive_files(scene, frame, free_bytes);
        !requests.is_empty()
    }

    /// Finds the external nodes that the camera's traversal reaches. Returns those that are loaded,
    /// and a request for each of the others, unless its file has failed to load before.
    fn find_active_externals(
        &self,
        scene: &Scene,
        camera: &Camera,
    ) -> (Vec<NodeId>, Vec<LoadRequest>) {
        let mut loaded = Vec::new();
        let mut requests = Vec::new();
        let frustum = camera.frustum();
        let traversal = Traversal::default()
            .with_mask(self.mask)
            .with_camera(camera);
        scene.visit(traversal, |visit| {
            let node = visit.node();
            // An LOD that is off the screen covers no pixels. Skip it if it selects its level by
            // pixel size.
            if let NodeKind::Lod(lod) = node.kind()
                && lod.range_mode() == RangeMode::PixelSize
                && let Some(frustum) = &frustum
                && visit
                    .world_box()
                    .is_some_and(|bounds| !frustum.may_touch(&bounds))
            {
                return Flow::Prune;
            }
            if node.is_unloaded() {
                requests.extend(LoadRequest::from_visit(visit, camera));
            } else if matches!(node.kind(), NodeKind::External(_)) {
                loaded.push(node.id());
            }
            Flow::Continue
        });
        (loaded, requests)
    }

    /// Returns whether a scene has been updated. Its time alone does not show an update at 0.
    fn is_posed(&self, scene: &Scene) -> bool {
        scene.time() != 0.0 || self.moment.is_some_and(|moment| moment.time == 0.0)
    }

    fn read_requested_file(
        &self,
        request: &LoadRequest,
        time: Option<f64>,
    ) -> Option<(Scene, Ancestors)> {
        let ancestors = self
            .loader
            .checked_ancestors(&request.referrer_ancestors, &request.reference)?;
        let mut scene = self.loader.read(&request.reference)?;
        if let Some(time) = time {
            self.loader.pose(&mut scene, time);
        }
        Some((scene, ancestors))
    }
}

impl LoadRequest {
    /// Returns the request for an unloaded external node, or `None` if its file has failed before.
    fn from_visit(visit: &Visit<'_>, camera: &Camera) -> Option<Self> {
        let node = visit.node();
        let bytes = match node.data() {
            Some(PagingState::Failed) => return None,
            Some(&PagingState::Unloaded { bytes }) => bytes,
            _ => 0,
        };
        let referrer_ancestors = node
            .ancestors()
            .find_map(|ancestor| match ancestor.data()? {
                PagingState::Loaded { ancestors, .. } => Some(ancestors.clone()),
                _ => None,
            });
        let eye = camera.eye();
        let distance = visit
            .world_box()
            .map_or(0.0, |bounds| (bounds.nearest_to(eye) - eye).norm());
        Some(Self {
            external: node.id(),
            reference: ExternalRef::from_node(node)?,
            referrer_ancestors: referrer_ancestors.unwrap_or_default(),
            distance,
            bytes,
        })
    }
}

/// Keeps the most recently used inactive files that fit in `free_bytes`, and unloads the others.
fn evict_inactive_files(scene: &mut Scene, frame: u64, mut free_bytes: usize) {
    let mut inactive = Vec::new();
    for (node, state) in scene.root_node().find_by_data() {
        if let PagingState::Loaded {
            bytes,
            last_active_frame,
            ..
        } = *state
            && last_active_frame != frame
        {
            let age = frame.wrapping_sub(last_active_frame);
            inactive.push((age, node.id(), bytes));
        }
    }
    // Sort the most recently used files first. A parent file must come before its children (the
    // files that it links to), because unloading the parent unloads them too. The sort achieves
    // this: a parent is active whenever a child is, so the parent's age is never greater. For equal
    // ages, the stable sort keeps the depth-first order.
    inactive.sort_by_key(|&(age, ..)| age);

    for (_, external, bytes) in inactive {
        // The node is gone if the file that contained it has just been unloaded.
        if bytes <= free_bytes && scene.node(external).is_ok() {
            free_bytes -= bytes;
        } else if scene.remove_children(external).is_ok()
            && let Ok(mut node) = scene.node_mut(external)
        {
            node.set_data(PagingState::Unloaded { bytes });
        }
    }
}
