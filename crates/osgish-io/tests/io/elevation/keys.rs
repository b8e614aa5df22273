//! GeoTIFFs whose keys spell out their system. The expected places are from `gdaltransform` 3.6.2.

use osgish_intersect::Query;

use super::geotiff::{KEYS, SCALE, TIEPOINT, Tiff};
use super::{bounds, system};
use crate::load;

const DOUBLES: u16 = 34736;
const USER_DEFINED: u16 = 32767;

/// Returns a grid that is 0 high at a place, and rises by 1 for each unit of x or y from there.
fn tiff(shorts: &[[u16; 2]], doubles: &[(u16, f64)], [x, y]: [f64; 2], cell: f64) -> Tiff {
    let mut directory = vec![[1, 1, 0, (shorts.len() + doubles.len()) as u16]];
    directory.extend(shorts.iter().map(|&[key, value]| [key, 0, 1, value]));
    directory.extend(
        (0..)
            .zip(doubles)
            .map(|(index, &(key, _))| [key, DOUBLES, 1, index]),
    );
    let values: Vec<f64> = doubles
        .iter()
        .map(|&(_, value)| value)
        .chain([0.0])
        .collect();
    Tiff::new(
        3,
        &[0.0, 2.0 * cell, -2.0 * cell, 0.0].map(f64::to_le_bytes),
    )
    .doubles(SCALE, &[2.0 * cell, 2.0 * cell, 0.0])
    .doubles(TIEPOINT, &[1.0, 1.0, 0.0, x, y, 0.0])
    .shorts(KEYS, directory.as_flattened())
    .doubles(DOUBLES, &values)
}

fn projected(method: u16, doubles: &[(u16, f64)], place: [f64; 2]) -> Tiff {
    tiff(
        &[
            [1024, 1],
            [2048, 4326],
            [3072, USER_DEFINED],
            [3075, method],
        ],
        doubles,
        place,
        50.0,
    )
}

pub(super) fn specimen() -> Tiff {
    let cone = [
        (3078, 44.0),
        (3079, 48.0),
        (3084, 9.0),
        (3085, 40.0),
        (3086, 5000.0),
        (3087, 7000.0),
    ];
    projected(8, &cone, [159_816.240_482, 676_288.550_582])
}

#[test]
fn a_system_with_no_code_is_read_from_its_parameters() {
    let cone = [
        (3078, 44.0),
        (3079, 48.0),
        (3080, 9.0),
        (3081, 40.0),
        (3082, 5000.0),
        (3083, 7000.0),
    ];
    let in_feet = [1_464_686.074_905, 19_303_457.492_716];
    let moon = [(2057, 1_737_400.0), (2058, 1_737_400.0), (3081, -90.0)];
    let cases = [
        (specimen(), [11.0, 46.0]),
        (
            projected(11, &cone, [159_816.307_687, 674_759.674_491]),
            [11.0, 46.0],
        ),
        (
            projected(
                15,
                &[(3081, 72.0), (3095, -30.0)],
                [1_005_600.555_108, -1_156_811.108_880],
            ),
            [11.0, 76.0],
        ),
        (
            projected(
                7,
                &[(3078, 41.0), (3080, 5.0)],
                [504_811.110_684, 4_345_542.893_861],
            ),
            [11.0, 46.0],
        ),
        (
            projected(
                1,
                &[(3080, 113.5), (3082, 5e5), (3083, 70.0)],
                [510_297.009_292, 2_478_167.095_851],
            ),
            [113.6, 22.4],
        ),
        (
            tiff(
                &[[1024, 1], [2048, 4326], [3074, 16033], [3076, 9002]],
                &[],
                in_feet,
                50.0,
            ),
            [14.2, 53.1],
        ),
        (
            tiff(
                &[[1024, 1], [3072, 32633], [3076, 9002]],
                &[],
                in_feet,
                50.0,
            ),
            [14.2, 53.1],
        ),
        (
            tiff(
                &[[1024, 1], [3075, 15]],
                &moon,
                [75_856.522_209, 131_387.350_552],
                50.0,
            ),
            [30.0, -85.0],
        ),
    ];
    for (index, (tiff, lonlat)) in cases.into_iter().enumerate() {
        let scene = load("a.tif", tiff.bytes()).scene;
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
fn an_unknown_method_is_refused_by_its_number() {
    let scene = load("a.tif", projected(5, &[], [0.0; 2]).bytes()).scene;
    let error = Query::new(&scene).terrain().with_lonlat().unwrap_err();
    assert!(error.to_string().contains("GeoTIFF method 5"), "{error}");
}

#[test]
fn degrees_become_metres_on_the_system_s_own_ellipsoid() {
    let mars = [(2057, 3_396_190.0), (2058, 3_396_190.0)];
    let scene = load("a.tif", tiff(&[[1024, 2]], &mars, [0.0; 2], 0.5).bytes()).scene;
    assert!((bounds(&scene)[1][0] - 3_396_190.0 * 0.5_f64.to_radians()).abs() < 1e-6);
}

#[test]
fn the_vertical_system_joins_the_definition_or_gives_its_unit() {
    for (vertical, definition, unit) in [
        ([4096, 6360], "EPSG:32633+6360", None),
        ([4099, 9002], "EPSG:32633", Some(0.3048)),
        // In old files this is a vertical datum, and in the registry a projected system.
        ([4096, 5105], "EPSG:32633", None),
    ] {
        let tiff = tiff(&[[1024, 1], [3072, 32633], vertical], &[], [5e5, 4e6], 1.0);
        let scene = load("a.tif", tiff.bytes()).scene;
        assert_eq!(
            (system(&scene).definition(), system(&scene).height_unit()),
            (definition, unit)
        );
    }
}
