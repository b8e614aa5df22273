//! Unrolls a [`Track`] (a recorded camera path) into a straight line, and finds the scene's
//! vertical cross section along it. The side view plots both as height against distance.

use nalgebra::{Point3, Vector3};
use osgish_intersect::terrain::Answer;
use osgish_intersect::{HitLimit, LineSegment};
use osgish_manip::{CollisionWorld, ProbeKind};

use super::track::{Track, TrackSample};
use crate::renderer::Renderer;

/// The amount by which a ray's hit on a downward face is raised, as a fraction of the hit's
/// distance along the ray.
///
/// Where an object stands on the ground, its underside coincides with the ground's surface. The
/// bias makes the underside sort above the ground, whatever the rounding error. Going down, the ray
/// then leaves the object before it enters the ground.
const UNDERSIDE_BIAS: f64 = 1e-9;

/// A direction has a usable heading only if its horizontal part is more than this fraction of its
/// length.
const MIN_HORIZONTAL_FRACTION: f64 = 1e-6;

/// A track sample, with its position and its local axes in the side view.
pub(super) struct UnrolledSample<'a> {
    pub(super) sample: &'a TrackSample,
    /// The horizontal distance along the track from its start.
    pub(super) distance: f64,
    /// The eye's z coordinate or, on a globe, its height relative to the start of the track.
    pub(super) height: f64,
    /// The horizontal direction in which the camera was travelling.
    heading: Vector3<f64>,
    up: Vector3<f64>,
}

/// The surfaces above and below one position on a track.
pub(super) struct Column {
    pub(super) eye_height: f64,
    /// The surfaces, from the highest to the lowest.
    pub(super) surfaces: Vec<ColumnSurface>,
}

/// A surface that crosses a [`Column`].
pub(super) struct ColumnSurface {
    pub(super) height: f64,
    /// Whether the space between this surface and the next one down is solid.
    pub(super) is_solid_below: bool,
}

/// A face that a column's vertical ray hits.
struct Face {
    height: f64,
    faces_up: bool,
}

impl UnrolledSample<'_> {
    /// Returns the eye's `(distance, height)` position in the side view.
    pub(super) fn position(&self) -> (f64, f64) {
        (self.distance, self.height)
    }

    /// Projects a world point near this sample to a `(distance, height)` position in the side view.
    pub(super) fn project(&self, point: Point3<f64>) -> (f64, f64) {
        let offset = point - self.sample.eye;
        (
            self.distance + offset.dot(&self.heading),
            self.height + offset.dot(&self.up),
        )
    }
}

/// Unrolls a track, by giving each sample a distance along the track and a height.
pub(super) fn unroll<'a>(track: &'a Track, world: &dyn CollisionWorld) -> Vec<UnrolledSample<'a>> {
    let mut unrolled: Vec<UnrolledSample<'_>> = Vec::new();
    for sample in &track.samples {
        let up = *world.up_at(sample.eye);
        let Some(previous) = unrolled.last() else {
            let is_flat_world = up == Vector3::z();
            unrolled.push(UnrolledSample {
                sample,
                distance: 0.0,
                height: if is_flat_world { sample.eye.z } else { 0.0 },
                heading: horizontal_direction(sample.forward, up).unwrap_or_default(),
                up,
            });
            continue;
        };

        // Take the heading from the forward probe (the ray that looks for obstacles ahead), if
        // there is one. The eye's own movement is less reliable: it reverses when a wall pushes the
        // camera back, or when the camera leans back on a slope. Neither should look like a U-turn.
        let movement = sample.eye - previous.sample.eye;
        let intended_direction = sample
            .probes
            .iter()
            .rfind(|probe| probe.kind == ProbeKind::Forward)
            .map_or(movement, |probe| probe.segment.end - probe.segment.start);
        let heading = horizontal_direction(intended_direction, up).unwrap_or(previous.heading);
        let climb = movement.dot(&(up + previous.up).normalize());
        unrolled.push(UnrolledSample {
            sample,
            distance: previous.distance + movement.dot(&heading),
            height: previous.height + climb,
            heading,
            up,
        });
    }
    unrolled
}

