//! `height`, `sight`, `slice` and `viewshed`.

use std::fs;

use crate::{assert_column, column, output, run_in};

/// Five cells from west to east, of which the second is a ridge and the last has no data.
const RIDGE: &str = "ncols 5\nnrows 2\nxllcorner 1000\nyllcorner 2000\ncellsize 10\n\
                     0 5 0 30 -9999\n0 5 0 30 -9999\n";

const IN_DEGREES: &str =
    "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 46\ncellsize 0.01\n0 100\n0 100\n";

#[test]
fn height_gives_a_row_for_each_point_and_copies_its_further_columns() {
    let points = "name,x,y,z\ndeck,0,27,\n\"below, dry\",0,27,3\n=sea,1e6,0,\n";
    let expected = "point,x,y,z,above,nx,ny,nz,path,name
0,0.0,27.0,4.0,,0.0,0.0,1.0,town/bridge,deck
1,0.0,27.0,0.0,3.0,0.0,0.0,1.0,town/streets,\"below, dry\"
2,1000000.0,0.0,,,,,,,'=sea
";
    assert_eq!(output("height demo:town --points -", points), expected);
}

#[test]
fn a_long_table_keeps_its_order_on_any_number_of_threads() {
    let points: String = (0..40_000)
        .map(|id| format!("0,{},9,{id}\n", id % 60))
        .collect();
    let [one, three] = [1, 3].map(|count| {
        output(
            &format!("height demo:town --points - --threads {count}"),
            &points,
        )
    });
    assert!(one == three && column(&one, "point") == column(&one, "column4"));
    assert_eq!(column(&one, "point").len(), 40_000);
}

#[test]
fn sight_names_the_first_obstacle() {
    let expected = "segment,visible,x,y,z,path\n0,1,,,,\n1,0,0.0,27.0,4.0,town/bridge\n";
    let lines = "0,27,8,0,27,4\n0,27,8,0,27,0\n";
    assert_eq!(output("sight demo:town --segments -", lines), expected);
}

#[test]
fn slice_gives_the_corners_and_the_gaps_and_draws_them() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "slice - --from 1005,2005 --to 1055,2005 --plot p.svg";
    let (_, table, _) = run_in(folder.path(), arguments, RIDGE);
    assert_eq!(
        column(&table, "z"),
        ["0.0", "5.0", "0.0", "30.0", "30.0", ""]
    );
    assert_eq!(
        column(&table, "distance")[..5],
        ["0.0", "10.0", "20.0", "30.0", "35.0"]
    );
    let picture = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    assert!(picture.contains("no ground"));
}

#[test]
fn a_viewshed_has_the_cells_of_its_grid() {
    let folder = tempfile::tempdir().unwrap();
    let written = |flags: &str, file: &str| {
        let arguments = format!("viewshed - --from 1005,2005 {flags} -o {file}");
        let (status, _, errors) = run_in(folder.path(), &arguments, RIDGE);
        assert_eq!(status, 0, "{errors}");
        fs::read(folder.path().join(file)).unwrap()
    };
    for (flags, row) in [
        ("--observer 2", "1 1 0 1 255"),
        ("--observer 20", "1 1 1 1 255"),
        ("--target 9", "1 1 1 1 255"),
        ("--radius 25", "1 1 0 255 255"),
    ] {
        let grid = String::from_utf8(written(flags, "v.asc")).unwrap();
        assert_eq!(grid.lines().last(), Some(row), "{flags}");
    }
    assert!(written("--cell 5", "v.png").starts_with(b"\x89PNG"));
    assert!(written("--cell 5", "v.tif").starts_with(b"II*"));
}

#[test]
fn lonlat_takes_and_gives_degrees() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("g.asc"), IN_DEGREES).unwrap();
    let arguments = "height g.asc --lonlat --points -";
    let (_, table, _) = run_in(folder.path(), arguments, "lat,lon\n46.005,10.0025\n");
    assert_column(&table, "x", &[10.0025]);
    assert_column(&table, "y", &[46.005]);
    assert_column(&table, "z", &[25.0]);

    let (status, _, errors) = run_in(folder.path(), arguments, "10,46\n10,146\n");
    assert!(status == 1 && errors.contains("point 1: "), "{errors}");
}

