//! The demo town: streets, blocks of towers, a bridge and a house. All lengths are in metres.

use std::ops::Range;

use osgish_core::{
    Geometry, Group, Material, Node, NodeId, PrimitiveMode, Scene, SceneError, Transform,
};

use super::machines::{add_lift, add_turbine};
use super::materials::{TEXTURE_SIZE_METRES, asphalt, facade, paving, solid_color};

/// An extent along one axis.
type Span = Range<f64>;

/// The extent of each column of blocks, from west to east. Streets run between the columns.
const BLOCKS_X: [Span; 4] = [-76.0..-50.0, -42.0..-24.0, 8.0..42.0, 50.0..76.0];
/// The extent of each row of blocks, from south to north. Streets run between the rows.
const BLOCKS_Y: [Span; 4] = [-76.0..-48.0, -40.0..-16.0, -8.0..21.0, 33.0..76.0];
const KERB_HEIGHT: f64 = 0.12;

const BRIDGE_HEIGHT: f64 = 4.0;
const STOREY_HEIGHT: f64 = 3.0;
/// The thickness of the house's walls, floors and roof.
const THICKNESS: f64 = 0.2;
const STAIR_COUNT: u32 = 17;
const STAIR_DEPTH: f64 = 0.28;

/// The height and colour of each model of tower.
const TOWER_MODELS: [(f64, [f64; 3]); 3] = [
    (9.0, [0.87, 0.56, 0.44]),
    (15.0, [0.95, 0.85, 0.64]),
    (24.0, [0.76, 0.85, 0.92]),
];
const STREET_COLOR: [f64; 3] = [0.47, 0.48, 0.51];
const PAVEMENT_COLOR: [f64; 3] = [0.82, 0.8, 0.76];
const BRIDGE_COLOR: [f64; 3] = [0.8, 0.66, 0.5];
const PLASTER_COLOR: [f64; 3] = [0.97, 0.95, 0.9];
const ROOF_COLOR: [f64; 3] = [0.72, 0.28, 0.22];
const WOOD_COLOR: [f64; 3] = [0.74, 0.55, 0.34];

/// The texturing of a prism's top and bottom faces.
#[derive(Clone, Copy, PartialEq)]
enum Caps {
    /// The texture repeats across the faces.
    Textured,
    /// The faces have one flat colour, taken from the texture's corner. This keeps a tower's window
    /// texture off its roof.
    Plain,
}

/// Returns a scene of a town, 160 m square, with streets between blocks of towers.
///
/// The main street runs north (+y) from the origin, up a ramp and over a bridge. It ends at a house
/// that has an open door and stairs to an upper floor. As [time passes](osgish_core::Update), a
/// wind turbine turns, and a lift rises and falls on the east side of the bridge.
///
/// | node's name | position |
/// | --- | --- |
/// | `streets` | the ground, at z = 0 |
/// | `ramp` (two nodes) | x from −4 to 4, and y from 6 to 22 and from 32 to 48 |
/// | `bridge` | between the ramps, with its top at z = 4 |
/// | `house` | its doorway is at x = 0, y = 66 |
/// | `block 1` to `block 16` | between the streets, each with a `pavement` and a `tower` |
pub fn town() -> Scene {
    build_town().expect("the town's geometry and structure are valid")
}

fn build_town() -> Result<Scene, SceneError> {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_name("town"));
    let town = scene.root();
    add_streets(&mut scene, town)?;
    add_blocks(&mut scene, town)?;
    add_bridge(&mut scene, town)?;
    add_house(&mut scene, town)?;
    add_lift(&mut scene, town, BRIDGE_HEIGHT)?;
    add_turbine(&mut scene, town)?;
    Ok(scene)
}

