use std::fmt::{self, Write};

use clap::Args;
use osgish::io::Warning;
use osgish::{CoordinateSystem, NodeKind, Point3, Scene, Statistics, Traversal, printable};
use serde_json::json;

use crate::arguments::Common;
use crate::failure::Result;
use crate::output::Output;

/// The most lines of the tree that a terminal is shown.
const SHOWN_LINES: usize = 40;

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
        let (scene, warnings) = self.common.source.load()?;
        let mut statistics = Statistics::new(Traversal::default().with_mask(self.common.mask));
        scene.accept(&mut statistics);
        let text = if self.json {
            as_json(&scene, &statistics, &warnings)
        } else {
            tree(&scene, output.is_terminal) + &totals(&scene, &statistics)
        };
        output.finish_with(&text)
    }
}

fn as_json(scene: &Scene, statistics: &Statistics, warnings: &[Warning]) -> String {
    let xyz = <[f64; 3]>::from;
    let sphere = scene.root_node().bounding_sphere();
    let object = json!({
        "nodes": scene.node_count(),
        "triangles": statistics.triangles(),
        "bounds": statistics.triangle_bounds().map(|b| json!({ "min": xyz(b.min), "max": xyz(b.max) })),
        "sphere": sphere.map(|s| json!({ "center": xyz(s.center), "radius": s.radius })),
        "coordinate_system": coordinate_system(scene).map(|system| json!({
            "format": system.format(),
            "definition": system.definition(),
            "origin": xyz(system.origin()),
            "scale": xyz(system.scale().into()),
        })),
        "warnings": Vec::from_iter(warnings.iter().map(Warning::to_string)),
    });
    format!("{object}\n")
}

fn totals(scene: &Scene, statistics: &Statistics) -> String {
    let xyz = |p: Point3<f64>| format!("({}, {}, {})", short(p.x), short(p.y), short(p.z));
    let bounds = statistics
        .triangle_bounds()
        .map(|b| format!("{} to {}", xyz(b.min), xyz(b.max)));
    let sphere = scene.root_node().bounding_sphere();
    let sphere = sphere.map(|s| format!("centre {}, radius {}", xyz(s.center), short(s.radius)));
    let [bounds, sphere] = [bounds, sphere].map(|line| line.unwrap_or("none".into()));
    let (nodes, triangles) = (scene.node_count(), statistics.triangles());
    let mut text = format!(
        "\nnodes      {nodes}\ntriangles  {triangles}\nbounds     {bounds}\nsphere     {sphere}\n"
    );
    text.extend(coordinate_system(scene).map(place_on_the_map));
    text
}

/// A line for each thing that it says, with every digit.
fn place_on_the_map(system: &CoordinateSystem) -> String {
    let xyz = |[x, y, z]: [f64; 3]| format!("({x}, {y}, {z})");
    let definition = Vec::from_iter(system.definition().split_whitespace()).join(" ");
    let lines = [
        ("system", printable(&definition).to_string(), String::new()),
        ("origin", xyz(system.origin().into()), xyz([0.0; 3])),
        ("scale", xyz(system.scale().into()), xyz([1.0; 3])),
    ];
    let lines = lines.iter().filter(|(_, value, usual)| value != usual);
    lines
        .map(|(label, value, _)| format!("{label:11}{value}\n"))
        .collect()
}

fn coordinate_system(scene: &Scene) -> Option<&CoordinateSystem> {
    match scene.root_node().kind() {
        NodeKind::CoordinateSystem(system) => Some(system),
        _ => None,
    }
}

/// Nine digits tell centimetres apart on a globe; `--json` has them all.
fn short(number: f64) -> String {
    let rounded = format!("{number:.8e}").parse().unwrap_or(number) + 0.0;
    zmij::Buffer::new()
        .format(rounded)
        .trim_end_matches(".0")
        .into()
}

fn tree(scene: &Scene, is_for_terminal: bool) -> String {
    let lines_left = if is_for_terminal {
        SHOWN_LINES
    } else {
        usize::MAX
    };
    let mut page = Page {
        text: String::new(),
        lines_left,
    };
    if write!(page, "{}", scene.root_node().tree()).is_err() {
        page.text += "(a pipe or -o FILE gets the rest of the tree)\n";
    }
    page.text
}

/// Refuses to start a line too many, which ends the walk of a large scene.
struct Page {
    text: String,
    lines_left: usize,
}

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for piece in text.split_inclusive('\n') {
            if self.lines_left == 0 {
                return Err(fmt::Error);
            }
            self.lines_left -= usize::from(piece.ends_with('\n'));
            self.text += piece;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use osgish::Group;

    use super::*;

    #[test]
    fn only_a_terminal_has_the_tree_cut_and_only_if_there_is_more() {
        let mut scene = Scene::new();
        (1..SHOWN_LINES).for_each(|_| _ = scene.add(scene.root(), Group::new()));
        let page = tree(&scene, true);
        assert_eq!(page, scene.root_node().tree().to_string());
        scene.add(scene.root(), Group::new()).unwrap();
        assert_eq!(tree(&scene, false), page.clone() + "  Group\n");
        assert_eq!(
            tree(&scene, true),
            page + "(a pipe or -o FILE gets the rest of the tree)\n"
        );
    }
}
