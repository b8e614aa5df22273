//! Tests of the visitor that computes smooth normals.

use std::f64::consts::TAU;
use std::sync::Arc;

use osgish_core::*;

use crate::TestResult;

fn smoothed(geometry: Geometry, degrees: f64) -> Geometry {
    let mut scene = Scene::with_root(geometry);
    scene
        .accept_mut(&mut Smoother::new(degrees.to_radians()))
        .unwrap();
    scene.root_node().geometry().unwrap().clone()
}

fn corner_positions(geometry: &Geometry) -> Vec<Point3<f64>> {
    let corners = geometry.triangles().flatten();
    corners
        .filter_map(|vertex| geometry.vertex(vertex))
        .collect()
}

/// Returns a geometry in which no two triangles share a vertex.
fn soup(corners: Vec<Point3<f64>>) -> Geometry {
    let indices = 0..corners.len() as u32;
    Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Triangles, indices)
        .build()
        .unwrap()
}

/// Returns two triangles that meet at a right angle, along a ridge from vertex 0 to vertex 1.
fn roof() -> GeometryBuilder {
    Geometry::builder([
        [0.0, 0.0, 1.0],
        [0.0, 1.0, 1.0],
        [-1.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
    ])
    .with_primitives(PrimitiveMode::Triangles, [0, 1, 2, 1, 0, 3])
}

#[track_caller]
fn assert_normal(geometry: &Geometry, vertex: u32, direction: impl Into<Vector3<f64>>) {
    let normal = geometry.normal(vertex).unwrap();
    assert!(
        (normal - direction.into().normalize()).norm() < 1e-6,
        "{vertex}: {normal:?}"
    );
}

#[test]
fn a_cube_is_round_or_flat_according_to_the_crease_angle() -> TestResult {
    let cube = soup(corner_positions(&Shape::cuboid([1.0; 3]).build()?));
    for degrees in [90.0, 180.0, 999.0] {
        let round = smoothed(cube.clone(), degrees);
        for (vertex, position) in (0..).zip(round.vertices()) {
            assert_normal(&round, vertex, position.coords);
        }
    }
    for degrees in [89.0, 0.0, -1.0, f64::NAN] {
        let flat = smoothed(cube.clone(), degrees);
        for triangle in flat.triangles() {
            let [a, b, c] = triangle.map(|vertex| flat.vertex(vertex).unwrap());
            for vertex in triangle {
                assert_normal(&flat, vertex, (b - a).cross(&(c - a)));
            }
        }
    }
    Ok(())
}

#[test]
fn a_crease_splits_vertices_with_their_attributes() -> TestResult {
    let roof = roof()
        .with_primitives(PrimitiveMode::Lines, [1, 3])
        .with_primitives(PrimitiveMode::Points, [2])
        .with_uvs([0.0, 1.0, 2.0, 3.0].map(|u| [u, 0.0]))
        .with_colors([0.0, 0.25, 0.5, 0.75].map(|gray| [gray; 4]))
        .build()?;
    let split = smoothed(roof.clone(), 60.0);
    assert!(split.triangles().eq([[0, 1, 2], [4, 5, 3]]));
    assert!(split.lines().eq(roof.lines()) && split.points().eq(roof.points()));
    for (vertex, source) in (0..).zip([0, 1, 2, 3, 1, 0]) {
        assert_eq!(split.vertex(vertex), roof.vertex(source));
        assert_eq!(split.uv(vertex), roof.uv(source));
        assert_eq!(split.color(vertex), roof.color(source));
        assert_normal(
            &split,
            vertex,
            [if vertex < 3 { -1.0 } else { 1.0 }, 0.0, 1.0],
        );
    }

    let rejoined = smoothed(split, 120.0);
    assert_normal(&rejoined, 0, Vector3::z());
    assert_normal(&rejoined, 5, Vector3::z());
    Ok(())
}

#[test]
fn skins_and_morphs_follow_their_split_vertices() -> TestResult {
    let mut scene = Scene::new();
    let joint = scene.add(scene.root(), Transform::from_translation([0.0, 3.0, 0.0]))?;
    let weights = [vec![], vec![(0, 1.0)], vec![], vec![]];
    let skin = Skin::new([Joint::new(joint, Matrix4::identity())], weights)?
        .with_offset(Matrix4::new_translation(&Vector3::y()));
    let flatten = MorphTarget::new([[0.0, 0.0, -1.0], [0.0, 0.0, -1.0], [0.0; 3], [0.0; 3]])?;
    let morph = Morph::new([flatten
        .with_normal_offsets([[0.0; 3]; 4])?
        .with_name("flat")]);
    let drawable = Drawable::new(roof().build()?)
        .with_skin(skin)?
        .with_morph(morph)?;
    let ids = [
        scene.add(scene.root(), drawable.clone())?,
        scene.add(scene.root(), drawable)?,
    ];
    scene.node_mut(ids[0])?.morph_mut()?.set_weight(0, 1.0);

    let poses =
        |scene: &Scene| ids.map(|id| corner_positions(scene.node(id).unwrap().geometry().unwrap()));
    let old_poses = poses(&scene);
    scene.accept_mut(&mut Smoother::new(1.0))?;
    assert_eq!(poses(&scene), old_poses);

    let [flat, pitched] = ids.map(|id| scene.node(id).unwrap().drawable().unwrap());
    assert_eq!(flat.base_geometry(), pitched.base_geometry());
    assert!(
        flat.morph()
            .unwrap()
            .targets()
            .all(|target| target.name() == Some("flat"))
    );
    for vertex in 0..6 {
        assert_normal(flat.geometry(), vertex, Vector3::z());
    }
    Ok(())
}

#[test]
fn degenerate_triangles_have_no_effect() -> TestResult {
    let roof = roof().with_primitives(PrimitiveMode::Triangles, [0, 1, 1, 2, 2, 2]);
    let smooth = smoothed(roof.build()?, 180.0);
    assert_eq!(smooth.triangle_count(), 4);
    assert_normal(&smooth, 1, Vector3::z());

    let collapsed = smoothed(soup(vec![Point3::origin(); 3]), 180.0);
    assert_eq!(collapsed.normal(0), Some(Vector3::zeros()));
    Ok(())
}

#[test]
fn the_two_sides_of_a_sheet_are_smoothed_separately() -> TestResult {
    let sheet = roof().with_primitives(PrimitiveMode::Triangles, [2, 1, 0, 3, 0, 1]);
    let smooth = smoothed(sheet.build()?, 180.0);
    assert_normal(&smooth, smooth.triangle(0).unwrap()[0], Vector3::z());
    assert_normal(&smooth, smooth.triangle(2).unwrap()[2], -Vector3::z());
    Ok(())
}

#[test]
fn a_grid_stays_a_grid() -> TestResult {
    let heights = Arc::new(vec![9.0, 0.0, 0.0, 9.0]);
    let grid = GeometryBuilder::from_grid(2, heights, |x, y| Point2::new(x.into(), y.into()));
    let smooth = smoothed(grid.build()?, 10.0);
    assert!(smooth.is_grid());
    assert_normal(&smooth, 0, Vector3::z());
    Ok(())
}

#[test]
fn many_triangles_may_meet_at_a_vertex_or_an_edge() {
    const COUNT: u32 = 100_000;
    let rim = |step: u32| {
        let angle = TAU * f64::from(step % COUNT) / f64::from(COUNT);
        Point3::new(angle.cos(), angle.sin(), 0.0)
    };
    let apex = Point3::new(0.0, 0.0, 1.0);
    let cone = soup(
        (0..COUNT)
            .flat_map(|step| [apex, rim(step), rim(step + 1)])
            .collect(),
    );
    let cone = smoothed(cone, 30.0);
    assert_normal(&cone, 0, Vector3::z());
    assert_normal(&cone, 1, [1.0, 0.0, 1.0]);

    // The pages of a book are a quarter of a turn apart, and each is repeated many times.
    let pages = (0..COUNT).flat_map(|step| [apex, Point3::origin(), rim(step % 4 * COUNT / 4)]);
    let book = smoothed(soup(pages.collect()), 30.0);
    assert_normal(&book, 0, -Vector3::y());
}
