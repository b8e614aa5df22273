//! PROJ strings, and the projections that proj4rs makes of them.

use std::sync::Arc;

use nalgebra::Point2;
use proj4rs::Proj;
use proj4rs::transform::transform;

use super::Projection;
use super::datum::DatumShift;

/// The parameters that tie a system to WGS84. They are taken out, and put back as a [`DatumShift`].
/// That also keeps proj4rs from opening any grid file that a definition names.
const DATUM_KEYS: [&str; 4] = ["datum", "towgs84", "nadgrids", "geoidgrids"];

/// A list of `+key=value` parameters.
pub(super) struct ProjString(Vec<(String, String)>);

impl ProjString {
    pub(super) fn new(text: &str) -> Self {
        let parameters = text.split_whitespace().map(|word| {
            let word = word.trim_start_matches('+');
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            (key.to_owned(), value.to_owned())
        });
        Self(parameters.collect())
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(own_key, _)| own_key == key)?;
        Some(value)
    }

    /// Adds a parameter, which counts only if the string lacks it.
    pub(super) fn push(&mut self, key: &str, value: &str) {
        self.0.push((key.into(), value.into()));
    }

    /// Builds the system, with `shift` in place of its own datum.
    pub(super) fn build(&self, shift: &DatumShift) -> Option<Proj> {
        let mut words = Vec::new();
        for (key, value) in &self.0 {
            if DATUM_KEYS.iter().any(|datum_key| key.contains(datum_key)) {
                continue;
            }
            // Quotes could make proj4rs split the words in another way than `new` did.
            if key.contains('"') || value.contains('"') {
                return None;
            }
            words.push(match value.as_str() {
                "" => format!("+{key}"),
                _ => format!("+{key}={value}"),
            });
        }
        // The null grid is PROJ's way to say that a sphere stands in for WGS84, as in Web Mercator.
        if let DatumShift::Helmert(parameters) = shift
            && self.get("nadgrids") != Some("@null")
        {
            let numbers: Vec<String> = parameters.iter().map(f64::to_string).collect();
            words.push(format!("+towgs84={}", numbers.join(",")));
        }
        Proj::from_proj_string(&words.join(" ")).ok()
    }

    /// Returns whether proj4rs and GDAL take different spheres for a projection of an ellipsoid.
    pub(super) fn has_disputed_sphere(&self) -> bool {
        matches!(self.get("proj"), Some("gnom" | "mill")) || self.get("R_A").is_some()
    }
}

/// Returns the projection into a system, or `None` if proj4rs cannot go both ways.
pub(super) fn projection(system: Proj) -> Option<Arc<dyn Projection>> {
    if !system.has_forward() || !system.has_inverse() {
        return None;
    }
    Some(Arc::new(Proj4Projection {
        system,
        wgs84: Proj::from_proj_string("+proj=longlat +datum=WGS84").ok()?,
        no_datum: Proj::from_proj_string("+proj=longlat +ellps=WGS84").ok()?,
    }))
}

#[derive(Debug)]
struct Proj4Projection {
    system: Proj,
    wgs84: Proj,
    /// proj4rs leaves out the datum shift if either side has no datum.
    no_datum: Proj,
}

impl Projection for Proj4Projection {
    fn project(&self, lonlat: Point2<f64>) -> Point2<f64> {
        convert(&self.wgs84, &self.system, lonlat)
    }

    /// A Helmert transformation of a place at height 0 is its own inverse only to a few
    /// millimetres, so one Newton step makes the round trip close.
    fn unproject(&self, place: Point2<f64>) -> Point2<f64> {
        let lonlat = convert(&self.system, &self.wgs84, place);
        let overshoot = self.project(lonlat) - place;
        convert(&self.system, &self.wgs84, place - overshoot)
    }

    fn unproject_on_own_datum(&self, place: Point2<f64>) -> Point2<f64> {
        convert(&self.system, &self.no_datum, place)
    }
}

/// Converts a place. Angles are in degrees here, and in radians in proj4rs.
fn convert(from: &Proj, to: &Proj, mut place: Point2<f64>) -> Point2<f64> {
    if from.is_latlong() {
        place = place.map(f64::to_radians);
    }
    let mut point = (place.x, place.y, 0.0);
    if !place.coords.sum().is_finite() || transform(from, to, &mut point).is_err() {
        return Point2::new(f64::NAN, f64::NAN);
    }
    let place = Point2::new(point.0, point.1);
    if to.is_latlong() {
        place.map(f64::to_degrees)
    } else {
        place
    }
}
