//! Rolls a ball up to a swinging gate, where the ball waits until the gate has opened.
//!
//! Each frame edits the scene and then runs a shape cast against it. Nothing has to be rebuilt or
//! marked dirty between the edit and the query.

use std::f64::consts::FRAC_PI_2;

use osgish::{
    Capsule, Dof, Node, NodeRef, Point3, Query, Scene, SceneError, Shape, Transform, Update,
    Vector3,
};

const FRAME_SECONDS: f64 = 0.25;
const FRAME_COUNT: u32 = 14;
const BALL_RADIUS: f64 = 0.4;
const BALL_METRES_PER_SECOND: f64 = 4.0;
const GATE_RADIANS_PER_SECOND: f64 = 0.4;

fn main() -> Result<(), SceneError> {
    // The hinge is a joint that swings back and forth through 90° of heading (rotation about z).
    let mut hinge = Dof::default();
    let heading = &mut hinge.angles[0];
    heading.limits = Some(0.0..=FRAC_PI_2);
    heading.rate = GATE_RADIANS_PER_SECOND;
    hinge.is_animated = true;

    // Build the scene: the gate under its hinge, and the ball under a transform of its own.
    let mut scene = Scene::new();
    let gate_transform = scene.add(scene.root(), Transform::from_dof(hinge))?;
    let gate = Shape::cuboid([1.5, 0.05, 1.0]).with_pose([1.5, 0.0, 1.0]);
    scene.add(gate_transform, Node::new(gate.build()?).with_name("gate"))?;
    let ball_transform = scene.add(scene.root(), Transform::default())?;
    scene.add(ball_transform, Shape::sphere(BALL_RADIUS).build()?)?;

    // This filter keeps the ball from colliding with its own geometry.
    let is_not_ball = |node: NodeRef<'_>| node.id() != ball_transform;
    let motion = Vector3::y() * BALL_METRES_PER_SECOND * FRAME_SECONDS;
    let mut center = Point3::new(1.5, -3.0, BALL_RADIUS);

    for frame in 0..FRAME_COUNT {
        // Edit the scene: move the ball, and let the update visitor swing the gate.
        *scene.node_mut(ball_transform)?.transform_mut()? =
            Transform::from_translation(center.coords);
        scene.accept_mut(&mut Update::new(FRAME_SECONDS))?;

        // Cast the ball along its motion, and advance it as far as the first contact.
        let query = Query::new(&scene).with_filter(&is_not_ball);
        let state = match query.sweep(Capsule::sphere(center, BALL_RADIUS), motion) {
            Some(contact) => {
                center += motion * contact.hit().ratio();
                "against the gate"
            }
            None => {
                center += motion;
                "rolling"
            }
        };
        println!("frame {frame:2}: y {:5.2}, {state}", center.y);
    }
    Ok(())
}
