//! A scene's georeference: its location on the planet, and the coordinates that queries can use.
//!
//! A *globe* is a scene, or a part of one, whose coordinate system node has an ellipsoid. A
//! globe's coordinates are Earth-centred, Earth-fixed (ECEF).

use nalgebra::{Isometry3, Matrix3, Matrix4, Point2, Point3, Translation3, Vector3};
use osgish_core::internal::{linear_part, top_coordinate_systems};
use osgish_core::{BoundingBox, CoordinateSystem, Geodetic, NodeKind, Scene};

use super::coordinates::{CoordinateMode, Globe, MapFrame, Wraparound};
use super::{Coordinates, Raster, TerrainError, TerrainWarning};
use crate::crs::{Crs, CrsKind, Projection};
use crate::query::{LocalUp, Query};

pub(super) const FULL_CIRCLE_DEGREES: f64 = 360.0;

const NOT_DEGREES: &str = "the coordinate system's angles are not in degrees";

/// The largest magnitudes that a longitude and a latitude can plausibly have. They include a margin
/// for cells that are centred on the map's edge.
const MAX_DEGREES: [f64; 2] = [365.0, 95.0];

/// The most by which a globe's matrix may differ from a rotation. On the Earth, this is about a
/// centimetre.
const MAX_GLOBE_DISTORTION: f64 = 2e-9;

/// A scene's coordinate reference system, and the scene's origin and scale in that system.
#[derive(Clone, Debug)]
pub(super) struct Georeference {
    pub(super) crs: Crs,
    pub(super) frame: MapFrame,
    /// The length in metres of a unit of z.
    pub(super) height_unit: f64,
    /// The transform from world space to a globe's coordinates, or the identity for other scenes.
    pub(super) to_ecef: Isometry3<f64>,
    /// Whether the scene is a grid that names no coordinate system, and is assumed to be in
    /// degrees.
    are_degrees_assumed: bool,
}

impl Georeference {
    /// Reads the scene's coordinate system node. `bounds` covers the whole scene, including the
    /// tiles that are not loaded.
    pub(super) fn new(query: &Query<'_>, bounds: Option<BoundingBox>) -> Self {
        let scene = query.scene();
        if let Some(globe) = scene.globe()
            && query.local_up() == LocalUp::Scene
        {
            return Self::from_globe(scene, globe);
        }
        let nodes = top_coordinate_systems(scene);
        match nodes[..] {
            // The query asks for +z as up although the scene has a globe. `for_lonlat` may still
            // accept the globe.
            _ if nodes.iter().any(|node| node.ellipsoid().is_some()) => Self::local(None),
            [] => Self::local(None),
            [node] => match Crs::from_node(node) {
                crs if crs.kind == CrsKind::Geographic && lacks_origin_and_scale(scene, node) => {
                    Self::local(Some(
                        "the coordinate system is in degrees, but the scene's coordinates are not",
                    ))
                }
                crs => Self::from_node(crs, node, bounds),
            },
            _ => Self::local(Some("the scene's parts have different coordinate systems")),
        }
    }

    fn from_node(crs: Crs, node: &CoordinateSystem, bounds: Option<BoundingBox>) -> Self {
        let mut frame = MapFrame {
            origin: node.origin(),
            scale: node.scale(),
            is_in_degrees: crs.kind == CrsKind::Geographic,
            wrap: None,
        };
        let period = match (crs.kind, &crs.projection) {
            (CrsKind::Geographic, _) => Some(FULL_CIRCLE_DEGREES),
            (CrsKind::Projected, Ok(Some(projection))) => cylinder_period(&**projection),
            _ => None,
        };
        let center = bounds.map_or(Point3::origin(), |bounds| bounds.center());
        let center_x = frame.to_map(center).x;
        frame.wrap = period.map(|period| Wraparound { period, center_x });

        let height_unit = node.height_unit().or(crs.height_unit);
        let height_unit = height_unit.filter(|metres| *metres > 0.0 && metres.is_finite());
        Self {
            height_unit: height_unit.unwrap_or(crs.linear_unit),
            crs,
            frame,
            to_ecef: Isometry3::identity(),
            are_degrees_assumed: false,
        }
    }

