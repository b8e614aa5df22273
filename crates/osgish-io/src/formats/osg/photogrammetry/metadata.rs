//! A survey's `metadata.xml`.

use nalgebra::{Point3, Vector3};
use osgish_core::CoordinateSystem;
use osgish_intersect::internal::crs::{Crs, CrsKind};

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::text::{decode_name, parse_token};

/// The spatial reference system (SRS) of a survey, and the place in it of the tiles' origin.
#[derive(Clone, Default)]
pub(super) struct Metadata {
    definition: String,
    origin: Point3<f64>,
}

impl Metadata {
    pub(super) fn parse(xml: &[u8], import: &mut Import) -> Result<Self> {
        let text = decode_name(xml).0;
        let document = crate::text::xml::parse(&text)?;
        let mut element = |name| {
            let found = document.descendants().find(|node| node.has_tag_name(name));
            if found.is_none() {
                import.warn(Place::File, format!("there is no {name}"));
            }
            found.map(|node| (node.text().unwrap_or_default().trim(), node.range().start))
        };
        let definition = element("SRS").unwrap_or_default().0.to_owned();
        let (origin, offset) = element("SRSOrigin").unwrap_or(("0,0,0", 0));
        let finite =
            |number: &str| parse_token(number.trim().as_bytes()).filter(|x: &f64| x.is_finite());
        let numbers: Option<Vec<f64>> = origin.split(',').map(finite).collect();
        let Some(&[x, y, z]) = numbers.as_deref() else {
            let line = Place::Line(document.text_pos_at(offset).row.into());
            let cause = format!("expected x,y,z as the SRSOrigin, found {}", quoted(origin));
            return Err(line.malformed(cause));
        };
        Ok(Self {
            definition,
            origin: Point3::new(x, y, z),
        })
    }

    /// Returns where the origin of another survey's tiles is among these, if it has the same system.
    pub(super) fn offset_of(&self, other: &Self) -> Option<Vector3<f64>> {
        let without_spaces =
            |text: &str| text.split_whitespace().collect::<String>().to_uppercase();
        let offset = other.origin - self.origin;
        let is_linear = offset == Vector3::zeros() || !self.is_in_degrees();
        (without_spaces(&self.definition) == without_spaces(&other.definition) && is_linear)
            .then_some(offset)
    }

    fn is_in_degrees(&self) -> bool {
        Crs::new(&self.definition).kind == CrsKind::Geographic
    }

    pub(super) fn node(&self, import: &mut Import) -> CoordinateSystem {
        if !self.is_in_degrees() {
            return crate::import::coordinate_system::from_definition(&self.definition)
                .with_origin(self.origin);
        }
        // Tiles are always in metres, so degrees can only be those of their origin.
        let [longitude, latitude, height] = self.origin.into();
        let definition = format!("ENU:{latitude},{longitude}");
        let message = format!(
            "the SRS is in degrees, so the tiles are taken to be in metres east, north and up \
             of the SRSOrigin, as in {definition}"
        );
        import.warn(Place::File, message);
        crate::import::coordinate_system::from_definition(&definition)
            .with_origin([0.0, 0.0, height])
    }
}
