use std::ops::Range;

use crate::{Geometry, Group, Node, NodeId, PrimitiveMode, Scene, SceneError, Transform};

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
    add(
        scene,
        town,
        "streets",
        ground.with_primitives(PrimitiveMode::Quads, 0..4).build()?,
    )
}

/// Every block has a tower, and there are three shapes of tower for them to share.
fn add_blocks(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let mut towers = Vec::new();
    for height in [9.0, 15.0, 24.0] {
        let tower = cuboid(-7.0..7.0, -8.0..8.0, KERB_HEIGHT..height)?;
        towers.push(scene.insert(Node::new(tower).with_name("tower")));
    }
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
        add(
            scene,
            block,
            "pavement",
            cuboid(-half_x..half_x, -half_y..half_y, 0.0..KERB_HEIGHT)?,
        )?;
        scene.link(block, towers[index % towers.len()])?;
    }
    Ok(())
}

fn add_bridge(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let (road, top) = (-4.0..4.0, BRIDGE_HEIGHT);
    add(
        scene,
        town,
        "ramp",
        slab(road.clone(), 6.0..22.0, 0.0, [0.0, top])?,
    )?;
    add(
        scene,
        town,
        "bridge",
        cuboid(road.clone(), 22.0..32.0, top - 0.5..top)?,
    )?;
    add(
        scene,
        town,
        "ramp",
        slab(road, 32.0..48.0, 0.0, [top, 0.0])?,
    )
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
        add(scene, house, name, cuboid(x, y, z)?)?;
    }
    for stair in (0..STAIRS).map(f64::from) {
        let front = stairs.start + stair * STAIR_DEPTH;
        let tread = (stair + 1.0) * floor / f64::from(STAIRS);
        add(
            scene,
            house,
            "stair",
            cuboid(-0.8..0.8, front..front + STAIR_DEPTH, 0.0..tread)?,
        )?;
    }
    Ok(())
}

fn add(scene: &mut Scene, parent: NodeId, name: &str, shape: Geometry) -> Result<(), SceneError> {
    scene
        .add(parent, Node::new(shape).with_name(name))
        .map(drop)
}

fn cuboid(x: Span, y: Span, z: Span) -> Result<Geometry, SceneError> {
    slab(x, y, z.start, [z.end; 2])
}

/// A solid with a level bottom, and a top that may slope from its south side to its north.
fn slab(x: Span, y: Span, bottom: f64, tops: [f64; 2]) -> Result<Geometry, SceneError> {
    const SIDES: [[u32; 4]; 6] = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let corners = (0..8).map(|corner| {
        let (east, north, up) = (corner & 1, corner >> 1 & 1, corner >> 2);
        [
            [x.start, x.end][east],
            [y.start, y.end][north],
            [bottom, tops[north]][up],
        ]
    });
    let solid = Geometry::builder(corners);
    Ok(solid
        .with_primitives(PrimitiveMode::Quads, SIDES.into_iter().flatten())
        .build()?)
}