    fn from_globe(scene: &Scene, globe: &osgish_core::Globe) -> Self {
        let Some(to_world) = as_isometry(&globe.matrix()) else {
            return Self::local(Some("a transform scales, shears or mirrors the globe"));
        };
        let mut crs = Crs::from_kind(CrsKind::Geocentric);
        crs.ellipsoid = globe.ellipsoid();

        let is_map = |system: &&CoordinateSystem| system.ellipsoid().is_none();
        if globe.is_ambiguous() {
            crs.problem = Some("the scene has several globes, so the first is used".into());
        } else if top_coordinate_systems(scene).iter().any(is_map) {
            let cause = "the scene has both a globe and a map, so the globe is used";
            crs.problem = Some(cause.into());
        }
        Self {
            to_ecef: to_world.inverse(),
            ..Self::from_node(crs, &CoordinateSystem::new(), None)
        }
    }

    fn local(problem: Option<&str>) -> Self {
        let mut crs = Crs::from_kind(CrsKind::Local);
        crs.problem = problem.map(|cause| format!("{cause}, so the scene is taken to be flat"));
        Self::from_node(crs, &CoordinateSystem::new(), None)
    }

    /// Returns the georeference to use for queries in longitude and latitude.
    ///
    /// A caller who uses longitude and latitude evidently expects a georeference, so this method
    /// accepts two more kinds of scene than [`new`](Self::new) does. One is a globe that is queried
    /// with [`LocalUp::Z`]. The other is a grid that names no coordinate system, but whose
    /// coordinates could be degrees.
    pub(super) fn for_lonlat(self, scene: &Scene, bounds: Option<BoundingBox>) -> Self {
        if let Some(globe) = scene.globe() {
            return Self::from_globe(scene, globe);
        }
        let root = scene.root_node();
        match (root.coordinate_system(), root.data::<Raster>()) {
            (Some(node), Some(raster))
                if self.crs.kind == CrsKind::Local
                    && node.definition().is_empty()
                    && raster.may_be_in_degrees() =>
            {
                Self {
                    are_degrees_assumed: true,
                    ..Self::from_node(Crs::from_kind(CrsKind::Geographic), node, bounds)
                }
            }
            _ => self,
        }
    }

    /// Returns the mode for queries in the scene's world coordinates.
    pub(super) fn scene_mode(&self) -> CoordinateMode {
        match self.crs.kind {
            CrsKind::Geocentric => CoordinateMode::Geocentric(self.globe(self.to_ecef)),
            _ => CoordinateMode::Flat,
        }
    }

    pub(super) fn coordinate_mode(
        &self,
        coordinates: Coordinates,
    ) -> Result<CoordinateMode, TerrainError> {
        match (coordinates, self.crs.kind) {
            (Coordinates::Scene, _) => Ok(self.scene_mode()),
            (Coordinates::Map, CrsKind::Geocentric) => Err(TerrainError::NeedsLonLat),
            (Coordinates::Map, _) => Ok(CoordinateMode::Map(self.frame)),
            (Coordinates::LonLat, CrsKind::Local) => Err(TerrainError::NoLonLat),
            (Coordinates::LonLat, CrsKind::GeographicInOtherUnit) => {
                Err(TerrainError::Projection {
                    cause: NOT_DEGREES.into(),
                })
            }
            (Coordinates::LonLat, CrsKind::Geocentric) => {
                Ok(CoordinateMode::Geodetic(self.globe(self.to_ecef)))
            }
            (Coordinates::LonLat, CrsKind::Topocentric(origin)) => {
                Ok(CoordinateMode::Geodetic(self.globe(self.enu_frame(origin))))
            }
            (Coordinates::LonLat, CrsKind::Geographic | CrsKind::Projected) => {
                match self.crs.projection.clone() {
                    Ok(Some(projection)) => Ok(CoordinateMode::Projected(self.frame, projection)),
                    Ok(None) => Ok(CoordinateMode::Map(self.frame)),
                    Err(cause) => Err(TerrainError::Projection { cause }),
                }
            }
        }
    }

    fn globe(&self, system_to_ecef: Isometry3<f64>) -> Globe {
        Globe {
            ellipsoid: self.crs.ellipsoid,
            to_ecef: system_to_ecef * Translation3::from(self.frame.origin.coords),
        }
    }

