//! Converts between the coordinates that queries are asked in and world space.

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::{Isometry3, Point2, Point3, Vector3};
use osgish_core::{Ellipsoid, Geodetic};

use super::{Position, TerrainError};
use crate::crs::Projection;
use crate::segment::LineSegment;

const POLE: f64 = 90.0;

/// The coordinate frame of a [`Terrain`](super::Terrain)'s queries and answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coordinates {
    /// The scene's own world coordinates: a projected grid's map, or a survey's local metres.
    #[default]
    Scene,
    /// Map coordinates in the scene's system, such as easting, northing and elevation. They differ
    /// from the scene's own by the [origin](osgish_core::CoordinateSystem::origin) and the scale.
    Map,
    /// Longitude and latitude in degrees, on WGS84 if the planet is the Earth, and the height in the
    /// scene's coordinate system.
    LonLat,
}

/// One kind of [`Coordinates`], bound to a scene.
#[derive(Clone, Debug)]
pub(super) enum Chart {
    /// World coordinates, with z up.
    Flat,
    /// Map coordinates of a flat world. They may be degrees.
    Map(MapFrame),
    /// Degrees, which a projection takes to the map coordinates of a flat world.
    Projected(MapFrame, Arc<dyn Projection>),
    /// World coordinates, on a globe.
    Geocentric(Globe),
    /// Degrees, on a globe.
    Geodetic(Globe),
}

/// Puts a world point at `origin + scale * point` on a map.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapFrame {
    pub(super) origin: Point3<f64>,
    pub(super) scale: Vector3<f64>,
    pub(super) is_in_degrees: bool,
    pub(super) wrap: Option<Wrap>,
}

/// The wraparound of a map's x, which is periodic in degrees and in a cylindrical projection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wrap {
    /// The length of the equator, in map units.
    pub(super) period: f64,
    /// The x of the scene's middle. Any other is brought to within half a period of it.
    pub(super) middle: f64,
}

/// An ellipsoid, and where it is in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Globe {
    pub(super) ellipsoid: Ellipsoid,
    /// From the world to Earth-centred, Earth-fixed coordinates.
    pub(super) to_ecef: Isometry3<f64>,
}

/// A vertical line in world space.
#[derive(Clone, Copy)]
pub(super) struct Plumb {
    /// Its point at height 0, or on a geocentric chart the position itself.
    pub(super) foot: Point3<f64>,
    pub(super) up: Vector3<f64>,
    /// The height of the position over the foot.
    pub(super) height: f64,
}

impl Chart {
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

    pub(super) fn check(&self, Position(at): Position) -> Result<(), TerrainError> {
        match self {
            Self::Geocentric(_) if at.z == f64::INFINITY => Err(TerrainError::NeedsLonLat),
            _ if self.is_lonlat() && at.y.abs() > POLE => {
                Err(TerrainError::Latitude { degrees: at.y })
            }
            _ => Ok(()),
        }
    }

    /// Returns the vertical line through a position. Its numbers are NaN if the position is refused.
    #[inline]
    pub(super) fn plumb(&self, position: Position) -> Plumb {
        if self.check(position).is_err() {
            return Plumb::flat(Point3::from([f64::NAN; 3]));
        }
        let Position(at) = position;
        match self {
            Self::Flat => Plumb::flat(at),
            Self::Map(frame) => Plumb::flat(frame.to_world(at)),
            Self::Projected(frame, projection) => {
                let on_map = projection.project(at.xy()).coords.push(at.z);
                Plumb::flat(frame.to_world(on_map.into()))
            }
            Self::Geocentric(globe) => Plumb {
                foot: at,
                up: globe.plumb(globe.place_of(at)).up,
                height: 0.0,
            },
            Self::Geodetic(globe) => globe.plumb(Geodetic {
                latitude: at.y.to_radians(),
                longitude: at.x.to_radians(),
                height: at.z,
            }),
        }
    }

