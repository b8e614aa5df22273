//! Tests of the terrain subcommands: `height`, `sight`, `slice` and `viewshed`.

use std::fs;

use tempfile::TempDir;

use crate::{Outcome, assert_column, column, run_in, stdout_of};

/// An ESRI ASCII grid that is five cells wide. From west to east, the second cell is a low ridge,
/// the fourth is a high ridge, and the fifth has no data.
const RIDGE: &str = "ncols 5\nnrows 2\nxllcorner 1000\nyllcorner 2000\ncellsize 10\n\
                     0 5 0 30 -9999\n0 5 0 30 -9999\n";

/// A grid at 10° E, 46° N that rises by 100 over 0.01° of longitude.
const SLOPE_IN_DEGREES: &str =
    "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 46\ncellsize 0.01\n0 100\n0 100\n";

/// Runs the command in a temporary folder that holds `grid` as `g.asc`.
///
/// If a coordinate system is given, it is written to `g.prj`.
fn run_on_grid(grid: &str, system: Option<&str>, arguments: &str, input: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("g.asc"), grid).unwrap();
    if let Some(system) = system {
        fs::write(folder.path().join("g.prj"), system).unwrap();
    }
    run_in(folder.path(), arguments, input)
}

#[test]
fn height_prints_a_row_for_each_point_and_copies_the_extra_columns() {
    let points = "name,x,y,z\ndeck,0,27,\n\"below, dry\",0,27,3\n=sea,1e6,0,\n";
    let expected = "point,x,y,z,above,nx,ny,nz,path,name
0,0.0,27.0,4.0,,0.0,0.0,1.0,town/bridge,deck
1,0.0,27.0,0.0,3.0,0.0,0.0,1.0,town/streets,\"below, dry\"
2,1000000.0,0.0,,,,,,,'=sea
";
    assert_eq!(stdout_of("height demo:town --points -", points), expected);
}

#[test]
fn a_long_table_keeps_its_order_on_any_number_of_threads() {
    // The fourth input column holds the row number, and is copied to the output as `column4`.
    let points: String = (0..40_000)
        .map(|row| format!("0,{},9,{row}\n", row % 60))
        .collect();
    let one_thread = stdout_of("height demo:town --points - --threads 1", &points);
    let three_threads = stdout_of("height demo:town --points - --threads 3", &points);

    // `assert_eq!` would print both long tables on failure.
    assert!(one_thread == three_threads);
    assert!(column(&one_thread, "point") == column(&one_thread, "column4"));
    assert_eq!(column(&one_thread, "point").len(), 40_000);
}

#[test]
fn sight_prints_the_first_obstacle() {
    let lines = "0,27,8,0,27,4\n0,27,8,0,27,0\n";
    let expected = "segment,visible,x,y,z,path\n0,1,,,,\n1,0,0.0,27.0,4.0,town/bridge\n";
    assert_eq!(stdout_of("sight demo:town --segments -", lines), expected);
}

#[test]
fn slice_prints_and_plots_the_profile_with_its_gaps() {
    let folder = TempDir::new().unwrap();
    let arguments = "slice - --from 1005,2005 --to 1055,2005 --plot p.svg";
    let profile = run_in(folder.path(), arguments, RIDGE).stdout;
    assert_eq!(
        column(&profile, "z"),
        ["0.0", "5.0", "0.0", "30.0", "30.0", ""]
    );
    assert_eq!(
        column(&profile, "distance")[..5],
        ["0.0", "10.0", "20.0", "30.0", "35.0"]
    );

    let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(plot.contains("no ground"));
}

