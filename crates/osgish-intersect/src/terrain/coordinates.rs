//! Converts between world space and *query coordinates*: the [`Coordinates`] in which the caller
//! gives positions and receives results.

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::{Isometry3, Point2, Point3, Vector3};
use osgish_core::{Ellipsoid, Geodetic};

use super::{Position, TerrainError};
use crate::crs::Projection;
use crate::segment::LineSegment;

const MAX_LATITUDE_DEGREES: f64 = 90.0;

/// The coordinate frame of a [`Terrain`](super::Terrain)'s queries and answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Coordinates {
    /// The scene's world coordinates. Depending on the scene, these may be local coordinates, as in
    /// a photogrammetric survey, or may already be map coordinates, as in a projected grid.
    #[default]
    Scene,
    /// Map coordinates in the scene's coordinate system, such as easting, northing and elevation.
    /// They differ from world coordinates by the system's
    /// [origin](osgish_core::CoordinateSystem::origin) and scale.
    Map,
    /// Longitude and latitude in degrees, and the height in the scene's coordinate system. On the
    /// Earth, the datum is WGS84.
    LonLat,
}

/// The conversion between a choice of [`Coordinates`] and one scene's world space.
///
/// A scene is either a *flat world*, in which up is +z everywhere, or a globe.
#[derive(Clone, Debug)]
pub(super) enum CoordinateMode {
    /// World coordinates of a flat world.
    Flat,
    /// Map coordinates of a flat world. They may be degrees.
    Map(MapFrame),
    /// Longitude and latitude, projected to the map coordinates of a flat world.
    Projected(MapFrame, Arc<dyn Projection>),
    /// World coordinates of a globe.
    Geocentric(Globe),
    /// Longitude and latitude on a globe.
    Geodetic(Globe),
}

/// The transform from world space to map coordinates: `origin + scale * point`.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapFrame {
    pub(super) origin: Point3<f64>,
    pub(super) scale: Vector3<f64>,
    pub(super) is_in_degrees: bool,
    pub(super) wrap: Option<Wraparound>,
}

/// Describes how a map's x wraps around the planet. It wraps if the map is in degrees or uses a
/// cylindrical projection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wraparound {
    /// The length of the equator, in map units.
    pub(super) period: f64,
    /// The x coordinate of the scene's centre, in map units. Every x is wrapped to within half a
    /// period of this value.
    pub(super) center_x: f64,
}

/// An ellipsoid and its placement in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Globe {
    pub(super) ellipsoid: Ellipsoid,
    /// The transform from world space to Earth-centred, Earth-fixed (ECEF) coordinates.
    pub(super) to_ecef: Isometry3<f64>,
}

/// The vertical line through a position, in world space.
#[derive(Clone, Copy)]
pub(super) struct VerticalLine {
    /// The point on the line from which heights are measured. It is normally at height 0, but for a
    /// position given in [`CoordinateMode::Geocentric`] it is the position itself.
    pub(super) foot: Point3<f64>,
    pub(super) up: Vector3<f64>,
    /// The height of the position above the foot.
    pub(super) height: f64,
}

impl CoordinateMode {
    pub(super) fn is_lonlat(&self) -> bool {
        match self {
            Self::Flat | Self::Geocentric(_) => false,
            Self::Map(frame) => frame.is_in_degrees,
            Self::Projected(..) | Self::Geodetic(_) => true,
        }
    }

    pub(super) fn globe(&self) -> Option<Globe> {
        match *self {
            Self::Geocentric(globe) | Self::Geodetic(globe) => Some(globe),
            Self::Flat | Self::Map(_) | Self::Projected(..) => None,
        }
    }

    pub(super) fn check(&self, Position(point): Position) -> Result<(), TerrainError> {
        match self {
            Self::Geocentric(_) if point.z == f64::INFINITY => Err(TerrainError::NeedsLonLat),
            _ if self.is_lonlat() && point.y.abs() > MAX_LATITUDE_DEGREES => {
                Err(TerrainError::Latitude { degrees: point.y })
            }
            _ => Ok(()),
        }
    }

    /// Returns the vertical line through a position in query coordinates. The line's foot is NaN if
    /// [`check`](Self::check) rejects the position.
    #[inline]
    pub(super) fn vertical_line(&self, position: Position) -> VerticalLine {
        if self.check(position).is_err() {
            return VerticalLine::flat(Point3::from([f64::NAN; 3]));
        }
        let Position(point) = position;
        match self {
            Self::Flat => VerticalLine::flat(point),
            Self::Map(frame) => VerticalLine::flat(frame.to_world(point)),
            Self::Projected(frame, projection) => {
                let on_map = projection.project(point.xy()).coords.push(point.z);
                VerticalLine::flat(frame.to_world(on_map.into()))
            }
            Self::Geocentric(globe) => VerticalLine {
                foot: point,
                up: globe.vertical_line(globe.geodetic_at(point)).up,
                height: 0.0,
            },
            Self::Geodetic(globe) => globe.vertical_line(Geodetic {
                latitude: point.y.to_radians(),
                longitude: point.x.to_radians(),
                height: point.z,
            }),
        }
    }

    /// Returns the vertical line through an x and y in query coordinates.
    pub(super) fn vertical_line_at(&self, xy: Point2<f64>) -> VerticalLine {
        self.vertical_line(xy.into())
    }

