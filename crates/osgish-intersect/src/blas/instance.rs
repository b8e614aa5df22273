use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix4;
use osgish_core::Geometry;
use osgish_core::internal::{InverseAffine, PathKey};

use super::MeshTree;
use super::local_space::LocalFrame;
use super::traverse::{MeshSearch, cross_outliers};
use crate::hit::collector::Finds;
use crate::segment::LineSegment;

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
        let to_local = InverseAffine::new(to_world)?;
        let tree = MeshTree::of(geometry);
        let frame = LocalFrame::new(to_local, tree.inlier_magnitudes());
        (tree.has_inliers() || tree.has_outliers()).then(|| Self {
            geometry: geometry.clone(),
            tree: tree.clone(),
            frame,
        })
    }

    /// Adds all of the segment's crossings to `finds`, for callers outside the kernels.
    pub(crate) fn cross<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        if self.search_outliers(path, segment, finds) {
            dispatch!(Level::new(), simd => self.search(simd, path, segment, finds));
        }
    }

    /// Adds the segment's crossings of the mesh's outliers to `finds`. Returns whether the inliers
    /// are left to [`search`](Self::search).
    #[inline(always)]
    pub(crate) fn search_outliers<'a>(
        &self,
        path: &'a PathKey,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) -> bool {
        if !self.tree.has_outliers() {
            return true;
        }
        cross_outliers(self, path, segment, finds);
        self.tree.has_inliers() && finds.reach >= 0.0
    }

    /// Adds the segment's crossings of the inliers to `finds`, as being on `path`.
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