#[test]
fn a_viewshed_of_a_grid_uses_the_same_cells_as_the_grid() {
    let folder = TempDir::new().unwrap();
    let write_viewshed = |flags: &str, file: &str| {
        let arguments = format!("viewshed - --from 1005,2005 {flags} -o {file}");
        let outcome = run_in(folder.path(), &arguments, RIDGE);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        fs::read(folder.path().join(file)).unwrap()
    };

    // 1 is visible, 0 is hidden, and 255 is no data.
    for (flags, last_row) in [
        ("--observer 2", "1 1 0 1 255"),
        ("--observer 20", "1 1 1 1 255"),
        ("--target 9", "1 1 1 1 255"),
        ("--radius 25", "1 1 0 255 255"),
    ] {
        let grid = String::from_utf8(write_viewshed(flags, "v.asc")).unwrap();
        assert_eq!(grid.lines().last(), Some(last_row), "{flags}");
    }

    assert!(write_viewshed("--cell 5", "v.png").starts_with(b"\x89PNG"));
    assert!(write_viewshed("--cell 5", "v.tif").starts_with(b"II*"));
}

#[test]
fn the_lonlat_flag_makes_the_input_and_the_output_use_degrees() {
    let height = |points| {
        run_on_grid(
            SLOPE_IN_DEGREES,
            None,
            "height g.asc --lonlat --points -",
            points,
        )
    };

    let table = height("lat,lon\n46.005,10.0025\n").stdout;
    assert_column(&table, "x", &[10.0025]);
    assert_column(&table, "y", &[46.005]);
    assert_column(&table, "z", &[25.0]);

    // The second point's latitude is out of range.
    height("10,46\n10,146\n").assert_reports(1, "point 1: ");
}

