//! Converts metadata to `extras` once, however many instances have it, and limits the copies.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use osgish_core::NodeRef;
use serde_json::Value;

use crate::export::Export;
use crate::files::too_large_io_error;
use crate::formats::gltf::extras::extras_of;

/// The maximum total size of the second and later copies of `extras` in a file. Each instance of a
/// shared node needs a copy, so a small scene could otherwise exhaust the memory.
const MAX_REPEATED_BYTES: usize = 512 << 20;

/// The `extras` of any number of nodes.
pub(super) struct Extras {
    pub(super) json: Value,
    /// The serialised form of `json`.
    pub(super) text: Rc<str>,
    is_written: Cell<bool>,
}

/// The `extras` that have been converted for a file. Equal ones have the same address.
#[derive(Default)]
pub(super) struct ExtrasCache {
    /// The key is the identity of a node's metadata, and the bits of its mask.
    by_source: HashMap<(usize, u32), Option<Rc<Extras>>>,
    by_text: HashMap<Rc<str>, Rc<Extras>>,
    repeated_bytes: usize,
}

impl ExtrasCache {
    /// Returns a node's `extras`, if it has any.
    pub(super) fn get(&mut self, node: NodeRef<'_>, export: &mut Export) -> Option<Rc<Extras>> {
        let convert = || {
            let json = extras_of(node, export)?;
            let text: Rc<str> = json.to_string().into();
            let extras = self.by_text.entry(text.clone()).or_insert_with(|| {
                Rc::new(Extras {
                    json,
                    text,
                    is_written: Cell::new(false),
                })
            });
            Some(extras.clone())
        };
        let source = (node.metadata().identity(), node.mask().bits());
        self.by_source.entry(source).or_insert_with(convert).clone()
    }

    /// Counts a copy of `extras` before it is written.
    ///
    /// # Errors
    /// If the repeats would take more than [`MAX_REPEATED_BYTES`].
    pub(super) fn charge(&mut self, extras: Option<&Extras>) -> io::Result<()> {
        if let Some(extras) = extras
            && extras.is_written.replace(true)
        {
            self.repeated_bytes += extras.text.len();
        }
        if self.repeated_bytes > MAX_REPEATED_BYTES {
            return Err(too_large_io_error(format!(
                "the format cannot share metadata, and its copies would take more than \
                 {MAX_REPEATED_BYTES} bytes"
            )));
        }
        Ok(())
    }
}
