//! Tests that a file still opens if it has one bad element, trailing NUL bytes or gzip compression.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.
//! In the text that is passed to `osgt_file`, `@` stands for a test triangle.

use osgish_io::{ReadErrorKind, read_from};

use crate::osg::dotosg::triangle_geode;
use crate::osg::text::osgt_file;
use crate::{
    assert_single_warning, count_triangles, elevation, gltf, gzip, load, obj, osg, ply, read_error,
    stl, surfaces_at, warnings,
};

const OBJ_TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n";

#[track_caller]
fn assert_opens_with_one_warning(name: &str, text: &str, triangle_count: u64, cause: &str) {
    let file = load(name, text);
    assert_eq!(count_triangles(&file.scene), triangle_count, "{text}");
    assert_single_warning(&file, cause);
}

#[test]
fn a_bad_element_of_a_dotosg_file_is_skipped_with_a_warning() {
    let valid = triangle_geode(1, "");
    // The text to replace, its replacement, the number of triangles left, and the warning.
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
            "children that are not drawables",
        ),
        ("Geode {", "Billboard { Axis 0 0 0", 2, "direction"),
    ];
    for (original, replacement, triangle_count, cause) in cases {
        let damaged = valid.replace(original, replacement);

        let file = load("a.osg", format!("Group {{ {damaged} {valid} }}"));

        let warnings = warnings(&file);
        assert_eq!(
            count_triangles(&file.scene),
            triangle_count,
            "{replacement}"
        );
        assert!(warnings.last().unwrap().contains(cause), "{warnings:?}");
    }
}

#[test]
fn a_bad_element_of_an_osgt_file_is_skipped_with_a_warning() {
    let bad_index = osgt_file("@").replace("{ 0 1 2 }", "{ 0 1 7 }");
    assert_opens_with_one_warning("a.osgt", &bad_index, 0, "past the last vertex");

    let state_set_as_child =
        osgt_file("osg::Group { UniqueID 1 Children 2 { osg::StateSet { UniqueID 2 } @ } }");
    assert_opens_with_one_warning("a.osgt", &state_set_as_child, 1, "not a node");
}

#[test]
fn a_uv_array_in_a_dotosg_file_may_omit_its_texture_unit() {
    let with_unit = triangle_geode(0, "TexCoordArray 0 UniqueID uv Vec2Array 3 { 0 0 1 0 0 1 }");
    let without_unit = triangle_geode(1, "TexCoordArray Use uv");

    let scene = load("a.osg", format!("Group {{ {with_unit} {without_unit} }}")).scene;

    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@1", "@0"]);
}

#[test]
fn a_bad_element_of_an_obj_file_is_skipped_with_a_warning() {
    let cases = [
        ("f 1 2", "fewer than three"),
        ("l 1", "fewer than two"),
        ("f 1 2 4", "out of range"),
        ("f 1 2 -4", "out of range"),
        ("v nan 0 0\nf 1 2 4", "not a finite number"),
        ("v 1e39 0 0\nf 1 4 2 4 3", "not a finite number"),
    ];
    for (bad_lines, cause) in cases {
        let file = load("a.obj", format!("{OBJ_TRIANGLE}{bad_lines}"));

        assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["@0"], "{bad_lines}");
        assert_single_warning(&file, cause);
    }
}

#[test]
fn a_bad_element_of_a_ply_or_gltf_file_is_skipped_with_a_warning() {
    let nan_vertex = ply::ARROW.replace("3 1 .5", "3 nan .5");
    assert_opens_with_one_warning("a.ply", &nan_vertex, 1, "not a finite number");

    let bad_index = ply::ARROW.replace("2 3\n", "2 4\n");
    assert_opens_with_one_warning("a.ply", &bad_index, 1, "past the last vertex");

    let too_few_vertices = gltf::embedded().replace(r#"3, "type": "VEC3""#, r#"2, "type": "VEC3""#);
    let cause = "meshes[0]: primitives with an index past";
    assert_opens_with_one_warning("a.gltf", &too_few_vertices, 0, cause);
}

#[test]
fn an_obj_vertex_keeps_its_index_if_it_is_nan_or_comes_after_its_face() {
    let text = "v nan nan nan\nf 2 3 4\nv 0 0 0\nv 1 0 0\nv 0 0 -1";

    let file = load("a.obj", text);

    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["@0"]);
    assert_eq!(file.warnings, []);
}

