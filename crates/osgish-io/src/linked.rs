//! The files that a file names.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::{fs, mem};

use osgish_core::NodeId;

use crate::error::Result;
use crate::import::Import;
use crate::locate::{is_absolute, last_part};
use crate::scene_file::{Externals, read_root};
use crate::source::open_regular;
use crate::{Place, warning};

/// When OSG would read a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Need {
    #[default]
    Immediate,
    OnDemand,
}

pub(crate) struct Link {
    pub(crate) file: PathBuf,
    pub(crate) vertical_scale: f64,
    need: Need,
    named_in: (PathBuf, Place),
}

impl Link {
    /// A stored `folder` is often that of another machine, so the naming file's own comes first.
    pub(crate) fn new(
        import: &mut Import,
        folder: &str,
        name: &str,
        need: Need,
        place: Place,
    ) -> Self {
        let other = match folder {
            _ if is_absolute(name) => last_part(name).into(),
            "" => name.into(),
            folder => format!("{folder}/{name}"),
        };
        let file = import.locator.locate(&import.file, &[name, &other]);
        Self::to(file, need, place, import)
    }

    pub(crate) fn to(file: PathBuf, need: Need, place: Place, import: &Import) -> Self {
        Self {
            file,
            vertical_scale: import.vertical_scale,
            need,
            named_in: (import.file.clone(), place),
        }
    }
}

impl Import {
    /// Loads the external nodes that are wanted, and theirs in turn. A file that is named
    /// several times is read once, and shared.
    pub(crate) fn load_externals(&mut self, root: NodeId, wanted: Externals) {
        let mut roots =
            HashMap::<_, _>::from_iter(fs::canonicalize(&self.file).map(|file| (file, Ok(root))));
        let mut queue = VecDeque::from(mem::take(&mut self.links));
        while let Some((external, link)) = queue.pop_front() {
            match (wanted, link.need) {
                (Externals::All, _) | (Externals::Immediate, Need::Immediate) => {}
                _ => continue,
            }
            let identity = fs::canonicalize(&link.file).unwrap_or_else(|_| link.file.clone());
            let outcome = match roots.entry(identity) {
                Entry::Occupied(known) => known.get().clone().and_then(|root| {
                    let cycle = |_| format!("{}: it would contain itself", link.file.display());
                    self.scene.link(external, root).map_err(cycle)
                }),
                Entry::Vacant(new) => {
                    let root = self.load(external, &link, &mut queue);
                    let root = root.map_err(|fault| fault.in_file(&link.file).to_string());
                    new.insert(root).clone().map(drop)
                }
            };
            let Err(cause) = outcome else { continue };
            let (file, place) = link.named_in;
            warning::note(
                &mut self.warnings,
                &file,
                place,
                &format!("a linked file is left out: {cause}"),
            );
        }
    }

    /// Reads into a scene apart, so that a damaged file leaves nothing behind.
    fn load(
        &mut self,
        external: NodeId,
        link: &Link,
        queue: &mut VecDeque<(NodeId, Link)>,
    ) -> Result<NodeId> {
        let source = open_regular(&link.file)?;
        (self.file, self.vertical_scale) = (link.file.clone(), link.vertical_scale);
        let whole = mem::take(&mut self.scene);
        let root = read_root(source, None, self);
        let (part, links) = (
            mem::replace(&mut self.scene, whole),
            mem::take(&mut self.links),
        );
        let copies = part
            .node(root?)
            .and_then(|root| self.scene.graft(external, root));
        let copies = copies.expect("an external node can hold any other");
        queue.extend(
            links
                .into_iter()
                .filter_map(|(node, link)| Some((copies.of(node)?, link))),
        );
        Ok(copies.top())
    }
}
