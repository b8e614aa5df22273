//! Closest points and sweeps beside parry's, in `f32` and `f64`, on the same meshes and taking turns.
//! Run with `cargo run --release --package osgish-parry`; scene files after that are raced too.

#[allow(dead_code, reason = "the city is for the other benchmarks")]
#[path = "../speed/scenes.rs"]
mod scenes;

use cpu_time::ThreadTime;
use osgish::{Capsule, LineSegment, Query, Scene, Shape, Vector3};

const QUESTIONS: usize = 4000;
const ROUNDS: usize = 7;

#[derive(Clone, Copy)]
enum Question {
    Closest,
    /// A capsule of this radius and upright length, from the line's start to its end.
    Sweep(f64, f64),
}

/// Gives the distance or the ratio.
type Runner<'a> = Box<dyn Fn(Question, LineSegment) -> Option<f64> + 'a>;

fn ours(scene: &Scene) -> Runner<'_> {
    let query = Query::new(scene);
    query.prepare();
    Box::new(move |question, LineSegment { start, end }| match question {
        Question::Closest => Some(query.closest_point(start, f64::INFINITY)?.distance()),
        Question::Sweep(radius, length) => {
            let capsule = Capsule::new(start, start + Vector3::z() * length, radius);
            Some(query.sweep(capsule, end - start)?.hit().ratio())
        }
    })
}

macro_rules! parry {
    ($parry:ident, $real:ty, $geometry:expr) => {{
        use $parry::math::{Pose, Vector};
        use $parry::query::{PointQuery, ShapeCastOptions, cast_shapes};
        use $parry::shape::{Ball, Capsule, Shape, TriMesh};

        let vector =
            |at: osgish::Point3<f64>| Vector::new(at.x as $real, at.y as $real, at.z as $real);
        let mesh = TriMesh::new(
            $geometry.vertices().map(vector).collect(),
            $geometry.triangles().collect(),
        )
        .unwrap();
        Box::new(move |question, line: LineSegment| {
            let (start, end) = (vector(line.start), vector(line.end));
            let Question::Sweep(radius, length) = question else {
                return Some(
                    (mesh.project_local_point(start, false).point - start)
                        .length()
                        .into(),
                );
            };
            let (ball, capsule) = (
                Ball::new(radius as $real),
                Capsule::new(Vector::ZERO, Vector::Z * length as $real, radius as $real),
            );
            let body: &dyn Shape = if length == 0.0 { &ball } else { &capsule };
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let hit = cast_shapes(
                &Pose::IDENTITY,
                Vector::ZERO,
                &mesh,
                &Pose::from_translation(start),
                end - start,
                body,
                options,
            );
            Some(hit.unwrap()?.time_of_impact.into())
        })
    }};
}

/// The least time of each runner in microseconds a question, and how many of ours the `f64` parry disputes.
fn race(runners: &[Runner<'_>; 3], question: Question, lines: &[LineSegment]) -> ([f64; 3], usize) {
    let (mut times, mut answers) = ([f64::INFINITY; 3], [(); 3].map(|()| Vec::new()));
    for turn in (0..3).cycle().take(3 * ROUNDS) {
        let start = ThreadTime::now();
        answers[turn] = lines
            .iter()
            .map(|&line| runners[turn](question, line))
            .collect();
        times[turn] = times[turn].min(start.elapsed().as_secs_f64() * 1e6 / lines.len() as f64);
    }
    let differ =
        |(a, b): &(&Option<f64>, &Option<f64>)| (a.unwrap_or(2.0) - b.unwrap_or(2.0)).abs() > 1e-3;
    (
        times,
        answers[0].iter().zip(&answers[2]).filter(differ).count(),
    )
}

fn main() {
    let ball = Shape::sphere(50.0).with_detail(8.0).build().unwrap();
    let mut meshes = vec![
        ("terrain".into(), scenes::terrain()),
        ("ball".into(), Scene::with_root(ball)),
        ("town".into(), scenes::as_one_mesh(&osgish::demo::town())),
    ];
    for file in std::env::args().skip(1) {
        let mesh = scenes::as_one_mesh(&osgish::io::read(&file).unwrap().scene);
        meshes.push((file, mesh));
    }
    println!(
        "| mesh | question | osgish, µs | parry f32 | parry f64 | ratio to the faster | answers that differ |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (mesh, scene) in &meshes {
        let geometry = scene.root_node().geometry().unwrap();
        let runners = [
            ours(scene),
            parry!(parry3d, f32, geometry),
            parry!(parry3d_f64, f64, geometry),
        ];
        let far = scenes::sight_lines(scene, QUESTIONS);
        // As a walker asks: from a metre off the surface, a stride of two.
        let near = Vec::from_iter(far.iter().filter_map(|line| {
            let touch = Query::new(scene).closest_point(line.start, f64::INFINITY)?;
            let start = touch.hit().world_point() + *touch.normal();
            Some(LineSegment::new(
                start,
                start + (line.end - start).normalize() * 2.0,
            ))
        }));
        let questions = [
            ("closest point", Question::Closest),
            ("sphere sweep", Question::Sweep(0.5, 0.0)),
            ("capsule sweep", Question::Sweep(0.4, 0.5)),
        ];
        for (name, question) in questions {
            for (reach, lines) in [("far", &far), ("near", &near)] {
                // The two differ on purpose about a body that starts in contact.
                let is_clear = |line: &&LineSegment| {
                    Query::new(scene).closest_point(line.start, 0.95).is_none()
                };
                let lines = Vec::from_iter(lines.iter().filter(is_clear).copied());
                let ([own, single, double], disputed) = race(&runners, question, &lines);
                let ratio = own / single.min(double);
                println!(
                    "| {mesh} | {name}, {reach} | {own:.2} | {single:.2} | {double:.2} | {ratio:.2} | {disputed} |"
                );
            }
        }
    }
}
