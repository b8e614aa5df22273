//! Tests of GeoTIFFs whose GeoKeys (GeoTIFF's georeferencing fields) define a coordinate system by
//! its parameters, rather than by an EPSG code.
//!
//! The expected map positions were computed with `gdaltransform` 3.6.2.

use osgish_intersect::Query;

use super::tiff_builder::{GEOGRAPHIC, PROJECTED, SampleFormat, Tiff, key, tag};
use super::{bounds, coordinate_system};
use crate::load;

/// The value of `key::PROJECTED_CRS` for a coordinate system that has no EPSG code.
const USER_DEFINED: u16 = 32767;

// Values of `key::PROJECTION_METHOD`.
const TRANSVERSE_MERCATOR: u16 = 1;
const MERCATOR: u16 = 7;
const LAMBERT_CONFORMAL_CONIC: u16 = 8;
const ALBERS_EQUAL_AREA: u16 = 11;
const POLAR_STEREOGRAPHIC: u16 = 15;

/// The value of `key::PROJECTION` for UTM zone 33N.
const UTM_ZONE_33N: u16 = 16033;

/// The EPSG code of the international foot.
const FOOT: u16 = 9002;

/// Returns a grid of 2 by 2 cells with the given GeoKeys, centred on a map position.
///
/// The height is 0 at the centre, and rises by 1 for each unit of x or y. A height query at the
/// centre's longitude and latitude therefore returns 0 only if the projection is correct.
fn sloping_grid(
    short_keys: &[[u16; 2]],
    double_keys: &[(u16, f64)],
    center: [f64; 2],
    half_cell_size: f64,
) -> Tiff {
    // A `u16` value is stored in the key's directory entry. An `f64` is stored in a separate tag,
    // and the entry holds an index into that tag.
    let mut directory = vec![[1, 1, 0, (short_keys.len() + double_keys.len()) as u16]];
    let mut doubles = Vec::new();
    for &[key, value] in short_keys {
        directory.push([key, 0, 1, value]);
    }
    for &(key, value) in double_keys {
        directory.push([key, tag::GEO_DOUBLE_PARAMS, 1, doubles.len() as u16]);
        doubles.push(value);
    }
    // An extra value keeps the tag from being empty.
    doubles.push(0.0);

    let [x, y] = center;
    let cell_size = 2.0 * half_cell_size;
    let samples = [0.0, cell_size, -cell_size, 0.0].map(f64::to_le_bytes);
    Tiff::new(SampleFormat::Float, &samples)
        .with_doubles(tag::PIXEL_SCALE, &[cell_size, cell_size, 0.0])
        .with_doubles(tag::TIEPOINT, &[1.0, 1.0, 0.0, x, y, 0.0])
        .with_shorts(tag::GEO_KEY_DIRECTORY, directory.as_flattened())
        .with_doubles(tag::GEO_DOUBLE_PARAMS, &doubles)
}

/// Returns a sloping grid in a user-defined projection of WGS 84.
fn user_defined(method: u16, parameters: &[(u16, f64)], center: [f64; 2]) -> Tiff {
    let keys = [
        [key::MODEL_TYPE, PROJECTED],
        [key::GEOGRAPHIC_CRS, 4326],
        [key::PROJECTED_CRS, USER_DEFINED],
        [key::PROJECTION_METHOD, method],
    ];
    sloping_grid(&keys, parameters, center, 50.0)
}

pub(super) fn lambert_conformal_conic() -> Tiff {
    let parameters = [
        (key::STANDARD_PARALLEL_1, 44.0),
        (key::STANDARD_PARALLEL_2, 48.0),
        (key::FALSE_ORIGIN_LONGITUDE, 9.0),
        (key::FALSE_ORIGIN_LATITUDE, 40.0),
        (key::FALSE_ORIGIN_EASTING, 5000.0),
        (key::FALSE_ORIGIN_NORTHING, 7000.0),
    ];
    user_defined(
        LAMBERT_CONFORMAL_CONIC,
        &parameters,
        [159_816.240_482, 676_288.550_582],
    )
}

fn albers_equal_area() -> Tiff {
    let parameters = [
        (key::STANDARD_PARALLEL_1, 44.0),
        (key::STANDARD_PARALLEL_2, 48.0),
        (key::ORIGIN_LONGITUDE, 9.0),
        (key::ORIGIN_LATITUDE, 40.0),
        (key::FALSE_EASTING, 5000.0),
        (key::FALSE_NORTHING, 7000.0),
    ];
    user_defined(
        ALBERS_EQUAL_AREA,
        &parameters,
        [159_816.307_687, 674_759.674_491],
    )
}

fn polar_stereographic() -> Tiff {
    let parameters = [(key::ORIGIN_LATITUDE, 72.0), (key::POLE_LONGITUDE, -30.0)];
    user_defined(
        POLAR_STEREOGRAPHIC,
        &parameters,
        [1_005_600.555_108, -1_156_811.108_880],
    )
}

