//! Undo logs, which tell where a geometry's vertices were before its latest edits.
//!
//! A clone of the geometry would tell that too, but would make the next edit copy the whole mesh.
//! A log costs only what the edits touch.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use nalgebra::Point3;

use super::{Geometry, Indices, Mesh, Vertices, sorted_set};

/// The key to one undo log. A geometry keeps the log only while the key or a clone of it exists.
#[derive(Clone, Debug, Default)]
pub(crate) struct UndoKey(Arc<()>);

/// The positions that a geometry's vertices had when the log was started.
#[derive(Clone, Debug, Default)]
pub(crate) struct UndoLog {
    key: Weak<()>,
    /// The vertices that were moved individually.
    moved: HashMap<u32, Point3<f64>>,
    /// All the other vertices, once the whole array has been replaced.
    others: Option<Vertices>,
}

impl UndoLog {
    /// Returns a vertex's old position, or `None` if it has not moved.
    pub(crate) fn vertex(&self, index: u32) -> Option<Point3<f64>> {
        let moved = self.moved.get(&index).copied();
        moved.or_else(|| Some(self.others.as_ref()?.get(index as usize)))
    }

    /// Returns the vertices that have moved, or `None` if any of them may have.
    pub(crate) fn moved_vertices(&self) -> Option<Vec<u32>> {
        let is_local = self.others.is_none();
        is_local.then(|| sorted_set(self.moved.keys().copied()))
    }
}

impl Geometry {
    /// Starts to log the edits of this geometry. Its present clones are not affected.
    pub(crate) fn start_undo_log(&mut self) -> UndoKey {
        let key = UndoKey::default();
        let logs = &mut Arc::make_mut(&mut self.0).undo_logs;
        logs.retain(|log| log.key.strong_count() > 0);
        logs.push(UndoLog {
            key: Arc::downgrade(&key.0),
            ..UndoLog::default()
        });
        key
    }

    /// Returns the log that a key opens, or `None` if the key is for another geometry.
    pub(crate) fn undo_log(&self, key: &UndoKey) -> Option<&UndoLog> {
        let mut logs = self.0.undo_logs.iter();
        logs.find(|log| log.key.as_ptr() == Arc::as_ptr(&key.0))
    }

    /// Returns a log that holds every vertex, and so needs no geometry. The vertices are those from
    /// the start of `log`, or else the present ones.
    pub(crate) fn complete_undo_log(&self, log: Option<&UndoLog>) -> UndoLog {
        let mut log = log.cloned().unwrap_or_default();
        log.others.get_or_insert_with(|| self.0.vertices.clone());
        log
    }

    /// Returns whether two geometries are copies of one mesh, whose vertices may have moved since.
    pub(crate) fn shares_topology(&self, other: &Self) -> bool {
        let shares_indices = match (&self.0.primitives.corners, &other.0.primitives.corners) {
            (Indices::Short(a), Indices::Short(b)) => Arc::ptr_eq(a, b),
            (Indices::Long(a), Indices::Long(b)) => Arc::ptr_eq(a, b),
            (Indices::Grid(a), Indices::Grid(b)) => Arc::ptr_eq(a, b),
            _ => false,
        };
        shares_indices && self.0.vertices.len() == other.0.vertices.len()
    }
}

impl Mesh {
    /// Logs the vertices that are about to move. `None` stands for all of them.
    pub(super) fn log_vertices(&mut self, indices: Option<&[u32]>) {
        self.undo_logs.retain(|log| log.key.strong_count() > 0);
        for log in self.undo_logs.iter_mut().filter(|log| log.others.is_none()) {
            let Some(indices) = indices else {
                log.others = Some(self.vertices.clone());
                continue;
            };
            for &index in indices {
                let position = self.vertices.get(index as usize);
                log.moved.entry(index).or_insert(position);
            }
        }
    }
}
