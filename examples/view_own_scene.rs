//! Opens a viewer window on a scene, and animates the scene from the frame callback.
//!
//! The scene is the demo town with a spinning cube above the first ramp. Drive towards it.

use osgish::viewer::Viewer;
use osgish::{Command, ManipulatorKind, Matrix4, Shape, Transform, Vector3, demo};

const CUBE_POSITION: Vector3<f64> = Vector3::new(0.0, 14.0, 4.0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut town = demo::town();
    let spinner = town.add(town.root(), Transform::from_translation([0.0; 3]))?;
    town.add(spinner, Shape::cuboid([1.0; 3]).build()?)?;

    Viewer::new(&mut town)
        .with_command(Command::Manipulator(ManipulatorKind::Drive))
        .run(|view| {
            // Rotate about the z axis at one radian a second.
            let rotation = Matrix4::new_rotation(Vector3::z() * view.event().time());
            let node = view.scene_mut().node_mut(spinner);
            if let Ok(transform) = node.and_then(|node| node.transform_mut()) {
                transform.set_matrix(rotation.append_translation(&CUBE_POSITION));
            }
        })?;
    Ok(())
}
