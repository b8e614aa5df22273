//! A pager as the world of a walker, which rides and is pushed by what moves in the root tile.
//!
//! A walker follows motion through the history of one scene, and the root tile's scene is the only
//! one that is never evicted. A linked file below a moving node of that scene is a platform too,
//! with its external node standing for it.

use nalgebra::{Matrix4, Vector3};
use osgish_intersect::internal::tiles::TilePath;
use osgish_intersect::{Capsule, Query};
use osgish_manip::{Collision, Platform, SolidWorld, SurfacePoint};

use super::Pager;
use super::content::Motion;
use super::probe::Tiles;

impl SolidWorld for Pager {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        let (mut collision, tile) = self.sweep_tiles(Tiles::All, capsule, motion)?;
        let Some(root) = self.scene_query() else {
            return Some(collision);
        };
        if tile != TilePath::default() {
            collision.platform = self.platform_under(&tile);
            return Some(collision);
        }

        // Sweep the root scene again, because only that sweep identifies the platform. If the two
        // hits differ, the tile has fallen back to a coarser LOD, so keep the first.
        let in_root = SolidWorld::sweep(&root, capsule, motion);
        let is_same = |in_root: &Collision| in_root.ratio == collision.ratio;
        Some(in_root.filter(is_same).unwrap_or(collision))
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        self.overlap_tiles(Tiles::All, capsule)
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        self.scene_query()?.platform_matrix(platform)
    }

    fn sweep_past(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        let Some(root) = self.scene_query() else {
            return self.sweep(capsule, motion);
        };
        let in_root = root.sweep_past(platform, capsule, motion);
        let in_files = self.sweep_tiles(Tiles::StillFiles, capsule, motion);
        in_root
            .into_iter()
            .chain(in_files.map(|(collision, _)| collision))
            .min_by(|a, b| a.ratio.total_cmp(&b.ratio))
    }

    /// Returns a query on the root file and the moving files that are loaded with it. There is none
    /// before the first call to [`Pager::set_time`], or if nothing in those files moves.
    fn scene_query(&self) -> Option<Query<'_>> {
        let moves = self.moment.is_some() && !self.root.is_still();
        moves.then(|| self.query(&self.root.scene))
    }

    fn deepest_overlap_outside_scene(&self, capsule: Capsule) -> Option<SurfacePoint> {
        self.overlap_tiles(Tiles::StillFiles, capsule)
    }

    fn current_platform(&self, platform: &Platform) -> Option<Platform> {
        self.scene_query()?.current_platform(platform)
    }
}

impl Pager {
    /// Returns the platform that carries a tile, if the root tile may move that tile.
    fn platform_under(&self, tile: &TilePath) -> Option<Platform> {
        let children = match self.root.motion {
            Motion::Unknown => &self.root.still_children,
            _ => &self.root.moving_children,
        };
        let child = children
            .iter()
            .find(|child| tile.starts_with(&child.path))?;
        Platform::from_path(&child.key, &self.root.scene)
    }
}
