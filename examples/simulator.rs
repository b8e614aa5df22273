//! A small driving simulator, with a lidar, a trigger volume and a clash test.
//!
//! A vehicle drives north through the demo town, crosses a trigger volume on the bridge, and stops
//! when it hits the house at the end of the street.
//!
//! The arguments are `[VEHICLE] [--headless]`. `VEHICLE` is a model file whose front is +x.
//! `--headless` simulates 20 seconds with no window, and fails if an expected event is missing.

use std::error::Error;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::path::{Path, PathBuf};

use osgish::viewer::Viewer;
use osgish::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

// Lengths are in metres, and times in seconds.
const STEP: f64 = 1.0 / 60.0;
const HEADLESS_STEPS: u32 = 20 * 60;
const START_Y: f64 = -10.0;
const SPEED: f64 = 5.0;
const VEHICLE_LENGTH: f64 = 4.5;
const WHEELBASE: f64 = 2.8;
const LIDAR_BEAMS: u32 = 90;
const LIDAR_RANGE: f64 = 30.0;
const TRIGGER: BoundingBox = BoundingBox {
    min: Point3::new(-3.0, 25.0, 4.0),
    max: Point3::new(3.0, 29.0, 8.0),
};
/// The names of the town's nodes that the vehicle drives on.
const ROADS: [&str; 3] = ["streets", "ramp", "bridge"];

fn main() -> Result<()> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args_os()
        .skip(1)
        .partition(|argument| argument == "--headless");
    let file = match files.first() {
        Some(file) => PathBuf::from(file),
        None => write_simple_vehicle()?,
    };
    let mut scene = Scene::new();
    let simulation = Simulation::new(&mut scene, &file)?;
    if flags.is_empty() {
        run_in_window(simulation, &mut scene)
    } else {
        run_headless(simulation, &mut scene)
    }
}

fn run_headless(mut simulation: Simulation, scene: &mut Scene) -> Result<()> {
    for _ in 0..HEADLESS_STEPS {
        simulation.step(scene)?;
    }
    if !simulation.has_left_trigger {
        return Err("the vehicle did not pass through the trigger volume".into());
    }
    if simulation.obstacles.is_empty() {
        return Err("the vehicle did not hit anything".into());
    }
    Ok(())
}

fn run_in_window(mut simulation: Simulation, scene: &mut Scene) -> Result<()> {
    let behind = Placement::new([5.0, -13.0, 6.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0])?;
    let chase = NodeTrackerManipulator::new(simulation.vehicle)
        .with_tracker_mode(TrackerMode::CenterAndAzimuth)
        .with_home(behind);

    Viewer::new(scene).with_manipulator(chase).try_run(|view| {
        // Fixed steps give the same events as a headless run, whatever the frame rate.
        while simulation.time <= view.time() {
            simulation.step(view.scene_mut())?;
        }
        for obstacle in &simulation.obstacles {
            view.highlight(obstacle.clone(), [1.0, 0.1, 0.1]);
        }
        Ok(())
    })
}

/// The simulation's state. The scene is kept outside it, because the viewer borrows the scene.
struct Simulation {
    town: NodeId,
    vehicle: NodeId,
    beams: NodeId,
    /// The lidar's position in the vehicle's frame.
    lidar_mount: Point3<f64>,
    time: f64,
    is_in_trigger: bool,
    has_left_trigger: bool,
    obstacles: Vec<NodePath>,
}

impl Simulation {
    fn new(scene: &mut Scene, vehicle_file: &Path) -> Result<Self> {
        // The town has a subgraph to itself, so that a query of it sees nothing that we add.
        let town = scene.graft(scene.root(), demo::town().root_node())?.top();
        let vehicle = scene.add(scene.root(), Transform::default())?;
        let height = load_vehicle(scene, vehicle, vehicle_file)?;

        let marker = Shape::cuboid(TRIGGER.half_size()).with_pose(TRIGGER.center());
        scene.add(scene.root(), glowing(marker.build()?, [1.0, 0.9, 0.1, 0.2]))?;
        let no_beams = glowing(lines(&[])?, [0.1, 1.0, 0.3, 0.5]);
        Ok(Self {
            town,
            vehicle,
            beams: scene.add(scene.root(), no_beams)?,
            lidar_mount: Point3::new(0.0, 0.0, height + 0.1),
            time: 0.0,
            is_in_trigger: false,
            has_left_trigger: false,
            obstacles: Vec::new(),
        })
    }

    fn step(&mut self, scene: &mut Scene) -> Result<()> {
        self.time += STEP;
        if !self.obstacles.is_empty() {
            return Ok(()); // A clash ends the drive.
        }
        scene.accept_mut(&mut Update::at(self.time))?;
        let pose = self.pose_on_ground(scene).ok_or("the road has ended")?;
        *scene.node_mut(self.vehicle)?.transform_mut()? = Transform::from_pose(pose);

        let beams = self.scan(scene, pose);
        scene.node_mut(self.beams)?.set_geometry(lines(&beams)?)?;
        self.check_trigger(scene);
        self.check_clashes(scene);
        Ok(())
    }