    /// Returns the vertical line through a world point, with its foot at height 0.
    #[inline]
    pub(super) fn vertical_line_through(&self, world: Point3<f64>) -> VerticalLine {
        match self {
            Self::Geocentric(globe) | Self::Geodetic(globe) => {
                globe.vertical_line(globe.geodetic_at(world))
            }
            Self::Flat | Self::Map(_) | Self::Projected(..) => VerticalLine::flat(world),
        }
    }

    /// Converts the endpoints of segments from query coordinates to world space.
    pub(super) fn segments_in_world<'a>(
        &self,
        segments: &'a [LineSegment],
    ) -> Cow<'a, [LineSegment]> {
        if matches!(self, Self::Flat | Self::Geocentric(_)) {
            return segments.into();
        }
        let to_world = |end: Point3<f64>| self.vertical_line(end.into()).raised(0.0);
        segments
            .iter()
            .map(|segment| LineSegment::new(to_world(segment.start), to_world(segment.end)))
            .collect()
    }

    /// Converts a world point to query coordinates.
    pub(super) fn world_to_query(&self, world: Point3<f64>) -> Point3<f64> {
        match self {
            Self::Flat | Self::Geocentric(_) => world,
            Self::Map(frame) => frame.to_map(world),
            Self::Projected(frame, projection) => {
                let on_map = frame.to_map(world);
                let lonlat = projection.unproject(on_map.xy());
                Point3::new(lonlat.x, lonlat.y, on_map.z)
            }
            Self::Geodetic(globe) => {
                let geodetic = globe.geodetic_at(world);
                let longitude = geodetic.longitude.to_degrees();
                Point3::new(longitude, geodetic.latitude.to_degrees(), geodetic.height)
            }
        }
    }

    /// Returns the map frame, if this mode converts through map coordinates.
    pub(super) fn map_frame(&self) -> Option<MapFrame> {
        match *self {
            Self::Map(frame) | Self::Projected(frame, _) => Some(frame),
            Self::Flat | Self::Geocentric(_) | Self::Geodetic(_) => None,
        }
    }
}

impl MapFrame {
    pub(super) fn to_map(self, world: Point3<f64>) -> Point3<f64> {
        self.origin + world.coords.component_mul(&self.scale)
    }

    /// Returns the period of x in world units, if x wraps around.
    pub(super) fn world_period(self) -> Option<f64> {
        Some(self.wrap?.period / self.scale.x.abs())
    }

    /// Moves a world point along x by whole periods, so that it is as near as possible to `start`.
    /// It remains the same place on the planet.
    pub(super) fn nearest_copy(self, mut point: Point3<f64>, start: Point3<f64>) -> Point3<f64> {
        if let Some(period) = self.world_period() {
            point.x -= ((point.x - start.x) / period).round_ties_even() * period;
        }
        point
    }

    fn to_world(self, mut on_map: Point3<f64>) -> Point3<f64> {
        if let Some(Wraparound { period, center_x }) = self.wrap {
            let periods = (on_map.x - center_x) / period;
            // An offset of exactly half a period is not wrapped, so that both edges of a global
            // grid keep their x.
            if periods.abs() > 0.5 {
                on_map.x -= periods.round() * period;
            }
        }
        (on_map - self.origin).component_div(&self.scale).into()
    }
}

impl Globe {
    /// Returns a globe whose centre and axes are the world's.
    pub(super) fn centered(ellipsoid: Ellipsoid) -> Self {
        Self {
            ellipsoid,
            to_ecef: Isometry3::identity(),
        }
    }

    fn geodetic_at(&self, world: Point3<f64>) -> Geodetic {
        self.ellipsoid.place_of(self.to_ecef * world)
    }

    pub(super) fn vertical_line(&self, geodetic: Geodetic) -> VerticalLine {
        let foot = self.ellipsoid.point_at(Geodetic {
            height: 0.0,
            ..geodetic
        });
        VerticalLine {
            foot: self.to_ecef.inverse_transform_point(&foot),
            up: self.to_ecef.inverse_transform_vector(&geodetic.up()),
            height: geodetic.height,
        }
    }
}

impl VerticalLine {
    #[inline]
    fn flat(world: Point3<f64>) -> Self {
        Self {
            foot: Point3::new(world.x, world.y, 0.0),
            up: Vector3::z(),
            height: world.z,
        }
    }

    /// Returns the world point that is `height` above the foot.
    #[inline]
    pub(super) fn at(&self, height: f64) -> Point3<f64> {
        self.foot + self.up * height
    }

    /// Returns the world point that is `lift` above the position.
    #[inline]
    pub(super) fn raised(&self, lift: f64) -> Point3<f64> {
        self.at(self.height + lift)
    }

    /// Returns the distance between the feet of two lines.
    ///
    /// If the lines are parallel, this is the straight distance. Otherwise, as on a globe, it is
    /// measured along a circular arc. The arc's central angle is the angle between the lines.
    pub(super) fn distance_to(&self, other: &Self) -> f64 {
        let chord = (other.foot - self.foot).norm();
        if self.up == other.up {
            return chord;
        }
        let difference = (self.up - other.up).norm();
        let sum = (self.up + other.up).norm();
        let half_angle = difference.atan2(sum);
        if half_angle > 0.0 {
            chord * half_angle / half_angle.sin()
        } else {
            chord
        }
    }
}