    pub(super) fn plumb_at(&self, place: Point2<f64>) -> Plumb {
        self.plumb(place.into())
    }

    /// Returns the vertical line through a world point, with its foot at height 0.
    #[inline]
    pub(super) fn plumb_through(&self, world: Point3<f64>) -> Plumb {
        match self {
            Self::Geocentric(globe) | Self::Geodetic(globe) => globe.plumb(globe.place_of(world)),
            Self::Flat | Self::Map(_) | Self::Projected(..) => Plumb::flat(world),
        }
    }

    pub(super) fn segments_in_world<'a>(&self, all: &'a [LineSegment]) -> Cow<'a, [LineSegment]> {
        if matches!(self, Self::Flat | Self::Geocentric(_)) {
            return all.into();
        }
        let in_world = |end: Point3<f64>| self.plumb(end.into()).raised(0.0);
        all.iter()
            .map(|segment| LineSegment::new(in_world(segment.start), in_world(segment.end)))
            .collect()
    }

    /// Returns the coordinates of a world point.
    pub(super) fn position_of(&self, world: Point3<f64>) -> Point3<f64> {
        match self {
            Self::Flat | Self::Geocentric(_) => world,
            Self::Map(frame) => frame.to_map(world),
            Self::Projected(frame, projection) => {
                let on_map = frame.to_map(world);
                let lonlat = projection.unproject(on_map.xy());
                Point3::new(lonlat.x, lonlat.y, on_map.z)
            }
            Self::Geodetic(globe) => {
                let place = globe.place_of(world);
                let longitude = place.longitude.to_degrees();
                Point3::new(longitude, place.latitude.to_degrees(), place.height)
            }
        }
    }

    /// Returns the map under a chart of a flat world that is not in world coordinates.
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

    /// Moves a world point by whole periods, so that the way to it from `start` is the short one.
    pub(super) fn nearest_copy(self, mut point: Point3<f64>, start: Point3<f64>) -> Point3<f64> {
        if let Some(period) = self.world_period() {
            point.x -= ((point.x - start.x) / period).round_ties_even() * period;
        }
        point
    }

    fn to_world(self, mut on_map: Point3<f64>) -> Point3<f64> {
        if let Some(Wrap { period, middle }) = self.wrap {
            let turns = (on_map.x - middle) / period;
            // Both edges of a grid that goes all around the planet stay where they are.
            if turns.abs() > 0.5 {
                on_map.x -= turns.round() * period;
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

    fn place_of(&self, world: Point3<f64>) -> Geodetic {
        self.ellipsoid.place_of(self.to_ecef * world)
    }

    pub(super) fn plumb(&self, place: Geodetic) -> Plumb {
        let foot = self.ellipsoid.point_at(Geodetic {
            height: 0.0,
            ..place
        });
        Plumb {
            foot: self.to_ecef.inverse_transform_point(&foot),
            up: self.to_ecef.inverse_transform_vector(&place.up()),
            height: place.height,
        }
    }
}

impl Plumb {
    #[inline]
    fn flat(world: Point3<f64>) -> Self {
        Self {
            foot: Point3::new(world.x, world.y, 0.0),
            up: Vector3::z(),
            height: world.z,
        }
    }

    #[inline]
    pub(super) fn at(&self, height: f64) -> Point3<f64> {
        self.foot + self.up * height
    }

    /// Returns the world point that is `lift` above the position.
    #[inline]
    pub(super) fn raised(&self, lift: f64) -> Point3<f64> {
        self.at(self.height + lift)
    }

    /// Returns the distance between two feet: straight, or on a globe the arc that turns as up does.
    pub(super) fn distance_to(&self, other: &Self) -> f64 {
        let chord = (other.foot - self.foot).norm();
        if self.up == other.up {
            return chord;
        }
        let sine = (self.up - other.up).norm();
        let half_angle = sine.atan2((self.up + other.up).norm());
        if half_angle > 0.0 {
            chord * half_angle / half_angle.sin()
        } else {
            chord
        }
    }
}
