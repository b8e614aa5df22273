//! Makes an EPSG code or WKT of a GeoTIFF's keys.

use osgish_intersect::internal::crs::{Crs, CrsKind, registry};

use super::keys::{ESRI_WKT_PREFIX, GEOCENTRIC, GEOGRAPHIC, Key, Keys, PROJECTED, USER_DEFINED};
use crate::Place;
use crate::error::Result;
use crate::formats::elevation::system::{self, System, Units};
use crate::formats::elevation::units;
use crate::formats::elevation::wkt::{self, Projection};

const DEGREE_CODES: [u16; 2] = [9102, 9122];

/// Returns the system that the keys describe, if they describe any.
pub(super) fn system(keys: &Keys) -> Result<Option<System>> {
    let has = |key| keys.short(key).is_some();
    let esri_wkt = [
        Key::ProjectedCitation,
        Key::Citation,
        Key::GeographicCitation,
    ]
    .into_iter()
    .find_map(|key| keys.text(key).strip_prefix(ESRI_WKT_PREFIX));
    let model = match keys.short(Key::ModelType) {
        Some(model @ (PROJECTED | GEOGRAPHIC | GEOCENTRIC)) => Some(model),
        _ if has(Key::ProjectedSystem) || has(Key::Method) => Some(PROJECTED),
        _ if has(Key::GeographicSystem) && esri_wkt.is_none() => Some(GEOGRAPHIC),
        _ => None,
    };
    let definition = match (model, keys.epsg_code(Key::ProjectedSystem), esri_wkt) {
        (Some(GEOCENTRIC), ..) => return Err(Place::File.unsupported(system::GEOCENTRIC)),
        (Some(GEOGRAPHIC), ..) if !has_degrees(keys) => {
            return Err(Place::File.unsupported(system::NOT_DEGREES));
        }
        (Some(GEOGRAPHIC), ..) => match keys.epsg_code(Key::GeographicSystem) {
            Some(code) => with_vertical(code, keys),
            None => esri_wkt.map_or_else(|| geographic(keys), str::to_owned),
        },
        (Some(_), Some(code), _) => registered_projected(code, keys)?,
        (.., Some(wkt)) => wkt.into(),
        (Some(_), ..) if has(Key::Method) || has(Key::Projection) || has(Key::GeographicSystem) => {
            let unit = linear_unit(keys)?.unwrap_or(1.0);
            wkt::projected(&geographic(keys), &projection(keys, unit), unit)
        }
        _ => match linear_unit(keys)? {
            Some(unit) => wkt::local(unit),
            None => return Ok(None),
        },
    };
    let mut system = System::new(definition)?;
    // The model type knows this even where the registry does not know the code.
    if model == Some(GEOGRAPHIC) {
        system.units = Units::Degrees;
    }
    let vertical_unit = keys.short(Key::VerticalUnits).and_then(units::by_code);
    system.height_unit = vertical_unit.or_else(|| registered_height_unit(keys));
    Ok(Some(system))
}

fn has_degrees(keys: &Keys) -> bool {
    let is_degree = |radians: f64| (radians.to_degrees() - 1.0).abs() < 1e-6;
    match keys.short(Key::AngularUnits) {
        Some(USER_DEFINED) | None => keys.double(Key::AngularUnitSize).is_none_or(is_degree),
        Some(code) => DEGREE_CODES.contains(&code),
    }
}

/// Returns the length in metres of a unit of x and y, if a key gives it.
fn linear_unit(keys: &Keys) -> Result<Option<f64>> {
    let size = keys
        .double(Key::LinearUnitSize)
        .filter(|&metres| metres > 0.0);
    match keys.epsg_code(Key::LinearUnits) {
        Some(code) => units::by_code(code).or(size).map(Some).ok_or_else(|| {
            Place::File.unsupported(format!("the unit of length EPSG:{code} is not known"))
        }),
        None => Ok(size),
    }
}

