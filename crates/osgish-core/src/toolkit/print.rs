//! A subgraph as text: an indented tree, or a graph for Graphviz.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use crate::mask::NodeMask;
use crate::scene::NodeRef;
use crate::traversal::{Traversal, TraversalMode};
use crate::visit::Flow;

/// Deeper nodes are indented no further, or a long chain would fill the disk with spaces.
const MAX_INDENT_DEPTH: usize = 40;

const NOT_LOADED: &str = "not loaded";

/// What a tree says of one node.
#[derive(Debug)]
pub struct TreeLine(Vec<String>);

/// Writes an external that is not loaded, at a depth.
type Unloaded<'a> = dyn FnMut(NodeRef<'_>, usize, &mut dyn Write) -> fmt::Result + 'a;

impl TreeLine {
    /// That of a node as it is.
    pub fn of(node: NodeRef<'_>) -> Self {
        Self(remarks(node))
    }

    /// That of an external, as if it were loaded.
    pub fn as_loaded(node: NodeRef<'_>) -> Self {
        let mut remarks = remarks(node);
        remarks.retain(|remark| remark != NOT_LOADED);
        Self(remarks)
    }

    /// The same for a node that has come before.
    #[must_use]
    pub fn again(mut self) -> Self {
        self.0.push("(shared, as above)".into());
        self
    }

    /// Writes it, indented.
    pub fn write(&self, depth: usize, out: &mut dyn Write) -> fmt::Result {
        let indent = 2 * depth.min(MAX_INDENT_DEPTH);
        writeln!(out, "{:indent$}{}", "", self.0.join("  "))
    }
}

/// A line for each node, as if `top` were at a depth.
pub fn write_tree(
    top: NodeRef<'_>,
    top_depth: usize,
    out: &mut dyn Write,
    unloaded: &mut Unloaded<'_>,
) -> fmt::Result {
    let (mut printed, mut result) = (HashSet::new(), Ok(()));
    let every_path = Traversal::new(TraversalMode::AllChildren).with_mask_override(NodeMask::ALL);
    top.visit(every_path, |visit| {
        let (node, depth) = (visit.node(), top_depth + visit.depth());
        let is_new = printed.insert(node.id());
        result = match is_new {
            true if node.is_unloaded() => unloaded(node, depth, out),
            true => TreeLine::of(node).write(depth, out),
            false => TreeLine::of(node).again().write(depth, out),
        };
        match result {
            Ok(()) if is_new => Flow::Continue,
            Ok(()) => Flow::Prune,
            Err(_) => Flow::Stop,
        }
    });
    result
}

pub(crate) fn write_graph(top: NodeRef<'_>, out: &mut impl Write) -> fmt::Result {
    let numbers: HashMap<_, _> = top.descendants().map(NodeRef::id).zip(0_usize..).collect();
    let quoted = |text: &String| {
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    writeln!(out, "digraph scene {{\n  ordering=out")?;
    for (number, node) in top.descendants().enumerate() {
        let label = Vec::from_iter(remarks(node).iter().map(quoted)).join(r"\n");
        let shape = if node.geometry().is_some() {
            "ellipse"
        } else {
            "box"
        };
        writeln!(out, "  {number} [shape={shape}, label=\"{label}\"]")?;
        for child in node.children() {
            writeln!(out, "  {number} -> {}", numbers[&child.id()])?;
        }
    }
    writeln!(out, "}}")
}

/// A node's kind, and what else there is to say of it.
fn remarks(node: NodeRef<'_>) -> Vec<String> {
    let mut remarks = vec![node.kind().label().to_owned()];
    remarks.extend(
        node.name()
            .map(|name| format!("\"{}\"", escape_control(name))),
    );
    if let Some(geometry) = node.geometry() {
        let counts = [
            (geometry.triangle_count(), "triangles"),
            (geometry.lines().len(), "lines"),
            (geometry.points().len(), "points"),
        ];
        let present = counts.iter().filter(|(count, _)| *count > 0);
        remarks.extend(present.map(|(count, kind)| format!("{count} {kind}")));
    }
    if let Some(external) = node.external() {
        remarks.push(escape_control(&external.file().to_string_lossy()));
        remarks.extend(node.is_unloaded().then(|| NOT_LOADED.into()));
    }
    remarks.extend((node.mask() != NodeMask::ALL).then(|| format!("mask {:#x}", node.mask())));
    remarks
}

/// Text from a file must not be able to steer the terminal, or to reorder what it shows.
pub fn escape_control(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}
