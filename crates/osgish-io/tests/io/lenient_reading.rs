//! Files with one bad element, a terminator or a gzip wrapper, which all open.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use osgish_io::{ReadErrorKind, read_from};

use crate::osg::dotosg::triangle;
use crate::osg::text::osgt_file;
use crate::{
    count_triangles, elevation, gltf, load, obj, osg, ply, read_error, stl, surfaces_at, warnings,
};

const OBJ_TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_only_warned(name: &str, text: &str, triangle_count: u64, cause: &str) {
    let read = load(name, text);
    assert_eq!(count_triangles(&read.scene), triangle_count, "{text}");
    assert!(
        matches!(&warnings(&read)[..], [only] if only.contains(cause)),
        "{:?}",
        read.warnings
    );
}

#[test]
fn a_bad_element_of_an_osg_file_costs_a_warning_and_only_itself() {
    let sound = triangle(1, "");
    let cases = [
        ("TRIANGLES 0 3", "SPLINES 0 3", 1, "\"SPLINES\""),
        (
            "DrawArrays TRIANGLES 0 3",
            "DrawElementsUByte TRIANGLE_STRIP { 0 1 2 9 }",
            2,
            "past the last vertex",
        ),
        ("TRIANGLES 0 3", "TRIANGLES 0 6", 2, "past the last vertex"),
        ("0 1 1 }", "0 nan 1 }", 1, "not a finite number"),
        (
            "VertexArray",
            "NormalBinding DEFAULT VertexArray",
            2,
            "\"DEFAULT\"",
        ),
        (
            "VertexArray",
            "StateSet { Texture2D { wrap_s MIRROR_CLAMP } } VertexArray",
            2,
            "MIRROR_CLAMP",
        ),
        ("Geode {", "Geode { nodeMask all", 2, "\"all\""),
        (
            "Geode {",
            "Geode { LOD { Center 1 2 }",
            2,
            "a geode that holds more",
        ),
        ("Geode {", "Billboard { Axis 0 0 0", 2, "direction"),
    ];
    for (from, to, triangle_count, cause) in cases {
        let read = load(
            "a.osg",
            format!("Group {{ {} {sound} }}", sound.replace(from, to)),
        );
        assert_eq!(count_triangles(&read.scene), triangle_count, "{to}");
        assert!(
            warnings(&read).last().unwrap().contains(cause),
            "{:?}",
            read.warnings
        );
    }
    assert_only_warned(
        "a.osgt",
        &osgt_file("@").replace("{ 0 1 2 }", "{ 0 1 7 }"),
        0,
        "past the last vertex",
    );
    let stray_state =
        osgt_file("osg::Group { UniqueID 1 Children 2 { osg::StateSet { UniqueID 2 } @ } }");
    assert_only_warned("a.osgt", &stray_state, 1, "not a node");

    let uvs = triangle(0, "TexCoordArray 0 UniqueID uv Vec2Array 3 { 0 0 1 0 0 1 }");
    let no_unit = format!("Group {{ {uvs} {} }}", triangle(1, "TexCoordArray Use uv"));
    assert_eq!(
        surfaces_at(&load("a.osg", no_unit).scene, 0.25, 0.25),
        ["@1", "@0"]
    );
}

#[test]
fn a_bad_element_of_a_mesh_costs_a_warning_and_only_itself() {
    for (lines, cause) in [
        ("f 1 2", "fewer than three"),
        ("l 1", "fewer than two"),
        ("f 1 2 4", "out of range"),
        ("f 1 2 -4", "out of range"),
        ("v nan 0 0\nf 1 2 4", "not a finite number"),
        ("v 1e39 0 0\nf 1 4 2 4 3", "not a finite number"),
    ] {
        let read = load("a.obj", format!("{OBJ_TRIANGLE}{lines}"));
        assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["@0"], "{lines}");
        assert!(
            matches!(&warnings(&read)[..], [only] if only.contains(cause)),
            "{lines}"
        );
    }
    assert_only_warned(
        "a.ply",
        &ply::ARROW.replace("3 1 .5", "3 nan .5"),
        1,
        "not a finite number",
    );
    assert_only_warned(
        "a.ply",
        &ply::ARROW.replace("2 3\n", "2 4\n"),
        1,
        "past the last vertex",
    );
    let short = gltf::embedded().replace(r#"3, "type": "VEC3""#, r#"2, "type": "VEC3""#);
    assert_only_warned(
        "a.gltf",
        &short,
        0,
        "meshes[0]: primitives with an index past",
    );
}

