//! Out-of-core paging: queries on a scene whose linked files do not all fit in memory.
//!
//! A *linked file* is a file that an `External` node refers to. A *tile* is one instance of a
//! linked file, loaded as a separate scene in world coordinates. The tiles form a tree, whose root
//! is the scene that the pager was given.
//!
//! - `loader.rs` reads files, and `tile.rs` turns a file into a tile.
//! - `content.rs` holds a tile's scene, and a BVH over its links to other files.
//! - `embed.rs` loads the files that cannot be tiles into the scene that links to them.
//! - `placeholder.rs` represents each linked file in a tile by that file's bounds alone.
//! - `cache.rs` keeps the tiles in an LRU cache, using the size estimates of `size.rs`.
//! - `traversal.rs` runs a batch of queries through the tree of tiles. Terrain queries,
//!   `probe.rs` (collisions) and `census.rs` (statistics) all use this traversal.
//! - `time.rs` poses the tiles at a time, and `movers.rs` finds the nodes that this can change.
//! - `solid.rs` lets a walker ride what moves.
//! - `bounds.rs` and `metadata.rs` describe the whole scene.
//! - `whole.rs` loads every file at once, for the queries that cannot use tiles.
//! - `follow.rs` does the paging for rendering. It loads files into the caller's scene and uses no
//!   tiles.

mod bounds;
mod cache;
mod census;
mod content;
mod embed;
mod follow;
mod loader;
mod metadata;
mod movers;
mod placeholder;
mod probe;
mod size;
mod solid;
mod tile;
mod time;
mod traversal;
mod whole;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};

use osgish_core::{BoundingSphere, NodeMask, Scene};
use osgish_intersect::internal::tiles::{MissingTile, TilePath};
use osgish_intersect::terrain::Terrain;
use osgish_intersect::{LocalUp, Query};
use osgish_manip::Pilot;

pub use census::Census;
pub use loader::Reads;
pub use whole::{MissingFiles, load_within};

use crate::{Externals, ReadError, ReadOptions, Warning};
use bounds::{BoundsCache, SceneBounds};
use cache::TileCache;
use content::TileContent;
use loader::{Ancestors, FileLoader};
use tile::{Moment, Tile};
use traversal::PagedTiles;

/// The total size of the [vehicles](embed::embed_moving_files) that the root tile may hold. It is
/// not a share of the budget, so that a walker moves in the same way whatever the budget is.
const MAX_VEHICLE_BYTES: usize = 32 << 20;

/// A scene that loads its [linked files](osgish_core::External) on demand, within a memory budget.
///
/// A file is read when a query first touches its bounds. When the loaded files exceed the budget,
/// the least recently used files are evicted.
///
/// Queries always use the finest level of detail. Their results do not depend on earlier queries,
/// and are bit for bit the same as on the fully loaded scene.
///
/// Use [`terrain`](Self::terrain) for queries. A pager is also a
/// [`SolidWorld`](osgish_manip::SolidWorld), so a manipulator can drive through it. To render the
/// scene, use [`follow`](Self::follow). To animate it, use [`set_time`](Self::set_time).
///
/// ```no_run
/// use osgish_intersect::terrain::Position;
///
/// let city = osgish_io::Pager::open("city/root.osgb", 200 << 20)?;
/// for answer in city.terrain().heights(&[Position::from([310.0, -75.5])]) {
///     let height = answer.surface().map(|ground| ground.point().z);
///     println!("height: {height:?}, missing file: {:?}", answer.missing());
/// }
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
#[doc(alias = "DatabasePager", alias = "DatabaseCacheReadCallback")]
pub struct Pager {
    scene: Scene,
    /// The root tile's content as of the latest pose. Its scene keeps its history of motion, even
    /// if a query gives the tile new content because a file is missing.
    root: Arc<TileContent>,
    root_tile: Tile,
    bounds: BoundsCache,
    /// The latest call to [`Self::set_time`].
    moment: Option<Moment>,
    /// The unused part of [`MAX_VEHICLE_BYTES`].
    vehicle_bytes: usize,
    mask: NodeMask,
    local_up: LocalUp,
    loader: FileLoader,
    cache: TileCache,
    /// The first file that a collision query needed but could not load, since the last call to
    /// [`Self::take_missing`].
    missing: Mutex<Option<MissingTile>>,
    /// The number of calls to [`Self::follow`] so far.
    frame_count: AtomicU64,
}

