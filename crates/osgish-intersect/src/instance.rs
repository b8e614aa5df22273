use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix4;
use osgish_core::Geometry;
use osgish_core::internal::{PathKey, ToLocal};

use crate::LineSegment;
use crate::finds::Finds;
use crate::mesh::{LocalFrame, MeshSearch, MeshTree};

/// A geometry at its place in the world. The walk and the index both end here.
#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) geometry: Geometry,
    pub(crate) tree: Arc<MeshTree>,
    pub(crate) frame: LocalFrame,
}

impl Instance {
    /// `None` where nothing can be hit: for an empty geometry, or a matrix that cannot be inverted.
    #[inline]
    pub(crate) fn new(geometry: &Geometry, to_world: &Matrix4<f64>) -> Option<Self> {
        let frame = LocalFrame::new(ToLocal::new(to_world)?, &geometry.bounding_box()?);
        let tree = MeshTree::of(geometry);
        (!tree.is_empty()).then(|| Self {
            geometry: geometry.clone(),
            tree: tree.clone(),
            frame,
        })
    }

    /// [`search`](Self::search), for callers outside the kernels.
    pub(crate) fn cross<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        dispatch!(Level::new(), simd => self.search(simd, path, segment, finds));
    }

    /// Adds the segment's crossings to `finds`, as being on `path`.
    #[inline(always)]
    pub(crate) fn search<'a, S: Simd>(
        &self,
        simd: S,
        path: &'a PathKey,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        let Some((mesh, ray)) = MeshSearch::start(simd, self, segment) else {
            return;
        };
        // As with the ray in `Bvh::search`, this keeps it in memory.
        let mesh = std::hint::black_box(&mesh);
        mesh.bvh().search(
            simd,
            &ray,
            finds.reach,
            #[inline(always)]
            |leaf| {
                let candidates = mesh.candidates(simd, leaf);
                if candidates == 0 {
                    return None;
                }
                mesh.decide(simd, leaf, candidates, path, finds);
                Some(finds.reach)
            },
        );
    }
}
