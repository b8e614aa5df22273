//! A window on a scene of your own, with a callback for each frame: drive up to a turning crate.

use osgish::viewer::Viewer;
use osgish::{Command, ManipulatorKind, Matrix4, Shape, Transform, Vector3, demo};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut town = demo::town();
    let stand = town.add(town.root(), Transform::from_translation([0.0; 3]))?;
    town.add(stand, Shape::cuboid([1.0; 3]).build()?)?;

    let viewer = Viewer::new(&mut town).with_command(Command::Manipulator(ManipulatorKind::Drive));
    Ok(viewer.run(|view| {
        let turn = Matrix4::new_rotation(Vector3::z() * view.event().time());
        if let Ok(stand) = view
            .scene_mut()
            .node_mut(stand)
            .and_then(|it| it.transform_mut())
        {
            stand.set_matrix(turn.append_translation(&Vector3::new(0.0, 14.0, 4.0)));
        }
    })?)
}
