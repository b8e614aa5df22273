//! Translates a GeoTIFF's user-defined map projection from GeoKeys (the file's key-value pairs)
//! into the names that well-known text (WKT) uses.

use super::geokeys::{GeoKey, GeoKeys};
use crate::formats::elevation::wkt::{Hemisphere, Projection};

// The EPSG code of a UTM projection is one of these bases plus the zone, from 1 to 60.
const UTM_NORTH_BASE_CODE: u16 = 16000;
const UTM_SOUTH_BASE_CODE: u16 = 16100;

/// Returns the projection that the GeoKeys describe, either by a method with parameters or by an
/// EPSG code.
pub(super) fn from_geokeys(keys: &GeoKeys, meters_per_unit: f64) -> Projection {
    match keys.short(GeoKey::ProjectionMethod) {
        Some(_) if !keys.has_angles_in_degrees() => Projection {
            parameters: false_origin(keys).into(),
            ..Projection::unsupported("a projection whose angles are not in degrees")
        },
        Some(method) => from_method(method, keys),
        None => from_code(keys.short(GeoKey::Projection).unwrap_or(0), meters_per_unit),
    }
}

/// Returns the projection with this EPSG code. Only the UTM zones are supported.
fn from_code(code: u16, meters_per_unit: f64) -> Projection {
    match code {
        16001..=16060 => Projection::utm(
            code - UTM_NORTH_BASE_CODE,
            Hemisphere::North,
            meters_per_unit,
        ),
        16101..=16160 => Projection::utm(
            code - UTM_SOUTH_BASE_CODE,
            Hemisphere::South,
            meters_per_unit,
        ),
        _ => Projection::unsupported(format!("GeoTIFF projection {code}")),
    }
}

/// Returns the projection, with its parameters, for a value of the `ProjectionMethod` key.
fn from_method(method: u16, keys: &GeoKeys) -> Projection {
    let longitude = first_value(
        keys,
        &[
            GeoKey::PoleLongitude,
            GeoKey::NaturalOriginLongitude,
            GeoKey::FalseOriginLongitude,
            GeoKey::CenterLongitude,
        ],
    )
    .unwrap_or(0.0);
    let latitude = first_value(
        keys,
        &[
            GeoKey::NaturalOriginLatitude,
            GeoKey::FalseOriginLatitude,
            GeoKey::CenterLatitude,
        ],
    )
    .unwrap_or(0.0);
    let scale_factor =
        first_value(keys, &[GeoKey::ScaleAtNaturalOrigin, GeoKey::ScaleAtCenter]).unwrap_or(1.0);
    let parallel_1 = keys.double(GeoKey::StandardParallel1).unwrap_or(0.0);
    let parallel_2 = keys.double(GeoKey::StandardParallel2).unwrap_or(0.0);
    let azimuth = keys.double(GeoKey::Azimuth).unwrap_or(0.0);
    let grid_angle = keys.double(GeoKey::RectifiedGridAngle).unwrap_or(90.0);

    // These are the groups of WKT parameters that the methods share.
    let meridian = [("central_meridian", longitude)];
    let origin = [("latitude_of_origin", latitude), meridian[0]];
    let center_longitude = [("longitude_of_center", longitude)];
    let center = [("latitude_of_center", latitude), center_longitude[0]];
    let scale = [("scale_factor", scale_factor)];
    let parallel = [("standard_parallel_1", parallel_1)];
    let parallels = [parallel[0], ("standard_parallel_2", parallel_2)];
    let angles = [("azimuth", azimuth), ("rectified_grid_angle", grid_angle)];

    let (name, groups): (&str, &[&[(&str, f64)]]) = match method {
        1 => ("Transverse_Mercator", &[&origin, &scale]),
        3 => ("Hotine_Oblique_Mercator", &[&center, &angles, &scale]),
        // GeoTIFF has one code for both variants of Mercator, and only the `2SP` variant has a
        // standard parallel. A file can give that parallel under its own key, or as a non-zero
        // latitude of origin with a scale factor of 1.
        7 if keys.double(GeoKey::StandardParallel1).is_some() => {
            ("Mercator_2SP", &[&parallel, &meridian])
        }
        7 if latitude != 0.0 && scale_factor == 1.0 => (
            "Mercator_2SP",
            &[&[("standard_parallel_1", latitude)], &meridian],
        ),
        7 => ("Mercator_1SP", &[&meridian, &scale]),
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
        23 => ("Robinson", &[&center_longitude]),
        24 => ("Sinusoidal", &[&center_longitude]),
        25 => ("VanDerGrinten", &[&meridian]),
        26 => ("New_Zealand_Map_Grid", &[&origin]),
        27 => ("Transverse_Mercator_South_Orientated", &[&origin, &scale]),
        28 => ("Cylindrical_Equal_Area", &[&meridian, &parallel]),
        9815 => (
            "Hotine_Oblique_Mercator_Azimuth_Center",
            &[&center, &angles, &scale],
        ),
        _ => return Projection::unsupported(format!("GeoTIFF method {method}")),
    };
    let mut parameters = groups.concat();
    parameters.extend(false_origin(keys));
    Projection {
        name: name.into(),
        parameters,
    }
}

/// Returns the false easting and false northing: the offsets that every projection method adds to x
/// and y.
fn false_origin(keys: &GeoKeys) -> [(&'static str, f64); 2] {
    let easting = first_value(
        keys,
        &[
            GeoKey::FalseEasting,
            GeoKey::FalseOriginEasting,
            GeoKey::CenterEasting,
        ],
    );
    let northing = first_value(
        keys,
        &[
            GeoKey::FalseNorthing,
            GeoKey::FalseOriginNorthing,
            GeoKey::CenterNorthing,
        ],
    );
    [
        ("false_easting", easting.unwrap_or(0.0)),
        ("false_northing", northing.unwrap_or(0.0)),
    ]
}

/// Returns the value of the first candidate key that is present. Programs disagree about which key
/// holds a given parameter.
fn first_value(keys: &GeoKeys, candidates: &[GeoKey]) -> Option<f64> {
    candidates.iter().find_map(|&key| keys.double(key))
}
