//! Finds where one scene lies in the coordinates of another, the *base*.
//!
//! Only affine transforms are used, so that a placed scene keeps its shape exactly. A scene that
//! would have to be reprojected is refused.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::{BoundingBox, CoordinateSystem, Ellipsoid};
use osgish_intersect::internal::crs::{Crs, CrsKind};
use osgish_intersect::terrain::Raster;

use super::Part;
use crate::error::quoted;
use crate::{Place, ReadError, Warning, warning};

/// The least distance from a map's zero to the base's origin at which map coordinates can be told
/// from local ones. It is larger than a building site, and smaller than the usual false easting.
const MIN_MAP_OFFSET: f64 = 10_000.0;

/// A scene is in map coordinates if it is this many times nearer to the base's origin than to zero.
const MAP_NEARNESS_FACTOR: f64 = 10.0;

/// Returns the transform from the coordinates of `part` to those of `base`.
pub(super) fn find(
    part: &Part,
    base: &Part,
    warnings: &mut Vec<Warning>,
) -> Result<Matrix4<f64>, ReadError> {
    let mut warn = |message: String| {
        warning::add_message(warnings, &part.file, Place::File, &message);
    };
    let is_in_degrees = |system| Crs::from_node(system).kind == CrsKind::Geographic;
    let is_grid = part.scene.root_node().data::<Raster>().is_some();
    let matrix = if part.is_georeferenced() {
        between_systems(part, base, &mut warn)
    } else if is_grid && base.system().is_some_and(is_in_degrees) {
        None
    } else {
        Some(without_system(part, base, &mut warn))
    };
    matrix.ok_or_else(|| {
        let cause = format!(
            "its coordinate system ({}) differs from that of {} ({}); reproject one of them, \
             for example with gdalwarp",
            describe(part),
            base.file.display(),
            describe(base)
        );
        Place::File.unsupported(cause).in_file(&part.file)
    })
}

/// Places a part that has no coordinate system, and warns unless the place is evident.
fn without_system(part: &Part, base: &Part, warn: &mut impl FnMut(String)) -> Matrix4<f64> {
    let base_name = base.file.display();
    let mut assume = |assumption: String| {
        warn(format!("it has no coordinate system, {assumption}"));
    };
    let blank = CoordinateSystem::new();
    let system = base.system().unwrap_or(&blank);
    let origin = system.origin();
    let bounds = bounds_of(part);

    let is_in_map_coordinates = bounds.is_some_and(|bounds| {
        let center = bounds.center().xy();
        origin.xy().coords.norm() >= MIN_MAP_OFFSET
            && MAP_NEARNESS_FACTOR * (center - origin.xy()).norm() < center.coords.norm()
    });
    if is_in_map_coordinates {
        assume(format!(
            "and is taken to be in the map coordinates of {base_name}"
        ));
        return Matrix4::new_translation(&-origin.coords);
    }

    let mut doubts = Vec::new();
    if system.scale() != blank.scale() {
        doubts.push(format!(
            "so x and y are taken to be metres from the centre of {base_name}"
        ));
    } else if origin != blank.origin() {
        doubts.push(format!(
            "so it is taken to be relative to the origin of {base_name}"
        ));
    }
    if bounds.is_some_and(|bounds| is_apart(&bounds, base)) {
        doubts.push(format!(
            "and lies outside {base_name}; check its coordinates and its up axis"
        ));
    }
    let is_foreign = |inner: &CoordinateSystem| inner != &blank && inner != system;
    let mut nodes = part.scene.root_node().descendants();
    if nodes.any(|node| node.coordinate_system().is_some_and(is_foreign)) {
        doubts.push("but a part of it has one of its own, which is ignored".into());
    }
    if !doubts.is_empty() {
        assume(doubts.join(", "));
    }
    Matrix4::identity()
}

/// Returns whether `bounds` is neither over nor under the base, or is deep inside its globe.
fn is_apart(bounds: &BoundingBox, base: &Part) -> bool {
    if let Some(globe) = base.scene.globe() {
        let center = globe.matrix().transform_point(&Point3::origin());
        return (bounds.center() - center).norm() < globe.ellipsoid().polar_radius() / 2.0;
    }
    // The extent of a survey is unknown until its tiles are read, but they lie around its origin.
    let is_far = bounds.center().coords.norm() >= MIN_MAP_OFFSET;
    let has_origin = base
        .system()
        .is_some_and(|system| system.origin() != Point3::origin());
    bounds_of(base).map_or(has_origin && is_far, |base| {
        !(base.min.xy() <= bounds.max.xy() && bounds.min.xy() <= base.max.xy())
    })
}