fn mercator() -> Tiff {
    let parameters = [
        (key::STANDARD_PARALLEL_1, 41.0),
        (key::ORIGIN_LONGITUDE, 5.0),
    ];
    user_defined(MERCATOR, &parameters, [504_811.110_684, 4_345_542.893_861])
}

fn transverse_mercator() -> Tiff {
    let parameters = [
        (key::ORIGIN_LONGITUDE, 113.5),
        (key::FALSE_EASTING, 5e5),
        (key::FALSE_NORTHING, 70.0),
    ];
    user_defined(
        TRANSVERSE_MERCATOR,
        &parameters,
        [510_297.009_292, 2_478_167.095_851],
    )
}

/// Returns a sloping grid in feet. `utm_keys` must select UTM zone 33N.
fn utm_in_feet(utm_keys: &[[u16; 2]]) -> Tiff {
    let keys = [
        &[[key::MODEL_TYPE, PROJECTED]],
        utm_keys,
        &[[key::LINEAR_UNITS, FOOT]],
    ]
    .concat();
    sloping_grid(&keys, &[], [1_464_686.074_905, 19_303_457.492_716], 50.0)
}

fn lunar_south_pole() -> Tiff {
    let keys = [
        [key::MODEL_TYPE, PROJECTED],
        [key::PROJECTION_METHOD, POLAR_STEREOGRAPHIC],
    ];
    let parameters = [
        (key::SEMI_MAJOR_AXIS, 1_737_400.0),
        (key::SEMI_MINOR_AXIS, 1_737_400.0),
        (key::ORIGIN_LATITUDE, -90.0),
    ];
    sloping_grid(&keys, &parameters, [75_856.522_209, 131_387.350_552], 50.0)
}

#[test]
fn a_coordinate_system_without_an_epsg_code_is_built_from_its_parameters() {
    let utm_by_projection = [[key::GEOGRAPHIC_CRS, 4326], [key::PROJECTION, UTM_ZONE_33N]];
    let utm_by_code = [[key::PROJECTED_CRS, 32633]];
    // Each case is a grid, and the longitude and latitude of its centre.
    let cases = [
        (lambert_conformal_conic(), [11.0, 46.0]),
        (albers_equal_area(), [11.0, 46.0]),
        (polar_stereographic(), [11.0, 76.0]),
        (mercator(), [11.0, 46.0]),
        (transverse_mercator(), [113.6, 22.4]),
        (utm_in_feet(&utm_by_projection), [14.2, 53.1]),
        (utm_in_feet(&utm_by_code), [14.2, 53.1]),
        (lunar_south_pole(), [30.0, -85.0]),
    ];

    for (index, (tiff, lonlat)) in cases.into_iter().enumerate() {
        let scene = load("a.tif", tiff.build()).scene;
        let terrain = Query::new(&scene).terrain().with_lonlat().unwrap();

        let answers = terrain.heights(&[lonlat.into()]);

        let error = answers[0].surface().map(|ground| ground.point().z.abs());
        assert!(
            error.is_some_and(|error| error < 1e-3),
            "case {index}: {error:?}"
        );
    }
}

#[test]
fn an_unsupported_projection_method_is_an_error_that_gives_its_number() {
    let scene = load("a.tif", user_defined(5, &[], [0.0; 2]).build()).scene;

    let error = Query::new(&scene).terrain().with_lonlat().unwrap_err();

    assert!(error.to_string().contains("GeoTIFF method 5"), "{error}");
}

#[test]
fn degrees_are_scaled_to_meters_on_the_ellipsoid_that_the_keys_define() {
    const MARS_RADIUS: f64 = 3_396_190.0;
    let mars = [
        (key::SEMI_MAJOR_AXIS, MARS_RADIUS),
        (key::SEMI_MINOR_AXIS, MARS_RADIUS),
    ];
    let tiff = sloping_grid(&[[key::MODEL_TYPE, GEOGRAPHIC]], &mars, [0.0; 2], 0.5);

    let scene = load("a.tif", tiff.build()).scene;

    let [_, [max_x, _, _]] = bounds(&scene);
    assert!((max_x - MARS_RADIUS * 0.5_f64.to_radians()).abs() < 1e-6);
}

#[test]
fn a_vertical_key_extends_the_definition_or_sets_the_height_unit() {
    for (vertical_key, definition, height_unit) in [
        ([key::VERTICAL_CRS, 6360], "EPSG:32633+6360", None),
        ([key::VERTICAL_UNITS, FOOT], "EPSG:32633", Some(0.3048)),
        // Old files use the code 5105 for a vertical datum. In the EPSG registry it means a
        // projected coordinate system instead, so the reader ignores it.
        ([key::VERTICAL_CRS, 5105], "EPSG:32633", None),
    ] {
        let keys = [
            [key::MODEL_TYPE, PROJECTED],
            [key::PROJECTED_CRS, 32633],
            vertical_key,
        ];
        let tiff = sloping_grid(&keys, &[], [5e5, 4e6], 1.0);

        let scene = load("a.tif", tiff.build()).scene;

        assert_eq!(coordinate_system(&scene).definition(), definition);
        assert_eq!(coordinate_system(&scene).height_unit(), height_unit);
    }
}