#[test]
fn an_invalid_query_is_an_error_and_writes_no_file() {
    let folder = TempDir::new().unwrap();
    for (arguments, status, message) in [
        ("viewshed demo:town --from 1e6,0 -o v.tif", 1, "no ground"),
        ("viewshed demo:town --from 0,0 -o v.jpg", 2, "tif"),
        (
            "viewshed demo:town --from 0,0 --cell 1e-9 -o v.tif",
            2,
            "cells",
        ),
        (
            "viewshed demo:town --from 0,0 --radius -1 -o v.tif",
            2,
            "radius",
        ),
        (
            "slice demo:town --from 1,1 --to 1,1 -o s.csv",
            2,
            "two different ends",
        ),
        (
            "height demo:town --points - --lonlat -o h.csv",
            2,
            "no georeference",
        ),
        ("height demo:town --points - --memory 200", 2, "at least 1M"),
    ] {
        run_in(folder.path(), arguments, "").assert_reports(status, message);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn sight_puts_endpoints_without_z_on_the_ground_and_reports_holes() {
    // The first target is behind the low ridge, the second is in the cell with no data, and the
    // third is outside the grid.
    let lines = "1005,2005,1025,2005\n1035,2005,1045,2005\n1005,2005,1500,2005\n";
    let table = run_on_grid(RIDGE, None, "sight g.asc --segments -", lines).stdout;
    assert_eq!(column(&table, "visible"), ["0", "", ""]);
    assert_eq!(column(&table, "missing"), ["", "no data", ""]);

    // Raising both endpoints lifts the first line over the ridge.
    let arguments = "sight g.asc --segments - --observer 6 --target 5";
    let table = run_on_grid(RIDGE, None, arguments, lines).stdout;
    assert_eq!(column(&table, "visible")[0], "1");
}

#[test]
fn sight_allows_for_curvature_and_refraction_unless_flags_turn_them_off() {
    // Each sight line joins two 10 m masts at sea. The first line is 23.5 km long, and the second
    // is 29 km long.
    let sea = "ncols 2\nnrows 2\nxllcenter 5e5\nyllcenter 6e6\ncellsize 30000\n0 0\n0 0\n";
    let masts = "5e5,6e6,10,523500,6e6,10\n5e5,6e6,10,529000,6e6,10\n";
    for (arguments, visible) in [
        ("sight g.asc --segments - --threads 1", ["1", "0"]),
        ("sight g.asc --segments - --refraction 0", ["0", "0"]),
        ("sight g.asc --segments - --flat", ["1", "1"]),
    ] {
        let outcome = run_on_grid(sea, Some("EPSG:32633"), arguments, masts);
        assert_eq!(
            column(&outcome.stdout, "visible"),
            visible,
            "{arguments}: {}",
            outcome.stderr
        );
    }

    // A grid without a coordinate system has no curvature to correct.
    run_on_grid(sea, None, "sight g.asc --segments - --refraction 0", masts)
        .assert_reports(0, "--refraction does nothing");
}

#[test]
fn a_lat_lon_header_selects_degrees_if_the_scene_is_georeferenced() {
    let arguments = "height g.asc --points -";
    let with_header = "Lat,Lon\n46.005,10.0025\n";
    let without_header = "10.0025,46.005\n";
    let on_slope = |points| run_on_grid(SLOPE_IN_DEGREES, Some("EPSG:4326"), arguments, points);

    assert_column(&on_slope(with_header).stdout, "z", &[25.0]);
    on_slope(without_header).assert_reports(0, "look like its longitude and latitude");
    run_on_grid(RIDGE, None, arguments, with_header)
        .assert_reports(1, "the header: the scene has no georeference");
}

#[test]
fn a_warning_gives_the_scene_extent_if_every_input_row_is_outside_it() {
    // The inputs have x and y swapped.
    let extent = "the scene spans x 1000 to 1050 and y 2000 to 2020";
    for (arguments, input) in [
        ("height g.asc --points -", "2005,1005\n"),
        ("sight g.asc --segments -", "2005,1005,9,2010,1030,9\n"),
    ] {
        run_on_grid(RIDGE, None, arguments, input).assert_reports(0, extent);
    }
}

#[test]
fn copied_cells_keep_their_encoding_and_a_row_of_totals_is_skipped() {
    // The first column is in Windows-1251, which is not valid UTF-8.
    let folder = TempDir::new().unwrap();
    let points = b"\xc8\xec\xff;x;y\r\n\"=\xd0\xe5\r\n2\";0;27\r\nTotal;0;27\r\n";
    fs::write(folder.path().join("p.csv"), points).unwrap();

    run_in(
        folder.path(),
        "height demo:town --points p.csv -o h.csv",
        "",
    )
    .assert_reports(0, "p.csv:4: the last row is a total");
    let expected = b"point,x,y,z,above,nx,ny,nz,path,\xc8\xec\xff\n\
                     0,0.0,27.0,4.0,,0.0,0.0,1.0,town/bridge,\"'=\xd0\xe5\r\n2\"\n";
    assert_eq!(fs::read(folder.path().join("h.csv")).unwrap(), expected);
}

#[test]
fn slice_and_viewshed_accept_map_coordinates_on_a_survey() {
    // Build a photogrammetry survey whose only tile is the scene `demo:town`. The survey's origin
    // is at (400000, 6000000, 100) on the map.
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str| run_in(folder.path(), arguments, "");
    fs::create_dir_all(folder.path().join("s/T")).unwrap();
    let metadata =
        "<ModelMetadata><SRS>EPSG:32633</SRS><SRSOrigin>4e5,6e6,100</SRSOrigin></ModelMetadata>";
    fs::write(folder.path().join("s/metadata.xml"), metadata).unwrap();
    run("convert demo:town s/T/T.osgb");

    let profile = run("slice s --map --from 400000,6000026 --to 400000,6000028").stdout;
    assert_column(&profile, "y", &[6_000_026.0, 6_000_028.0]);
    assert_column(&profile, "z", &[104.0, 104.0]);

    // The grid is written in map coordinates, even if `--from` is in scene coordinates.
    let viewshed = |flags: &str| {
        run(&format!("viewshed s {flags} --cell 4 -o v.asc"));
        fs::read_to_string(folder.path().join("v.asc")).unwrap()
    };
    let grid = viewshed("--from 0,27,9");
    assert_eq!(grid, viewshed("--map --from 400000,6000027,109"));
    assert!(grid.contains("xllcorner 399"), "{grid}");
}
