//! Accumulates the JSON and the BIN chunk of a GLB file in memory.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::extras::Extras;
use crate::formats::gltf::glb;

/// A GLB file under construction.
#[derive(Default)]
pub(super) struct Output {
    /// The document's top-level arrays, by name. glTF forbids empty arrays, so each array is
    /// created with its first item.
    arrays: BTreeMap<&'static str, JsonArray>,
    /// The index of each item added by [`Self::push_unique`], keyed by array name and item text.
    unique_items: HashMap<(&'static str, String), usize>,
    /// The index of each accessor and the start of its data, keyed by its properties and by a hash
    /// of its data.
    accessors: HashMap<(String, u64), (usize, usize)>,
    /// The content of the BIN chunk.
    binary: Vec<u8>,
    pub(super) extensions_used: BTreeSet<&'static str>,
}

/// A JSON array whose items are stored as text, which takes far less memory than [`Value`]s.
#[derive(Default)]
struct JsonArray {
    /// The items, separated by commas and without the enclosing brackets.
    text: Vec<u8>,
    count: usize,
}

/// The intended GPU use of a buffer view. The discriminant is glTF's `target` code.
#[derive(Clone, Copy, Hash)]
pub(super) enum BufferTarget {
    /// Vertex attributes.
    ArrayBuffer = 34962,
    /// Vertex indices.
    ElementArrayBuffer = 34963,
}

impl Output {
    /// Appends an item to one of the document's arrays, and returns the item's index.
    pub(super) fn push(
        &mut self,
        array_name: &'static str,
        item: &impl Serialize,
    ) -> io::Result<usize> {
        self.check_size(0)?;
        let array = self.arrays.entry(array_name).or_default();
        if array.count > 0 {
            array.text.push(b',');
        }
        serde_json::to_writer(&mut array.text, item)?;
        array.count += 1;
        Ok(array.count - 1)
    }

    /// Appends an object with `extras` as a further member, and returns the object's index.
    pub(super) fn push_with_extras(
        &mut self,
        array_name: &'static str,
        object: &impl Serialize,
        extras: Option<&Extras>,
    ) -> io::Result<usize> {
        let index = self.push(array_name, object)?;
        if let Some(extras) = extras {
            // Reopen the object by removing its closing brace.
            let text = &mut self.arrays.entry(array_name).or_default().text;
            text.pop();
            let separator = if text.ends_with(b"{") { "" } else { "," };
            write!(text, r#"{separator}"extras":{}}}"#, extras.text)?;
        }
        Ok(index)
    }

    /// Appends an item and returns its index. If an earlier call added an equal item, appends
    /// nothing and returns the earlier item's index.
    pub(super) fn push_unique(
        &mut self,
        array_name: &'static str,
        item: &Value,
    ) -> io::Result<usize> {
        let key = (array_name, item.to_string());
        if let Some(&index) = self.unique_items.get(&key) {
            return Ok(index);
        }
        let index = self.push(array_name, item)?;
        self.unique_items.insert(key, index);
        Ok(index)
    }

    /// Appends `bytes` to the BIN chunk as a new buffer view, and returns the view's index.
    /// `length` must be the number of bytes that the iterator yields.
    pub(super) fn push_buffer_view(
        &mut self,
        length: usize,
        bytes: impl Iterator<Item = u8>,
        target: Option<BufferTarget>,
    ) -> io::Result<usize> {
        self.check_size(length)?;
        let start = self.binary.len();
        self.binary.extend(bytes);
        self.close_buffer_view(start, target)
    }

    /// Adds an accessor with a new buffer view of `bytes`, and returns the accessor's index. If an
    /// earlier accessor has the same properties and data, returns its index instead.
    pub(super) fn push_accessor(
        &mut self,
        mut accessor: Value,
        length: usize,
        bytes: impl Iterator<Item = u8>,
        target: Option<BufferTarget>,
    ) -> io::Result<usize> {
        self.check_size(length)?;
        let start = self.binary.len();
        self.binary.extend(bytes);

        let data = &self.binary[start..];
        let hash = self.accessors.hasher().hash_one((target, data));
        let key = (accessor.to_string(), hash);
        if let Some(&(index, earlier_start)) = self.accessors.get(&key)
            && self.binary[earlier_start..].starts_with(data)
        {
            self.binary.truncate(start);
            return Ok(index);
        }
        accessor["bufferView"] = self.close_buffer_view(start, target)?.into();
        let index = self.push("accessors", &accessor)?;
        self.accessors.insert(key, (index, start));
        Ok(index)
    }

    /// Makes a buffer view of the BIN chunk from `start` to its end, and returns the view's index.
    fn close_buffer_view(
        &mut self,
        start: usize,
        target: Option<BufferTarget>,
    ) -> io::Result<usize> {
        let length = self.binary.len() - start;
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": length });
        if let Some(target) = target {
            view["target"] = json!(target as u32);
        }
        let padded_length = self.binary.len().next_multiple_of(glb::ALIGNMENT);
        self.binary.resize(padded_length, 0);
        self.push("bufferViews", &view)
    }

    /// Completes the document with its only scene, and writes the file.
    pub(super) fn finish(mut self, scene: &Value, sink: &mut dyn Write) -> io::Result<()> {
        self.push("scenes", scene)?;
        if !self.binary.is_empty() {
            self.push("buffers", &json!({ "byteLength": self.binary.len() }))?;
        }
        for name in self.extensions_used.clone() {
            self.push("extensionsUsed", &name)?;
        }

        let mut json = Vec::from(r#"{"asset":{"version":"2.0","generator":"osgish"},"scene":0"#);
        for (name, array) in self.arrays {
            write!(json, r#","{name}":["#)?;
            json.extend(array.text);
            json.push(b']');
        }
        json.push(b'}');
        glb::write(json, &self.binary, sink)
    }

    /// Checks that the output would still fit in a GLB file with `extra_bytes` more. This stops an
    /// oversized scene early, before it uses more memory.
    fn check_size(&self, extra_bytes: usize) -> io::Result<()> {
        let json_bytes: usize = self.arrays.values().map(|array| array.text.len()).sum();
        glb::encode_u32(json_bytes + self.binary.len() + extra_bytes)?;
        Ok(())
    }
}