impl Pager {
    /// Reads a scene's root file, and returns a pager with a budget of `memory` bytes.
    ///
    /// # Errors
    /// In the same cases as [`read`](crate::read()).
    pub fn open(path: impl AsRef<Path>, memory: usize) -> Result<Self, ReadError> {
        let options = ReadOptions::new().with_externals(Externals::None);
        let root_file = options.read(path)?;
        let pager = Self::new(root_file.scene, memory);
        lock(&pager.loader.warnings).splice(..0, root_file.warnings);
        Ok(pager)
    }

    /// Returns a pager that loads a scene's linked files on demand, with a budget of `memory`
    /// bytes.
    ///
    /// The scene itself does not count towards the budget. If an external node declares no bound,
    /// its file is read immediately to compute the bounds.
    pub fn new(scene: Scene, memory: usize) -> Self {
        let loader = FileLoader::default();
        let mut root_scene = scene.clone();
        embed::prepare(&mut root_scene, &Ancestors::default(), &loader);
        let root = Arc::new(TileContent::new(root_scene, &TilePath::default()));
        Self {
            scene,
            root_tile: Tile::root(root.clone()),
            bounds: BoundsCache::new(&root.scene),
            root,
            moment: None,
            vehicle_bytes: MAX_VEHICLE_BYTES,
            mask: NodeMask::ALL,
            local_up: LocalUp::default(),
            loader,
            cache: TileCache::new(memory),
            missing: Mutex::default(),
            frame_count: AtomicU64::default(),
        }
    }

    /// Sets the traversal mask, as [`Query::with_mask`] does. Queries do not read masked-out files.
    #[must_use]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        let mask = mask.into();
        Self { mask, ..self }
    }

    /// Sets how the up direction is determined, as [`Query::with_local_up`] does.
    #[must_use]
    pub fn with_local_up(self, local_up: LocalUp) -> Self {
        Self { local_up, ..self }
    }

    /// Copies the traversal mask and the [local up](Self::local_up) setting from a [`Pilot`], the
    /// camera controller.
    ///
    /// Call this before the pilot handles an event with this pager as its collision world.
    #[doc(alias = "sync_with")]
    pub fn obey(&mut self, pilot: &Pilot) {
        self.mask = pilot.mask();
        self.local_up = pilot.local_up();
    }

    /// Sets the memory budget in bytes, which covers the loaded files and the running queries.
    ///
    /// A file that a query is using is never evicted, however small the budget is.
    pub fn set_memory(&self, memory: usize) {
        self.cache.set_budget(memory);
    }

    /// Returns the scene that the pager was created with, posed at the pager's
    /// [time](Self::set_time). The pager loads no files into it.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Returns the traversal mask.
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Returns how the up direction is determined.
    pub fn local_up(&self) -> LocalUp {
        self.local_up
    }

    /// Returns the entry point for terrain queries: heights, sight lines, profiles, viewsheds and
    /// segment hits.
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain::from_source(PagedTiles(self))
    }

    /// Returns the first [missing](osgish_intersect::terrain::Answer::missing) file that a
    /// manipulator's collision queries have needed since the last call to this method.
    pub fn take_missing(&self) -> Option<PathBuf> {
        let missing = lock(&self.missing).take()?;
        Some(missing.file.to_path_buf())
    }

    /// Returns the warnings from the files that were read since the last call.
    ///
    /// Each warning is reported once, even if its file is evicted and read again.
    pub fn take_warnings(&self) -> Vec<Warning> {
        let mut warnings = std::mem::take(&mut *lock(&self.loader.warnings));
        warnings.sort_by(Warning::cmp_by_location);
        warnings
    }

    /// Returns statistics on the files that the pager has read so far.
    pub fn reads(&self) -> Reads {
        self.loader.reads()
    }

    /// Returns the bounding sphere of the whole scene, including the linked files.
    fn sphere(&self) -> Option<BoundingSphere> {
        self.root.scene.root_node().bounding_sphere()
    }

    fn bounds(&self) -> SceneBounds {
        self.bounds.get(&self.root.scene)
    }

    /// Returns a query on `scene` with the pager's mask and local up.
    fn query<'a>(&self, scene: &'a Scene) -> Query<'a> {
        Query::new(scene)
            .with_mask(self.mask)
            .with_local_up(self.local_up)
    }
}

impl fmt::Debug for Pager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pager")
            .field("reads", &self.reads())
            .finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex
        .lock()
        .expect("no thread has panicked while holding one of the pager's locks")
}