/// Adds one quad of asphalt under the whole town.
fn add_streets(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let corners = [[-80.0, -80.0], [80.0, -80.0], [80.0, 80.0], [-80.0, 80.0]];
    let uvs = corners.map(|[x, y]| [x / TEXTURE_SIZE_METRES, y / TEXTURE_SIZE_METRES]);
    let ground = Geometry::builder(corners.map(|[x, y]| [x, y, 0.0]))
        .with_uvs(uvs)
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()?;
    let material = solid_color(STREET_COLOR).with_texture(asphalt());
    scene.add(town, drawable("streets", ground, &material))?;
    Ok(())
}

/// Adds the blocks, each with a pavement and a tower. The towers are instances of three shared
/// nodes.
fn add_blocks(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let windows = facade();
    let mut towers = Vec::new();
    for (height, color) in TOWER_MODELS {
        let geometry = prism(-7.0..7.0, -8.0..8.0, KERB_HEIGHT, [height; 2], Caps::Plain)?;
        let material = solid_color(color).with_texture(windows.clone());
        towers.push(scene.insert(drawable("tower", geometry, &material)));
    }

    let pavement_material = solid_color(PAVEMENT_COLOR).with_texture(paving());
    let block_extents = BLOCKS_Y
        .iter()
        .flat_map(|y| BLOCKS_X.iter().map(move |x| (x, y)));
    for (index, (x, y)) in block_extents.enumerate() {
        let half_x = (x.end - x.start) / 2.0;
        let half_y = (y.end - y.start) / 2.0;
        let center = Transform::from_translation([x.start + half_x, y.start + half_y, 0.0]);
        let name = format!("block {}", index + 1);
        let block = scene.add(town, Node::new(center).with_name(name))?;

        let pavement = cuboid(-half_x..half_x, -half_y..half_y, 0.0..KERB_HEIGHT)?;
        scene.add(block, drawable("pavement", pavement, &pavement_material))?;
        scene.link(block, towers[index % towers.len()])?;
    }
    Ok(())
}

/// Adds the bridge on the main street, with a ramp at each end.
fn add_bridge(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let deck = BRIDGE_HEIGHT;
    // Each piece has a name, a y extent, the height of its bottom, and the heights of its top at
    // the south and north ends.
    let pieces = [
        ("ramp", 6.0..22.0, 0.0, [0.0, deck]),
        ("bridge", 22.0..32.0, deck - 0.5, [deck, deck]),
        ("ramp", 32.0..48.0, 0.0, [deck, 0.0]),
    ];
    let material = solid_color(BRIDGE_COLOR).with_texture(paving());
    for (name, y, bottom, top_heights) in pieces {
        let geometry = prism(-4.0..4.0, y, bottom, top_heights, Caps::Textured)?;
        scene.add(town, drawable(name, geometry, &material))?;
    }
    Ok(())
}

