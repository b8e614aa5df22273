//! Builds the definition of a GeoTIFF's coordinate reference system (CRS) from its GeoKeys, the
//! key-value pairs that describe the CRS.
//!
//! The definition is an EPSG code where possible, and well-known text (WKT) otherwise. The
//! *registry* is osgish's built-in table of EPSG codes.

use osgish_intersect::internal::crs::{Crs, CrsKind, registry};

use super::geokeys::{
    ESRI_WKT_PREFIX, GeoKey, GeoKeys, MODEL_GEOCENTRIC, MODEL_GEOGRAPHIC, MODEL_PROJECTED,
};
use super::projection;
use crate::Place;
use crate::error::Result;
use crate::formats::elevation::crs::{
    GEOCENTRIC_MESSAGE, GridCrs, HorizontalUnits, NOT_DEGREES_MESSAGE,
};
use crate::formats::elevation::units;
use crate::formats::elevation::wkt::{self, Projection, Spheroid, WGS84_CODE};

/// The difference between a datum's EPSG code and the code of its geographic CRS. The older datums
/// are numbered in this way. For example, datum 6326 belongs to EPSG:4326.
const DATUM_CODE_OFFSET: u16 = 2000;

/// The difference between an ellipsoid's EPSG code and the code of its generic geographic CRS,
/// which has that ellipsoid and an unknown datum. For example, ellipsoid 7004 belongs to EPSG:4004.
const ELLIPSOID_CODE_OFFSET: u16 = 3000;

/// Returns the CRS that the GeoKeys describe, or `None` if they do not describe a CRS.
pub(super) fn from_geokeys(keys: &GeoKeys) -> Result<Option<GridCrs>> {
    let model_type = infer_model_type(keys);
    let definition = match model_type {
        Some(MODEL_GEOCENTRIC) => return Err(Place::File.unsupported(GEOCENTRIC_MESSAGE)),
        Some(MODEL_GEOGRAPHIC) => Some(geographic_definition(keys)?),
        Some(_) => projected_definition(keys)?,
        None => esri_wkt(keys).map(str::to_owned),
    };
    let definition = match definition {
        Some(definition) => definition,
        None => match linear_unit(keys)? {
            Some(meters_per_unit) => wkt::local(meters_per_unit),
            None => return Ok(None),
        },
    };

    let mut crs = GridCrs::from_definition(definition)?;
    // Set the units of a geographic CRS to degrees here, because `from_definition` does not
    // recognise a geographic CRS whose code is missing from the registry.
    if model_type == Some(MODEL_GEOGRAPHIC) {
        crs.horizontal_units = HorizontalUnits::Degrees;
    }
    crs.height_unit = keys
        .short(GeoKey::VerticalUnits)
        .and_then(units::meters_by_code)
        .or_else(|| vertical_crs_unit(keys));
    Ok(Some(crs))
}

/// Returns the model type: projected, geographic or geocentric. If the `ModelType` key is missing
/// or non-standard, the type is inferred from the other keys.
fn infer_model_type(keys: &GeoKeys) -> Option<u16> {
    match keys.short(GeoKey::ModelType) {
        Some(model_type @ (MODEL_PROJECTED | MODEL_GEOGRAPHIC | MODEL_GEOCENTRIC)) => {
            Some(model_type)
        }
        _ if keys.has(GeoKey::ProjectedCrs) || keys.has(GeoKey::ProjectionMethod) => {
            Some(MODEL_PROJECTED)
        }
        _ if keys.has(GeoKey::GeographicCrs) && esri_wkt(keys).is_none() => Some(MODEL_GEOGRAPHIC),
        _ => None,
    }
}

/// Returns the WKT that an ESRI program has stored in one of the citation keys, which hold free
/// text.
fn esri_wkt(keys: &GeoKeys) -> Option<&str> {
    let citation_keys = [
        GeoKey::ProjectedCitation,
        GeoKey::Citation,
        GeoKey::GeographicCitation,
    ];
    citation_keys
        .into_iter()
        .find_map(|key| keys.text(key).strip_prefix(ESRI_WKT_PREFIX))
}

/// Returns the definition of a geographic CRS. Fails if its angles are not in degrees.
fn geographic_definition(keys: &GeoKeys) -> Result<String> {
    if !keys.has_angles_in_degrees() {
        return Err(Place::File.unsupported(NOT_DEGREES_MESSAGE));
    }
    if let Some(code) = keys.epsg_code(GeoKey::GeographicCrs) {
        return Ok(epsg_definition(code, keys));
    }
    Ok(esri_wkt(keys).map_or_else(|| geographic_wkt(keys), str::to_owned))
}

/// Returns the definition of a projected CRS, or `None` if no key describes the CRS.
fn projected_definition(keys: &GeoKeys) -> Result<Option<String>> {
    if let Some(code) = keys.epsg_code(GeoKey::ProjectedCrs) {
        return Ok(Some(projected_definition_from_code(code, keys)));
    }
    if let Some(wkt) = esri_wkt(keys) {
        return Ok(Some(wkt.into()));
    }

    let defining_keys = [
        GeoKey::ProjectionMethod,
        GeoKey::Projection,
        GeoKey::GeographicCrs,
    ];
    if !defining_keys.into_iter().any(|key| keys.has(key)) {
        return Ok(None);
    }
    let meters_per_unit = linear_unit(keys)?.unwrap_or(1.0);
    let projection = projection::from_geokeys(keys, meters_per_unit);
    Ok(Some(wkt::projected(
        &geographic_wkt(keys),
        &projection,
        meters_per_unit,
    )))
}

