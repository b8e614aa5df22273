//! Parses the `metadata.xml` of a *survey*: a photogrammetry model that is stored as a folder of
//! tiles.

use nalgebra::{Point3, Vector3};
use osgish_core::CoordinateSystem;
use osgish_intersect::internal::crs::{Crs, CrsKind};

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::{Import, coordinate_system};
use crate::text::{decode_name, parse_token, xml};

/// The georeferencing of a survey.
#[derive(Clone, Default)]
pub(super) struct Metadata {
    /// The definition of the spatial reference system (SRS), such as `EPSG:32633`.
    srs: String,
    /// The origin of the tiles' coordinates, in that system.
    origin: Point3<f64>,
}

impl Metadata {
    /// Parses the elements `SRS` and `SRSOrigin`. A missing element causes a warning.
    pub(super) fn parse(bytes: &[u8], import: &mut Import) -> Result<Self> {
        let (text, _) = decode_name(bytes);
        let document = xml::parse(&text)?;
        // Returns an element's text, and the element's offset in the document.
        let mut element = |tag| {
            let Some(node) = document.descendants().find(|node| node.has_tag_name(tag)) else {
                import.warn(Place::File, format!("the element {tag} is missing"));
                return None;
            };
            Some((node.text().unwrap_or_default().trim(), node.range().start))
        };
        let (srs, _) = element("SRS").unwrap_or_default();
        let (origin, origin_offset) = element("SRSOrigin").unwrap_or(("0,0,0", 0));

        let coordinates: Option<Vec<f64>> = origin.split(',').map(parse_finite).collect();
        let Some(&[x, y, z]) = coordinates.as_deref() else {
            let line = Place::Line(document.text_pos_at(origin_offset).row.into());
            let cause = format!("expected x,y,z as the SRSOrigin, found {}", quoted(origin));
            return Err(line.malformed(cause));
        };
        Ok(Self {
            srs: srs.to_owned(),
            origin: Point3::new(x, y, z),
        })
    }

    /// Returns the origin of another survey's tiles, in the coordinates of this survey's tiles.
    ///
    /// Returns `None` if the surveys have different systems. Also returns `None` if their origins
    /// differ and are in degrees, because that difference is not a translation in metres.
    pub(super) fn offset_of(&self, other: &Self) -> Option<Vector3<f64>> {
        let normalized = |srs: &str| srs.split_whitespace().collect::<String>().to_uppercase();
        let offset = other.origin - self.origin;
        let is_translation = offset == Vector3::zeros() || !self.is_in_degrees();
        (normalized(&self.srs) == normalized(&other.srs) && is_translation).then_some(offset)
    }

    fn is_in_degrees(&self) -> bool {
        Crs::new(&self.srs).kind == CrsKind::Geographic
    }

    /// Returns the coordinate system of the tiles.
    pub(super) fn coordinate_system(&self, import: &mut Import) -> CoordinateSystem {
        if !self.is_in_degrees() {
            return coordinate_system::from_definition(&self.srs).with_origin(self.origin);
        }

        // Tiles are always in metres, so a system in degrees can only describe their origin.
        let [longitude, latitude, height] = self.origin.into();
        let definition = format!("ENU:{latitude},{longitude}");
        let message = format!(
            "the SRS is in degrees, so the tiles are taken to be in metres east, north and up \
             of the SRSOrigin, as in {definition}"
        );
        import.warn(Place::File, message);
        coordinate_system::from_definition(&definition).with_origin([0.0, 0.0, height])
    }
}

fn parse_finite(text: &str) -> Option<f64> {
    parse_token(text.trim().as_bytes()).filter(|number: &f64| number.is_finite())
}
