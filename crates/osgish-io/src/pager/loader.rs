//! Reads linked files, and remembers what came of each.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;
use std::sync::Mutex;
use std::{fs, iter};

use osgish_core::Scene;
use osgish_intersect::internal::tiles::TilePath;

use super::lock;
use super::placeholder::Outline;
use crate::import::external_ref::{CYCLE_MESSAGE, ExternalRef};
use crate::{SceneFile, Warning, limits, warning};

/// How much a [`Pager`](super::Pager) has read, apart from its root.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reads {
    /// How many different files.
    pub files: usize,
    /// How many times a file was read.
    pub total: usize,
    /// The most times that any one was.
    pub most: usize,
}

/// The same by whatever name a file is reached, and far smaller than any of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FileId(u64);

/// The files above one.
#[derive(Clone, Default)]
pub(super) struct Lineage(Vec<FileId>);

#[derive(Default)]
pub(super) struct Files {
    records: Mutex<HashMap<FileId, Record>>,
    /// The hashes of the places that files have been put in.
    instances: Mutex<HashSet<u64>>,
    /// The hashes of the warnings so far, since a tile that is read again gives them again.
    said: Mutex<HashSet<u64>>,
    pub(super) warnings: Mutex<Vec<Warning>>,
    pub(super) outlines: Mutex<HashMap<FileId, Outline>>,
}

#[derive(Clone, Copy, Default)]
struct Record {
    reads: usize,
    has_failed: bool,
    /// How many nodes it has, if it names no other file.
    leaf_nodes: Option<usize>,
}

impl FileId {
    pub(super) fn of(file: &Path) -> Self {
        Self(hash(fs::canonicalize(file).as_deref().unwrap_or(file)))
    }
}

impl Files {
    /// The lineage of what a link leads to, unless that would go on for ever.
    pub(super) fn descend(&self, above: &Lineage, link: &ExternalRef) -> Option<Lineage> {
        let files = Vec::from_iter(above.0.iter().copied().chain([FileId::of(link.referrer())]));
        let cause = if files.contains(&FileId::of(&link.file)) {
            CYCLE_MESSAGE.into()
        } else if files.len() > limits::MAX_FILE_DEPTH {
            format!("it is more than {} files deep", limits::MAX_FILE_DEPTH)
        } else {
            return Some(Lineage(files));
        };
        self.refuse(link, &cause)
    }

    /// Counts a place for a file. A few files that name each other twice make more than can be read.
    pub(super) fn place(&self, link: &ExternalRef, label: &TilePath) -> Option<()> {
        let most = limits::MAX_INSTANCES_PER_FILE * (lock(&self.records).len() + 1);
        let (mut instances, instance) = (lock(&self.instances), hash(label));
        if instances.len() >= most && !instances.contains(&instance) {
            return self.refuse(link, "there are too many instances of the linked files");
        }
        instances.insert(instance);
        Some(())
    }

    /// The file's own scene. One that fails is warned of, and not tried again.
    pub(super) fn read(&self, link: &ExternalRef) -> Option<Scene> {
        let id = FileId::of(&link.file);
        if self.record(id).has_failed {
            return None;
        }
        let read = link.read_as_scene();
        let is_leaf = |scene: &&Scene| !scene.root_node().descendants().any(|it| it.is_unloaded());
        let leaf = read.as_ref().ok().map(|it| &it.scene).filter(is_leaf);
        let leaf_nodes = leaf.map(Scene::node_count);
        let mut records = lock(&self.records);
        let record = records.entry(id).or_default();
        *record = Record {
            reads: record.reads + 1,
            has_failed: read.is_err(),
            leaf_nodes,
        };
        drop(records);
        match read {
            Ok(SceneFile { scene, warnings }) => {
                self.warn(warnings);
                Some(scene)
            }
            Err(fault) => {
                self.warn([link.skipped_warning(fault.in_file(&link.file))]);
                None
            }
        }
    }

    pub(super) fn leaf_nodes(&self, id: FileId) -> Option<usize> {
        self.record(id).leaf_nodes
    }

    pub(super) fn warn(&self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if lock(&self.said).insert(hash(warning.to_string())) {
                warning::merge(&mut lock(&self.warnings), warning);
            }
        }
    }

    pub(super) fn reads(&self) -> Reads {
        let records = lock(&self.records);
        let reads = records.values().map(|record| record.reads);
        Reads {
            files: records.len(),
            total: reads.clone().sum(),
            most: reads.max().unwrap_or(0),
        }
    }

    fn record(&self, id: FileId) -> Record {
        lock(&self.records).get(&id).copied().unwrap_or_default()
    }

    fn refuse<T>(&self, link: &ExternalRef, cause: &str) -> Option<T> {
        let cause = format_args!("{}: {cause}", link.file.display());
        self.warn(iter::once(link.skipped_warning(cause)));
        None
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
