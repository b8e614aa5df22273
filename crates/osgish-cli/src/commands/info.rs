//! `osgish info`: prints a scene's node tree and totals.

use std::fmt::{self, Display, Write};
use std::io::{BufWriter, Write as _};

use clap::Args;
use osgish::io::{Pager, Warning};
use osgish::{
    BoundingBox, BoundingSphere, CoordinateSystem, LocalUp, Metadata, Point3, Statistics, Traversal,
};
use osgish_core::internal::escape_control;
use osgish_io::internal::value_to_json;
use osgish_render::internal::format_number;
use serde_json::json;

use crate::args::CommonFlags;
use crate::args::motion::clips;
use crate::error::{CliError, Result};
use crate::output::Output;
use crate::scene::files::CheckedFiles;
use crate::scene::world::World;
use crate::terminal::BatchProgress;

/// The maximum number of lines of the node tree to print on a terminal.
const MAX_TERMINAL_LINES: usize = 40;

#[derive(Args)]
pub(crate) struct Info {
    #[command(flatten)]
    common: CommonFlags,

    /// Print only the totals, as one JSON object
    #[arg(long)]
    json: bool,
}

impl Info {
    pub(crate) fn run(self) -> Result<()> {
        let files = CheckedFiles::check(&self.common, None, &[])?;
        let mut output = Output::create(self.common.output())?;
        let world = files.open(LocalUp::Scene)?;
        let totals = self.totals(&world);
        let values = self.json.then(|| metadata_to_json(&world));
        let paging_warnings = world.print_new_warnings();
        let warnings: Vec<_> = world
            .warnings
            .iter()
            .chain(&paging_warnings)
            .map(Warning::to_string)
            .collect();
        let system = world.scene().root_node().coordinate_system();

        if let Some(values) = values {
            return output.finish_with(totals.to_json(system, values, &warnings));
        }
        match world.pager() {
            Some(pager) => print_tree(pager.tree(), &mut output),
            None => print_tree(world.scene().root_node().tree(), &mut output),
        }?;
        output.finish_with(totals.to_text(system))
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
                animations: clips(world.scene()),
            };
        }

        let mut statistics = Statistics::new(Traversal::default().with_mask(self.common.mask));
        world.scene().accept(&mut statistics);
        Totals {
            nodes: world.scene().node_count(),
            triangles: statistics.triangles(),
            bounds: statistics.triangle_bounds(),
            sphere: world.scene().root_node().bounding_sphere(),
            animations: clips(world.scene()),
        }
    }
}

/// The counts and bounds of a whole scene, including any paged files.
struct Totals {
    nodes: usize,
    triangles: u64,
    /// The world-space AABB of the triangles.
    bounds: Option<BoundingBox>,
    /// The root's bounding sphere, as OSG computes it.
    sphere: Option<BoundingSphere>,
    /// The root file's clips, each with the index that `--animation` takes.
    animations: Vec<(usize, String)>,
}

impl Totals {
    fn to_json(
        &self,
        system: Option<&CoordinateSystem>,
        values: Vec<serde_json::Value>,
        warnings: &[String],
    ) -> String {
        let xyz = <[f64; 3]>::from;
        let clip_names: Vec<&String> = self.animations.iter().map(|(_, name)| name).collect();
        let object = json!({
            "nodes": self.nodes,
            "triangles": self.triangles,
            "bounds": self.bounds.map(|bounds| json!({
                "min": xyz(bounds.min),
                "max": xyz(bounds.max),
            })),
            "sphere": self.sphere.map(|sphere| json!({
                "center": xyz(sphere.center),
                "radius": sphere.radius,
            })),
            "coordinate_system": system.map(|system| json!({
                "format": system.format(),
                "definition": system.definition(),
                "origin": xyz(system.origin()),
                "scale": xyz(system.scale().into()),
            })),
            "animations": clip_names,
            "values": values,
            "warnings": warnings,
        });
        format!("{object}\n")
    }