#[test]
fn an_obj_vertex_keeps_its_number_if_it_is_nan_or_comes_after_its_face() {
    let read = load(
        "a.obj",
        "v nan nan nan\nf 2 3 4\nv 0 0 0\nv 1 0 0\nv 0 0 -1",
    );
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["@0"]);
    assert_eq!(warnings(&read), [""; 0]);
}

#[test]
fn a_zero_byte_after_a_text_file_changes_nothing() {
    let embedded = gltf::embedded();
    let texts = [
        ("a.osgt", osg::text::OLD),
        ("a.osg", &triangle(0, "")),
        ("a.obj", obj::TWO_FLOORS),
        ("a.stl", stl::TWO_SOLIDS),
        ("a.ply", ply::ARROW),
        ("a.gltf", &embedded),
        (
            "a.asc",
            "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n",
        ),
    ];
    for (name, text) in texts {
        let clean = load(name, text);
        for terminated in [
            format!("{text}\0"),
            format!("{}\0", text.trim_end()),
            format!("{text}\0\n"),
        ] {
            let read = load(name, terminated);
            assert_eq!(
                count_triangles(&read.scene),
                count_triangles(&clean.scene),
                "{name}"
            );
            assert_eq!(read.warnings, clean.warnings, "{name}");
        }
    }
    assert_only_warned(
        "a.obj",
        &format!("{OBJ_TRIANGLE}{}", "\0".repeat(500)),
        1,
        "is skipped",
    );
}

#[test]
fn a_gzipped_file_of_any_format_is_its_content() {
    let specimens = [
        osg::specimens(),
        gltf::specimens(),
        obj::specimens(),
        stl::specimens(),
        ply::specimens(),
        elevation::specimens(),
    ];
    for (name, bytes) in specimens.concat() {
        if let Ok(plain) = read_from(&bytes[..], name) {
            let (first, second) = bytes.split_at(bytes.len() / 2);
            let packed = load(&format!("{name}.gz"), [gzip(first), gzip(second)].concat());
            assert_eq!(
                count_triangles(&packed.scene),
                count_triangles(&plain.scene),
                "{name}"
            );
        }
    }
}

#[test]
fn a_gzipped_file_that_is_cut_short_or_is_an_archive_is_refused_as_such() {
    let packed = gzip(OBJ_TRIANGLE.as_bytes());
    for length in 3..packed.len() {
        let error = read_from(&packed[..length], "a.obj.gz").unwrap_err();
        assert!(
            matches!(error.kind(), ReadErrorKind::Malformed { .. }),
            "{error}"
        );
    }
    let tar = [&[0; 257][..], b"ustar\x0000", &[0; 300]].concat();
    assert!(read_error("a.osgtgz", gzip(&tar)).contains("archive"));
    assert!(read_error("a.zip", b"PK\x03\x04\x14\0\0\0").contains("archive"));
}

#[test]
#[cfg(unix)]
fn a_gzipped_grid_keeps_the_side_files_of_its_unpacked_name() {
    let disk = crate::outside_files::Disk::new();
    disk.write("a.prj", r#"LOCAL_CS["site",UNIT["metre",1]]"#);
    disk.write(
        "a.asc.aux.xml",
        "<PAMDataset><PAMRasterBand><Scale>2</Scale></PAMRasterBand></PAMDataset>",
    );
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n3 3\n3 3";
    let scene = osgish_io::read(disk.write("a.asc.gz", gzip(grid.as_bytes())))
        .unwrap()
        .scene;
    assert_eq!(scene.root_node().exact_bounds().unwrap().max.z, 6.0);
    assert!(
        scene
            .root_node()
            .coordinate_system()
            .unwrap()
            .definition()
            .contains("site")
    );
}
