//! Walks a skinned figure over ground that is being dug, and picks the figure.
//!
//! An animator swings the figure's legs, and two update callbacks dig the ground and move the
//! figure. The queries see all of this at once: nothing is refitted or marked dirty by hand.

use std::error::Error;

use osgish::{
    Animator, Camera, Channel, Clip, Drawable, Flow, Geometry, HeightField, Joint, Keyframes,
    LineSegment, LoopMode, Matrix4, Node, NodeId, NodeRef, Point3, Query, Scene, SceneError, Shape,
    Skin, Transform, UnitQuaternion, Update, UpdateContext, Vector3, Viewport,
};

const FRAME_SECONDS: f64 = 0.25;
const FRAME_COUNT: u32 = 24;

/// The number of vertices along each side of the ground. They are one metre apart.
const GROUND_SIDE: u32 = 16;
/// The row of ground vertices that the figure walks along, towards +x.
const TRAIL_ROW: u32 = 8;
const DIG_METRES_PER_SECOND: f64 = 0.3;

const WALK_METRES_PER_SECOND: f64 = 2.0;
const HIP_HEIGHT: f64 = 0.9;
const LEG_SWING_RADIANS: f64 = 0.5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut scene = Scene::new();
    let heights = vec![0.0; GROUND_SIDE.pow(2) as usize];
    let ground = HeightField::new(GROUND_SIDE as usize, heights).build()?;
    let ground = Node::new(ground).with_name("ground");
    scene.add(scene.root(), ground.with_update_callback(dig))?;
    let figure = add_figure(&mut scene)?;
    scene.node_mut(figure)?.add_update_callback(walk);

    for _ in 0..FRAME_COUNT {
        scene.accept_mut(&mut Update::new(FRAME_SECONDS))?;

        // Look from the side at the place that a shin reaches at the front of its swing. The pick
        // finds a leg while one is there, and otherwise the ground behind it.
        let to_world = scene.node(figure)?.world_matrices().next();
        let feet = to_world
            .unwrap_or_default()
            .transform_point(&Point3::origin());
        let target = feet + Vector3::new(0.35, 0.0, 0.25);
        let eye = target + Vector3::new(0.0, 2.0, 2.0);
        let camera = Camera::perspective(Viewport::new(640.0, 480.0), 0.8, 0.1..100.0).looking_at(
            eye,
            target,
            Vector3::z(),
        );
        let hits = Query::new(&scene).pick(&camera, [320.0, 240.0], 0.0);
        let path = hits.first().and_then(|hit| hit.path(&scene));
        let picked = path.ok_or("the pick missed")?.display(&scene).to_string();

        let time = scene.time();
        println!(
            "{time:4.2} s: at x {:5.2}, z {:5.2}, picked {picked}",
            feet.x, feet.z
        );
    }
    Ok(())
}

/// Lowers a few vertices in the middle of the trail. This costs only as much as those vertices.
fn dig(update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
    let depth = DIG_METRES_PER_SECOND * update.time();
    let pit = (6..10).map(|column| {
        let position = [f64::from(column), f64::from(TRAIL_ROW), -depth];
        (TRAIL_ROW * GROUND_SIDE + column, position)
    });
    let ground = update.node_mut()?.geometry_mut()?;
    ground.move_vertices(pit)?;
    ground.recompute_normals();
    Ok(Flow::Continue)
}

/// Moves the figure along the trail, and stands it on the ground as the ground is now.
fn walk(update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
    let x = 1.0 + WALK_METRES_PER_SECOND * update.time();
    let y = f64::from(TRAIL_ROW);
    let figure = update.id();
    let is_not_figure = |node: NodeRef<'_>| node.id() != figure;
    let query = Query::new(update.scene()).with_filter(&is_not_figure);
    if let Some(hit) = query.nearest_hit(LineSegment::new([x, y, 10.0], [x, y, -10.0])) {
        let transform = update.node_mut()?.transform_mut()?;
        *transform = Transform::from_translation(hit.world_point().coords);
    }
    Ok(Flow::Continue)
}

/// Adds a figure with a torso and two skinned legs, and a clip that swings the legs.
fn add_figure(scene: &mut Scene) -> Result<NodeId, SceneError> {
    let figure = Node::new(Transform::default()).with_name("figure");
    let figure = scene.add(scene.root(), figure)?;
    let pelvis = scene.add(figure, Transform::from_translation([0.0, 0.0, HIP_HEIGHT]))?;
    let torso = Shape::cuboid([0.12, 0.22, 0.35]).with_pose([0.0, 0.0, 0.35]);
    scene.add(pelvis, Node::new(torso.build()?).with_name("torso"))?;

    let mut channels = Vec::new();
    for (name, side) in [("left leg", 1.0), ("right leg", -1.0)] {
        let hip = scene.add(pelvis, Transform::default())?;
        let leg = Shape::cuboid([0.1, 0.1, HIP_HEIGHT / 2.0]);
        let leg = leg
            .with_pose([0.0, 0.12 * side, HIP_HEIGHT / 2.0])
            .build()?;
        let skin = leg_skin(&leg, pelvis, hip)?;
        scene.add(
            figure,
            Node::new(Drawable::new(leg).with_skin(skin)?).with_name(name),
        )?;

        let back = UnitQuaternion::from_scaled_axis(Vector3::y() * LEG_SWING_RADIANS * side);
        let swing = Keyframes::linear([(0.0, back), (0.75, back.inverse())])?;
        channels.push(Channel::rotation(hip, swing));
    }

    let stride = Clip::new("walk", channels).with_loop_mode(Some(LoopMode::Swing));
    let mut animator = Animator::new([stride]);
    animator.play("walk")?;
    scene.node_mut(figure)?.add_update_callback(animator);
    Ok(figure)
}

/// Binds a leg so that its foot follows the hip joint, and its top stays with the pelvis.
fn leg_skin(leg: &Geometry, pelvis: NodeId, hip: NodeId) -> Result<Skin, SceneError> {
    let inverse_bind = Matrix4::new_translation(&Vector3::new(0.0, 0.0, -HIP_HEIGHT));
    let joints = [pelvis, hip].map(|node| Joint::new(node, inverse_bind));
    let weights = leg.vertices().map(|vertex| {
        let pelvis_weight = (vertex.z / HIP_HEIGHT).clamp(0.0, 1.0);
        [(0, pelvis_weight), (1, 1.0 - pelvis_weight)]
    });
    Ok(Skin::new(joints, weights)?)
}