#[test]
fn a_question_with_no_answer_is_an_error_and_writes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, status, cause) in [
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
        let (found, _, errors) = run_in(folder.path(), arguments, "");
        assert!(
            found == status && errors.contains(cause),
            "{arguments}: {found} {errors}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// Runs a command on a grid in a scratch folder, with a table as standard input.
fn ask(grid: &str, prj: &str, arguments: &str, table: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("g.asc"), grid).unwrap();
    if !prj.is_empty() {
        fs::write(folder.path().join("g.prj"), prj).unwrap();
    }
    run_in(folder.path(), arguments, table)
}

#[test]
fn sight_stands_its_ends_on_the_ground_and_reports_holes() {
    let lines = "1005,2005,1025,2005\n1035,2005,1045,2005\n1005,2005,1500,2005\n";
    let (_, table, _) = ask(RIDGE, "", "sight g.asc --segments -", lines);
    assert_eq!(column(&table, "visible"), ["0", "", ""]);
    assert_eq!(column(&table, "missing"), ["", "no data", ""]);
    let (_, table, _) = ask(
        RIDGE,
        "",
        "sight g.asc --segments - --observer 6 --target 5",
        lines,
    );
    assert_eq!(column(&table, "visible")[0], "1");
}

#[test]
fn the_sea_curves_unless_a_flag_says_otherwise() {
    let sea = "ncols 2\nnrows 2\nxllcenter 5e5\nyllcenter 6e6\ncellsize 30000\n0 0\n0 0\n";
    let masts = "5e5,6e6,10,523500,6e6,10\n5e5,6e6,10,529000,6e6,10\n";
    for (flags, visible) in [
        ("--threads 1", ["1", "0"]),
        ("--refraction 0", ["0", "0"]),
        ("--flat", ["1", "1"]),
    ] {
        let (_, table, errors) = ask(
            sea,
            "EPSG:32633",
            &format!("sight g.asc --segments - {flags}"),
            masts,
        );
        assert_eq!(column(&table, "visible"), visible, "{flags}: {errors}");
    }
    let (_, _, errors) = ask(sea, "", "sight g.asc --segments - --refraction 0", masts);
    assert!(errors.contains("--refraction does nothing"), "{errors}");
}

#[test]
fn a_header_in_degrees_needs_no_flag_but_a_georeference() {
    let points = "Lat,Lon\n46.005,10.0025\n";
    let (_, table, _) = ask(IN_DEGREES, "EPSG:4326", "height g.asc --points -", points);
    assert_column(&table, "z", &[25.0]);
    let (_, _, errors) = ask(
        IN_DEGREES,
        "EPSG:4326",
        "height g.asc --points -",
        "10.0025,46.005\n",
    );
    assert!(
        errors.contains("look like its longitude and latitude"),
        "{errors}"
    );
    let (status, _, errors) = ask(RIDGE, "", "height g.asc --points -", points);
    assert!(
        status == 1 && errors.contains("the header: the scene has no georeference"),
        "{errors}"
    );
}

#[test]
fn a_table_that_misses_the_scene_gets_its_extent() {
    let extent = "the scene spans x 1000 to 1050 and y 2000 to 2020";
    for (arguments, table) in [
        ("height g.asc --points -", "2005,1005\n"),
        ("sight g.asc --segments -", "2005,1005,9,2010,1030,9\n"),
    ] {
        let (status, _, errors) = ask(RIDGE, "", arguments, table);
        assert!(status == 0 && errors.contains(extent), "{errors}");
    }
}

#[test]
fn copied_cells_keep_their_bytes_and_a_total_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("p.csv"),
        b"\xc8\xec\xff;x;y\r\n\"=\xd0\xe5\r\n2\";0;27\r\nTotal;0;27\r\n",
    )
    .unwrap();
    let (_, _, errors) = run_in(
        folder.path(),
        "height demo:town --points p.csv -o h.csv",
        "",
    );
    let expected = b"point,x,y,z,above,nx,ny,nz,path,\xc8\xec\xff\n\
                     0,0.0,27.0,4.0,,0.0,0.0,1.0,town/bridge,\"'=\xd0\xe5\r\n2\"\n";
    assert_eq!(fs::read(folder.path().join("h.csv")).unwrap(), expected);
    assert!(
        errors.contains("p.csv:4: the last row is a total"),
        "{errors}"
    );
}

#[test]
fn slice_and_viewshed_take_a_survey_s_map_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("s/T")).unwrap();
    let xml =
        "<ModelMetadata><SRS>EPSG:32633</SRS><SRSOrigin>4e5,6e6,100</SRSOrigin></ModelMetadata>";
    fs::write(folder.path().join("s/metadata.xml"), xml).unwrap();
    run_in(folder.path(), "convert demo:town s/T/T.osgb", "");

    let (_, table, _) = run_in(
        folder.path(),
        "slice s --map --from 400000,6000026 --to 400000,6000028",
        "",
    );
    assert_column(&table, "y", &[6_000_026.0, 6_000_028.0]);
    assert_column(&table, "z", &[104.0, 104.0]);

    let grids = ["--from 0,27,9", "--map --from 400000,6000027,109"].map(|from| {
        run_in(
            folder.path(),
            &format!("viewshed s {from} --cell 4 -o v.asc"),
            "",
        );
        fs::read_to_string(folder.path().join("v.asc")).unwrap()
    });
    assert!(
        grids[0] == grids[1] && grids[0].contains("xllcorner 399"),
        "{grids:?}"
    );
}
