//! A subgraph as text: an indented tree, or a graph for Graphviz.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use crate::{Flow, NodeKind, NodeMask, NodeRef, Traversal, TraversalMode};

/// Deeper nodes are indented no further, or a long chain would fill the disk with spaces.
const DEEPEST_INDENT: usize = 40;

pub(crate) fn write_tree(top: NodeRef<'_>, out: &mut impl Write) -> fmt::Result {
    let (mut printed, mut result) = (HashSet::new(), Ok(()));
    let every_path = Traversal::new(TraversalMode::AllChildren).with_mask_override(NodeMask::ALL);
    top.visit(every_path, |visit| {
        let is_new = printed.insert(visit.node().id());
        let indent = 2 * visit.depth().min(DEEPEST_INDENT);
        let line = remarks(visit.node()).join("  ");
        let repeat = if is_new { "" } else { "  (shared, as above)" };
        result = writeln!(out, "{:indent$}{line}{repeat}", "");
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
    remarks.extend(node.name().map(|name| format!("\"{}\"", printable(name))));
    if let Some(geometry) = node.geometry() {
        let counts = [
            (geometry.triangle_count(), "triangles"),
            (geometry.lines().len(), "lines"),
            (geometry.points().len(), "points"),
        ];
        let present = counts.iter().filter(|(count, _)| *count > 0);
        remarks.extend(present.map(|(count, kind)| format!("{count} {kind}")));
    }
    if let NodeKind::External(external) = node.kind() {
        remarks.push(printable(&external.file().to_string_lossy()));
        remarks.extend(node.is_unloaded().then(|| "not loaded".into()));
    }
    remarks.extend((node.mask() != NodeMask::ALL).then(|| format!("mask {:#x}", node.mask())));
    remarks
}

/// Text from a file must not be able to steer the terminal, or to reorder what it shows.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let mut printable = String::new();
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}