/// Returns the unit of the vertical system, if its code is a vertical system's. Old files have
/// codes of their own there.
fn registered_height_unit(keys: &Keys) -> Option<f64> {
    let code = keys.epsg_code(Key::VerticalSystem)?;
    Crs::new(&format!("EPSG:{}+{code}", wkt::WGS84_CODE)).height_unit
}

fn with_vertical(code: u16, keys: &Keys) -> String {
    match (
        keys.epsg_code(Key::VerticalSystem),
        registered_height_unit(keys),
    ) {
        (Some(vertical), Some(_)) => format!("EPSG:{code}+{vertical}"),
        _ => format!("EPSG:{code}"),
    }
}

/// A key for the unit overrides the code's, as in a state plane that is given in feet.
fn registered_projected(code: u16, keys: &Keys) -> Result<String> {
    let crs = Crs::new(&format!("EPSG:{code}"));
    let other_unit = linear_unit(keys).ok().flatten().filter(|unit| {
        crs.kind == CrsKind::Projected && (unit / crs.linear_unit - 1.0).abs() > 1e-9
    });
    let Some(unit) = other_unit else {
        return Ok(with_vertical(code, keys));
    };
    Ok(registry::with_linear_unit(code, unit).unwrap_or_else(|| {
        let projection = Projection::unsupported(format!("EPSG:{code} in another unit"));
        wkt::projected(&geographic(keys), &projection, unit)
    }))
}

/// Returns the WKT of the geographic system, or of the one under the projection.
fn geographic(keys: &Keys) -> String {
    // EPSG numbers a classic geographic system after its datum, and has one for each bare ellipsoid.
    let by_datum = keys
        .epsg_code(Key::Datum)
        .and_then(|code| code.checked_sub(2000));
    let by_ellipsoid = keys
        .epsg_code(Key::Ellipsoid)
        .and_then(|code| code.checked_sub(3000));
    let semi_major = keys.double(Key::SemiMajorAxis);
    let to_wgs84 = keys.doubles(Key::ToWgs84);
    let prime_meridian = keys.double(Key::PrimeMeridianLongitude).unwrap_or(0.0);
    let registered = [
        keys.epsg_code(Key::GeographicSystem),
        by_datum.filter(|_| prime_meridian == 0.0),
        by_ellipsoid.filter(|_| semi_major.is_none()),
    ];
    let mut definitions = registered.into_iter().flatten().filter_map(registry::wkt1);
    if let Some(wkt) = definitions.find(|wkt| wkt.starts_with("GEOGCS"))
        && (to_wgs84.is_empty() || semi_major.is_none())
    {
        return wkt.into();
    }

    let spheroid = semi_major.map_or(wkt::WGS84, |semi_major| {
        let from_minor = keys
            .double(Key::SemiMinorAxis)
            .filter(|&semi_minor| semi_minor != semi_major)
            .map(|semi_minor| semi_major / (semi_major - semi_minor));
        [
            semi_major,
            keys.double(Key::InverseFlattening)
                .or(from_minor)
                .unwrap_or(0.0),
        ]
    });
    // GDAL's citation is a list such as `GCS Name = Moon|Datum = Moon_2000|Ellipsoid = …`.
    let citation = keys.text(Key::GeographicCitation);
    let mut parts = citation.split('|');
    let datum = parts
        .find_map(|part| part.strip_prefix("Datum = "))
        .unwrap_or(citation);
    let datum = if datum.is_empty() { "unknown" } else { datum };
    wkt::geographic(datum, spheroid, to_wgs84, prime_meridian)
}

