//! Compares the command's output with results recorded from real OSG. The tolerances allow for
//! OSG's `f32` rounding.

use std::collections::{BTreeSet, HashMap};

use osgish::Vector3;
use serde_json::Value;

/// A description of the first difference that exceeds its tolerance.
pub(crate) type Mismatch = String;

const HIT_POSITION_TOLERANCE: f64 = 2e-4;
const HIT_RATIO_TOLERANCE: f64 = 5e-6;
const CAMERA_POSITION_TOLERANCE: f64 = 1e-4;
const DIRECTION_TOLERANCE: f64 = 1e-5;
const SPEED_TOLERANCE: f64 = 1e-5;
const TIME_TOLERANCE: f64 = 1e-9;

const POSITION: [&str; 3] = ["x", "y", "z"];
const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
const FORWARD: [&str; 3] = ["fx", "fy", "fz"];
const UP: [&str; 3] = ["ux", "uy", "uz"];

/// The comparison settings of one test case, from the `compare` column of `cases.tsv`.
#[derive(Default)]
pub(crate) struct Options {
    position_tolerance: Option<f64>,
    direction_tolerance: Option<f64>,
    is_any_hit: bool,
    ignores_path: bool,
    compares_primitive: bool,
}

impl Options {
    pub(crate) fn parse(column: &str) -> Self {
        let mut options = Self::default();
        let mut words = column.split_whitespace();
        while let Some(flag) = words.next() {
            let mut number = || words.next().map(|word| word.parse().unwrap());
            match flag {
                "--position" => options.position_tolerance = number(),
                "--direction" => options.direction_tolerance = number(),
                "--any" => options.is_any_hit = true,
                "--no-path" => options.ignores_path = true,
                "--primitive" => options.compares_primitive = true,
                _ => panic!("unknown option {flag}"),
            }
        }
        options
    }
}

/// One row of a CSV table, with its cells keyed by column name.
#[derive(Debug)]
struct Row(HashMap<String, String>);

impl Row {
    fn parse_table(text: &str) -> Vec<Self> {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        reader.deserialize().map(|row| Self(row.unwrap())).collect()
    }

    fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap()
    }

    fn segment(&self) -> usize {
        self.text("segment").parse().unwrap()
    }

    /// Returns the Euclidean distance between two rows over the given columns.
    fn distance(&self, other: &Self, columns: &[&str]) -> f64 {
        let square = |column: &&str| (self.number(column) - other.number(column)).powi(2);
        columns.iter().map(square).sum::<f64>().sqrt()
    }
}

fn require(condition: bool, describe: impl FnOnce() -> Mismatch) -> Result<(), Mismatch> {
    if condition { Ok(()) } else { Err(describe()) }
}

fn require_within(what: &str, error: f64, tolerance: f64) -> Result<(), Mismatch> {
    require(error <= tolerance, || {
        format!("{what} is off by {error:e}, and the tolerance is {tolerance:e}")
    })
}

/// Compares the output of `intersect`, segment by segment.
pub(crate) fn hits(recording: &str, output: &str, options: &Options) -> Result<(), Mismatch> {
    let expected = Row::parse_table(recording);
    let actual = Row::parse_table(output);
    let is_sorted = actual.is_sorted_by_key(|hit| (hit.segment(), hit.number("ratio")));
    require(is_sorted, || "the hits are out of order".into())?;

    let segments: BTreeSet<usize> = expected.iter().chain(&actual).map(Row::segment).collect();
    for segment in segments {
        let is_on_segment = |hit: &&Row| hit.segment() == segment;
        let expected: Vec<&Row> = expected.iter().filter(is_on_segment).collect();
        let actual: Vec<&Row> = actual.iter().filter(is_on_segment).collect();
        segment_hits(expected, &actual, options)
            .map_err(|mismatch| format!("segment {segment}: {mismatch}"))?;
    }
    Ok(())
}

