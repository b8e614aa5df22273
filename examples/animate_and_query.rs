//! A ball rolls up to a swinging gate and waits for it to open. Each frame edits, then asks;
//! nothing has to be rebuilt or marked dirty in between.

use std::f64::consts::FRAC_PI_2;

use osgish::{
    Capsule, Dof, Node, NodeRef, Point3, Query, Scene, SceneError, Shape, Transform, Update,
    Vector3,
};

const FRAME: f64 = 0.25;
const RADIUS: f64 = 0.4;

fn main() -> Result<(), SceneError> {
    let mut hinge = Dof::default();
    let heading = &mut hinge.angles[0];
    (heading.limits, heading.rate) = (Some(0.0..=FRAC_PI_2), 0.4);
    hinge.is_animated = true;

    let mut scene = Scene::new();
    let gate = scene.add(scene.root(), Transform::from_dof(hinge))?;
    let leaf = Shape::cuboid([1.5, 0.05, 1.0]).with_pose([1.5, 0.0, 1.0]);
    scene.add(gate, Node::new(leaf.build()?).with_name("gate"))?;
    let ball = scene.add(scene.root(), Transform::default())?;
    scene.add(ball, Shape::sphere(RADIUS).build()?)?;

    let mut center = Point3::new(1.5, -3.0, RADIUS);
    let (stride, is_other) = (Vector3::y() * 4.0 * FRAME, |node: NodeRef<'_>| {
        node.id() != ball
    });
    for frame in 0..14 {
        *scene.node_mut(ball)?.transform_mut()? = Transform::from_translation(center.coords);
        scene.accept_mut(&mut Update::new(FRAME))?;

        let others = Query::new(&scene).with_filter(&is_other);
        let bump = others.sweep(Capsule::sphere(center, RADIUS), stride);
        center += stride * bump.as_ref().map_or(1.0, |touch| touch.hit().ratio());
        let state = if bump.is_some() {
            "against the gate"
        } else {
            "rolling"
        };
        println!("frame {frame:2}: y {:5.2}, {state}", center.y);
    }
    Ok(())
}
