use std::ops::Range;

use super::materials::{TEXTURE_METRES, asphalt, facade, paint, paving};
use crate::{Geometry, Group, Material, Node, NodeId, PrimitiveMode, Scene, SceneError, Transform};

type Span = Range<f64>;

/// The blocks' extents from west to east, and from south to north. Streets run between them.
const BLOCKS_X: [Span; 4] = [-76.0..-50.0, -42.0..-24.0, 8.0..42.0, 50.0..76.0];
const BLOCKS_Y: [Span; 4] = [-76.0..-48.0, -40.0..-16.0, -8.0..21.0, 33.0..76.0];
const KERB_HEIGHT: f64 = 0.12;

const BRIDGE_HEIGHT: f64 = 4.0;
const STOREY_HEIGHT: f64 = 3.0;
const WALL: f64 = 0.2;
const STAIRS: u32 = 17;
const STAIR_DEPTH: f64 = 0.28;

const TOWERS: [(f64, [f64; 3]); 3] = [
    (9.0, [0.87, 0.56, 0.44]),
    (15.0, [0.95, 0.85, 0.64]),
    (24.0, [0.76, 0.85, 0.92]),
];
const STREET: [f64; 3] = [0.47, 0.48, 0.51];
const STONE: [f64; 3] = [0.82, 0.8, 0.76];
const BRIDGE: [f64; 3] = [0.8, 0.66, 0.5];
const PLASTER: [f64; 3] = [0.97, 0.95, 0.9];
const TILES: [f64; 3] = [0.72, 0.28, 0.22];
const WOOD: [f64; 3] = [0.74, 0.55, 0.34];

/// What the top of a solid shows of its texture.
#[derive(Clone, Copy, PartialEq)]
enum Top {
    Textured,
    Bare,
}

/// A town 160 m square, with streets between blocks of towers.
///
/// From the origin the main street runs north (+y), up a ramp and over a bridge, to a house with
/// an open door and stairs to an upper floor.
pub fn town() -> Scene {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_name("town"));
    let root = scene.root();
    let parts = [add_streets, add_blocks, add_bridge, add_house];
    parts
        .iter()
        .try_for_each(|add| add(&mut scene, root))
        .expect("the town is sound");
    scene
}

fn add_streets(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let corners = [[-80.0, -80.0], [80.0, -80.0], [80.0, 80.0], [-80.0, 80.0]];
    let ground = Geometry::builder(corners.map(|[x, y]| [x, y, 0.0]));
    let ground = ground.with_uvs(corners.map(|it| it.map(|along| along / TEXTURE_METRES)));
    let ground = ground.with_primitives(PrimitiveMode::Quads, 0..4).build()?;
    let material = paint(STREET).with_texture(asphalt());
    scene
        .add(town, part("streets", ground, &material))
        .map(drop)
}

/// Every block has a tower, and there are three shapes of tower for them to share.
fn add_blocks(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let (mut towers, windows) = (Vec::new(), facade());
    for (height, color) in TOWERS {
        let tower = slab(-7.0..7.0, -8.0..8.0, KERB_HEIGHT, [height; 2], Top::Bare)?;
        towers.push(scene.insert(part(
            "tower",
            tower,
            &paint(color).with_texture(windows.clone()),
        )));
    }
    let stone = paint(STONE).with_texture(paving());
    let blocks = BLOCKS_Y
        .iter()
        .flat_map(|y| BLOCKS_X.iter().map(move |x| (x, y)));
    for (index, (x, y)) in blocks.enumerate() {
        let (half_x, half_y) = ((x.end - x.start) / 2.0, (y.end - y.start) / 2.0);
        let middle = Transform::from_translation([x.start + half_x, y.start + half_y, 0.0]);
        let block = scene.add(
            town,
            Node::new(middle).with_name(format!("block {}", index + 1)),
        )?;
        let pavement = cuboid(-half_x..half_x, -half_y..half_y, 0.0..KERB_HEIGHT)?;
        scene.add(block, part("pavement", pavement, &stone))?;
        scene.link(block, towers[index % towers.len()])?;
    }
    Ok(())
}