#[test]
fn a_nul_byte_at_the_end_of_a_text_file_is_ignored() {
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n";
    let files = [
        ("a.osgt", osg::text::VERSION_78),
        ("a.osg", &triangle_geode(0, "")),
        ("a.obj", obj::TWO_FLOORS),
        ("a.stl", stl::TWO_SOLIDS),
        ("a.ply", ply::ARROW),
        ("a.gltf", &gltf::embedded()),
        ("a.asc", grid),
    ];
    for (name, text) in files {
        let expected = load(name, text);
        let variants = [
            format!("{text}\0"),
            format!("{}\0", text.trim_end()),
            format!("{text}\0\n"),
        ];

        for variant in variants {
            let file = load(name, variant);
            assert_eq!(
                count_triangles(&file.scene),
                count_triangles(&expected.scene),
                "{name}"
            );
            assert_eq!(file.warnings, expected.warnings, "{name}");
        }
    }
}

#[test]
fn a_long_run_of_nul_bytes_after_an_obj_file_is_skipped_with_a_warning() {
    let padded = format!("{OBJ_TRIANGLE}{}", "\0".repeat(500));
    assert_opens_with_one_warning("a.obj", &padded, 1, "is skipped");
}

#[test]
fn a_gzipped_file_of_any_format_reads_like_the_uncompressed_file() {
    let specimens = [
        osg::specimens(),
        gltf::specimens(),
        obj::specimens(),
        stl::specimens(),
        ply::specimens(),
        elevation::specimens(),
    ];
    for (name, bytes) in specimens.concat() {
        // Some of the sample files, such as a material library, are not scenes.
        let Ok(expected) = read_from(&bytes[..], name) else {
            continue;
        };
        // A gzip file may consist of several compressed streams, one after another.
        let (first_half, second_half) = bytes.split_at(bytes.len() / 2);
        let compressed = [gzip(first_half), gzip(second_half)].concat();

        let file = load(&format!("{name}.gz"), compressed);

        assert_eq!(
            count_triangles(&file.scene),
            count_triangles(&expected.scene),
            "{name}"
        );
    }
}

#[test]
fn a_truncated_gzip_file_is_malformed() {
    let compressed = gzip(OBJ_TRIANGLE.as_bytes());
    for length in 3..compressed.len() {
        let error = read_from(&compressed[..length], "a.obj.gz").unwrap_err();
        assert!(
            matches!(error.kind(), ReadErrorKind::Malformed { .. }),
            "{error}"
        );
    }
}

#[test]
fn a_tar_or_zip_file_is_rejected_as_an_archive() {
    let tar = [&[0; 257][..], b"ustar\x0000", &[0; 300]].concat();

    assert!(read_error("a.osgtgz", gzip(&tar)).contains("archive"));
    assert!(read_error("a.zip", b"PK\x03\x04\x14\0\0\0").contains("archive"));
}

#[test]
#[cfg(unix)]
fn the_sidecar_files_of_a_gzipped_grid_are_found_under_its_name_without_gz() {
    let folder = crate::outside_files::TempFolder::new();
    folder.write("a.prj", r#"LOCAL_CS["site",UNIT["metre",1]]"#);
    folder.write(
        "a.asc.aux.xml",
        "<PAMDataset><PAMRasterBand><Scale>2</Scale></PAMRasterBand></PAMDataset>",
    );
    let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n3 3\n3 3";
    let path = folder.write("a.asc.gz", gzip(grid.as_bytes()));

    let scene = osgish_io::read(path).unwrap().scene;

    let root = scene.root_node();
    assert_eq!(root.exact_bounds().unwrap().max.z, 6.0);
    assert!(
        root.coordinate_system()
            .unwrap()
            .definition()
            .contains("site")
    );
}
