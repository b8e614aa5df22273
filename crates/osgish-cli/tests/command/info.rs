//! Tests of `osgish info`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{TRIANGLE, run, run_in, stdout_of};

#[test]
fn the_json_has_the_totals_and_the_warnings() {
    let outcome = run(
        "info - --json --no-paging",
        &format!("{TRIANGLE}usemtl red\n"),
    );

    let warning = "standard input:5: the material \"red\" is missing";
    let expected = json!({
        "nodes": 3,
        "triangles": 1,
        "bounds": { "min": [0.0, 0.0, 0.0], "max": [6.0, 8.0, 0.0] },
        "sphere": { "center": [3.0, 4.0, 0.0], "radius": 5.0 },
        "coordinate_system": null,
        "animations": [],
        "values": [],
        "warnings": [warning],
    });
    let totals: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(totals, expected);
    assert_eq!(outcome.stderr, format!("warning: {warning}\n"));
}

#[test]
fn the_tree_marks_a_shared_node() {
    let tree = stdout_of("info demo:town", "");
    assert!(tree.contains("    Drawable  \"tower\"  12 triangles  (shared, as above)\n"));
}

#[test]
fn a_survey_shows_its_coordinate_system_and_origin() {
    // Build a photogrammetry survey's folder with one tile, converted from the OBJ text
    // `TRIANGLE`. OBJ is normally rotated from y-up to z-up, which `--up-axis Z` prevents.
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str, input| run_in(folder.path(), arguments, input).stdout;
    fs::create_dir_all(folder.path().join("Data/Tile")).unwrap();
    run("convert - Data/Tile/Tile.osgb --up-axis Z", TRIANGLE);
    let metadata = "<ModelMetadata><SRS>EPSG:4547</SRS>\
                    <SRSOrigin>501027.524,2488718.808,0</SRSOrigin></ModelMetadata>";
    fs::write(folder.path().join("metadata.xml"), metadata).unwrap();

    let text = run("info .", "");
    assert!(
        text.contains("bounds     (0, 0, -8) to (6, 0, 0)\n"),
        "{text}"
    );
    assert!(
        text.ends_with("system     EPSG:4547\norigin     (501027.524, 2488718.808, 0)\n"),
        "{text}"
    );

    let totals: Value = serde_json::from_str(&run("info . --json", "")).unwrap();
    assert_eq!(totals["coordinate_system"]["origin"][1], 2_488_718.808);
}
