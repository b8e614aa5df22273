//! Tests of reading osgTerrain's `Terrain` and `TerrainTile` nodes.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `name@height`.

use osgish_intersect::{LineSegment, Query};
use osgish_io::Externals;

use super::linked_files::write_and_read;
use super::text::osgt_file;
use crate::{count_triangles, load, surfaces_at};

/// The fields of an `osgTerrain::Locator` that places a tile at x = 100 to 120 and y = 0 to 10.
const FLAT_LOCATOR: &str = "Transform { 20 0 0 0  0 10 0 0  0 0 1 0  100 0 0 1 }";
/// A field for an elevation layer, which says that a height of -9 means "no data".
const NO_DATA: &str = "ValidDataOperator 1 -9";

/// An `.osg` terrain with a vertical scale of 2, and one tile that covers x and y from 0 to 4. The
/// unscaled height is x + 1. The image layer is twice as wide as the tile, and extends to x = 8.
/// The tile also has a child: a triangle at height 50.
pub(super) const DOTOSG_TILE: &str = "osgTerrain::Terrain { VerticalScale 2 osgTerrain::TerrainTile {
  osgTerrain::Locator { UniqueID place CoordinateSystemType PROJECTED Transform { 4 0 0 0  0 4 0 0  0 0 1 0  0 0 0 1 } }
  ElevationLayer { osgTerrain::HeightFieldLayer { Use place MinFilter LINEAR
    HeightField { NumColumnsAndRows 3 2 Heights { 1 3 5  1 3 5 } } } }
  ColorLayer 1 { osgTerrain::Locator { Extents 0 0 8 4 } osgTerrain::ImageLayer { file gone.png } }
  Geode { Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray 3 { 0 0 50  9 0 50  0 9 50 } } }
  osgTerrain::GeometryTechnique { } } }";

