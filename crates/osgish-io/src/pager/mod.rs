//! A world larger than memory.
//!
//! `files.rs` reads a file, `tile.rs` puts it in its place, `outline.rs` fills in for the files that
//! it names, and `cache.rs` keeps it. `descent.rs` takes a batch of questions down through the tiles.
//! The rest are those who ask.

mod cache;
mod census;
mod follow;
mod loader;
mod placeholder;
mod probe;
mod size;
mod tile;
mod traversal;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};

use osgish_core::{BoundingBox, BoundingSphere, NodeMask, Scene};
use osgish_intersect::internal::tiles::{Inliers, MissingTile};
use osgish_intersect::terrain::Terrain;
use osgish_intersect::{LocalUp, Query};
use osgish_manip::Pilot;

pub use census::Census;
pub use loader::Reads;

use crate::{Externals, ReadError, ReadOptions, Warning};
use cache::Cache;
use loader::Files;
use tile::Tile;

/// A scene whose [linked files](osgish_core::External) are read only when a question touches them,
/// and dropped, the least recently used first, when they outgrow its memory.
///
/// It answers from the finest level, whatever was asked before, with the bits that a full load
/// would give. Ask its [`terrain`](Self::terrain), or drive through it: it is a
/// [`SolidWorld`](osgish_manip::SolidWorld). To draw it, have it [`follow`](Self::follow) a camera.
///
/// ```no_run
/// use osgish_intersect::terrain::Position;
///
/// let city = osgish_io::Pager::open("city/root.osgb", 200 << 20)?;
/// for answer in city.terrain().heights(&[Position::from([310.0, -75.5])]) {
///     let height = answer.surface().map(|ground| ground.point().z);
///     println!("{height:?}, in doubt for want of {:?}", answer.missing());
/// }
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
#[doc(alias = "DatabasePager", alias = "DatabaseCacheReadCallback")]
pub struct Pager {
    scene: Scene,
    top: Arc<Tile>,
    sphere: Option<BoundingSphere>,
    bounds: Option<BoundingBox>,
    inliers: Option<Inliers>,
    mask: NodeMask,
    local_up: LocalUp,
    files: Files,
    cache: Cache,
    /// What probes have met since it was last taken.
    missing: Mutex<Option<MissingTile>>,
    /// How often it has followed a camera.
    frames: AtomicU64,
}

impl Pager {
    /// Reads the root file, and pages the rest within `memory` bytes.
    ///
    /// # Errors
    /// As [`read`](crate::read()).
    pub fn open(path: impl AsRef<Path>, memory: usize) -> Result<Self, ReadError> {
        let root = (ReadOptions::new().with_externals(Externals::None)).read(path)?;
        let pager = Self::new(root.scene, memory);
        lock(&pager.files.warnings).splice(..0, root.warnings);
        Ok(pager)
    }

    /// Pages the externals of a scene that are not loaded. The scene itself is not counted in `memory`.
    ///
    /// A file that has no declared bound is read now, to learn where it is.
    pub fn new(scene: Scene, memory: usize) -> Self {
        let files = Files::default();
        let top = Tile::top(scene.clone(), &files);
        let view = top.view();
        Self {
            scene,
            top: top.into(),
            sphere: view.scene.root_node().bounding_sphere(),
            bounds: view.scene.root_node().bounding_box(),
            inliers: placeholder::inliers(view.scene.root_node()),
            mask: NodeMask::ALL,
            local_up: LocalUp::default(),
            files,
            cache: Cache::new(memory),
            missing: Mutex::default(),
            frames: AtomicU64::default(),
        }
    }

    /// As [`Query::with_mask`]. A file that is masked off is not read.
    #[must_use]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        let mask = mask.into();
        Self { mask, ..self }
    }

    /// As [`Query::with_local_up`].
    #[must_use]
    pub fn with_local_up(self, local_up: LocalUp) -> Self {
        Self { local_up, ..self }
    }

    /// Takes a pilot's mask and local up, so as to be the world for its next event.
    pub fn obey(&mut self, pilot: &Pilot) {
        (self.mask, self.local_up) = (pilot.mask(), pilot.local_up());
    }

    /// Changes the bytes that the tiles and a batch may take together. The tiles that are being
    /// asked stay, however little that is.
    pub fn set_memory(&self, memory: usize) {
        self.cache.set_memory(memory);
    }

    /// The scene as it was given, with no file loaded.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The traversal mask.
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Heights, sight lines, profiles, viewsheds and the hits of segments.
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain::from_source(traversal::Paged(self))
    }

    /// A file that was [missing](osgish_intersect::terrain::Answer::missing) where a manipulator has probed
    /// since the last call.
    pub fn take_missing(&self) -> Option<PathBuf> {
        Some(lock(&self.missing).take()?.file.to_path_buf())
    }

    /// What was wrong with the files that it has read since the last call. Each file is told of once.
    pub fn take_warnings(&self) -> Vec<Warning> {
        let mut warnings = std::mem::take(&mut *lock(&self.files.warnings));
        warnings.sort_by(Warning::cmp_by_location);
        warnings
    }

    /// How much it has read so far.
    pub fn reads(&self) -> Reads {
        self.files.reads()
    }

    fn query<'a>(&self, scene: &'a Scene) -> Query<'a> {
        (Query::new(scene).with_mask(self.mask)).with_local_up(self.local_up)
    }
}

impl fmt::Debug for Pager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pager = f.debug_struct("Pager");
        pager.field("reads", &self.reads()).finish_non_exhaustive()
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no thread has panicked")
}
