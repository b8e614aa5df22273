//! Parses an EPSG code, well-known text (WKT) or a PROJ string into a [`Crs`].

use osgish_core::Ellipsoid;

use super::datum::{self, DatumShift, ELLIPSOID, GEOGRAPHIC};
use super::proj::{ProjString, projection};
use super::wkt::WktNode;
use super::{Crs, CrsKind, ForeignDatum, is_earth, registry};

/// The maximum length of a definition. Real definitions have up to about 4,000 bytes.
const MAX_DEFINITION_BYTES: usize = 1 << 16;

// The keywords of each kind of WKT node, in all dialects of WKT.
const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const LOCAL: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
const UNIT: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT"];

const NOT_UNDERSTOOD: &str = "the coordinate system is not understood";

/// The datums that differ significantly from WGS84 and that a PROJ string can name with `+datum`.
/// Each entry has the datum's name, the EPSG code of its geographic system, and PROJ's name for its
/// ellipsoid.
const NAMED_DATUMS: [(&str, u32, &str); 8] = [
    ("NAD27", 4267, "clrk66"),
    ("GGRS87", 4121, "GRS80"),
    ("potsdam", 4314, "bessel"),
    ("carthage", 4223, "clrk80ign"),
    ("hermannskogel", 4312, "bessel"),
    ("ire65", 4299, "mod_airy"),
    ("nzgd49", 4272, "intl"),
    ("OSGB36", 4277, "airy"),
];

/// Parses a definition. The error is a message for the user.
pub(super) fn parse(definition: &str) -> Result<Crs, String> {
    if definition.len() > MAX_DEFINITION_BYTES {
        return Err(NOT_UNDERSTOOD.into());
    }
    let uppercase = definition.to_ascii_uppercase();
    if let Some(codes) = uppercase.trim_start_matches("+INIT=").strip_prefix("EPSG:") {
        return from_codes(codes);
    }
    if definition.starts_with('+') {
        return from_proj_string(definition).ok_or_else(|| NOT_UNDERSTOOD.into());
    }
    let crs = WktNode::parse(definition).and_then(|root| from_wkt(&root));
    crs.ok_or_else(|| NOT_UNDERSTOOD.into())
}

/// Parses an EPSG code such as `32632`, or a horizontal and a vertical code such as `32632+5773`.
fn from_codes(codes: &str) -> Result<Crs, String> {
    let mut systems = codes.split('+').map(|code| {
        let code = code.trim().trim_start_matches("EPSG:");
        let code: u32 = code.parse().map_err(|_| NOT_UNDERSTOOD)?;
        look_up(code).ok_or_else(|| format!("the code EPSG:{code} is not known"))
    });
    let root = systems.next().ok_or(NOT_UNDERSTOOD)??;
    let mut crs = from_wkt(&root).ok_or(NOT_UNDERSTOOD)?;
    crs.epsg_code = horizontal_system(&root).and_then(WktNode::epsg_code);
    match systems.next() {
        Some(Ok(vertical)) => add_vertical(&mut crs, &vertical),
        Some(Err(cause)) => {
            crs.problem = Some(format!("{cause}, so heights are in the unit of x and y"));
        }
        None => {}
    }
    Ok(crs)
}

fn look_up(code: u32) -> Option<WktNode> {
    WktNode::parse(registry::definition(code)?)
}

fn horizontal_system(root: &WktNode) -> Option<&WktNode> {
    root.find(&[PROJECTED, GEOGRAPHIC, LOCAL, &["GEOCCS"]].concat())
}

/// Builds a coordinate reference system (CRS) from the parameters in a WKT tree. The EPSG code at
/// the end of the WKT is ignored. That code can be wrong, because surveyors often move the central
/// meridian but keep the original code.
fn from_wkt(root: &WktNode) -> Option<Crs> {
    let horizontal = horizontal_system(root)?;
    let kind = kind_of(horizontal);
    let mut crs = Crs::from_kind(kind);
    if matches!(kind, CrsKind::Local | CrsKind::Projected) {
        crs.linear_unit = unit_of(horizontal).unwrap_or(1.0);
    }
    if kind != CrsKind::Local {
        crs.ellipsoid = ellipsoid_of(horizontal)?;
    }
    add_vertical(&mut crs, root);
    if matches!(kind, CrsKind::Geographic | CrsKind::Projected) {
        let method = horizontal.find(&["PROJECTION", "METHOD"]);
        add_projection(
            &mut crs,
            proj_string_of(horizontal).as_ref(),
            method.map_or("", WktNode::name),
            datum::datum_name(horizontal),
            DatumShift::from_wkt(horizontal),
        );
    }
    Some(crs)
}

fn kind_of(horizontal: &WktNode) -> CrsKind {
    let keyword = horizontal.keyword.as_str();
    let axes = horizontal.child(&["CS"]).map_or("", WktNode::name);
    let is_degree = |radians: f64| (radians.to_degrees() - 1.0).abs() < 1e-6;
    if PROJECTED.contains(&keyword) {
        CrsKind::Projected
    } else if LOCAL.contains(&keyword) {
        CrsKind::Local
    } else if keyword == "GEOCCS" || axes.eq_ignore_ascii_case("Cartesian") {
        CrsKind::Geocentric
    } else if unit_of(horizontal).is_none_or(is_degree) {
        CrsKind::Geographic
    } else {
        CrsKind::GeographicInOtherUnit
    }
}

/// Returns the size of a node's unit, in metres or radians. WKT 2 may give the unit inside an axis.
fn unit_of(node: &WktNode) -> Option<f64> {
    let in_axis = || node.child(&["AXIS"])?.child(UNIT);
    let size = node.child(UNIT).or_else(in_axis)?.number(1)?;
    (size > 0.0).then_some(size)
}