    /// Returns the transform from the east-north-up frame at `origin` to ECEF coordinates.
    fn enu_frame(&self, origin: Geodetic) -> Isometry3<f64> {
        nalgebra::convert_unchecked(self.crs.ellipsoid.frame_at(origin))
    }

    pub(super) fn warnings(&self, coordinates: Coordinates) -> Vec<TerrainWarning> {
        let problem = match (&self.crs.problem, &self.crs.projection, self.crs.kind) {
            (Some(problem), ..) => Some(problem.clone()),
            (_, Err(cause), _) => Some(format!(
                "{cause}, so distances on the map are taken to be true distances"
            )),
            (.., CrsKind::GeographicInOtherUnit) => {
                Some(format!("{NOT_DEGREES}, so they are taken to be lengths"))
            }
            _ => None,
        };
        let mut warnings = Vec::new();
        if let Some(cause) = problem {
            warnings.push(TerrainWarning::CoordinateSystem { cause });
        }
        if self.are_degrees_assumed {
            warnings.push(TerrainWarning::AssumedDegrees);
        }
        if let (Some(datum), Coordinates::LonLat) = (&self.crs.foreign_datum, coordinates) {
            let datum_name = datum.name.clone();
            warnings.push(if datum.is_shifted {
                TerrainWarning::DatumShifted { datum: datum_name }
            } else {
                TerrainWarning::DatumNotShifted { datum: datum_name }
            });
        }
        warnings
    }
}

/// Returns a matrix as a rotation and a translation, or `None` if it does more than that.
fn as_isometry(matrix: &Matrix4<f64>) -> Option<Isometry3<f64>> {
    let linear = linear_part(matrix);
    let distortion = (linear.tr_mul(&linear) - Matrix3::identity()).amax();
    let is_rigid = distortion <= MAX_GLOBE_DISTORTION && linear.determinant() > 0.0;
    is_rigid.then(|| nalgebra::convert_unchecked(*matrix))
}

/// Returns the length of the equator on the map, or `None` if the projection is not cylindrical.
///
/// On a cylindrical map, a degree of longitude has the same length everywhere. This function
/// measures that length at three widely separated points. Only two of the lengths need to agree,
/// because one measurement may straddle the meridian at which the map wraps around.
fn cylinder_period(projection: &dyn Projection) -> Option<f64> {
    const TOLERANCE: f64 = 1e-9;

    let mut lengths = [[-120.0, 5.0], [0.0, 30.0], [120.0, 60.0]].map(|[longitude, latitude]| {
        let x_at = |longitude| projection.project(Point2::new(longitude, latitude)).x;
        (x_at(longitude + 1.0) - x_at(longitude)).abs()
    });
    lengths.sort_by(f64::total_cmp);
    let matches_median = |other: f64| (other / lengths[1] - 1.0).abs() < TOLERANCE;
    (matches_median(lengths[0]) || matches_median(lengths[2]))
        .then_some(lengths[1] * FULL_CIRCLE_DEGREES)
}

/// Returns whether the scene is a geographic grid that was saved without its origin and scale. The
/// vertices of such a grid are in metres, although its CRS is in degrees.
fn lacks_origin_and_scale(scene: &Scene, node: &CoordinateSystem) -> bool {
    let root = scene.root_node();
    // Such a grid is recognised by x or y values that are too large to be degrees. Paged scenes are
    // exempt, because a valid one can have bounds that large too. Each tile declares a bounding
    // sphere, which has the same radius along every axis. A radius that covers the tile's heights,
    // in metres, can be far too large for its x and y, in degrees.
    let is_paged = || {
        root.descendants()
            .any(|node| matches!(node.kind(), NodeKind::External(_)))
    };
    let is_too_wide = |bounds: BoundingBox| {
        let extent = bounds.magnitudes();
        extent.x > MAX_DEGREES[0] || extent.y > MAX_DEGREES[1]
    };
    let bounds = || root.inlier_box().or(root.bounding_box());
    node.scale() == Vector3::repeat(1.0) && bounds().is_some_and(is_too_wide) && !is_paged()
}