/// Adds the house. Its origin is the middle of the doorway, and the stairs are straight ahead.
fn add_house(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let site = Transform::from_translation([0.0, 66.0, 0.0]);
    let house = scene.add(town, Node::new(site).with_name("house"))?;

    // Add the walls, the roof and the upper floor. Each piece has a name and x, y and z extents.
    let eaves = 2.0 * STOREY_HEIGHT;
    let floor_z = STOREY_HEIGHT - THICKNESS..STOREY_HEIGHT;
    let stairs_y = 3.0..3.0 + f64::from(STAIR_COUNT) * STAIR_DEPTH;
    let stairwell_start = stairs_y.start - 0.5;
    #[rustfmt::skip]
    let pieces = [
        ("wall", -5.0..-0.6, 0.0..THICKNESS, 0.0..eaves),
        ("wall", 0.6..5.0, 0.0..THICKNESS, 0.0..eaves),
        ("lintel", -0.6..0.6, 0.0..THICKNESS, 2.2..eaves),
        ("wall", -5.0..5.0, 11.0..11.0 + THICKNESS, 0.0..eaves),
        ("wall", -5.0..THICKNESS - 5.0, THICKNESS..11.0, 0.0..eaves),
        ("wall", 5.0 - THICKNESS..5.0, THICKNESS..11.0, 0.0..eaves),
        ("roof", -5.3..5.3, -0.3..11.5, eaves..eaves + THICKNESS),
        // The upper floor is four pieces around the stairwell.
        ("floor", THICKNESS - 5.0..-0.8, THICKNESS..11.0, floor_z.clone()),
        ("floor", 0.8..5.0 - THICKNESS, THICKNESS..11.0, floor_z.clone()),
        ("floor", -0.8..0.8, THICKNESS..stairwell_start, floor_z.clone()),
        ("landing", -0.8..0.8, stairs_y.end..11.0, floor_z),
    ];
    for (name, x, y, z) in pieces {
        let color = match name {
            "wall" | "lintel" => PLASTER_COLOR,
            "roof" => ROOF_COLOR,
            _ => WOOD_COLOR,
        };
        scene.add(house, drawable(name, cuboid(x, y, z)?, &solid_color(color)))?;
    }

    // Add the stairs, each of which is solid down to the ground.
    for index in (0..STAIR_COUNT).map(f64::from) {
        let front = stairs_y.start + index * STAIR_DEPTH;
        let tread_height = (index + 1.0) * STOREY_HEIGHT / f64::from(STAIR_COUNT);
        let geometry = cuboid(-0.8..0.8, front..front + STAIR_DEPTH, 0.0..tread_height)?;
        scene.add(house, drawable("stair", geometry, &solid_color(WOOD_COLOR)))?;
    }
    Ok(())
}

fn drawable(name: &str, geometry: Geometry, material: &Material) -> Node {
    Node::new(geometry)
        .with_name(name)
        .with_material(material.clone())
}

fn cuboid(x: Span, y: Span, z: Span) -> Result<Geometry, SceneError> {
    prism(x, y, z.start, [z.end; 2], Caps::Textured)
}

/// Builds a solid with a level, rectangular bottom and a top that may slope.
///
/// `top_heights` holds the heights of the top's south edge and north edge.
fn prism(
    x: Span,
    y: Span,
    bottom: f64,
    top_heights: [f64; 2],
    caps: Caps,
) -> Result<Geometry, SceneError> {
    // The corners of each face. In a corner's number, bit 0 means east, bit 1 means north and bit 2
    // means top.
    const FACES: [[usize; 4]; 6] = [
        [0, 2, 3, 1], // bottom
        [4, 5, 7, 6], // top
        [0, 1, 5, 4], // south
        [2, 6, 7, 3], // north
        [0, 4, 6, 2], // west
        [1, 3, 7, 5], // east
    ];
    let vertices = FACES.as_flattened().iter().map(|corner| {
        let east = corner & 1;
        let north = (corner >> 1) & 1;
        let top = corner >> 2;
        [
            [x.start, x.end][east],
            [y.start, y.end][north],
            [bottom, top_heights[north]][top],
        ]
    });

    let uvs = vertices.clone().enumerate().map(|(index, position)| {
        let u_east = fitted_texture_coordinate(position[0], &x);
        let u_north = fitted_texture_coordinate(position[1], &y);
        let v_up = position[2] / TEXTURE_SIZE_METRES;
        let face = index / 4;
        match face {
            0 | 1 if caps == Caps::Plain => [0.0; 2],
            0 | 1 => [u_east, u_north],
            2 | 3 => [u_east, v_up],
            _ => [u_north, v_up],
        }
    });
    let geometry = Geometry::builder(vertices)
        .with_uvs(uvs)
        .with_primitives(PrimitiveMode::Quads, 0..24)
        .build()?;
    Ok(geometry)
}

/// Returns the texture coordinate of a position within a span.
///
/// The texture is stretched to repeat a whole number of times, so that no window is cut in half.
fn fitted_texture_coordinate(position: f64, span: &Span) -> f64 {
    let length = span.end - span.start;
    let repeat_count = (length / TEXTURE_SIZE_METRES).round().max(1.0);
    (position - span.start) / length * repeat_count
}
