//! The scene of a command: all in memory, or paged if it names other files.

use osgish::io::{Pager, Warning};
use osgish::render::Renderer;
use osgish::terrain::Terrain;
use osgish::{CollisionWorld, LocalUp, NodeMask, Pilot, Query, Scene};

use crate::args::CommonFlags;
use crate::terminal;
use crate::timing::{Timing, timed};

pub(crate) struct World {
    storage: SceneStorage,
    mask: NodeMask,
    local_up: LocalUp,
    /// Those of reading the root file, which have been said.
    pub(crate) warnings: Vec<Warning>,
}

enum SceneStorage {
    Loaded(Scene),
    Paged { pager: Box<Pager>, memory: usize },
}

impl World {
    pub(crate) fn new(
        scene: Scene,
        warnings: Vec<Warning>,
        flags: &CommonFlags,
        local_up: LocalUp,
    ) -> Self {
        let mask = flags.mask;
        let storage = match has_unloaded_files(&scene).then(|| flags.memory()).flatten() {
            None => SceneStorage::Loaded(scene),
            Some(memory) => {
                let _progress = terminal::progress("reading", None);
                let pager = Pager::new(scene, memory).with_mask(mask);
                let pager = Box::new(pager.with_local_up(local_up));
                SceneStorage::Paged { pager, memory }
            }
        };
        Self {
            storage,
            mask,
            local_up,
            warnings,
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

    /// Takes a pilot's mask and local up.
    pub(crate) fn sync_with(&mut self, pilot: &Pilot) {
        (self.mask, self.local_up) = (pilot.mask(), pilot.local_up());
        self.pager_mut().into_iter().for_each(|it| it.obey(pilot));
    }

    /// As a manipulator meets it.
    pub(crate) fn with_collision_world<T>(
        &self,
        borrower: impl FnOnce(&dyn CollisionWorld) -> T,
    ) -> T {
        match self.pager() {
            Some(pager) => borrower(pager),
            None => borrower(&self.query()),
        }
    }

    pub(crate) fn renderer(&self) -> Renderer<'_> {
        let loaded = || Renderer::new(self.scene());
        self.pager()
            .map_or_else(loaded, Renderer::paged)
            .with_mask(self.mask)
    }

    /// Of what is loaded.
    pub(crate) fn query(&self) -> Query<'_> {
        Query::new(self.scene())
            .with_mask(self.mask)
            .with_local_up(self.local_up)
    }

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

    /// Whether an answer could lack a file.
    pub(crate) fn has_unloaded_files(&self) -> bool {
        has_unloaded_files(self.scene())
    }

    /// Builds the trees now, for `--timing`. A pager has none before it is asked.
    pub(crate) fn prepare(&self, timing: &mut Timing) {
        if let SceneStorage::Loaded(_) = self.storage {
            timed(&mut timing.build, || self.query().prepare());
        }
    }

    pub(crate) fn report_timing(&self, timing: &Timing) {
        // The figures are the last line.
        self.print_new_warnings();
        timing.report(self.pager().map(Pager::reads));
    }

    /// What a pager may take.
    pub(crate) fn memory(&self) -> Option<usize> {
        match self.storage {
            SceneStorage::Loaded(_) => None,
            SceneStorage::Paged { memory, .. } => Some(memory),
        }
    }

    /// Says and returns what a pager has found wrong since the last call.
    pub(crate) fn print_new_warnings(&self) -> Vec<Warning> {
        let new = self.pager().map(Pager::take_warnings).unwrap_or_default();
        terminal::print_warnings(&new);
        new
    }
}

/// So that a run that fails says them too.
impl Drop for World {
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
