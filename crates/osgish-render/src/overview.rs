//! Finds a camera placement that frames a whole scene.
//!
//! The view direction is fixed. The frustum is fitted to a sample of the scene's vertices, which
//! frames the scene more tightly than its bounding box would.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Geometry, NodeMask, NodeRef, Scene, Traversal};
use osgish_intersect::Query;
use osgish_io::Pager;
use osgish_manip::{CollisionWorld, Placement};

use crate::enu::enu_frame;
use crate::lens::Lens;

/// The direction from the scene's centre to the eye, in the east-north-up frame.
const EYE_DIRECTION: Vector3<f64> = Vector3::new(0.42, -0.76, 0.5);
/// The largest fraction of the image's width or height that the scene fills.
const MAX_FILL_FRACTION: f64 = 0.9;
/// The approximate number of vertices to sample from a large scene.
const TARGET_SAMPLE_COUNT: usize = 200_000;
/// The largest number of instances to sample. A scene with more is framed by its bounding box.
const MAX_SAMPLED_INSTANCES: usize = 50_000;
/// The largest number of corners to sample from unloaded files. A scene with more is framed by its
/// bounding box. An unloaded file contributes the eight corners of its bounding box. The factor of
/// 8 therefore allows as many unloaded files as instances.
const MAX_UNLOADED_CORNERS: usize = 8 * MAX_SAMPLED_INSTANCES;
/// The number of bisection steps that centre the scene in the image.
const BISECTION_STEPS: i32 = 12;

/// Returns a camera placement that frames a scene. It leaves out nodes that are switched off or
/// masked out, and uses the finest loaded level of each LOD.
///
/// A linked file that is not loaded is represented by the bounds that the scene declares for it.
/// However, such a file is ignored if it belongs to an LOD that already has another level loaded.
pub fn overview(lens: &Lens, query: &Query<'_>) -> Placement {
    let points = sample_points(query)
        .unwrap_or_else(|| query.bounding_box().into_iter().flat_map(corners).collect());
    fit_frustum(lens, &points, query).unwrap_or_else(|| {
        Placement::new(EYE_DIRECTION, Point3::origin(), Vector3::z())
            .expect("the default view direction is neither zero nor vertical")
    })
}

/// Returns a placement that frames a paged scene. This may load files into `scene`.
///
/// The bounds that the scene declares for its unloaded files are loose. This function therefore
/// frames those bounds first, loads the files that the resulting view needs, and then frames the
/// scene again.
pub fn paged_overview(lens: &Lens, scene: &mut Scene, mask: NodeMask, pager: &Pager) -> Placement {
    let first_view = overview(lens, &Query::new(scene).with_mask(mask));
    while pager.follow(scene, &lens.camera(first_view.pose(), pager)) {}
    overview(lens, &Query::new(scene).with_mask(mask))
}

/// Returns the closest placement from which all the points are in view, centred in the image.
///
/// Returns `None` if there are no points, or if they give no valid placement.
fn fit_frustum(lens: &Lens, points: &[Point3<f64>], query: &Query<'_>) -> Option<Placement> {
    // Choose the camera's axes. Points that surround the origin may form a whole globe, which has
    // no up direction at its centre. In that case, use z as up.
    let bounds = BoundingBox::around(points.iter().copied())?;
    let center = bounds.center();
    let up = if center.coords.norm() > bounds.half_size().norm() {
        query.up_at(center)
    } else {
        Vector3::z_axis()
    };
    let back = enu_frame(up) * EYE_DIRECTION.normalize();
    let right = up.cross(&back).normalize();
    let camera_up = back.cross(&right);

    // The frustum's left and right planes form one wedge, and its top and bottom planes form
    // another. Each wedge has an apex, where its two planes meet. Fit both wedges to the points,
    // and put the eye at the distance of whichever apex is farther back.
    let fitter = WedgeFitter {
        points,
        center,
        back,
    };
    let [width, height] = lens.size().map(f64::from);
    let vertical_slope = MAX_FILL_FRACTION * lens.tan_half_fov();
    let horizontal_slope = vertical_slope * width / height;
    let horizontal_apex = fitter.apex(right, horizontal_slope);
    let vertical_apex = fitter.apex(camera_up, vertical_slope);
    let distance = horizontal_apex.distance.max(vertical_apex.distance);
    let distance = if distance.is_normal() { distance } else { 1.0 };

    let target = center
        + fitter.centering_offset(right, horizontal_slope, distance)
        + fitter.centering_offset(camera_up, vertical_slope, distance);
    Placement::new(target + back * distance, target, *up).ok()
}

/// Fits a wedge tightly around some points. A wedge is two opposite side planes of a frustum.
///
/// A wedge is given by its axis and its slope. The axis is the camera's right vector for the left
/// and right planes, and its up vector for the top and bottom planes. The slope is the tangent of
/// half the wedge's angle.
struct WedgeFitter<'a> {
    points: &'a [Point3<f64>],
    /// The centre of the points' bounding box.
    center: Point3<f64>,
    /// The unit vector from the scene towards the eye.
    back: Vector3<f64>,
}

/// The position where a wedge's two planes meet, relative to the centre of the points.
struct Apex {
    /// The sideways offset, along the wedge's axis.
    offset: Vector3<f64>,
    /// The distance towards the eye.
    distance: f64,
}

