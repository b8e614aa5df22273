use std::collections::HashSet;
use std::fmt::Write;

use clap::Args;
use osgish::{
    Flow, NodeId, NodeMask, Point3, Scene, Statistics, Traversal, TraversalMode, Visit, Visitor,
};
use serde_json::json;

use crate::arguments::Common;
use crate::failure::Result;
use crate::output::Output;
use crate::terminal::printable;

/// The most lines of the tree that a terminal is shown.
const SHOWN_LINES: usize = 40;
/// Deeper nodes are indented no further, or a long chain would fill the disk with spaces.
const DEEPEST_INDENT: usize = 40;

#[derive(Args)]
pub(crate) struct Info {
    #[command(flatten)]
    common: Common,

    /// Print the totals as one JSON object, with no tree
    #[arg(long)]
    json: bool,
}

impl Info {
    pub(crate) fn run(self) -> Result<()> {
        self.common.check_files(None, None)?;
        let output = Output::create(&self.common.output)?;
        let (scene, warnings) = self.common.load()?;
        let mut statistics = Statistics::new(Traversal::default().with_mask(self.common.mask));
        scene.accept(&mut statistics);
        let text = if self.json {
            as_json(&scene, &statistics, &warnings)
        } else {
            let most_lines = if output.is_terminal {
                SHOWN_LINES
            } else {
                usize::MAX
            };
            tree(&scene, most_lines) + &totals(&scene, &statistics)
        };
        output.finish_with(&text)
    }
}

fn as_json(scene: &Scene, statistics: &Statistics, warnings: &[String]) -> String {
    let xyz = <[f64; 3]>::from;
    let sphere = scene.root_node().bounding_sphere();
    let object = json!({
        "nodes": scene.node_count(),
        "triangles": statistics.triangles(),
        "bounds": statistics.bounds().map(|b| json!({ "min": xyz(b.min), "max": xyz(b.max) })),
        "sphere": sphere.map(|s| json!({ "center": xyz(s.center), "radius": s.radius })),
        "warnings": warnings,
    });
    format!("{object}\n")
}

fn totals(scene: &Scene, statistics: &Statistics) -> String {
    let xyz = |p: Point3<f64>| format!("({}, {}, {})", short(p.x), short(p.y), short(p.z));
    let bounds = statistics
        .bounds()
        .map(|b| format!("{} to {}", xyz(b.min), xyz(b.max)));
    let sphere = scene.root_node().bounding_sphere();
    let sphere = sphere.map(|s| format!("centre {}, radius {}", xyz(s.center), short(s.radius)));
    let [bounds, sphere] = [bounds, sphere].map(|line| line.unwrap_or("none".into()));
    let (nodes, triangles) = (scene.node_count(), statistics.triangles());
    format!(
        "\nnodes      {nodes}\ntriangles  {triangles}\nbounds     {bounds}\nsphere     {sphere}\n"
    )
}

/// Nine digits tell centimetres apart on a globe; `--json` has them all.
fn short(number: f64) -> String {
    let rounded = format!("{number:.8e}").parse().unwrap_or(number) + 0.0;
    zmij::Buffer::new()
        .format(rounded)
        .trim_end_matches(".0")
        .into()
}

fn tree(scene: &Scene, most_lines: usize) -> String {
    let mut printer = TreePrinter {
        lines_left: most_lines,
        ..TreePrinter::default()
    };
    scene.accept(&mut printer);
    printer.text
}

#[derive(Default)]
struct TreePrinter {
    text: String,
    lines_left: usize,
    printed: HashSet<NodeId>,
}

impl Visitor for TreePrinter {
    fn traversal(&self) -> Traversal {
        Traversal::new(TraversalMode::AllChildren).with_mask_override(NodeMask::ALL)
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if self.lines_left == 0 {
            self.text += "(a pipe or -o FILE gets the rest of the tree)\n";
            return Flow::Stop;
        }
        self.lines_left -= 1;
        let node = visit.node();
        let is_new = self.printed.insert(node.id());
        let remarks = [
            node.name().map(|name| format!("\"{}\"", printable(name))),
            node.geometry()
                .map(|geometry| format!("{} triangles", geometry.triangle_count())),
            (node.mask() != NodeMask::ALL).then(|| format!("mask {:#x}", node.mask())),
            (!is_new).then(|| "(shared, as above)".into()),
        ];
        let indent = 2 * visit.depth().min(DEEPEST_INDENT);
        _ = write!(self.text, "{:indent$}{}", "", node.kind().label());
        remarks
            .iter()
            .flatten()
            .for_each(|remark| _ = write!(self.text, "  {remark}"));
        self.text.push('\n');
        if is_new { Flow::Continue } else { Flow::Prune }
    }
}