fn add_bridge(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let (road, top) = (-4.0..4.0, BRIDGE_HEIGHT);
    let parts = [
        ("ramp", 6.0..22.0, 0.0, [0.0, top]),
        ("bridge", 22.0..32.0, top - 0.5, [top, top]),
        ("ramp", 32.0..48.0, 0.0, [top, 0.0]),
    ];
    let material = paint(BRIDGE).with_texture(paving());
    for (name, y, bottom, tops) in parts {
        let shape = slab(road.clone(), y, bottom, tops, Top::Textured)?;
        scene.add(town, part(name, shape, &material))?;
    }
    Ok(())
}

/// Its origin is the middle of the doorway, and the stairs go up straight behind that.
fn add_house(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let site = Transform::from_translation([0.0, 66.0, 0.0]);
    let house = scene.add(town, Node::new(site).with_name("house"))?;
    let (floor, top) = (STOREY_HEIGHT, 2.0 * STOREY_HEIGHT);
    let stairs = 3.0..3.0 + f64::from(STAIRS) * STAIR_DEPTH;
    let parts = [
        ("wall", -5.0..-0.6, 0.0..WALL, 0.0..top),
        ("wall", 0.6..5.0, 0.0..WALL, 0.0..top),
        ("lintel", -0.6..0.6, 0.0..WALL, 2.2..top),
        ("wall", -5.0..5.0, 11.0..11.0 + WALL, 0.0..top),
        ("wall", -5.0..WALL - 5.0, WALL..11.0, 0.0..top),
        ("wall", 5.0 - WALL..5.0, WALL..11.0, 0.0..top),
        ("roof", -5.3..5.3, -0.3..11.5, top..top + WALL),
        // The upper floor goes round the stairwell.
        ("floor", WALL - 5.0..-0.8, WALL..11.0, floor - WALL..floor),
        ("floor", 0.8..5.0 - WALL, WALL..11.0, floor - WALL..floor),
        (
            "floor",
            -0.8..0.8,
            WALL..stairs.start - 0.5,
            floor - WALL..floor,
        ),
        ("landing", -0.8..0.8, stairs.end..11.0, floor - WALL..floor),
    ];
    for (name, x, y, z) in parts {
        let color = match name {
            "wall" | "lintel" => PLASTER,
            "roof" => TILES,
            _ => WOOD,
        };
        scene.add(house, part(name, cuboid(x, y, z)?, &paint(color)))?;
    }
    for stair in (0..STAIRS).map(f64::from) {
        let front = stairs.start + stair * STAIR_DEPTH;
        let tread = (stair + 1.0) * floor / f64::from(STAIRS);
        let shape = cuboid(-0.8..0.8, front..front + STAIR_DEPTH, 0.0..tread)?;
        scene.add(house, part("stair", shape, &paint(WOOD)))?;
    }
    Ok(())
}

fn part(name: &str, shape: Geometry, material: &Material) -> Node {
    Node::new(shape)
        .with_name(name)
        .with_material(material.clone())
}

fn cuboid(x: Span, y: Span, z: Span) -> Result<Geometry, SceneError> {
    slab(x, y, z.start, [z.end; 2], Top::Textured)
}

/// A solid with a level bottom, and a top that may slope from its south side to its north.
fn slab(x: Span, y: Span, bottom: f64, tops: [f64; 2], top: Top) -> Result<Geometry, SceneError> {
    const SIDES: [[usize; 4]; 6] = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let corners = SIDES.as_flattened().iter().map(|corner| {
        let (east, north, up) = (corner & 1, corner >> 1 & 1, corner >> 2);
        [
            [x.start, x.end][east],
            [y.start, y.end][north],
            [bottom, tops[north]][up],
        ]
    });
    // A whole number of windows fits each wall.
    let along = |at: f64, span: &Span| {
        let length = span.end - span.start;
        (at - span.start) / length * (length / TEXTURE_METRES).round().max(1.0)
    };
    let uvs = corners
        .clone()
        .enumerate()
        .map(|(index, [east, north, up])| match index / 4 {
            0 | 1 if top == Top::Bare => [0.0; 2],
            0 | 1 => [along(east, &x), along(north, &y)],
            2 | 3 => [along(east, &x), up / TEXTURE_METRES],
            _ => [along(north, &y), up / TEXTURE_METRES],
        });
    let solid = Geometry::builder(corners).with_uvs(uvs);
    Ok(solid.with_primitives(PrimitiveMode::Quads, 0..24).build()?)
}
