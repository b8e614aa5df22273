//! Reads a pager's linked files, guards against cycles, and records the outcome of each read.
//!
//! A scene can link to other files. A *pager* loads those files on demand, and keeps them in a
//! cache.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use osgish_core::{NodeRef, Scene, Update};
use osgish_intersect::internal::tiles::TilePath;

use super::lock;
use super::movers::Movers;
use super::placeholder::Placeholder;
use crate::import::external_ref::{CYCLE_MESSAGE, ExternalRef, LoadMode};
use crate::{Place, SceneFile, Warning, limits, warning};

pub(super) const TOO_MANY_INSTANCES_MESSAGE: &str =
    "there are too many instances of the linked files";

/// Statistics on the linked files that a [`Pager`](super::Pager) has read.
///
/// The root file is not counted.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "PagerStatistics")]
#[non_exhaustive]
pub struct Reads {
    /// The number of distinct files that the pager has tried to read, including failures.
    pub files: usize,
    /// The total number of reads. A file that is evicted and read again counts again.
    pub total: usize,
    /// The highest number of reads of any one file.
    pub most: usize,
}

/// A hash of a file's real path. It is the same for all the file's names, and cheap to store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FileId(u64);

/// The chain of files that leads to a linked file. It starts at the root file and ends at the
/// *referrer*, which is the file that contains the link.
#[derive(Clone, Default)]
pub(super) struct Ancestors(Vec<FileId>);

/// A thread-safe reader of linked files. Its record of a file is kept even after the file is
/// evicted from the pager's cache.
#[derive(Default)]
pub(super) struct FileLoader {
    records: Mutex<HashMap<FileId, FileRecord>>,
    /// A hash for each loaded instance of a file. An instance is identified by its node path.
    instances: Mutex<HashSet<u64>>,
    /// The hash of every warning so far, so that a file's warnings are not repeated when the file
    /// is read again.
    reported_warnings: Mutex<HashSet<u64>>,
    /// The warnings that the user has not taken yet.
    pub(super) warnings: Mutex<Vec<Warning>>,
    /// The computed bounds of each file whose link does not declare a bound.
    pub(super) placeholders: Mutex<HashMap<FileId, Placeholder>>,
    /// Whether every linked file of the scene has been read at least once.
    pub(super) has_read_every_file: AtomicBool,
    /// See [`Self::take_found_vehicle`].
    has_found_vehicle: AtomicBool,
}

/// The outcome of the reads of one file.
#[derive(Clone, Copy, Default)]
struct FileRecord {
    read_count: usize,
    has_failed: bool,
    /// The file's number of nodes, if it is a leaf file: a file that links to no other scene file.
    leaf_node_count: Option<usize>,
    has_metadata: bool,
    moves: bool,
    is_too_large_to_embed: bool,
}

impl FileId {
    pub(super) fn from_path(file: &Path) -> Self {
        Self(hash(fs::canonicalize(file).as_deref().unwrap_or(file)))
    }
}

impl FileLoader {
    /// Returns the ancestors of a linked file, given the ancestors of its referrer.
    ///
    /// Warns and returns `None` if the file is its own ancestor, or is nested too deeply.
    pub(super) fn checked_ancestors(
        &self,
        referrer_ancestors: &Ancestors,
        reference: &ExternalRef,
    ) -> Option<Ancestors> {
        let referrer = FileId::from_path(reference.referrer());
        let ancestors: Vec<FileId> = referrer_ancestors
            .0
            .iter()
            .copied()
            .chain([referrer])
            .collect();
        if ancestors.contains(&FileId::from_path(&reference.file)) {
            self.warn_skipped(reference, CYCLE_MESSAGE);
            return None;
        }
        if ancestors.len() > limits::MAX_FILE_DEPTH {
            let cause = format!(
                "it is nested more than {} files deep",
                limits::MAX_FILE_DEPTH
            );
            self.warn_skipped(reference, &cause);
            return None;
        }
        Some(Ancestors(ancestors))
    }

    /// Counts an instance of a file. Warns and returns `false` if there are too many instances.
    ///
    /// The limit is needed because the number of instances can grow exponentially, for example if
    /// each file in a chain links to the next file twice.
    pub(super) fn try_add_instance(&self, reference: &ExternalRef, path: &TilePath) -> bool {
        let max_instances = limits::MAX_INSTANCES_PER_FILE * (lock(&self.records).len() + 1);
        let instance = hash(path);
        let mut instances = lock(&self.instances);
        if instances.len() >= max_instances && !instances.contains(&instance) {
            self.warn_skipped(reference, TOO_MANY_INSTANCES_MESSAGE);
            return false;
        }
        instances.insert(instance);
        true
    }

