//! The parts of the demo town that move: a lift beside the bridge, and a wind turbine.

use std::f64::consts::TAU;

use osgish_core::{
    AnimationPath, AnimationPathCallback, Isometry3, LoopMode, Node, NodeId, Scene, SceneError,
    Shape, Spin, Transform, Vector3,
};

use super::materials::solid_color;

/// The middle of the lift's shaft, on the east side of the bridge.
const LIFT_POSITION: [f64; 2] = [5.6, 27.0];
const LIFT_HALF_SIZE: [f64; 3] = [1.5, 1.5, 0.05];
const LIFT_COLOR: [f64; 3] = [0.95, 0.72, 0.1];

/// The middle of the turbine's rotor, on the corner of a block east of the first ramp.
const HUB_POSITION: [f64; 3] = [9.5, 19.0, 8.0];
const BLADE_LENGTH: f64 = 3.0;
const BLADE_COUNT: u32 = 3;
const ROTOR_TURNS_PER_SECOND: f64 = 0.25;
const TURBINE_COLOR: [f64; 3] = [0.96, 0.96, 0.96];

/// Adds a platform that waits in the street, rises to `top`, waits there, and comes down again.
pub(super) fn add_lift(scene: &mut Scene, town: NodeId, top: f64) -> Result<(), SceneError> {
    let [x, y] = LIFT_POSITION;
    let half_thickness = LIFT_HALF_SIZE[2];
    let low = Isometry3::translation(x, y, half_thickness);
    let high = Isometry3::translation(x, y, top - half_thickness);
    let path = AnimationPath::from_iter([(0.0, low), (1.5, low), (6.5, high), (8.0, high)]);
    let lift = Node::new(Transform::new(low.to_homogeneous()))
        .with_name("lift")
        .with_material(solid_color(LIFT_COLOR))
        .with_update_callback(AnimationPathCallback::new(
            path.with_loop_mode(Some(LoopMode::Swing)),
        ));
    let lift = scene.add(town, lift)?;
    scene.add(lift, Shape::cuboid(LIFT_HALF_SIZE).build()?)?;
    Ok(())
}

/// Adds a mast with a rotor that faces south.
pub(super) fn add_turbine(scene: &mut Scene, town: NodeId) -> Result<(), SceneError> {
    let turbine = Node::new(Transform::from_translation(HUB_POSITION))
        .with_name("turbine")
        .with_material(solid_color(TURBINE_COLOR));
    let turbine = scene.add(town, turbine)?;
    let half_height = HUB_POSITION[2] / 2.0;
    let mast = Shape::cuboid([0.15, 0.15, half_height]).with_pose([0.0, 0.25, -half_height]);
    scene.add(turbine, Node::new(mast.build()?).with_name("mast"))?;

    let spin = Spin::new([0.0; 3], Vector3::y_axis(), TAU * ROTOR_TURNS_PER_SECOND);
    let rotor = Node::new(Transform::default()).with_name("rotor");
    let rotor = scene.add(turbine, rotor.with_update_callback(spin))?;
    for index in 0..BLADE_COUNT {
        let angle = TAU * f64::from(index) / f64::from(BLADE_COUNT);
        let pose = Isometry3::rotation(Vector3::y() * angle)
            * Isometry3::translation(0.0, 0.0, BLADE_LENGTH / 2.0);
        let blade = Shape::cuboid([0.2, 0.05, BLADE_LENGTH / 2.0]).with_pose(pose);
        scene.add(rotor, Node::new(blade.build()?).with_name("blade"))?;
    }
    Ok(())
}
