//! Opens a viewer window on a scene that moves, and edits the scene from the frame callback.
//!
//! The scene is the demo town with a spinning cube above the first ramp. Drive towards it, and
//! click on anything to highlight it and move the cube there.

use osgish::viewer::Viewer;
use osgish::{Command, ManipulatorKind, Node, Shape, Spin, Transform, Vector3, demo};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut town = demo::town();
    let place = town.add(town.root(), Transform::from_translation([0.0, 14.0, 4.0]))?;
    let spin = Spin::new([0.0; 3], Vector3::z_axis(), 1.0);
    let spinner = town.add(
        place,
        Node::new(Transform::default()).with_update_callback(spin),
    )?;
    town.add(spinner, Shape::cuboid([1.0; 3]).build()?)?;

    Viewer::new(&mut town)
        .with_animation(0.0)
        .with_command(Command::Manipulator(ManipulatorKind::Drive))
        .try_run(|view| {
            let Some(hit) = view.clicked() else {
                return Ok(());
            };
            let point = hit.world_point();
            if let Some(path) = hit.path(view.scene()) {
                view.clear_highlights();
                view.highlight(path, [1.0, 0.5, 0.0]);
            }
            let transform = view.scene_mut().node_mut(place)?.transform_mut()?;
            *transform = Transform::from_translation(point.coords);
            Ok(())
        })
}
