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
2,,,,,,,,,'=sea
";
    assert_eq!(output("height demo:town --points -", points), expected);
}

#[test]
fn a_long_table_keeps_its_order_on_any_number_of_threads() {
    let points = String::from_iter((0..40_000).map(|id| format!("0,{},9,{id}\n", id % 60)));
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
    assert_eq!(column(&table, "z"), ["0.0", "5.0", "0.0", "30.0", ""]);
    assert_eq!(
        column(&table, "distance")[..4],
        ["0.0", "10.0", "20.0", "30.0"]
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
            "neither a globe",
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
