//! Gives the subcommands one interface to a scene, whether it is entirely in memory or *paged* (its
//! linked files are loaded on demand).

use std::sync::OnceLock;

use osgish::io::{Pager, Warning};
use osgish::render::Renderer;
use osgish::terrain::Terrain;
use osgish::{CollisionWorld, LocalUp, NodeMask, Pilot, Query, Scene, Update};
use osgish_io::internal::MissingFiles;

use crate::error::Result;
use crate::terminal;
use crate::timing::{Timing, timed};

/// A command's scene, with the traversal mask and the up direction for queries against it.
pub(crate) struct World {
    storage: SceneStorage,
    mask: NodeMask,
    local_up: LocalUp,
    /// The warnings from reading the root file. They have already been printed.
    pub(crate) warnings: Vec<Warning>,
    missing_files: OnceLock<MissingFiles>,
}

enum SceneStorage {
    Loaded(Box<Scene>),
    Paged {
        pager: Box<Pager>,
        /// The memory budget in bytes. It covers both the loaded files and the current batch of
        /// queries.
        budget: usize,
    },
}

impl World {
    /// Wraps a scene. A scene that links to unloaded files is paged, if there is a `budget` for it.
    pub(crate) fn new(
        scene: Scene,
        warnings: Vec<Warning>,
        mask: NodeMask,
        budget: Option<usize>,
        local_up: LocalUp,
    ) -> Self {
        let storage = match budget.filter(|_| has_unloaded_files(&scene)) {
            None => SceneStorage::Loaded(Box::new(scene)),
            Some(budget) => {
                let _progress = terminal::progress("reading", None);
                let pager = Pager::new(scene, budget)
                    .with_mask(mask)
                    .with_local_up(local_up);
                SceneStorage::Paged {
                    pager: Box::new(pager),
                    budget,
                }
            }
        };
        Self {
            storage,
            mask,
            local_up,
            warnings,
            missing_files: OnceLock::new(),
        }
    }

    pub(crate) fn pager(&self) -> Option<&Pager> {
        match &self.storage {
            SceneStorage::Loaded(_) => None,
            SceneStorage::Paged { pager, .. } => Some(pager),
        }
    }

    pub(crate) fn pager_mut(&mut self) -> Option<&mut Pager> {
        match &mut self.storage {
            SceneStorage::Loaded(_) => None,
            SceneStorage::Paged { pager, .. } => Some(pager),
        }
    }

    /// Poses the scene at a time in seconds.
    pub(crate) fn set_time(&mut self, time: f64) -> Result<()> {
        match &mut self.storage {
            SceneStorage::Loaded(scene) => scene.accept_mut(&mut Update::at(time))?,
            SceneStorage::Paged { pager, .. } => pager.set_time(time),
        }
        Ok(())
    }

    /// Copies the traversal mask and the up direction from the camera's [`Pilot`]. Input events can
    /// change both while `osgish drive` or `osgish view` runs.
    pub(crate) fn sync_with(&mut self, pilot: &Pilot) {
        self.mask = pilot.mask();
        self.local_up = pilot.local_up();
        if let Some(pager) = self.pager_mut() {
            pager.obey(pilot);
        }
    }

    /// Calls `work` with the scene as a [`CollisionWorld`], which is what a manipulator queries.
    pub(crate) fn with_collision_world<T>(&self, work: impl FnOnce(&dyn CollisionWorld) -> T) -> T {
        match self.pager() {
            Some(pager) => work(pager),
            None => work(&self.query()),
        }
    }

    pub(crate) fn renderer(&self) -> Renderer<'_> {
        let renderer = match self.pager() {
            Some(pager) => Renderer::paged(pager),
            None => Renderer::new(self.scene()),
        };
        renderer.with_mask(self.mask)
    }

    /// Returns a query against [`scene`](Self::scene). The query does not load paged files.
    pub(crate) fn query(&self) -> Query<'_> {
        Query::new(self.scene())
            .with_mask(self.mask)
            .with_local_up(self.local_up)
    }

    /// Returns the scene, or only the root file's contents if the scene is paged.
    pub(crate) fn scene(&self) -> &Scene {
        match &self.storage {
            SceneStorage::Loaded(scene) => scene,
            SceneStorage::Paged { pager, .. } => pager.scene(),
        }
    }

    pub(crate) fn terrain(&self) -> Terrain<'_> {
        self.pager()
            .map_or_else(|| self.query().terrain(), Pager::terrain)
    }

    /// Returns whether the scene links to unloaded files. If so, a table of results needs the
    /// `missing` column, which names any file that a query needed but could not load.
    pub(crate) fn has_unloaded_files(&self) -> bool {
        has_unloaded_files(self.scene())
    }

    /// Returns whether the scene links to other files, whether or not they are loaded.
    pub(crate) fn has_linked_files(&self) -> bool {
        let mut nodes = self.scene().root_node().descendants();
        nodes.any(|node| node.external().is_some())
    }

    /// Returns the unloaded files that [`query`](Self::query) could reach, at the scene's pose when
    /// this method is first called.
    pub(crate) fn missing_files(&self) -> &MissingFiles {
        self.missing_files
            .get_or_init(|| MissingFiles::new(&self.query()))
    }

    /// Builds every BVH in advance, so that `--timing` can report the time separately.
    ///
    /// This does nothing for a paged scene, whose files are loaded only when a query reaches them.
    pub(crate) fn build_bvhs(&self, timing: &mut Timing) {
        if let SceneStorage::Loaded(_) = self.storage {
            timed(&mut timing.build, || self.query().prepare());
        }
    }

    /// Prints the `--timing` line.
    pub(crate) fn report_timing(&self, timing: &Timing) {
        // Print the pending warnings first, so that the timing line is the last line.
        self.print_new_warnings();
        timing.report(self.pager().map(Pager::reads));
    }

    /// Returns the memory budget in bytes, or `None` if the scene is not paged.
    pub(crate) fn memory_budget(&self) -> Option<usize> {
        match self.storage {
            SceneStorage::Loaded(_) => None,
            SceneStorage::Paged { budget, .. } => Some(budget),
        }
    }

    /// Prints and returns the warnings that the pager has produced since the previous call.
    pub(crate) fn print_new_warnings(&self) -> Vec<Warning> {
        let warnings = self.pager().map(Pager::take_warnings).unwrap_or_default();
        terminal::print_warnings(&warnings);
        warnings
    }
}

impl Drop for World {
    /// Prints the pager's remaining warnings, so that they appear even if the run fails.
    fn drop(&mut self) {
        self.print_new_warnings();
    }
}

fn has_unloaded_files(scene: &Scene) -> bool {
    scene
        .root_node()
        .descendants()
        .any(|node| node.is_unloaded())
}
