//! A coordinate system's origin, scale and height unit. OSG's node has no fields for them, so they
//! are kept as named values in its user data, which OSG reads and writes back.

use osgish_core::CoordinateSystem;

use super::class::{Class, NodeClass};
use super::draft::{Draft, Object};
use super::field::{ENCLOSED, Field, Part, STRINGS, field, optional};
use super::passed::USER_DATA_SKIPPED;
use super::reader::Reader;
use super::stream::Bracket::Block;
use super::stream::Scalar::F64;

pub(super) const ORIGIN_NAME: &str = "SRSOrigin";
pub(super) const SCALE_NAME: &str = "SRSScale";
pub(super) const HEIGHT_UNIT_NAME: &str = "SRSHeightUnit";

/// The classes that hold a place. Any other user data in them is skipped, with a warning.
#[derive(Clone, Copy)]
pub(super) enum PlaceClass {
    Container,
    Vector,
    Number,
}

/// The georeferencing values read from user data so far. Each named value sets a single field.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PlaceValues {
    origin: Option<[f64; 3]>,
    scale: Option<[f64; 3]>,
    height_unit: Option<f64>,
}

/// The field of every object that holds its user data.
pub(super) const CONTAINER_FIELD: Field = field("UserDataContainer", |r, d| {
    match (r.reference()?, d.class) {
        (Object::Place(values), Class::Node(NodeClass::CoordinateSystem | NodeClass::Terrain)) => {
            d.node.coordinate_system.place = *values;
        }
        (Object::Place(_), _) => r.warn(USER_DATA_SKIPPED),
        _ => {}
    }
    Ok(())
});

const CONTAINER: Part = &[
    optional("UDC_UserData", |r, d| {
        ENCLOSED(r, d).map(|()| r.import.warn(d.place.clone(), USER_DATA_SKIPPED))
    }),
    optional("UDC_Descriptions", |r, d| {
        STRINGS(r, d).map(|()| r.import.warn(d.place.clone(), USER_DATA_SKIPPED))
    }),
    optional("UDC_UserObjects", |r, d| {
        let place = &mut d.node.coordinate_system.place;
        let read_one = |r: &mut Reader<'_>| {
            if let Object::Place(value) = r.object()? {
                *place = value.or(*place);
            }
            Ok(())
        };
        r.list(Block, read_one).map(drop)
    }),
];

const VECTOR: Part = &[field("Value", |r, d| {
    let value = r.numbers(F64)?;
    match d.node.name.as_str() {
        ORIGIN_NAME => d.node.coordinate_system.place.origin = Some(value),
        SCALE_NAME => d.node.coordinate_system.place.scale = Some(value),
        _ => {}
    }
    Ok(())
})];

const NUMBER: Part = &[field("Value", |r, d| {
    let value = r.stream.number(F64)?;
    d.node.coordinate_system.place.height_unit =
        Some(value).filter(|_| d.node.name == HEIGHT_UNIT_NAME);
    Ok(())
})];

impl PlaceClass {
    pub(super) fn part(self) -> Part {
        match self {
            Self::Container => CONTAINER,
            Self::Vector => VECTOR,
            Self::Number => NUMBER,
        }
    }

    pub(super) fn finish(self, draft: &Draft, reader: &mut Reader<'_>) -> Object {
        let values = draft.node.coordinate_system.place;
        if values != PlaceValues::default() && values.is_valid() {
            return Object::Place(values.into());
        }
        // A container has warned of what it held.
        if !matches!(self, Self::Container) {
            reader.import.warn(draft.place.clone(), USER_DATA_SKIPPED);
        }
        Object::Nothing
    }
}

impl PlaceValues {
    fn or(self, other: Self) -> Self {
        Self {
            origin: self.origin.or(other.origin),
            scale: self.scale.or(other.scale),
            height_unit: self.height_unit.or(other.height_unit),
        }
    }

    fn is_valid(&self) -> bool {
        let mut factors = self.scale.iter().flatten().chain(&self.height_unit);
        factors.all(|factor| factor.is_normal())
            && self.origin.iter().flatten().all(|at| at.is_finite())
    }

    pub(super) fn apply(self, mut system: CoordinateSystem) -> CoordinateSystem {
        if let Some(origin) = self.origin {
            system = system.with_origin(origin);
        }
        if let Some(scale) = self.scale {
            system = system.with_scale(scale);
        }
        if let Some(metres) = self.height_unit {
            system = system.with_height_unit(metres);
        }
        system
    }
}