    /// Reads a linked file, and leaves its external nodes unloaded.
    ///
    /// Warns and returns `None` if the read fails. A file that has failed is never read again.
    pub(super) fn read(&self, reference: &ExternalRef) -> Option<Scene> {
        let id = FileId::from_path(&reference.file);
        if self.record(id).has_failed {
            return None;
        }
        match reference.read_as_scene() {
            Ok(SceneFile { scene, warnings }) => {
                let was_known_to_move = self.record(id).moves;
                self.record_read(id, Some(&scene));
                if reference.load_mode == LoadMode::Immediate
                    && self.record(id).moves
                    && !was_known_to_move
                {
                    self.has_found_vehicle.store(true, Relaxed);
                }
                self.warn(warnings);
                Some(scene)
            }
            Err(error) => {
                self.record_read(id, None);
                self.warn([reference.skipped_warning(error.in_file(&reference.file))]);
                None
            }
        }
    }

    /// Returns a file's node count, if the file has been read and links to no other scene file.
    pub(super) fn leaf_node_count(&self, id: FileId) -> Option<usize> {
        self.record(id).leaf_node_count
    }

    /// Returns whether a file has been read, and has neither metadata nor links to other files.
    pub(super) fn is_leaf_without_metadata(&self, id: FileId) -> bool {
        let record = self.record(id);
        record.leaf_node_count.is_some() && !record.has_metadata
    }

    pub(super) fn may_any_file_have_metadata(&self) -> bool {
        !self.has_read_every_file.load(Relaxed)
            || lock(&self.records)
                .values()
                .any(|record| record.has_metadata)
    }

    /// Returns whether a file has been read, and has motion of its own.
    pub(super) fn is_known_to_move(&self, reference: &ExternalRef) -> bool {
        self.record(FileId::from_path(&reference.file)).moves
    }

    /// Returns whether a moving file has failed to fit in the root tile.
    pub(super) fn is_too_large_to_embed(&self, reference: &ExternalRef) -> bool {
        let id = FileId::from_path(&reference.file);
        self.record(id).is_too_large_to_embed
    }

    /// Warns that a moving file does not fit in the root tile, and remembers not to try it again.
    pub(super) fn record_too_large_to_embed(&self, reference: &ExternalRef) {
        let id = FileId::from_path(&reference.file);
        lock(&self.records)
            .entry(id)
            .or_default()
            .is_too_large_to_embed = true;
        let message = "this moving file does not fit in the memory for such files, so it may not \
                       carry or push a walker";
        self.warn([Warning::new(&reference.file, Place::File, message)]);
    }

    /// Returns whether a file that OSG would load at once has turned out to move, since the last
    /// call.
    pub(super) fn take_found_vehicle(&self) -> bool {
        self.has_found_vehicle.swap(false, Relaxed)
    }

    /// Poses a scene at a time, and turns a callback's error into a warning.
    pub(super) fn pose(&self, scene: &mut Scene, time: f64) {
        if let Err(error) = scene.accept_mut(&mut Update::at(time)) {
            let message = format!("an update callback failed: {error}");
            self.warn([Warning::new(Path::new("the scene"), Place::File, &message)]);
        }
    }

    /// Adds the warnings that have not been reported before.
    pub(super) fn warn(&self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if lock(&self.reported_warnings).insert(hash(warning.to_string())) {
                warning::merge(&mut lock(&self.warnings), warning);
            }
        }
    }

    pub(super) fn reads(&self) -> Reads {
        let records = lock(&self.records);
        let read_counts = records.values().map(|record| record.read_count);
        Reads {
            files: records.len(),
            total: read_counts.clone().sum(),
            most: read_counts.max().unwrap_or(0),
        }
    }

    fn record(&self, id: FileId) -> FileRecord {
        lock(&self.records).get(&id).copied().unwrap_or_default()
    }

    /// Records one read of a file. `scene` is `None` if the read failed.
    fn record_read(&self, id: FileId, scene: Option<&Scene>) {
        let is_leaf = |scene: &Scene| !scene.root_node().descendants().any(NodeRef::is_unloaded);
        let leaf_node_count = scene.filter(|scene| is_leaf(scene)).map(Scene::node_count);
        let mut nodes = scene
            .into_iter()
            .flat_map(|scene| scene.root_node().descendants());
        let has_metadata = nodes.any(|node| !node.metadata().is_empty());
        let moves = scene.is_some_and(|scene| !Movers::find(scene).is_empty());

        let mut records = lock(&self.records);
        let record = records.entry(id).or_default();
        record.read_count += 1;
        record.has_failed = scene.is_none();
        record.leaf_node_count = leaf_node_count;
        record.has_metadata = has_metadata;
        record.moves = moves;
    }

    pub(super) fn warn_skipped(&self, reference: &ExternalRef, cause: &str) {
        let cause = format!("{}: {cause}", reference.file.display());
        self.warn([reference.skipped_warning(cause)]);
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