impl WedgeFitter<'_> {
    /// Returns the apex of the wedge whose planes both touch the points.
    fn apex(&self, axis: Vector3<f64>, slope: f64) -> Apex {
        // Find where each plane crosses the line from the centre towards the eye, as a distance
        // along that line.
        let [positive, negative] = [axis, -axis].map(|side| {
            let plane_normal = self.back + side / slope;
            self.points
                .iter()
                .map(|point| (point - self.center).dot(&plane_normal))
                .fold(f64::MIN, f64::max)
        });
        Apex {
            offset: axis * (slope * (positive - negative) / 2.0),
            distance: positive.midpoint(negative),
        }
    }

    /// Returns the offset along `axis` that centres the points for an eye at `distance`.
    ///
    /// The wedge is narrowed by bisection until its apex is as far back as the eye. Its two planes
    /// then touch the points at equal angles from the view axis.
    fn centering_offset(&self, axis: Vector3<f64>, max_slope: f64, distance: f64) -> Vector3<f64> {
        let mut slope = max_slope;
        for step in 1..=BISECTION_STEPS {
            let narrower = slope - max_slope / 2_f64.powi(step);
            if self.apex(axis, narrower).distance <= distance {
                slope = narrower;
            }
        }
        self.apex(axis, slope).offset
    }
}

/// Returns a sample of the scene's vertices in world space, without outliers.
///
/// Returns `None` if the scene is empty or has too many instances to sample.
fn sample_points(query: &Query<'_>) -> Option<Vec<Point3<f64>>> {
    let SceneContents {
        instances,
        unloaded_corners: mut points,
    } = SceneContents::collect(query)?;

    let total_primitives: usize = instances
        .iter()
        .map(|(geometry, _)| primitive_count(geometry))
        .sum();
    // Each sampled primitive gives up to three vertices.
    let stride = 3 * total_primitives / TARGET_SAMPLE_COUNT + 1;
    for (geometry, matrix) in &instances {
        let triangle_indices = (0..geometry.triangle_count())
            .step_by(stride)
            .filter_map(|triangle| geometry.triangle(triangle))
            .flatten();
        let line_indices = geometry.lines().step_by(stride).flatten();
        let point_indices = geometry.points().step_by(stride);
        let vertices = triangle_indices
            .chain(line_indices)
            .chain(point_indices)
            .filter_map(|index| geometry.vertex(index));
        points.extend(vertices.map(|vertex| matrix.transform_point(&vertex)));
    }

    points.retain(|point| point.coords.norm().is_finite());
    if let Some(inliers) = query.scene().root_node().inlier_box() {
        points.retain(|&point| inliers.contains(point));
    }
    (!points.is_empty()).then_some(points)
}

/// The parts of a scene that an overview must show.
#[derive(Default)]
struct SceneContents {
    /// The geometry and world matrix of each instance.
    instances: Vec<(Geometry, Matrix4<f64>)>,
    /// The world-space corners of the bounding boxes of unloaded files.
    unloaded_corners: Vec<Point3<f64>>,
}

impl SceneContents {
    /// Traverses the scene. Returns `None` if it has too many instances or unloaded files.
    fn collect(query: &Query<'_>) -> Option<Self> {
        let mut contents = Self::default();
        query.scene().visit(Traversal::default(), |visit| {
            if contents.is_over_limit() {
                return Flow::Stop;
            }
            let node = visit.node();
            if !query.admits(node) {
                return Flow::Prune;
            }
            let world_box = || node.bounding_box()?.transformed(&visit.inherited_matrix());
            // Skip content that has no known position in the world: the subgraph of a camera node
            // (such as a HUD), or an unloaded file that declares no bounds.
            if node.may_be_unbounded() && world_box().is_none() {
                return Flow::Prune;
            }

            if node.is_unloaded() && !node.parents().any(is_lod_with_loaded_level) {
                if let Some(bounds) = world_box() {
                    contents.unloaded_corners.extend(corners(bounds));
                }
            } else if let Some(geometry) = node.geometry() {
                contents.instances.push((geometry.clone(), visit.matrix()));
            }
            Flow::Continue
        });
        (!contents.is_over_limit()).then_some(contents)
    }

    fn is_over_limit(&self) -> bool {
        self.instances.len() > MAX_SAMPLED_INSTANCES
            || self.unloaded_corners.len() > MAX_UNLOADED_CORNERS
    }
}

fn is_lod_with_loaded_level(node: NodeRef<'_>) -> bool {
    node.lod().is_some() && !node.children().all(NodeRef::is_unloaded)
}

fn primitive_count(geometry: &Geometry) -> usize {
    geometry.triangle_count() + geometry.lines().len() + geometry.points().len()
}

/// Returns the eight corners of a box.
fn corners(BoundingBox { min, max }: BoundingBox) -> impl Iterator<Item = Point3<f64>> {
    (0..8).map(move |corner| {
        // Each bit of the corner's index chooses the minimum or the maximum on one axis.
        let coordinate = |axis: usize| [min, max][(corner >> axis) & 1][axis];
        Point3::new(coordinate(0), coordinate(1), coordinate(2))
    })
}
