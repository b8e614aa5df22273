use std::fmt::{self, Display, Write};
use std::io::{BufWriter, Write as _};

use clap::Args;
use osgish::io::Warning;
use osgish::{
    BoundingBox, BoundingSphere, CoordinateSystem, LocalUp, Point3, Statistics, Traversal,
};
use osgish_core::internal::escape_control;
use osgish_render::internal::format_number;
use serde_json::json;

use crate::args::CommonFlags;
use crate::error::{CliError, Result};
use crate::output::Output;
use crate::scene::files::CheckedFiles;
use crate::scene::world::World;
use crate::terminal::BatchProgress;

/// The most lines of the tree that a terminal is shown.
const MAX_TERMINAL_LINES: usize = 40;

#[derive(Args)]
pub(crate) struct Info {
    #[command(flatten)]
    common: CommonFlags,

    /// Print the totals as one JSON object, with no tree
    #[arg(long)]
    json: bool,
}

impl Info {
    pub(crate) fn run(self) -> Result<()> {
        let files = CheckedFiles::check(&self.common, None, &[])?;
        let mut output = Output::create(self.common.output())?;
        let world = files.open(LocalUp::Scene)?;
        let totals = self.totals(&world);
        let paging = world.print_new_warnings();
        let warnings: Vec<_> = world
            .warnings
            .iter()
            .chain(&paging)
            .map(Warning::to_string)
            .collect();
        let system = world.scene().root_node().coordinate_system();
        if self.json {
            return output.finish_with(totals.as_json(system, &warnings));
        }
        match world.pager() {
            Some(pager) => print_tree(pager.tree(), &mut output),
            None => print_tree(world.scene().root_node().tree(), &mut output),
        }?;
        output.finish_with(totals.as_text(system))
    }

    fn totals(&self, world: &World) -> Totals {
        if let Some(pager) = world.pager() {
            let progress = BatchProgress::new("counting");
            let census = pager.census(progress.callback());
            return Totals {
                nodes: census.nodes,
                triangles: census.triangles,
                bounds: census.triangle_bounds,
                sphere: census.bounding_sphere,
            };
        }
        let mut statistics = Statistics::new(Traversal::default().with_mask(self.common.mask));
        world.scene().accept(&mut statistics);
        Totals {
            nodes: world.scene().node_count(),
            triangles: statistics.triangles(),
            bounds: statistics.triangle_bounds(),
            sphere: world.scene().root_node().bounding_sphere(),
        }
    }
}

struct Totals {
    nodes: usize,
    triangles: u64,
    bounds: Option<BoundingBox>,
    sphere: Option<BoundingSphere>,
}

impl Totals {
    fn as_json(&self, system: Option<&CoordinateSystem>, warnings: &[String]) -> String {
        let xyz = <[f64; 3]>::from;
        let object = json!({
            "nodes": self.nodes,
            "triangles": self.triangles,
            "bounds": self.bounds.map(|b| json!({ "min": xyz(b.min), "max": xyz(b.max) })),
            "sphere": self.sphere.map(|s| json!({ "center": xyz(s.center), "radius": s.radius })),
            "coordinate_system": system.map(|system| json!({
                "format": system.format(),
                "definition": system.definition(),
                "origin": xyz(system.origin()),
                "scale": xyz(system.scale().into()),
            })),
            "warnings": warnings,
        });
        format!("{object}\n")
    }

    fn as_text(&self, system: Option<&CoordinateSystem>) -> String {
        let xyz = |p: Point3<f64>| {
            format!(
                "({}, {}, {})",
                format_number(p.x),
                format_number(p.y),
                format_number(p.z)
            )
        };
        let bounds = self
            .bounds
            .map(|b| format!("{} to {}", xyz(b.min), xyz(b.max)));
        let sphere = self.sphere.map(|s| {
            format!(
                "centre {}, radius {}",
                xyz(s.center),
                format_number(s.radius)
            )
        });
        let [bounds, sphere] = [bounds, sphere].map(|line| line.unwrap_or("none".into()));
        let Self {
            nodes, triangles, ..
        } = self;
        let mut text = format!(
            "\nnodes      {nodes}\ntriangles  {triangles}\nbounds     {bounds}\nsphere     {sphere}\n"
        );
        text.extend(system.map(place_on_the_map));
        text
    }
}

/// A line for each thing that it says, with every digit.
fn place_on_the_map(system: &CoordinateSystem) -> String {
    let xyz = |[x, y, z]: [f64; 3]| format!("({x}, {y}, {z})");
    let definition = system
        .definition()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let lines = [
        (
            "system",
            escape_control(&definition).to_string(),
            String::new(),
        ),
        ("origin", xyz(system.origin().into()), xyz([0.0; 3])),
        ("scale", xyz(system.scale().into()), xyz([1.0; 3])),
    ];
    let lines = lines.iter().filter(|(_, value, usual)| value != usual);
    lines
        .map(|(label, value, _)| format!("{label:11}{value}\n"))
        .collect()
}

/// It is never held whole, since that of a paged world may not fit.
fn print_tree(tree: impl Display, output: &mut Output) -> Result<()> {
    let name = output.name.clone();
    let is_terminal = output.is_terminal;
    let mut out = BufWriter::new(output);
    let printed = if is_terminal {
        out.write_all(first_page(tree).as_bytes())
    } else {
        write!(out, "{tree}")
    };
    printed
        .and_then(|()| out.flush())
        .map_err(CliError::from_io(&name))
}

fn first_page(tree: impl Display) -> String {
    let mut page = Page {
        text: String::new(),
        lines_left: MAX_TERMINAL_LINES,
    };
    if write!(page, "{tree}").is_err() {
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

    use osgish::Scene;

    use super::*;

    #[test]
    fn a_terminal_has_the_tree_cut_only_if_there_is_more() {
        let mut scene = Scene::new();
        (1..MAX_TERMINAL_LINES).for_each(|_| _ = scene.add(scene.root(), Group::new()));
        let page = first_page(scene.root_node().tree());
        assert_eq!(page, scene.root_node().tree().to_string());
        scene.add(scene.root(), Group::new()).unwrap();
        assert_eq!(
            scene.root_node().tree().to_string(),
            page.clone() + "  Group\n"
        );
        assert_eq!(
            first_page(scene.root_node().tree()),
            page + "(a pipe or -o FILE gets the rest of the tree)\n"
        );
    }
}
