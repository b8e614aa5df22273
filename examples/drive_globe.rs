//! On a globe, up is away from the ellipsoid. A coordinate system node at the root tells the drive so.

use std::error::Error;

use osgish::{
    Buttons, CoordinateSystem, DriveManipulator, Ellipsoid, EventKind, Geodetic, HeightField,
    Input, Manipulator, Scene, Transform,
};

const EARTH: Ellipsoid = Ellipsoid::WGS84;
const SAMPLES: usize = 101;

fn main() -> Result<(), Box<dyn Error>> {
    let site = Geodetic {
        latitude: (-33.9_f64).to_radians(),
        longitude: 18.4_f64.to_radians(),
        height: 200.0,
    };
    let heights = (0..SAMPLES * SAMPLES).map(|at| 8.0 * ((at / SAMPLES) as f64 / 5.0).sin());
    let tile = HeightField::new(SAMPLES, heights)
        .with_spacing([10.0, 10.0])
        .with_pose([-500.0, -500.0, 0.0]);

    // The tile's own x, y and z are east, north and up.
    let mut globe = Scene::with_root(CoordinateSystem::new().with_ellipsoid(EARTH));
    let placed = globe.add(globe.root(), Transform::new(EARTH.frame_at(site)))?;
    globe.add(placed, tile.build()?)?;

    let (mut drive, mut input) = (DriveManipulator::default(), Input::default());
    drive.home(&globe);
    input.set_buttons(Buttons::LEFT);
    for frame in 0..=90 {
        drive.handle(
            &input.event(f64::from(frame) / 60.0, EventKind::Frame),
            &globe,
        );
        if frame % 15 == 0 {
            let at = EARTH.place_of(drive.pose().translation.vector.into());
            let [latitude, longitude] = [at.latitude, at.longitude].map(f64::to_degrees);
            let contact = drive.last_step().contact();
            println!(
                "{latitude:.5}° {longitude:.5}°  {:.1} m  {contact:?}",
                at.height
            );
        }
    }
    Ok(())
}