    /// Stands the vehicle on the ground below its two axles, so that it pitches on a ramp.
    fn pose_on_ground(&self, scene: &Scene) -> Option<Isometry3<f64>> {
        let town = Query::new(scene).with_subgraph(self.town);
        let ground_at = |y| Some(town.ground_below([0.0, y, 100.0])?.world_point());
        let y = START_Y + SPEED * self.time;
        let rear = ground_at(y - WHEELBASE / 2.0)?;
        let front = ground_at(y + WHEELBASE / 2.0)?;
        let pitch = (front.z - rear.z).atan2(WHEELBASE);
        let center = nalgebra::center(&rear, &front);
        Some(Isometry3::new(center.coords, Vector3::x() * pitch))
    }

    /// Casts a ring of beams, slightly downwards, and returns the two ends of each beam.
    fn scan(&self, scene: &Scene, pose: Isometry3<f64>) -> Vec<[Point3<f64>; 2]> {
        // The beams pass through the vehicle's own roof, because the query covers only the town.
        let town = Query::new(scene).with_subgraph(self.town);
        let origin = pose * self.lidar_mount;
        let cast = |beam| {
            let (sin, cos) = (TAU * f64::from(beam) / f64::from(LIDAR_BEAMS)).sin_cos();
            let end = origin + pose * Vector3::new(cos, sin, -0.15).normalize() * LIDAR_RANGE;
            let hit = town.nearest_hit(LineSegment::new(origin, end));
            [origin, hit.map_or(end, |hit| hit.world_point())]
        };
        (0..LIDAR_BEAMS).map(cast).collect()
    }

    fn check_trigger(&mut self, scene: &Scene) {
        let vehicle = Query::new(scene).with_subgraph(self.vehicle);
        let parts_inside = vehicle.instances_in(&Polytope::from_box(&TRIGGER));
        let is_inside = !parts_inside.is_empty();
        if is_inside != self.is_in_trigger {
            let verb = if is_inside { "entered" } else { "left" };
            println!("{:5.2} s: {verb} the trigger volume", self.time);
            self.has_left_trigger |= !is_inside;
            self.is_in_trigger = is_inside;
        }
    }

    fn check_clashes(&mut self, scene: &Scene) {
        // The wheels always touch the road, which is no clash.
        let is_not_road = |node: NodeRef<'_>| node.name().is_none_or(|name| !ROADS.contains(&name));
        let town = Query::new(scene).with_subgraph(self.town);
        let vehicle = Query::new(scene).with_subgraph(self.vehicle);
        let clashes = vehicle.clashes(&town.with_filter(&is_not_road), 0.0);
        for clash in &clashes {
            // Several parts of the vehicle may touch the same obstacle.
            let hit = clash.other_hit();
            if let Some(obstacle) = hit.path(scene)
                && !self.obstacles.contains(&obstacle)
            {
                let x = hit.world_point().x;
                println!(
                    "{:5.2} s: hit {} at x = {x:.1}",
                    self.time,
                    obstacle.display(scene)
                );
                self.obstacles.push(obstacle);
            }
        }
    }
}

/// Adds a model that stands on `parent`'s origin, faces +y and is as long as a car.
/// Returns its height.
fn load_vehicle(scene: &mut Scene, parent: NodeId, file: &Path) -> Result<f64> {
    let loaded = io::read(file)?;
    for warning in &loaded.warnings {
        eprintln!("{warning}");
    }
    let model = loaded.scene.root_node();
    let bounds = model.bounding_box().ok_or("the vehicle's file is empty")?;
    let (center, size) = (bounds.center(), 2.0 * bounds.half_size());
    let scale = VEHICLE_LENGTH / size.x;
    let fit = Transform::from_position_attitude(PositionAttitude {
        pivot: Point3::new(center.x, center.y, bounds.min.z),
        scale: Vector3::repeat(scale),
        attitude: UnitQuaternion::from_axis_angle(&Vector3::z_axis(), FRAC_PI_2),
        position: Point3::origin(),
    });
    let fit = scene.add(parent, fit)?;
    scene.graft(fit, model)?;
    Ok(size.z * scale)
}

/// Writes a car of two boxes to a temporary file, so that the example needs no model.
fn write_simple_vehicle() -> Result<PathBuf> {
    let paint = Material::new().with_color([0.1, 0.3, 0.9, 1.0]);
    let mut car = Scene::with_root(Node::new(Group::new()).with_material(paint));
    let body = Shape::cuboid([2.2, 0.9, 0.4]);
    let cabin = Shape::cuboid([1.1, 0.8, 0.3]).with_pose([-0.3, 0.0, 0.7]);
    for part in [body, cabin] {
        car.add(car.root(), part.build()?)?;
    }
    let file = std::env::temp_dir().join("osgish-simulator-vehicle.glb");
    io::write(&car, &file)?;
    Ok(file)
}

fn lines(ends: &[[Point3<f64>; 2]]) -> Result<Geometry> {
    let vertices = ends.concat();
    let indices = 0..u32::try_from(vertices.len())?;
    let builder = Geometry::builder(vertices).with_primitives(PrimitiveMode::Lines, indices);
    Ok(builder.build()?)
}

/// Returns a translucent, unlit drawable, for something that is shown but is not physical.
fn glowing(geometry: Geometry, color: [f64; 4]) -> Node {
    let material = Material::new().with_color(color).with_alpha(Alpha::Blend);
    Node::new(geometry).with_material(material.with_lighting(Lighting::Unlit))
}
