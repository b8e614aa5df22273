//! Framing a scene.

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Geometry, NodeKind, NodeMask, NodeRef, Scene, Traversal};
use osgish_intersect::Query;
use osgish_io::Pager;
use osgish_manip::{CollisionWorld, Placement};

use crate::Lens;
use crate::shading::enu_frame;

/// From the centre to the eye: east, north and up.
const TO_THE_EYE: Vector3<f64> = Vector3::new(0.42, -0.76, 0.5);
/// The share of the picture that the scene may fill.
const FILL: f64 = 0.9;
/// About so many points stand for a scene…
const POINTS: usize = 200_000;
/// …unless it has more instances than this, and its box has to do.
const MOST_INSTANCES: usize = 50_000;
const BISECTIONS: usize = 12;

/// Of what is switched on, at its finest loaded level. A file that is not loaded counts by its bound,
/// unless a coarser level stands for it.
pub fn overview(lens: &Lens, query: &Query<'_>) -> Placement {
    let bounds = || query.bounding_box().into_iter().flat_map(corners).collect();
    let of_nothing = || Placement::new(TO_THE_EYE, Point3::origin(), Vector3::z()).ok();
    let fitted = fitting(lens, &outline(query).unwrap_or_else(bounds), query);
    fitted.or_else(of_nothing).expect("that is a pose")
}

/// Declared bounds are loose, so this looks again at what a first look has loaded.
pub fn paged_overview(lens: &Lens, scene: &mut Scene, mask: NodeMask, pager: &Pager) -> Placement {
    let first = overview(lens, &Query::new(scene).with_mask(mask));
    while pager.follow(scene, &lens.camera(first.pose(), pager)) {}
    overview(lens, &Query::new(scene).with_mask(mask))
}

fn fitting(lens: &Lens, points: &[Point3<f64>], query: &Query<'_>) -> Option<Placement> {
    let bounds = BoundingBox::around(points.iter().copied())?;
    let middle = bounds.center();
    // The middle of a whole globe has no up.
    let up = match middle.coords.norm() > bounds.half_size().norm() {
        true => query.up_at(middle),
        false => Vector3::z_axis(),
    };
    let back = enu_frame(up) * TO_THE_EYE.normalize();
    let right = up.cross(&back).normalize();

    // Where two opposite sides of a frustum meet, if both touch: along the axis, and back.
    let apex = |axis: Vector3<f64>, slope: f64| {
        let [high, low] = [axis, -axis].map(|side| {
            let backs = points
                .iter()
                .map(|it| (it - middle).dot(&(back + side / slope)));
            backs.fold(f64::MIN, f64::max)
        });
        (axis * (slope * (high - low) / 2.0), high.midpoint(low))
    };
    let ([width, height], tall) = (lens.size().map(f64::from), FILL * lens.half_slope());
    let sides = [(right, tall * width / height), (back.cross(&right), tall)];
    let [first, second] = sides.map(|(axis, slope)| apex(axis, slope).1);
    let distance = Some(first.max(second))
        .filter(|it| it.is_normal())
        .unwrap_or(1.0);
    // To centre it the other way too, that pair closes in until it touches from as far back.
    let [across, upward] = sides.map(|(axis, slope)| {
        let halves = (1..=BISECTIONS).map(|it| slope / 2_f64.powi(it as i32));
        let closed = halves.fold(slope, |slope, less| {
            match apex(axis, slope - less).1 <= distance {
                true => slope - less,
                false => slope,
            }
        });
        apex(axis, closed).0
    });
    let center = middle + across + upward;
    Placement::new(center + back * distance, center, *up).ok()
}

fn outline(query: &Query<'_>) -> Option<Vec<Point3<f64>>> {
    let (mut instances, mut points) = (Vec::new(), Vec::new());
    (query.scene()).visit(Traversal::default(), |visit| {
        let node = visit.node();
        let own_box = || node.bounding_box()?.transformed(&visit.inherited_matrix());
        match node.kind() {
            _ if instances.len() > MOST_INSTANCES || points.len() > 8 * MOST_INSTANCES => {
                return Flow::Stop;
            }
            _ if !query.admits(node) => return Flow::Prune,
            // What is in a layer has no place in the world.
            NodeKind::CameraNode(_) if own_box().is_none() => return Flow::Prune,
            _ if node.is_unloaded() && !node.parents().any(has_loaded_level) => {
                points.extend(own_box().into_iter().flat_map(corners));
            }
            _ => instances.extend(node.geometry().map(|it| (it.clone(), visit.matrix()))),
        }
        Flow::Continue
    });
    let is_whole = instances.len() <= MOST_INSTANCES && points.len() <= 8 * MOST_INSTANCES;
    let total: usize = instances.iter().map(|it| primitives(&it.0)).sum();
    let spacing = 3 * total / POINTS + 1;
    for (geometry, matrix) in instances.iter().filter(|_| is_whole) {
        let triangles = (0..geometry.triangle_count())
            .step_by(spacing)
            .filter_map(|it| geometry.triangle(it));
        let loose =
            (geometry.lines().step_by(spacing).flatten()).chain(geometry.points().step_by(spacing));
        let vertices = triangles
            .flatten()
            .chain(loose)
            .filter_map(|it| geometry.vertex(it));
        points.extend(vertices.map(|it| matrix.transform_point(&it)));
    }
    points.retain(|point| point.coords.norm().is_finite());
    if let Some(inliers) = query.scene().root_node().inlier_box() {
        points.retain(|&point| inliers.contains(point));
    }
    (is_whole && !points.is_empty()).then_some(points)
}

fn has_loaded_level(node: NodeRef<'_>) -> bool {
    matches!(node.kind(), NodeKind::Lod(_)) && !node.children().all(NodeRef::is_unloaded)
}

fn primitives(geometry: &Geometry) -> usize {
    geometry.triangle_count() + geometry.lines().len() + geometry.points().len()
}

fn corners(BoundingBox { min, max }: BoundingBox) -> impl Iterator<Item = Point3<f64>> {
    (0..8).map(move |bits| Vector3::from_fn(|axis, _| [min, max][bits >> axis & 1][axis]).into())
}
