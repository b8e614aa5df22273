//! Drives over a tile of terrain on the Earth, and prints the camera's latitude, longitude and
//! height.
//!
//! The scene's root is a coordinate system node with an ellipsoid. The drive manipulator therefore
//! uses the ellipsoid's normal as its up direction, instead of +z.

use std::error::Error;

use osgish::{
    Buttons, CoordinateSystem, DriveManipulator, Ellipsoid, EventKind, Geodetic, HeightField,
    Input, Manipulator, Scene, Transform,
};

const EARTH: Ellipsoid = Ellipsoid::WGS84;
/// The number of height samples along each side of the tile.
const SAMPLES_PER_SIDE: usize = 101;

fn main() -> Result<(), Box<dyn Error>> {
    let site = Geodetic {
        latitude: (-33.9_f64).to_radians(),
        longitude: 18.4_f64.to_radians(),
        height: 200.0,
    };

    // Make one square kilometre of ridges that run from west to east.
    let heights = (0..SAMPLES_PER_SIDE * SAMPLES_PER_SIDE).map(|index| {
        let row = index / SAMPLES_PER_SIDE;
        8.0 * (row as f64 / 5.0).sin()
    });
    let tile = HeightField::new(SAMPLES_PER_SIDE, heights)
        .with_spacing([10.0, 10.0])
        .with_pose([-500.0, -500.0, 0.0]);

    // Put the tile on the globe, with its x, y and z pointing east, north and up.
    let mut globe = Scene::with_root(CoordinateSystem::new().with_ellipsoid(EARTH));
    let site_frame = globe.add(globe.root(), Transform::new(EARTH.frame_at(site)))?;
    globe.add(site_frame, tile.build()?)?;

    // Accelerate by holding the left button for a second and a half, at 60 frames per second.
    let mut drive = DriveManipulator::default();
    drive.home(&globe);
    let mut input = Input::default();
    input.set_buttons(Buttons::LEFT);
    for frame in 0..=90 {
        let time = f64::from(frame) / 60.0;
        drive.handle(&input.event(time, EventKind::Frame), &globe);

        if frame % 15 == 0 {
            let position = EARTH.place_of(drive.eye());
            let latitude = position.latitude.to_degrees();
            let longitude = position.longitude.to_degrees();
            let height = position.height;
            let contact = drive.last_step().contact();
            println!("{latitude:.5}° {longitude:.5}°  {height:.1} m  {contact:?}");
        }
    }
    Ok(())
}
