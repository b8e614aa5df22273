//! Poses a paged scene at a time.
//!
//! Only the root tile is posed at once. Any other tile is posed when a query next reaches it, so
//! the cost of a pose does not depend on how many files are loaded.

use std::mem;
use std::sync::Arc;

use osgish_intersect::internal::tiles::TilePath;

use super::Pager;
use super::content::Motion;
use super::embed::embed_moving_files;
use super::loader::Ancestors;
use super::placeholder::{add_placeholders, remove_placeholder};
use super::tile::{Moment, Tile};

impl Pager {
    /// Poses the scene and all its linked files at `time`, in seconds, as
    /// [`Update::at`](osgish_core::Update::at) poses the fully loaded scene. Until the first call,
    /// everything is as it is stored.
    ///
    /// Every file's clock starts at 0, whenever the file is read. A call costs only as much as the
    /// moving part of [the pager's scene](Self::scene), and a loaded file is not read again when
    /// it moves.
    ///
    /// A file that declares a bound must stay inside it. A file that moves by itself and declares
    /// no bound stays in memory with the file that links to it. So do up to 32 MiB of the moving
    /// files that the scene's `ProxyNode`s load at once, so that they can push a walker.
    ///
    /// Your own update callbacks run twice in each call: on the pager's scene, and on the copy of
    /// it that queries use. Since they may edit anything, that copy is then scanned in full. A
    /// callback's error becomes a [warning](Self::take_warnings).
    #[doc(alias = "setFrameStamp")]
    pub fn set_time(&mut self, time: f64) {
        self.loader.pose(&mut self.scene, time);
        let moment = Moment {
            time: self.scene.time(),
            index: self.moment.map_or(0, |previous| previous.index + 1),
        };
        self.moment = Some(moment);

        // The root tile shares the content, which can be edited only once the tile is gone.
        let old_tile = mem::replace(&mut self.root_tile, Tile::root(Arc::default()));
        let failed_externals = old_tile.into_failed_externals();
        let root = Arc::get_mut(&mut self.root).expect("no query is running");
        for &external in &failed_externals {
            remove_placeholder(&mut root.scene, external);
        }

        let ancestors = Ancestors::default();
        self.loader.pose(&mut root.scene, moment.time);
        if matches!(root.motion, Motion::Unknown) {
            add_placeholders(&mut root.scene, &ancestors, &self.loader);
        }
        let has_new_vehicle = self.loader.take_found_vehicle() && self.vehicle_bytes > 0;
        let has_embedded = (moment.index == 0 || has_new_vehicle)
            && embed_moving_files(
                &mut root.scene,
                &ancestors,
                &self.loader,
                &mut self.vehicle_bytes,
            );

        if has_embedded || !root.is_still() {
            self.bounds.clear();
        }
        if has_embedded || !failed_externals.is_empty() {
            root.scan(&TilePath::default());
        } else {
            root.scan_moving_part(&TilePath::default());
        }
        self.root_tile = Tile::root(self.root.clone());
    }
}