/// Programs disagree on which of several keys holds a parameter, so the first that is there counts.
fn projection(keys: &Keys, unit: f64) -> Projection {
    use Key::*;
    let Some(method) = keys.short(Method) else {
        return match keys.short(Key::Projection) {
            Some(code @ 16001..=16060) => wkt::Projection::utm(code - 16000, false, unit),
            Some(code @ 16101..=16160) => wkt::Projection::utm(code - 16100, true, unit),
            code => {
                wkt::Projection::unsupported(format!("GeoTIFF projection {}", code.unwrap_or(0)))
            }
        };
    };
    let first_of = |among: &[Key]| among.iter().find_map(|&key| keys.double(key));
    let or_zero = |among: &[Key]| first_of(among).unwrap_or(0.0);
    let longitude = or_zero(&[
        PoleLongitude,
        NaturalOriginLongitude,
        FalseOriginLongitude,
        CenterLongitude,
    ]);
    let latitude = or_zero(&[NaturalOriginLatitude, FalseOriginLatitude, CenterLatitude]);
    let origin = [
        ("latitude_of_origin", latitude),
        ("central_meridian", longitude),
    ];
    let center = [
        ("latitude_of_center", latitude),
        ("longitude_of_center", longitude),
    ];
    let scale = [(
        "scale_factor",
        first_of(&[ScaleAtNaturalOrigin, ScaleAtCenter]).unwrap_or(1.0),
    )];
    let parallel = [("standard_parallel_1", or_zero(&[StandardParallel1]))];
    let parallels = [
        parallel[0],
        ("standard_parallel_2", or_zero(&[StandardParallel2])),
    ];
    let angles = [
        ("azimuth", or_zero(&[Azimuth])),
        (
            "rectified_grid_angle",
            first_of(&[RectifiedGridAngle]).unwrap_or(90.0),
        ),
    ];
    let offsets = [
        (
            "false_easting",
            or_zero(&[FalseEasting, FalseOriginEasting, CenterEasting]),
        ),
        (
            "false_northing",
            or_zero(&[FalseNorthing, FalseOriginNorthing, CenterNorthing]),
        ),
    ];

    let (name, parameters): (&str, &[&[(&str, f64)]]) = match method {
        _ if !has_degrees(keys) => ("a projection whose angles are not in degrees", &[]),
        1 => ("Transverse_Mercator", &[&origin, &scale]),
        3 => ("Hotine_Oblique_Mercator", &[&center, &angles, &scale]),
        7 if keys.double(StandardParallel1).is_some() => {
            ("Mercator_2SP", &[&parallel, &origin[1..]])
        }
        7 if latitude != 0.0 && scale[0].1 == 1.0 => (
            "Mercator_2SP",
            &[&[("standard_parallel_1", latitude)], &origin[1..]],
        ),
        7 => ("Mercator_1SP", &[&origin[1..], &scale]),
        8 => ("Lambert_Conformal_Conic_2SP", &[&origin, &parallels]),
        9 => ("Lambert_Conformal_Conic_1SP", &[&origin, &scale]),
        10 => ("Lambert_Azimuthal_Equal_Area", &[&center]),
        11 => ("Albers_Conic_Equal_Area", &[&center, &parallels]),
        12 => ("Azimuthal_Equidistant", &[&center]),
        13 => ("Equidistant_Conic", &[&center, &parallels]),
        14 => ("Stereographic", &[&origin, &scale]),
        15 => ("Polar_Stereographic", &[&origin, &scale]),
        16 => ("Oblique_Stereographic", &[&origin, &scale]),
        17 => ("Equirectangular", &[&origin, &parallel]),
        18 => ("Cassini_Soldner", &[&origin]),
        19 => ("Gnomonic", &[&origin]),
        20 => ("Miller_Cylindrical", &[&center]),
        21 => ("Orthographic", &[&origin]),
        22 => ("Polyconic", &[&origin]),
        23 => ("Robinson", &[&center[1..]]),
        24 => ("Sinusoidal", &[&center[1..]]),
        25 => ("VanDerGrinten", &[&origin[1..]]),
        26 => ("New_Zealand_Map_Grid", &[&origin]),
        27 => ("Transverse_Mercator_South_Orientated", &[&origin, &scale]),
        28 => ("Cylindrical_Equal_Area", &[&origin[1..], &parallel]),
        9815 => (
            "Hotine_Oblique_Mercator_Azimuth_Center",
            &[&center, &angles, &scale],
        ),
        _ => return wkt::Projection::unsupported(format!("GeoTIFF method {method}")),
    };
    wkt::Projection {
        name: name.into(),
        parameters: [&parameters.concat()[..], &offsets].concat(),
    }
}