    fn to_text(&self, system: Option<&CoordinateSystem>) -> String {
        let xyz = |point: Point3<f64>| {
            let [x, y, z] = [point.x, point.y, point.z].map(format_number);
            format!("({x}, {y}, {z})")
        };
        let bounds = match self.bounds {
            Some(bounds) => format!("{} to {}", xyz(bounds.min), xyz(bounds.max)),
            None => "none".into(),
        };
        let sphere = match self.sphere {
            Some(sphere) => {
                let radius = format_number(sphere.radius);
                format!("centre {}, radius {radius}", xyz(sphere.center))
            }
            None => "none".into(),
        };

        let mut text = String::from("\n");
        text += &labeled_line("nodes", self.nodes);
        text += &labeled_line("triangles", self.triangles);
        text += &labeled_line("bounds", bounds);
        text += &labeled_line("sphere", sphere);
        for (index, name) in &self.animations {
            text += &labeled_line("animation", format!("{index} {name:?}"));
        }
        if let Some(system) = system {
            text += &describe_coordinate_system(system);
        }
        text
    }
}

/// Returns a JSON object for each node that has descriptions or values, depth first.
fn metadata_to_json(world: &World) -> Vec<serde_json::Value> {
    let listing = match world.pager() {
        Some(pager) => pager.metadata(),
        None => Pager::metadata_of(world.scene()),
    };
    let to_json = |(path, metadata): (String, Metadata)| {
        let descriptions: Vec<&str> = metadata.descriptions().collect();
        let values: serde_json::Map<_, _> = metadata
            .values()
            .map(|(name, value)| (name.to_owned(), value_to_json(value)))
            .collect();
        json!({
            "path": path,
            "descriptions": descriptions,
            "values": values,
        })
    };
    listing.into_iter().map(to_json).collect()
}

/// Describes a coordinate system in three lines: its definition, its origin and its scale. The
/// numbers are not rounded.
///
/// A line is omitted if its value is the default.
fn describe_coordinate_system(system: &CoordinateSystem) -> String {
    let xyz = |[x, y, z]: [f64; 3]| format!("({x}, {y}, {z})");
    // A definition may span several lines, so join them into one.
    let words: Vec<&str> = system.definition().split_whitespace().collect();
    let definition = escape_control(&words.join(" "));

    let lines = [
        ("system", definition, String::new()),
        ("origin", xyz(system.origin().into()), xyz([0.0; 3])),
        ("scale", xyz(system.scale().into()), xyz([1.0; 3])),
    ];
    lines
        .iter()
        .filter(|(_, value, default)| value != default)
        .map(|(label, value, _)| labeled_line(label, value))
        .collect()
}

fn labeled_line(label: &str, value: impl Display) -> String {
    format!("{label:11}{value}\n")
}

/// Prints the node tree. On a terminal, only the first page is printed.
///
/// The text is streamed, because the tree of a paged world may not fit in memory.
fn print_tree(tree: impl Display, output: &mut Output) -> Result<()> {
    let name = output.name.clone();
    let is_terminal = output.is_terminal;
    let mut writer = BufWriter::new(output);
    let written = if is_terminal {
        writer.write_all(first_page(tree).as_bytes())
    } else {
        write!(writer, "{tree}")
    };
    written
        .and_then(|()| writer.flush())
        .map_err(CliError::from_io(&name))
}

/// Returns the first [`MAX_TERMINAL_LINES`] lines of the tree, and a note if there are more.
fn first_page(tree: impl Display) -> String {
    let mut page = Page {
        text: String::new(),
        lines_left: MAX_TERMINAL_LINES,
    };
    if write!(page, "{tree}").is_err() {
        page.text += "(use a pipe or -o FILE to get the rest of the tree)\n";
    }
    page.text
}

/// A text buffer that holds a limited number of lines.
///
/// Writing past the limit returns an error, which stops the traversal of a large scene early.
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
    use osgish::{Group, Scene};

    use super::*;

    #[test]
    fn the_tree_is_truncated_only_if_it_is_longer_than_a_page() {
        // The root and these groups fill the page exactly.
        let mut scene = Scene::new();
        for _ in 1..MAX_TERMINAL_LINES {
            scene.add(scene.root(), Group::new()).unwrap();
        }
        let page = first_page(scene.root_node().tree());
        assert_eq!(page, scene.root_node().tree().to_string());

        scene.add(scene.root(), Group::new()).unwrap();
        assert_eq!(
            scene.root_node().tree().to_string(),
            page.clone() + "  Group\n"
        );
        assert_eq!(
            first_page(scene.root_node().tree()),
            page + "(use a pipe or -o FILE to get the rest of the tree)\n"
        );
    }
}