/// Returns the normalised horizontal part of a direction, or `None` if it is vertical or zero.
fn horizontal_direction(direction: Vector3<f64>, up: Vector3<f64>) -> Option<Vector3<f64>> {
    let horizontal = direction - up * direction.dot(&up);
    horizontal.try_normalize(MIN_HORIZONTAL_FRACTION * direction.norm())
}

/// Casts a vertical ray at each of the given distances along a track, and returns the surfaces hit.
///
/// Beyond its two ends, the track is extended in a straight line. An empty track has no columns.
pub(super) fn cast_columns(
    track: &[UnrolledSample<'_>],
    distances: impl Iterator<Item = f64>,
    renderer: &Renderer<'_>,
) -> Vec<Column> {
    let Some(last_sample) = track.last() else {
        return Vec::new();
    };
    let world_sphere = renderer.query().bounding_sphere();
    let mut samples = Vec::new();
    let mut rays = Vec::new();
    for distance in distances {
        let next_index = track.partition_point(|sample| sample.distance < distance);
        let nearby = track.get(next_index).unwrap_or(last_sample);
        let eye = nearby.sample.eye + nearby.heading * (distance - nearby.distance);

        let length_above =
            world_sphere.map_or(0.0, |sphere| (sphere.center - eye).norm() + sphere.radius);
        // On a globe, stop the ray at the planet's centre (the origin), so that it does not hit the
        // far side.
        let length_below = if nearby.up == Vector3::z() {
            length_above
        } else {
            length_above.min(eye.coords.norm())
        };
        samples.push(nearby);
        rays.push(LineSegment::new(
            eye + nearby.up * length_above,
            eye - nearby.up * length_below,
        ));
    }

    let results = renderer.terrain().hits(&rays, HitLimit::All);
    samples
        .into_iter()
        .zip(results)
        .map(|(sample, hits)| Column::from_hits(sample, &hits))
        .collect()
}

impl Column {
    /// Builds a column from the hits of a vertical ray near `sample`.
    fn from_hits(sample: &UnrolledSample<'_>, hits: &Answer) -> Self {
        let faces = hits.surfaces().map(|surface| {
            let faces_up = surface.normal().dot(&sample.up) > 0.0;
            let bias = if faces_up {
                0.0
            } else {
                UNDERSIDE_BIAS * surface.distance()
            };
            let (_, height) = sample.project(surface.point());
            Face {
                height: height + bias,
                faces_up,
            }
        });
        Self {
            eye_height: sample.height,
            surfaces: classify_solids(faces.collect()),
        }
    }
}

/// Sorts a column's faces from the top down, and decides which gaps between them are solid.
///
/// A descending ray enters a solid at an upward face, and leaves the solid at a downward face. An
/// upward face with no downward face anywhere below it is only a thin sheet.
///
/// The lowest face normally counts as the ground, with solid earth below it. If that face is the
/// underside of a solid, however, the space below it is empty.
fn classify_solids(mut faces: Vec<Face>) -> Vec<ColumnSurface> {
    faces.sort_by(|a, b| b.height.total_cmp(&a.height));
    let lowest_underside = faces.iter().rposition(|face| !face.faces_up);

    let mut surfaces = Vec::with_capacity(faces.len());
    let mut open_solid_count = 0_usize;
    for (index, face) in faces.iter().enumerate() {
        let is_lowest = index + 1 == faces.len();
        let is_ground = is_lowest && (face.faces_up || open_solid_count == 0);
        if face.faces_up {
            open_solid_count += 1;
        } else {
            open_solid_count = open_solid_count.saturating_sub(1);
        }
        let has_underside_below = lowest_underside.is_some_and(|underside| index < underside);
        surfaces.push(ColumnSurface {
            height: face.height,
            is_solid_below: is_ground || (open_solid_count > 0 && has_underside_below),
        });
    }
    surfaces
}
