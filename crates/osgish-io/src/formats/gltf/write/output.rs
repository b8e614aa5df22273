//! The JSON and the binary chunk, as they grow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::formats::gltf::container::{self, ALIGNMENT, size_field};

#[derive(Default)]
pub(super) struct Output {
    /// Those with no items are absent, as glTF demands.
    lists: BTreeMap<&'static str, List>,
    known: HashMap<(&'static str, String), usize>,
    binary: Vec<u8>,
    pub(super) extensions: BTreeSet<&'static str>,
}

/// Items as text, which takes far less memory than a tree of values.
#[derive(Default)]
struct List {
    json: Vec<u8>,
    count: usize,
}

/// What a buffer view holds, with its number in the file.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Vertices = 34962,
    Indices = 34963,
}

impl Output {
    /// Adds an item to one of the file's lists, and returns its index.
    pub(super) fn push(&mut self, list: &'static str, item: &impl Serialize) -> io::Result<usize> {
        self.check_room(0)?;
        let list = self.lists.entry(list).or_default();
        list.json.extend((list.count > 0).then_some(b','));
        serde_json::to_writer(&mut list.json, item)?;
        list.count += 1;
        Ok(list.count - 1)
    }

    /// The same, unless the list has its like.
    pub(super) fn share(&mut self, list: &'static str, item: &Value) -> io::Result<usize> {
        let key = (list, item.to_string());
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        let index = self.push(list, item)?;
        self.known.insert(key, index);
        Ok(index)
    }

    /// Adds a buffer view of the `length` bytes that `bytes` yields.
    pub(super) fn view(
        &mut self,
        length: usize,
        bytes: impl Iterator<Item = u8>,
        target: Option<Target>,
    ) -> io::Result<usize> {
        self.check_room(length)?;
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": length });
        if let Some(target) = target {
            view["target"] = json!(target as u32);
        }
        self.binary.extend(bytes);
        let aligned = self.binary.len().next_multiple_of(ALIGNMENT);
        self.binary.resize(aligned, 0);
        self.push("bufferViews", &view)
    }

    pub(super) fn finish(mut self, tops: &[usize], sink: &mut dyn Write) -> io::Result<()> {
        self.push("scenes", &json!({ "nodes": tops }))?;
        if !self.binary.is_empty() {
            self.push("buffers", &json!({ "byteLength": self.binary.len() }))?;
        }
        for name in self.extensions.clone() {
            self.push("extensionsUsed", &name)?;
        }
        let mut json = Vec::from(r#"{"asset":{"version":"2.0","generator":"osgish"},"scene":0"#);
        for (name, list) in self.lists {
            write!(json, r#","{name}":["#)?;
            json.extend(list.json);
            json.push(b']');
        }
        json.push(b'}');
        container::join(json, &self.binary, sink)
    }

    fn check_room(&self, more: usize) -> io::Result<()> {
        let json: usize = self.lists.values().map(|list| list.json.len()).sum();
        size_field(json + self.binary.len() + more).map(drop)
    }
}
