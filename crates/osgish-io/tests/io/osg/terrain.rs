//! Terrain tiles.

use osgish_io::Externals;

use super::linked_files::read;
use super::text::osgt_file;
use crate::{count_triangles, load, surfaces_at, warnings};

/// Three by two samples over 20 by 10, of which the last is -9.
fn tile(locator: &str, layer: &str, skirt: u32) -> String {
    format!(
        "osgTerrain::TerrainTile {{ UniqueID 20 Name tile TileID 0 0 0
           ElevationLayer TRUE {{ osgTerrain::HeightFieldLayer {{ UniqueID 21
             Locator TRUE {{ osgTerrain::Locator {{ UniqueID 22 {locator} }} }} {layer}
             HeightField TRUE {{ osg::HeightField {{ UniqueID 23 Area 3 2 SkirtHeight {skirt}
               Heights ArrayID 1 FloatArray 6 {{ 1 1 1  1 1 -9 }} }} }} }} }}
           ColorLayers 1 {{ Layer 0 osgTerrain::ImageLayer {{ UniqueID 24 Image {{ ClassName osg::Image UniqueID 25
             FileName \"\" WriteHint 0 0 Origin 0 Size 1 1 1 InternalTextureFormat 0 PixelFormat 6409
             DataType 5121 Packing 1 AllocationMode 1 Data 1 {{ \"gA==\" }} }} }} }} }}"
    )
}

const FLAT: &str = "Transform { 20 0 0 0  0 10 0 0  0 0 1 0  100 0 0 1 }";
const NO_DATA: &str = "ValidDataOperator 1 -9";

fn scaled(child: &str) -> String {
    format!("osgTerrain::Terrain {{ UniqueID 1 Children 1 {{ {child} }} VerticalScale 3 }}")
}

pub(super) fn terrain() -> String {
    osgt_file(&scaled(&tile(FLAT, NO_DATA, 2)))
}

#[test]
fn a_tile_is_scaled_has_a_skirt_and_keeps_half_of_a_cell_with_a_corner_missing() {
    let read = load("a.osgt", terrain());
    assert_eq!(
        (warnings(&read), count_triangles(&read.scene)),
        (vec![], 3 + 2 * 4)
    );
    assert_eq!(surfaces_at(&read.scene, 112.0, 2.0), ["tile@3"]);
    assert_eq!(surfaces_at(&read.scene, 118.0, 8.0), [""; 0]);
    assert_eq!(
        read.scene.root_node().exact_bounds().unwrap().min,
        [100.0, 0.0, 1.0].into()
    );
    let sphere = read
        .scene
        .root_node()
        .child(0)
        .unwrap()
        .bounding_sphere()
        .unwrap();
    assert_eq!(sphere.center, [110.0, 5.0, 1.0].into());
    let drawable = read.scene.root_node().descendants().last().unwrap();
    assert_eq!(drawable.geometry().unwrap().uv(4), Some([0.5, 1.0].into()));
    assert!(drawable.material().unwrap().texture().is_some());
}

#[test]
fn a_mirrored_tile_faces_up_and_a_geocentric_one_lies_on_its_ellipsoid() {
    let mirrored = load(
        "a",
        osgt_file(&tile(&FLAT.replace("0 10 0", "0 -10 0"), "", 0)),
    )
    .scene;
    let down = osgish_intersect::LineSegment::new([101.0, -2.0, 9.0], [101.0, -2.0, -9.0]);
    let hit = osgish_intersect::Query::new(&mirrored)
        .nearest_hit(down)
        .unwrap();
    assert_eq!((count_triangles(&mirrored), hit.world_normal().z), (4, 1.0));

    let round =
        "CoordinateSystemType GEOCENTRIC Transform { 0.001 0 0 0  0 0.001 0 0  0 0 1 0  0 0 0 1 }";
    let globe = load("a", osgt_file(&tile(round, "", 0))).scene;
    assert!((globe.root_node().exact_bounds().unwrap().max.x - 6_378_138.0).abs() < 1e-6);
}

#[test]
fn a_terrains_scale_holds_in_the_files_that_it_pages() {
    let proxy = |name| format!("osg::ProxyNode {{ UniqueID 2 FileNames 1 {{ {name} }} }}");
    let files = [
        ("top.osgt", scaled(&proxy("middle.osgt"))),
        ("middle.osgt", proxy("tile.osgt")),
        ("tile.osgt", tile(FLAT, NO_DATA, 0)),
    ];
    assert_eq!(
        surfaces_at(&read(&files, Externals::All).scene, 101.0, 2.0),
        ["tile@3"]
    );
}

/// Heights of x + 1 over 4 by 4, under the western half of its imagery.
pub(super) const LEGACY_TILE: &str = "osgTerrain::Terrain { VerticalScale 2 osgTerrain::TerrainTile {
  osgTerrain::Locator { UniqueID place CoordinateSystemType PROJECTED Transform { 4 0 0 0  0 4 0 0  0 0 1 0  0 0 0 1 } }
  ElevationLayer { osgTerrain::HeightFieldLayer { Use place MinFilter LINEAR
    HeightField { NumColumnsAndRows 3 2 Heights { 1 3 5  1 3 5 } } } }
  ColorLayer 1 { osgTerrain::Locator { Extents 0 0 8 4 } osgTerrain::ImageLayer { file gone.png } }
  Geode { Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray 3 { 0 0 50  9 0 50  0 9 50 } } }
  osgTerrain::GeometryTechnique { } } }";

#[test]
fn a_tile_in_the_old_syntax_is_ground_and_hides_its_children() {
    let scene = load("a.osg", LEGACY_TILE).scene;
    assert_eq!(surfaces_at(&scene, 1.0, 2.5), ["@4"]);
    let geometry = scene
        .root_node()
        .descendants()
        .find_map(|node| node.geometry())
        .unwrap();
    assert_eq!(geometry.uv(5), Some([0.5, 1.0].into()));
}

#[test]
fn imagery_places_a_tile_whose_heights_have_no_locator_or_that_has_none() {
    let unplaced = LEGACY_TILE.replace("Use place", "");
    assert_eq!(
        surfaces_at(&load("a.osg", &unplaced).scene, 6.0, 2.5),
        ["@8"]
    );
    let level = unplaced.replace("ElevationLayer", "Unknown");
    assert_eq!(surfaces_at(&load("a.osg", level).scene, 6.1, 2.5), ["@0"]);
    let unreadable = unplaced.replace("osgTerrain::HeightFieldLayer", "my::Layer");
    assert_eq!(count_triangles(&load("a.osg", unreadable).scene), 0);
}

#[test]
fn a_sample_ratio_thins_a_tile_but_not_below_16_samples() {
    let heights: String = (0..41 * 41)
        .map(|sample| format!("{} ", sample % 41))
        .collect();
    let large = LEGACY_TILE.replace(
        "3 2 Heights { 1 3 5  1 3 5 }",
        &format!("41 41 Heights {{ {heights} }}"),
    );
    for (ratio, cells) in [(1.0, 40), (0.25, 19), (0.01, 15)] {
        let text = large.replace("VerticalScale 2", &format!("SampleRatio {ratio}"));
        let scene = load("a.osg", text).scene;
        assert_eq!(count_triangles(&scene), 2 * cells * cells);
        let height: f64 = surfaces_at(&scene, 1.03, 2.5)[0][1..].parse().unwrap();
        assert!((height - 10.3).abs() < 1e-5, "{height}");
    }
}