/// Places a part that has a coordinate system. Returns `None` if no affine transform can.
fn between_systems(
    part: &Part,
    base: &Part,
    warn: &mut impl FnMut(String),
) -> Option<Matrix4<f64>> {
    let from = Frame::new(part.system()?);
    let to = Frame::new(base.system()?);
    if from.system == to.system {
        return Some(Matrix4::identity());
    }

    let center = bounds_of(part).map_or(Point3::origin(), |bounds| bounds.center());
    if !from.has_map_of(&to, center) {
        let radius = |frame: &Frame<'_>| frame.ellipsoid().equator_radius();
        let is_same_planet = (radius(&from) - radius(&to)).abs() < 1.0;
        let matrix = to.to_ecef()?.try_inverse()? * from.to_ecef()?;
        return is_same_planet.then_some(matrix);
    }

    let names_vertical_system = from.crs.height_unit.is_some() && to.crs.height_unit.is_some();
    if names_vertical_system && from.system.definition() != to.system.definition() {
        warn(format!(
            "its heights are taken to have the same datum as those of {}",
            base.file.display()
        ));
    }
    Some(from.to_frame_on_same_map(&to)).filter(|matrix| matrix.sum().is_finite())
}

/// A coordinate system node, with its parsed definition.
struct Frame<'a> {
    system: &'a CoordinateSystem,
    crs: Crs,
}

impl<'a> Frame<'a> {
    fn new(system: &'a CoordinateSystem) -> Self {
        let crs = Crs::from_node(system);
        Self { system, crs }
    }

    /// Returns whether both frames have the same map coordinates around a point of this frame.
    fn has_map_of(&self, other: &Self, point: Point3<f64>) -> bool {
        let is_globe = self
            .system
            .ellipsoid()
            .or(other.system.ellipsoid())
            .is_some();
        // A scene in degrees without a scale may have lost it, and then has vertices in metres.
        let is_scaled = |frame: &Self| frame.system.scale() != Vector3::repeat(1.0);
        if is_globe || is_scaled(self) != is_scaled(other) {
            return false;
        }
        let on_map = self.system.origin() + point.coords.component_mul(&self.system.scale());
        self.system.definition() == other.system.definition()
            || self.crs.agrees_with(&other.crs, on_map.xy())
    }

    fn to_frame_on_same_map(&self, other: &Self) -> Matrix4<f64> {
        let units = Vector3::new(1.0, 1.0, self.height_unit() / other.height_unit());
        let mut offset =
            self.system.origin().coords.component_mul(&units) - other.system.origin().coords;
        if self.crs.kind == CrsKind::Geographic {
            // Go the shorter way around the planet.
            offset.x -= 360.0 * (offset.x / 360.0).round();
        }
        let scale = self.system.scale().component_mul(&units);
        Matrix4::new_nonuniform_scaling(&scale.component_div(&other.system.scale()))
            .append_translation(&offset.component_div(&other.system.scale()))
    }

    /// Returns the transform to Earth-centred coordinates, or `None` for a map.
    fn to_ecef(&self) -> Option<Matrix4<f64>> {
        let origin = Matrix4::new_translation(&self.system.origin().coords);
        match self.crs.kind {
            _ if self.system.ellipsoid().is_some() => Some(Matrix4::identity()),
            CrsKind::Geocentric => Some(origin),
            CrsKind::Topocentric(place) => Some(self.ellipsoid().frame_at(place) * origin),
            _ => None,
        }
    }

    fn ellipsoid(&self) -> Ellipsoid {
        self.system.ellipsoid().unwrap_or(self.crs.ellipsoid)
    }

    /// Returns the length in metres of a unit of z.
    fn height_unit(&self) -> f64 {
        let unit = self.system.height_unit().or(self.crs.height_unit);
        unit.filter(|metres| *metres > 0.0 && metres.is_finite())
            .unwrap_or(self.crs.linear_unit)
    }
}

/// Returns a part's AABB in its own coordinates, without outliers.
pub(super) fn bounds_of(part: &Part) -> Option<BoundingBox> {
    let root = part.scene.root_node();
    root.inlier_box().or(root.bounding_box())
}

/// Describes a part's coordinate system for a message.
fn describe(part: &Part) -> String {
    match part.system() {
        _ if !part.is_georeferenced() => "none".into(),
        // A message must not quote a file that is outside the scene's folder.
        _ if part.outside_mark().is_some() => "defined outside the scene's folder".into(),
        None => "several systems, or a globe below a transform".into(),
        Some(system) if system.ellipsoid().is_some() => "a globe".into(),
        Some(system) if system.definition().is_empty() => match Crs::from_node(system).kind {
            CrsKind::Geographic => "degrees".into(),
            _ => "local".into(),
        },
        Some(system) => quoted(system.definition()),
    }
}
