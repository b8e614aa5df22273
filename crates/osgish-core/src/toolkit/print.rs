//! Formats a subgraph as text, either as an indented tree or as a Graphviz graph.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use crate::mask::NodeMask;
use crate::scene::NodeRef;
use crate::traversal::{Traversal, TraversalMode};
use crate::visit::Flow;

/// The depth at which indentation stops growing. Without a limit, the output for a long chain of
/// nodes would be quadratic in size.
const MAX_INDENT_DEPTH: usize = 40;

const NOT_LOADED: &str = "not loaded";

/// One line of a printed tree: the fields that describe a node.
#[derive(Debug)]
pub struct TreeLine(Vec<String>);

/// A callback that writes the lines for an [`External`](crate::External) (a link to another file)
/// whose file is not loaded. It receives the node and the node's depth.
type WriteUnloaded<'a> = dyn FnMut(NodeRef<'_>, usize, &mut dyn Write) -> fmt::Result + 'a;

impl TreeLine {
    /// Creates the line for a node.
    pub fn of(node: NodeRef<'_>) -> Self {
        Self(describe(node))
    }

    /// Creates the line for an external, without the "not loaded" field.
    pub fn as_loaded(node: NodeRef<'_>) -> Self {
        let mut fields = describe(node);
        fields.retain(|field| field != NOT_LOADED);
        Self(fields)
    }

    /// Marks the line as a repeat of a shared node that has already been printed.
    #[must_use]
    pub fn again(mut self) -> Self {
        self.0.push("(shared, as above)".into());
        self
    }

    /// Writes the line, indented for the given depth.
    pub fn write(&self, depth: usize, out: &mut dyn Write) -> fmt::Result {
        let indent = 2 * depth.min(MAX_INDENT_DEPTH);
        writeln!(out, "{:indent$}{}", "", self.0.join("  "))
    }
}

/// Writes one line for each node of a subgraph, with `top` indented to `top_depth`.
///
/// The first occurrence of each unloaded external is passed to `write_unloaded` instead, so that
/// the caller can print the file's content.
pub fn write_tree(
    top: NodeRef<'_>,
    top_depth: usize,
    out: &mut dyn Write,
    write_unloaded: &mut WriteUnloaded<'_>,
) -> fmt::Result {
    let mut printed = HashSet::new();
    let mut result = Ok(());
    let every_path = Traversal::new(TraversalMode::AllChildren).with_mask_override(NodeMask::ALL);
    top.visit(every_path, |visit| {
        let node = visit.node();
        let depth = top_depth + visit.depth();
        let is_new = printed.insert(node.id());
        result = if !is_new {
            TreeLine::of(node).again().write(depth, out)
        } else if node.is_unloaded() {
            write_unloaded(node, depth, out)
        } else {
            TreeLine::of(node).write(depth, out)
        };
        match result {
            Ok(()) if is_new => Flow::Continue,
            Ok(()) => Flow::Prune,
            Err(_) => Flow::Stop,
        }
    });
    result
}

/// Writes a subgraph in Graphviz's DOT language.
pub(crate) fn write_graph(top: NodeRef<'_>, out: &mut impl Write) -> fmt::Result {
    let numbers: HashMap<_, _> = top.descendants().map(NodeRef::id).zip(0_usize..).collect();
    let escape = |text: &String| {
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };

    writeln!(out, "digraph scene {{\n  ordering=out")?;
    for (number, node) in top.descendants().enumerate() {
        let lines: Vec<String> = describe(node).iter().map(escape).collect();
        let label = lines.join(r"\n");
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

/// Returns the fields that describe a node: its kind, followed by any name, primitive counts, file
/// and mask that it has.
fn describe(node: NodeRef<'_>) -> Vec<String> {
    let mut fields = vec![node.kind().label().to_owned()];
    if let Some(name) = node.name() {
        fields.push(format!("\"{}\"", escape_control(name)));
    }
    if let Some(geometry) = node.geometry() {
        let counts = [
            (geometry.triangle_count(), "triangle"),
            (geometry.lines().len(), "line"),
            (geometry.points().len(), "point"),
        ];
        let present = counts.iter().filter(|(count, _)| *count > 0);
        fields.extend(present.map(|(count, kind)| match count {
            1 => format!("1 {kind}"),
            _ => format!("{count} {kind}s"),
        }));
    }
    if let Some(external) = node.external() {
        fields.push(escape_control(&external.file().to_string_lossy()));
        if node.is_unloaded() {
            fields.push(NOT_LOADED.into());
        }
    }
    if node.mask() != NodeMask::ALL {
        fields.push(format!("mask {:#x}", node.mask()));
    }
    fields
}

/// Escapes control characters and bidirectional overrides, so that text from a file cannot send
/// commands to a terminal or reorder its output.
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