/// Returns the definition of a projected CRS that has an EPSG code.
///
/// A linear unit in the GeoKeys overrides the registry's unit. For example, a file may have its
/// coordinates in feet, but give the code of a US state plane zone that is defined in metres.
fn projected_definition_from_code(code: u16, keys: &GeoKeys) -> String {
    let crs = Crs::new(&format!("EPSG:{code}"));
    let overriding_unit = linear_unit(keys).ok().flatten().filter(|unit| {
        crs.kind == CrsKind::Projected && (unit / crs.linear_unit - 1.0).abs() > 1e-9
    });
    let Some(meters_per_unit) = overriding_unit else {
        return epsg_definition(code, keys);
    };
    registry::with_linear_unit(code, meters_per_unit).unwrap_or_else(|| {
        let projection = Projection::unsupported(format!("EPSG:{code} in another unit"));
        wkt::projected(&geographic_wkt(keys), &projection, meters_per_unit)
    })
}

/// Returns `EPSG:code`, or `EPSG:code+vertical` if the GeoKeys also name a known vertical CRS.
fn epsg_definition(code: u16, keys: &GeoKeys) -> String {
    match keys.epsg_code(GeoKey::VerticalCrs) {
        Some(vertical) if vertical_crs_unit(keys).is_some() => format!("EPSG:{code}+{vertical}"),
        _ => format!("EPSG:{code}"),
    }
}

/// Returns the length in metres of the vertical CRS's unit.
///
/// Returns `None` unless the `VerticalCrs` key holds a code that the registry lists as a vertical
/// CRS. Old files often hold other codes there.
fn vertical_crs_unit(keys: &GeoKeys) -> Option<f64> {
    let code = keys.epsg_code(GeoKey::VerticalCrs)?;
    Crs::new(&format!("EPSG:{WGS84_CODE}+{code}")).height_unit
}

/// Returns the length in metres of the unit that x and y use, or `None` if no key gives the unit.
///
/// One key can give the unit's EPSG code, and another its size. Fails if the code is unknown and
/// there is no size.
fn linear_unit(keys: &GeoKeys) -> Result<Option<f64>> {
    let stated_size = keys
        .double(GeoKey::LinearUnitSize)
        .filter(|&meters| meters > 0.0);
    let Some(code) = keys.epsg_code(GeoKey::LinearUnits) else {
        return Ok(stated_size);
    };
    match units::meters_by_code(code).or(stated_size) {
        Some(meters) => Ok(Some(meters)),
        None => {
            Err(Place::File.unsupported(format!("the unit of length EPSG:{code} is not known")))
        }
    }
}

/// Returns the WKT of the geographic CRS. In a projected file, this is the projection's base CRS.
fn geographic_wkt(keys: &GeoKeys) -> String {
    let semi_major_axis = keys.double(GeoKey::SemiMajorAxis);
    let to_wgs84 = keys.doubles(GeoKey::ToWgs84);
    let prime_meridian = keys.double(GeoKey::PrimeMeridianLongitude).unwrap_or(0.0);

    // Look up the CRS in the registry. Try the CRS's own code first, then the codes derived from
    // its datum and from its ellipsoid.
    let code_from_datum = keys
        .epsg_code(GeoKey::Datum)
        .filter(|_| prime_meridian == 0.0)
        .and_then(|code| code.checked_sub(DATUM_CODE_OFFSET));
    let code_from_ellipsoid = keys
        .epsg_code(GeoKey::Ellipsoid)
        .filter(|_| semi_major_axis.is_none())
        .and_then(|code| code.checked_sub(ELLIPSOID_CODE_OFFSET));
    let codes = [
        keys.epsg_code(GeoKey::GeographicCrs),
        code_from_datum,
        code_from_ellipsoid,
    ];
    let registry_wkt = codes
        .into_iter()
        .flatten()
        .filter_map(registry::wkt1)
        .find(|wkt| wkt.starts_with("GEOGCS"));

    // Ignore the registry if the file states both an ellipsoid and a datum shift of its own.
    let overrides_registry = semi_major_axis.is_some() && !to_wgs84.is_empty();
    match registry_wkt {
        Some(wkt) if !overrides_registry => wkt.into(),
        _ => wkt::geographic(datum_name(keys), spheroid(keys), to_wgs84, prime_meridian),
    }
}

/// Returns an ellipsoid with the dimensions in the GeoKeys, or WGS84 if they give no dimensions.
fn spheroid(keys: &GeoKeys) -> Spheroid {
    let Some(semi_major_axis) = keys.double(GeoKey::SemiMajorAxis) else {
        return Spheroid::WGS84;
    };
    let inverse_flattening_from_axes = keys
        .double(GeoKey::SemiMinorAxis)
        .filter(|&semi_minor_axis| semi_minor_axis != semi_major_axis)
        .map(|semi_minor_axis| semi_major_axis / (semi_major_axis - semi_minor_axis));
    Spheroid {
        semi_major_axis,
        inverse_flattening: keys
            .double(GeoKey::InverseFlattening)
            .or(inverse_flattening_from_axes)
            .unwrap_or(0.0),
    }
}

/// Returns the datum's name from the free text of the `GeographicCitation` key.
///
/// GDAL writes the citation as a list, such as `GCS Name = Moon|Datum = Moon_2000|Ellipsoid = …`.
/// A citation with no `Datum` item is used whole.
fn datum_name(keys: &GeoKeys) -> &str {
    let citation = keys.text(GeoKey::GeographicCitation);
    let name = citation
        .split('|')
        .find_map(|item| item.strip_prefix("Datum = "))
        .unwrap_or(citation);
    if name.is_empty() { "unknown" } else { name }
}