/// Compares the hits of one segment. Each actual hit must match a recorded hit, and no recorded hit
/// can be used twice.
fn segment_hits(
    mut unpaired: Vec<&Row>,
    actual: &[&Row],
    options: &Options,
) -> Result<(), Mismatch> {
    let position_tolerance = options.position_tolerance.unwrap_or(HIT_POSITION_TOLERANCE);
    let normal_tolerance = options.direction_tolerance.unwrap_or(DIRECTION_TOLERANCE);
    let is_same_point = |a: &Row, b: &Row| {
        a.distance(b, &POSITION) <= position_tolerance
            && (options.ignores_path || a.text("path") == b.text("path"))
    };
    let is_same_hit = |a: &Row, b: &Row| {
        is_same_point(a, b)
            && a.distance(b, &NORMAL) <= normal_tolerance
            && a.distance(b, &["ratio"]) <= HIT_RATIO_TOLERANCE
            && (!options.compares_primitive || a.text("primitive") == b.text("primitive"))
    };

    for hit in actual {
        let index = unpaired
            .iter()
            .position(|recorded| is_same_hit(recorded, hit))
            .ok_or_else(|| format!("OSG has no hit like {hit:?}"))?;
        unpaired.remove(index);
    }
    if options.is_any_hit {
        return require(actual.len() == 1, || format!("{} hits", actual.len()));
    }

    // OSG reports a hit on a shared edge once for each triangle, and osgish reports it once. So a
    // recorded hit may stay unpaired if an actual hit is at the same point.
    for recorded in unpaired {
        let is_duplicate = actual.iter().any(|hit| is_same_point(recorded, hit));
        require(is_duplicate, || format!("OSG also has {recorded:?}"))?;
    }
    Ok(())
}

/// Compares the output of `drive`, frame by frame.
pub(crate) fn camera_path(
    recording: &str,
    output: &str,
    options: &Options,
) -> Result<(), Mismatch> {
    let expected = Row::parse_table(recording);
    let actual = Row::parse_table(output);
    require(expected.len() == actual.len(), || {
        format!("{} frames, and OSG has {}", actual.len(), expected.len())
    })?;

    let position_tolerance = options
        .position_tolerance
        .unwrap_or(CAMERA_POSITION_TOLERANCE);
    let direction_tolerance = options.direction_tolerance.unwrap_or(DIRECTION_TOLERANCE);
    let tolerances: [(&[&str], f64); 5] = [
        (&["time"], TIME_TOLERANCE),
        (&POSITION, position_tolerance),
        (&FORWARD, direction_tolerance),
        (&UP, direction_tolerance),
        (&["speed"], SPEED_TOLERANCE),
    ];
    for (frame, (expected, actual)) in expected.iter().zip(&actual).enumerate() {
        for (columns, tolerance) in tolerances {
            let what = format!("frame {frame}: {}", columns.join(","));
            require_within(&what, expected.distance(actual, columns), tolerance)?;
        }
    }
    Ok(())
}

/// Compares the output of `info --json`: the triangle count, the AABB and the bounding sphere.
pub(crate) fn info(recording: &str, output: &str, _: &Options) -> Result<(), Mismatch> {
    let expected: Value = serde_json::from_str(recording).unwrap();
    let actual: Value = serde_json::from_str(output).unwrap();
    let has_same_outline = expected["triangles"] == actual["triangles"]
        && expected["bounds"].is_null() == actual["bounds"].is_null()
        && expected["sphere"].is_null() == actual["sphere"].is_null();
    require(has_same_outline, || {
        format!("got {actual}, and OSG has {expected}")
    })?;

    let number = |value: &Value| value.as_f64().unwrap();
    let vector = |value: &Value| Vector3::from_fn(|axis, _| number(&value[axis]));
    if !expected["bounds"].is_null() {
        let min = vector(&expected["bounds"]["min"]);
        let max = vector(&expected["bounds"]["max"]);
        let tolerance = 1e-6 * (max - min).norm() + 1e-12 * max.norm();
        for (name, corner) in [("min", min), ("max", max)] {
            let error = (vector(&actual["bounds"][name]) - corner).norm();
            require_within(name, error, tolerance)?;
        }
    }
    if !expected["sphere"].is_null() {
        let center = vector(&expected["sphere"]["center"]);
        let radius = number(&expected["sphere"]["radius"]);
        // OSG's spheres are `f32`, so their error grows with the distance from the origin.
        let tolerance = 1e-6 * radius + 3e-7 * center.norm();
        let center_error = (vector(&actual["sphere"]["center"]) - center).norm();
        let radius_error = (number(&actual["sphere"]["radius"]) - radius).abs();
        require_within("the sphere's centre", center_error, tolerance)?;
        require_within("the sphere's radius", radius_error, tolerance)?;
    }
    Ok(())
}