/// Returns a textured `.osgt` tile with a grid of 3 by 2 heights. The last height is -9, and the
/// rest are 1.
fn tile(locator_fields: &str, layer_fields: &str, skirt_height: u32) -> String {
    format!(
        "osgTerrain::TerrainTile {{ UniqueID 20 Name tile TileID 0 0 0
           ElevationLayer TRUE {{ osgTerrain::HeightFieldLayer {{ UniqueID 21
             Locator TRUE {{ osgTerrain::Locator {{ UniqueID 22 {locator_fields} }} }} {layer_fields}
             HeightField TRUE {{ osg::HeightField {{ UniqueID 23 Area 3 2 SkirtHeight {skirt_height}
               Heights ArrayID 1 FloatArray 6 {{ 1 1 1  1 1 -9 }} }} }} }} }}
           ColorLayers 1 {{ Layer 0 osgTerrain::ImageLayer {{ UniqueID 24 Image {{ ClassName osg::Image UniqueID 25
             FileName \"\" WriteHint 0 0 Origin 0 Size 1 1 1 InternalTextureFormat 0 PixelFormat 6409
             DataType 5121 Packing 1 AllocationMode 1 Data 1 {{ \"gA==\" }} }} }} }} }}"
    )
}

/// Returns a terrain node with a vertical scale of 3.
fn terrain_around(child: &str) -> String {
    format!("osgTerrain::Terrain {{ UniqueID 1 Children 1 {{ {child} }} VerticalScale 3 }}")
}

/// Returns a file with a scaled terrain, whose one tile has a skirt and a no-data corner.
pub(super) fn scaled_terrain() -> String {
    osgt_file(&terrain_around(&tile(FLAT_LOCATOR, NO_DATA, 2)))
}

#[test]
fn a_tile_is_scaled_gets_a_skirt_and_loses_one_triangle_at_a_no_data_corner() {
    let file = load("a.osgt", scaled_terrain());

    assert_eq!(file.warnings, []);
    // The surface has three triangles. Four of the grid's six border edges do not touch the no-data
    // corner, and the skirt hangs two triangles from each of those four.
    assert_eq!(count_triangles(&file.scene), 3 + 2 * 4);
    assert_eq!(surfaces_at(&file.scene, 112.0, 2.0), ["tile@3"]);
    assert!(surfaces_at(&file.scene, 118.0, 8.0).is_empty());

    let root = file.scene.root_node();
    assert_eq!(root.exact_bounds().unwrap().min, [100.0, 0.0, 1.0].into());
    let tile_sphere = root.child(0).unwrap().bounding_sphere().unwrap();
    assert_eq!(tile_sphere.center, [110.0, 5.0, 1.0].into());

    let drawable = root.descendants().last().unwrap();
    assert_eq!(drawable.geometry().unwrap().uv(4), Some([0.5, 1.0].into()));
    assert!(drawable.material().unwrap().texture().is_some());
}

#[test]
fn a_mirrored_tile_faces_up() {
    let mirroring_locator = FLAT_LOCATOR.replace("0 10 0", "0 -10 0");

    let scene = load("a", osgt_file(&tile(&mirroring_locator, "", 0))).scene;

    let ray = LineSegment::new([101.0, -2.0, 9.0], [101.0, -2.0, -9.0]);
    let hit = Query::new(&scene).nearest_hit(ray).unwrap();
    assert_eq!(count_triangles(&scene), 4);
    assert_eq!(hit.world_normal().z, 1.0);
}

#[test]
fn a_geocentric_tile_lies_on_the_ellipsoid() {
    let locator =
        "CoordinateSystemType GEOCENTRIC Transform { 0.001 0 0 0  0 0.001 0 0  0 0 1 0  0 0 0 1 }";

    let scene = load("a", osgt_file(&tile(locator, "", 0))).scene;

    // The tile is at the equator, 1 m above the ellipsoid.
    // WGS 84's equatorial radius is 6,378,137 m.
    let max_x = scene.root_node().exact_bounds().unwrap().max.x;
    assert!((max_x - 6_378_138.0).abs() < 1e-6);
}

#[test]
fn a_terrains_vertical_scale_applies_to_tiles_in_linked_files() {
    let proxy = |name| format!("osg::ProxyNode {{ UniqueID 2 FileNames 1 {{ {name} }} }}");
    let files = [
        ("top.osgt", terrain_around(&proxy("middle.osgt"))),
        ("middle.osgt", proxy("tile.osgt")),
        ("tile.osgt", tile(FLAT_LOCATOR, NO_DATA, 0)),
    ];

    let scene = write_and_read(&files, Externals::All).scene;

    assert_eq!(surfaces_at(&scene, 101.0, 2.0), ["tile@3"]);
}

#[test]
fn a_ray_hits_a_dotosg_tile_but_not_its_children() {
    let scene = load("a.osg", DOTOSG_TILE).scene;

    assert_eq!(surfaces_at(&scene, 1.0, 2.5), ["@4"]);
    let geometry = scene
        .root_node()
        .descendants()
        .find_map(|node| node.geometry())
        .unwrap();
    assert_eq!(geometry.uv(5), Some([0.5, 1.0].into()));
}

#[test]
fn a_tile_without_a_locator_for_its_heights_uses_the_locator_of_its_image_layer() {
    let without_locator = DOTOSG_TILE.replace("Use place", "");
    let scene = load("a.osg", &without_locator).scene;
    assert_eq!(surfaces_at(&scene, 6.0, 2.5), ["@8"]);

    // A tile without an elevation layer is flat.
    let without_elevation = without_locator.replace("ElevationLayer", "Unknown");
    let scene = load("a.osg", without_elevation).scene;
    assert_eq!(surfaces_at(&scene, 6.1, 2.5), ["@0"]);

    // A tile whose elevation layer cannot be read has no surface.
    let unknown_layer = without_locator.replace("osgTerrain::HeightFieldLayer", "my::Layer");
    let scene = load("a.osg", unknown_layer).scene;
    assert_eq!(count_triangles(&scene), 0);
}

#[test]
fn a_sample_ratio_downsamples_a_tile_to_no_fewer_than_16_samples_per_side() {
    // A ramp that rises from 0 to 40 as x goes from 0 to 4.
    let heights: String = (0..41 * 41)
        .map(|index| format!("{} ", index % 41))
        .collect();
    let large_tile = DOTOSG_TILE.replace(
        "3 2 Heights { 1 3 5  1 3 5 }",
        &format!("41 41 Heights {{ {heights} }}"),
    );

    for (ratio, cells_per_side) in [(1.0, 40), (0.25, 19), (0.01, 15)] {
        let text = large_tile.replace("VerticalScale 2", &format!("SampleRatio {ratio}"));

        let scene = load("a.osg", text).scene;

        assert_eq!(count_triangles(&scene), 2 * cells_per_side * cells_per_side);
        let surfaces = surfaces_at(&scene, 1.03, 2.5);
        let height: f64 = surfaces[0].strip_prefix('@').unwrap().parse().unwrap();
        assert!((height - 10.3).abs() < 1e-5, "{height}");
    }
}

#[test]
fn a_height_field_that_is_a_colour_layer_does_not_shape_the_tile() {
    let dotosg = DOTOSG_TILE.replace("ElevationLayer", "ColorLayer 0");
    let osgt = tile(FLAT_LOCATOR, "", 0)
        .replace(
            "ElevationLayer TRUE {",
            "ElevationLayer FALSE ColorLayers 2 { Layer 1",
        )
        .replace("} }\n           ColorLayers 1 {", "}")
        .replace(
            "Image {",
            &format!(
                "Locator TRUE {{ osgTerrain::Locator {{ UniqueID 26 {FLAT_LOCATOR} }} }} Image {{"
            ),
        );

    for (name, text, x) in [("a.osg", dotosg, 7.0), ("a.osgt", osgt_file(&osgt), 112.0)] {
        let surfaces = surfaces_at(&load(name, text).scene, x, 3.0);
        assert!(
            matches!(&surfaces[..], [only] if only.ends_with("@0")),
            "{name}: {surfaces:?}"
        );
    }
}
