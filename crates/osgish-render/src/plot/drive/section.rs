//! A track laid out straight, and the world cut along it.

use nalgebra::{Point3, Vector3};
use osgish_intersect::terrain::Answer;
use osgish_intersect::{HitLimit, LineSegment};
use osgish_manip::{CollisionWorld, ProbeKind};

use super::track::{Stop, Track};
use crate::Renderer;

const ROUNDING: f64 = 1e-9;

/// A stop, as the origin of a flat picture.
pub(super) struct Station<'a> {
    pub(super) stop: &'a Stop,
    /// Its level distance from the start, and its height. On a globe, that is from the start too.
    pub(super) place: (f64, f64),
    /// Level, and the way in which the camera came.
    along: Vector3<f64>,
    up: Vector3<f64>,
}

/// What is over and under a place on the track.
pub(super) struct Column {
    pub(super) eye_height: f64,
    /// From the top down: each one's height, and whether what is under it is solid.
    pub(super) surfaces: Vec<(f64, bool)>,
}

impl Station<'_> {
    pub(super) fn place_of(&self, point: Point3<f64>) -> (f64, f64) {
        let (offset, (distance, height)) = (point - self.stop.eye, self.place);
        (
            distance + offset.dot(&self.along),
            height + offset.dot(&self.up),
        )
    }
}

pub(super) fn unrolled<'a>(track: &'a Track, world: &dyn CollisionWorld) -> Vec<Station<'a>> {
    let mut stations = Vec::<Station<'_>>::new();
    for stop in &track.stops {
        let up = *world.up_at(stop.eye);
        let level = |way: Vector3<f64>| (way - up * way.dot(&up)).try_normalize(1e-6 * way.norm());
        let (along, place) = match stations.last() {
            Some(last) => {
                let way = stop.eye - last.stop.eye;
                // To be pushed back, or to lean back on a slope, is not to turn round.
                let probe = stop.probes.iter().rfind(|it| it.kind == ProbeKind::Forward);
                let wish = probe.map_or(way, |it| it.segment.end - it.segment.start);
                let along = level(wish).unwrap_or(last.along);
                let rise = way.dot(&(up + last.up).normalize());
                (along, (last.place.0 + way.dot(&along), last.place.1 + rise))
            }
            None => {
                let height = if up == Vector3::z() { stop.eye.z } else { 0.0 };
                (level(stop.forward).unwrap_or_default(), (0.0, height))
            }
        };
        stations.push(Station {
            stop,
            place,
            along,
            up,
        });
    }
    stations
}

/// The columns at some distances. Beyond its ends, a track goes straight on.
pub(super) fn columns(
    stations: &[Station<'_>],
    distances: impl Iterator<Item = f64>,
    renderer: &Renderer<'_>,
) -> Vec<Column> {
    let sphere = renderer.query().bounding_sphere();
    let lines = distances.filter_map(|distance| {
        let next = stations.partition_point(|it| it.place.0 < distance);
        let station = stations.get(next).or(stations.last())?;
        let eye = station.stop.eye + station.along * (distance - station.place.0);
        let reach = sphere.map_or(0.0, |it| (it.center - eye).norm() + it.radius);
        // Not through a globe's middle.
        let depth = if station.up == Vector3::z() {
            reach
        } else {
            reach.min(eye.coords.norm())
        };
        let line = LineSegment::new(eye + station.up * reach, eye - station.up * depth);
        Some((station, line))
    });
    let (stations, lines): (Vec<_>, Vec<_>) = lines.unzip();
    let answers = renderer.terrain().hits(&lines, HitLimit::All);
    let column = |(station, answer): (&Station<'_>, Answer)| {
        let faces = answer.surfaces().map(|surface| {
            let faces_up = surface.normal().dot(&station.up) > 0.0;
            // Where one thing stands on another, rounding must not put its bottom second.
            let lift = if faces_up {
                0.0
            } else {
                ROUNDING * surface.distance()
            };
            (station.place_of(surface.point()).1 + lift, faces_up)
        });
        Column {
            eye_height: station.place.1,
            surfaces: with_solids(faces.collect()),
        }
    };
    stations.into_iter().zip(answers).map(column).collect()
}

/// What lies between a face that looks up and one that looks down is solid, and so is all under the lowest.
fn with_solids(mut faces: Vec<(f64, bool)>) -> Vec<(f64, bool)> {
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    let last_bottom = faces.iter().rposition(|&(_, faces_up)| !faces_up);
    let (count, mut depth) = (faces.len(), 0_usize);
    let solids = faces
        .into_iter()
        .enumerate()
        .map(|(index, (height, faces_up))| {
            let is_ground = index + 1 == count && (faces_up || depth == 0);
            depth = if faces_up {
                depth + 1
            } else {
                depth.saturating_sub(1)
            };
            (
                height,
                is_ground || (depth > 0 && Some(index) < last_bottom),
            )
        });
    solids.collect()
}
