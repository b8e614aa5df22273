//! Benchmarks of a scene in which 100,000 instances keep moving.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use fastrand::Rng;
use osgish::{LineSegment, NodeId, Query, Scene, Shape, Transform, Vector3};

const INSTANCE_COUNT: usize = 100_000;
const MOVES_PER_FRAME: usize = 100;

/// The side of the square in which the instances start, in metres.
const SIDE: f64 = 3000.0;

/// Returns an instance's next position, given its present one.
type Motion = fn(Vector3<f64>, &mut Rng) -> Vector3<f64>;

/// Instances of one box, all below one transform.
struct Swarm {
    scene: Scene,
    top: NodeId,
    bodies: Vec<NodeId>,
    rng: Rng,
}

fn random_position(rng: &mut Rng) -> Vector3<f64> {
    Vector3::new(rng.f64(), rng.f64(), 0.0) * SIDE
}

impl Swarm {
    fn new() -> Self {
        let mut rng = Rng::with_seed(3);
        let mut scene = Scene::new();
        let top = scene.add(scene.root(), Transform::default()).unwrap();
        let cuboid = scene.insert(Shape::cuboid([2.0; 3]).build().unwrap());
        let mut bodies = Vec::new();
        for _ in 0..INSTANCE_COUNT {
            let transform = Transform::from_translation(random_position(&mut rng));
            let body = scene.add(top, transform).unwrap();
            scene.link(body, cuboid).unwrap();
            bodies.push(body);
        }
        Query::new(&scene).prepare();
        Self {
            scene,
            top,
            bodies,
            rng,
        }
    }

    fn move_node(&mut self, id: NodeId, motion: Motion) {
        let transform = self.scene.node_mut(id).unwrap().transform_mut().unwrap();
        let position = motion(transform.matrix().column(3).xyz(), &mut self.rng);
        *transform = Transform::from_translation(position);
    }

    fn probe(&self) {
        let segment = LineSegment::new([9.0, 9.0, 9.0], [9.0, 9.0, -9.0]);
        black_box(Query::new(&self.scene).nearest_hit(segment));
    }

    /// Moves every instance once, a few in each frame, and returns the frames' times in ascending
    /// order.
    fn frame_times(&mut self, motion: Motion) -> Vec<Duration> {
        let mut times = Vec::new();
        for frame in self.bodies.clone().chunks(MOVES_PER_FRAME) {
            let start = Instant::now();
            for &body in frame {
                self.move_node(body, motion);
            }
            self.probe();
            times.push(start.elapsed());
        }
        times.sort_unstable();
        times
    }
}

/// Measures the median and the slowest of 1,000 frames, and a frame that moves the top transform.
pub(crate) fn swarm_frames(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("swarm");
    group.sample_size(10);
    let motions: [(_, Motion); 2] = [
        ("drift", |position, _| position + Vector3::x() * SIDE),
        ("shuffle", |_, rng| random_position(rng)),
    ];
    let frame_count = INSTANCE_COUNT / MOVES_PER_FRAME;
    for (name, motion) in motions {
        for (statistic, rank) in [("median", frame_count / 2), ("slowest", frame_count - 1)] {
            // The samples share one swarm, so that later ones meet a BVH that is being rebuilt.
            let mut swarm = None;
            group.bench_function(format!("{name}, {statistic} frame"), |bencher| {
                let swarm = swarm.get_or_insert_with(Swarm::new);
                bencher
                    .iter_custom(|count| (0..count).map(|_| swarm.frame_times(motion)[rank]).sum());
            });
        }
    }

    group.bench_function("top transform", |bencher| {
        let mut swarm = Swarm::new();
        let mut frame = || {
            swarm.move_node(swarm.top, |_, rng| Vector3::z() * rng.f64());
            swarm.probe();
        };
        // The first move builds the transform's own BVH.
        frame();
        bencher.iter(frame);
    });
}
