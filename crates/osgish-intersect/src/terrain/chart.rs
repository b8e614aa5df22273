//! Between the coordinates that questions are asked in and the world.

use std::borrow::Cow;

use nalgebra::{Point2, Point3, Vector2, Vector3};
use osgish_core::internal::globe_of;
use osgish_core::{Ellipsoid, Geodetic, NodeKind, Scene};

use super::{Position, TerrainError};
use crate::{LineSegment, Query};

const POLE: f64 = 90.0;
const FULL_TURN: f64 = 360.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Chart {
    /// The world's own coordinates, with z up.
    Flat,
    /// The same, on a globe.
    Geocentric(Ellipsoid),
    /// Degrees, on a flat world in which a point has `origin + scale * point`.
    Degrees {
        origin: Point3<f64>,
        scale: Vector3<f64>,
    },
    /// Degrees, on a globe.
    Geodetic(Ellipsoid),
}

/// An upright line.
#[derive(Clone, Copy)]
pub(super) struct Plumb {
    /// Its point at height 0, or on a geocentric chart the position itself.
    pub(super) foot: Point3<f64>,
    pub(super) up: Vector3<f64>,
    /// That of the position over the foot.
    pub(super) height: f64,
}

impl Chart {
    pub(super) fn of(query: &Query<'_>) -> Self {
        query.ellipsoid().map_or(Self::Flat, Self::Geocentric)
    }

    pub(super) fn in_lonlat(scene: &Scene) -> Result<Self, TerrainError> {
        match (globe_of(scene), scene.root_node().kind()) {
            (Some(ellipsoid), _) => Ok(Self::Geodetic(ellipsoid)),
            (None, NodeKind::CoordinateSystem(system)) if system.is_in_degrees() => {
                let (origin, scale) = (system.origin(), system.scale());
                Ok(Self::Degrees { origin, scale })
            }
            _ => Err(TerrainError::NoLonLat),
        }
    }

    pub(super) fn is_lonlat(&self) -> bool {
        matches!(self, Self::Degrees { .. } | Self::Geodetic(_))
    }

    pub(super) fn ellipsoid(&self) -> Option<Ellipsoid> {
        match *self {
            Self::Geocentric(ellipsoid) | Self::Geodetic(ellipsoid) => Some(ellipsoid),
            Self::Flat | Self::Degrees { .. } => None,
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

    /// Its numbers are NaN if the position is refused.
    #[inline]
    pub(super) fn plumb(&self, position: Position) -> Plumb {
        let (Position(at), z) = (position, Vector3::z());
        let (foot, up, height) = match *self {
            _ if self.check(position).is_err() => (Point3::from([f64::NAN; 3]), z, at.z),
            Self::Flat => (Point3::new(at.x, at.y, 0.0), z, at.z),
            Self::Geocentric(ellipsoid) => (at, *ellipsoid.up_at(at), 0.0),
            Self::Degrees { origin, scale } => {
                let east = at.x - origin.x;
                let east = east - (east / FULL_TURN).round() * FULL_TURN;
                let foot = Point3::new(east / scale.x, (at.y - origin.y) / scale.y, 0.0);
                (foot, z, at.z)
            }
            Self::Geodetic(ellipsoid) => {
                let place = Geodetic {
                    latitude: at.y.to_radians(),
                    longitude: at.x.to_radians(),
                    height: 0.0,
                };
                (ellipsoid.point_at(place), place.up(), at.z)
            }
        };
        Plumb { foot, up, height }
    }

    pub(super) fn segments_in_world<'a>(&self, all: &'a [LineSegment]) -> Cow<'a, [LineSegment]> {
        let in_world = |end: Point3<f64>| {
            let plumb = self.plumb(end.into());
            plumb.at(plumb.height)
        };
        let moved = |it: &LineSegment| LineSegment::new(in_world(it.start), in_world(it.end));
        if self.is_lonlat() {
            all.iter().map(moved).collect()
        } else {
            all.into()
        }
    }

    pub(super) fn position_of(&self, world: Point3<f64>) -> Point3<f64> {
        match *self {
            Self::Flat | Self::Geocentric(_) => world,
            Self::Degrees { origin, scale } => {
                let on_map = origin + world.coords.component_mul(&scale);
                Point3::new(on_map.x, on_map.y, world.z)
            }
            Self::Geodetic(ellipsoid) => {
                let at = ellipsoid.place_of(world);
                let (x, y) = (at.longitude.to_degrees(), at.latitude.to_degrees());
                Point3::new(x, y, at.height)
            }
        }
    }

    pub(super) fn plumb_at(&self, place: Point2<f64>) -> Plumb {
        self.plumb(place.into())
    }

    /// How long a unit of x and of y is in the world, at a place.
    pub(super) fn unit_lengths(&self, place: Point2<f64>) -> Vector2<f64> {
        match *self {
            Self::Flat | Self::Geocentric(_) => Vector2::repeat(1.0),
            Self::Degrees { scale, .. } => scale.xy().map(f64::recip),
            Self::Geodetic(ellipsoid) => {
                // At a pole itself, a degree of longitude has no length.
                let latitude = place.y.clamp(1.0 - POLE, POLE - 1.0);
                ellipsoid.degree_lengths(latitude.to_radians())
            }
        }
    }
}

impl Plumb {
    #[inline]
    pub(super) fn at(&self, height: f64) -> Point3<f64> {
        self.foot + self.up * height
    }

    /// The way to another at height 0: straight, or on a globe the arc that turns as up does.
    pub(super) fn distance_to(&self, other: &Self) -> f64 {
        let half_turn = (self.up - other.up)
            .norm()
            .atan2((self.up + other.up).norm());
        let bend = if half_turn > 0.0 {
            half_turn / half_turn.sin()
        } else {
            1.0
        };
        (other.foot - self.foot).norm() * bend
    }
}