fn ellipsoid_of(horizontal: &WktNode) -> Option<Ellipsoid> {
    let node = horizontal.find(ELLIPSOID)?;
    let semi_major = node.number(1)? * unit_of(node).unwrap_or(1.0);
    // An inverse flattening of 0 stands for a sphere.
    let flattening = match node.number(2)? {
        0.0 => 0.0,
        inverse => inverse.recip(),
    };
    Ellipsoid::new(semi_major, semi_major * (1.0 - flattening))
}

/// Sets the CRS's height unit from the vertical system in a WKT tree, if the tree has one.
fn add_vertical(crs: &mut Crs, root: &WktNode) {
    let Some(vertical) = root.find(VERTICAL) else {
        return;
    };
    crs.height_unit = unit_of(vertical);
    if has_axis(vertical, "down") {
        let problem = "the vertical system measures depth, but z is taken to be a height";
        crs.problem = Some(problem.into());
    }
}

fn has_axis(system: &WktNode, direction: &str) -> bool {
    let mut directions = system.children(&["AXIS"]).filter_map(|axis| axis.text(1));
    directions.any(|axis_direction| axis_direction.eq_ignore_ascii_case(direction))
}

/// Converts a WKT system to a PROJ string. Returns `None` if proj4wkt does not support the
/// projection, or would convert it incorrectly.
fn proj_string_of(horizontal: &WktNode) -> Option<ProjString> {
    // GDAL's WKT 1 describes Web Mercator as plain Mercator, and gives the correct PROJ string in
    // an `EXTENSION` node.
    let mut extensions = horizontal.children(&["EXTENSION"]);
    if let Some(extension) = extensions.find(|extension| extension.name() == "PROJ4") {
        return Some(ProjString::new(extension.text(1)?));
    }
    let text = proj4wkt::wkt_to_projstring(&horizontal.to_string()).ok()?;
    let proj_string = ProjString::new(&text);
    let loses_axis_direction = has_axis(horizontal, "west") && proj_string.get("axis").is_none();
    let method = horizontal.find(&["METHOD"]).map_or("", WktNode::name);
    let loses_sphere =
        method == "Lambert Azimuthal Equal Area (Spherical)" && proj_string.get("R").is_none();
    (!loses_axis_direction && !loses_sphere).then_some(proj_string)
}

fn from_proj_string(definition: &str) -> Option<Crs> {
    let mut proj_string = ProjString::new(definition);
    let datum_name = proj_string.get("datum").or(proj_string.get("ellps"));
    let datum_name = datum_name.unwrap_or("unnamed").to_owned();
    let mut named_datums = NAMED_DATUMS.iter();
    let named_datum = named_datums.find(|(name, ..)| name.eq_ignore_ascii_case(&datum_name));
    if let Some((.., ellipsoid)) = named_datum {
        proj_string.push("ellps", ellipsoid);
    }

    // Read the kind, the ellipsoid and the units.
    let system = proj_string.build(&DatumShift::Negligible)?;
    let (semi_major, semi_minor) = system.ellipse_parameters();
    let kind = if system.is_latlong() {
        CrsKind::Geographic
    } else if system.is_geocent() {
        CrsKind::Geocentric
    } else {
        CrsKind::Projected
    };
    let mut crs = Crs::from_kind(kind);
    let is_web_mercator = proj_string.get("nadgrids") == Some("@null");
    if !is_web_mercator {
        crs.ellipsoid = Ellipsoid::new(semi_major, semi_minor)?;
    }
    crs.linear_unit = Some(system.to_meter()).filter(|unit| *unit > 0.0 && unit.is_finite())?;
    if proj_string.get("vunits").is_some() || proj_string.get("vto_meter").is_some() {
        crs.height_unit = Some(system.vto_meter());
    }

    // Find the datum shift.
    let shift = if let Some(parameters) = proj_string.get("towgs84") {
        let numbers = parameters.split(',').map_while(|text| text.parse().ok());
        DatumShift::from_parameters(numbers.collect())
    } else if let Some(&(_, code, _)) = named_datum {
        DatumShift::from_wkt(&look_up(code)?)
    } else if is_web_mercator || datum_name == "GRS80" || datum::is_near_wgs84(&datum_name) {
        DatumShift::Negligible
    } else {
        DatumShift::Unknown
    };
    let method = proj_string.get("proj").unwrap_or_default();
    add_projection(&mut crs, Some(&proj_string), method, &datum_name, shift);
    Some(crs)
}

/// Sets the CRS's projection and datum. `method` is the projection's name, for the error message.
fn add_projection(
    crs: &mut Crs,
    proj_string: Option<&ProjString>,
    method: &str,
    datum_name: &str,
    mut shift: DatumShift,
) {
    // WGS84 does not apply to other planets, so their coordinates need no datum shift.
    if !is_earth(crs.ellipsoid.equator_radius()) {
        shift = DatumShift::Negligible;
    }
    let is_shifted = matches!(shift, DatumShift::Helmert(_));
    if !matches!(shift, DatumShift::Negligible) {
        let name = datum_name.escape_debug().to_string();
        crs.foreign_datum = Some(ForeignDatum { name, is_shifted });
    }

    let is_sphere = crs.ellipsoid.equator_radius() == crs.ellipsoid.polar_radius();
    let proj_string = proj_string.filter(|text| is_sphere || !text.has_ambiguous_sphere());
    crs.projection = match proj_string.and_then(|text| text.build(&shift)) {
        Some(system) if system.is_latlong() && system.from_greenwich() == 0.0 && !is_shifted => {
            Ok(None)
        }
        system => match system.and_then(projection) {
            Some(projection) => Ok(Some(projection)),
            None => Err(format!("the projection {method:?} is not supported")),
        },
    };
}
