//! Parses PROJ strings, and builds projections from them with proj4rs.

use std::sync::Arc;

use nalgebra::Point2;
use proj4rs::Proj;
use proj4rs::transform::transform;

use super::Projection;
use super::datum::DatumShift;

/// The keys of the parameters that relate a coordinate system's datum to WGS84.
/// [`ProjString::build`] replaces them with a [`DatumShift`]. Removing them also keeps proj4rs from
/// opening any grid file that a definition names.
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
        let (_, value) = self.0.iter().find(|(candidate, _)| candidate == key)?;
        Some(value)
    }

    /// Appends a parameter. An earlier parameter with the same key takes precedence.
    pub(super) fn push(&mut self, key: &str, value: &str) {
        self.0.push((key.into(), value.into()));
    }

    /// Builds the proj4rs system, with `shift` in place of the string's datum parameters.
    pub(super) fn build(&self, shift: &DatumShift) -> Option<Proj> {
        let mut words = Vec::new();
        for (key, value) in &self.0 {
            if DATUM_KEYS.iter().any(|datum_key| key.contains(datum_key)) {
                continue;
            }
            // Reject quotes. `ProjString::new` splits the string at all whitespace, even inside
            // quotes. proj4rs might keep quoted text together, and would then see different
            // parameters from the ones that this loop checks.
            if key.contains('"') || value.contains('"') {
                return None;
            }
            words.push(match value.as_str() {
                "" => format!("+{key}"),
                _ => format!("+{key}={value}"),
            });
        }
        // Add the datum shift, unless the string has `+nadgrids=@null`. That parameter means that
        // WGS84 coordinates are used unchanged on a sphere, as in Web Mercator.
        if let DatumShift::Helmert(parameters) = shift
            && self.get("nadgrids") != Some("@null")
        {
            let numbers: Vec<String> = parameters.iter().map(f64::to_string).collect();
            words.push(format!("+towgs84={}", numbers.join(",")));
        }
        Proj::from_proj_string(&words.join(" ")).ok()
    }

    /// Returns whether proj4rs and GDAL would disagree about this projection. Some projections
    /// replace the ellipsoid with a sphere, and the two libraries choose different radii for it.
    pub(super) fn has_ambiguous_sphere(&self) -> bool {
        matches!(self.get("proj"), Some("gnom" | "mill")) || self.get("R_A").is_some()
    }
}

/// Returns the projection from WGS84 to a system, or `None` if proj4rs lacks the forward or the
/// inverse projection.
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
    /// A geographic system without a datum. proj4rs skips the datum shift when converting to it.
    no_datum: Proj,
}

impl Projection for Proj4Projection {
    fn project(&self, lonlat: Point2<f64>) -> Point2<f64> {
        convert(&self.wgs84, &self.system, lonlat)
    }

    /// Inverts `project`. A Helmert datum shift applied at height 0 leaves a round-trip error of a
    /// few millimetres, so one Newton step follows to remove it.
    fn unproject(&self, xy: Point2<f64>) -> Point2<f64> {
        let lonlat = convert(&self.system, &self.wgs84, xy);
        let error = self.project(lonlat) - xy;
        convert(&self.system, &self.wgs84, xy - error)
    }

    fn unproject_on_own_datum(&self, xy: Point2<f64>) -> Point2<f64> {
        convert(&self.system, &self.no_datum, xy)
    }
}

/// Converts a point between two systems. Angles are in degrees here, but in radians in proj4rs.
fn convert(from: &Proj, to: &Proj, mut xy: Point2<f64>) -> Point2<f64> {
    if from.is_latlong() {
        xy = xy.map(f64::to_radians);
    }
    let mut point = (xy.x, xy.y, 0.0);
    if !xy.coords.sum().is_finite() || transform(from, to, &mut point).is_err() {
        return Point2::new(f64::NAN, f64::NAN);
    }
    let xy = Point2::new(point.0, point.1);
    if to.is_latlong() {
        xy.map(f64::to_degrees)
    } else {
        xy
    }
}
