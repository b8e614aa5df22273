//! Describes the columns of each kind of table, and the names that a header row may give them.

use osgish_intersect::terrain::Coordinates;

/// Names for the x and y columns, and the kind of coordinates that those names imply.
struct AxisNames {
    coordinates: Coordinates,
    x: &'static [&'static str],
    y: &'static [&'static str],
}

/// The standard names of x and y. If a header matches several entries, the first entry is used.
const STANDARD_AXIS_NAMES: [AxisNames; 5] = [
    AxisNames::new(Coordinates::Scene, &["x"], &["y"]),
    AxisNames::new(
        Coordinates::LonLat,
        &["lon", "long", "lng", "longitude"],
        &["lat", "latitude"],
    ),
    AxisNames::new(Coordinates::Map, &["easting"], &["northing"]),
    AxisNames::new(Coordinates::Map, &["east"], &["north"]),
    AxisNames::new(Coordinates::Map, &["e"], &["n"]),
];

/// The standard names of z. If the other columns are named `x` and `y`, only `z` is accepted. In
/// such a table, `height` may be the height of an object, such as a mast, and not a coordinate.
const Z_NAMES: [&str; 5] = ["z", "height", "h", "elevation", "elev"];

/// The names of the z columns that also count as [extra columns](ExtraColumns). Such a column is
/// parsed as z, and its original text is returned too.
const KEPT_Z_NAMES: [&str; 3] = ["h", "elevation", "elev"];

/// Keywords that identify x and y in a header with no standard names, such as `lat_dd,lon_dd` or
/// `POINT_Y,POINT_X`.
const AXIS_KEYWORDS: [AxisNames; 4] = [
    AxisNames::new(Coordinates::LonLat, &["lon", "lng"], &["lat"]),
    AxisNames::new(
        Coordinates::Map,
        &["east", "rechtswert"],
        &["north", "hochwert"],
    ),
    AxisNames::new(Coordinates::Scene, &["x", "xcoord"], &["y", "ycoord"]),
    AxisNames::new(Coordinates::Map, &["e", "east"], &["n", "north"]),
];

/// The columns that are read from one kind of table.
pub(super) struct Schema {
    /// The columns' default names, in the order that a table with no header must use.
    pub(super) names: &'static [&'static str],
    /// The indices in `names` of the columns that a table may omit.
    pub(super) optional: &'static [usize],
    /// The suffix of each point's column names, such as `"1"` for `x1,y1,z1`. The list is empty if
    /// the rows do not hold points.
    pub(super) point_suffixes: &'static [&'static str],
    pub(super) extra_columns: ExtraColumns,
}

/// The treatment of a table's columns that are not in its [`Schema`].
#[derive(PartialEq)]
pub(super) enum ExtraColumns {
    /// Extra columns are ignored if the table has a header, and are an error otherwise.
    Skip,
    /// The cells of extra columns are returned with each row.
    Keep,
}

/// One set of names that a header may use for a schema's columns, such as `lon,lat,height`.
pub(super) struct NameSet {
    /// The kind of coordinates that the names imply.
    pub(super) coordinates: Coordinates,
    /// The accepted names of each column of the schema, in order of preference.
    pub(super) names: Vec<Vec<String>>,
}

impl Schema {
    /// Returns the indices of the columns that a table must have.
    pub(super) fn required_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|column| !self.optional.contains(column))
    }

    pub(super) fn has_two_points(&self) -> bool {
        self.point_suffixes.len() == 2
    }

    /// Returns every set of names that a header may use. The first set has the default names.
    pub(super) fn name_sets(&self) -> Vec<NameSet> {
        if self.point_suffixes.is_empty() {
            return vec![NameSet {
                coordinates: Coordinates::Scene,
                names: self.names.iter().map(|&name| vec![name.into()]).collect(),
            }];
        }
        STANDARD_AXIS_NAMES
            .iter()
            .map(|axes| axes.name_set(self.point_suffixes))
            .collect()
    }
}

impl AxisNames {
    const fn new(
        coordinates: Coordinates,
        x: &'static [&'static str],
        y: &'static [&'static str],
    ) -> Self {
        Self { coordinates, x, y }
    }

    /// Returns the names of the x, y and z columns of each point in a row.
    fn name_set(&self, point_suffixes: &[&str]) -> NameSet {
        let z = match self.coordinates {
            Coordinates::Scene => &Z_NAMES[..1],
            _ => &Z_NAMES,
        };
        let mut names = Vec::new();
        for suffix in point_suffixes {
            for axis in [self.x, self.y, z] {
                names.push(axis.iter().map(|name| format!("{name}{suffix}")).collect());
            }
        }
        NameSet {
            coordinates: self.coordinates,
            names,
        }
    }
}

/// Returns whether a column with this name is kept as an extra column even when it is used as z.
pub(super) fn is_kept_z_name(name: &str) -> bool {
    KEPT_Z_NAMES.contains(&name.trim_end_matches(['0', '1']))
}

/// A point's kind of coordinates and axis order, as guessed from non-standard column names.
pub(super) struct AxisGuess {
    pub(super) coordinates: Coordinates,
    pub(super) is_y_first: bool,
    /// Whether the name of the point's third column also suggests x or y. If so, that column is
    /// probably not z.
    pub(super) is_third_horizontal: bool,
}

/// Guesses a point's axes from keywords in the names of its three columns.
pub(super) fn guess_axes([first, second, third]: [&[u8]; 3]) -> Option<AxisGuess> {
    AXIS_KEYWORDS.iter().find_map(|axes| {
        let is_x = |name| has_keyword(name, axes.x);
        let is_y = |name| has_keyword(name, axes.y);
        let is_x_first = is_x(first) && is_y(second);
        let is_y_first = !is_x_first && is_y(first) && is_x(second);
        (is_x_first || is_y_first).then(|| AxisGuess {
            coordinates: axes.coordinates,
            is_y_first,
            is_third_horizontal: is_x(third) || is_y(third),
        })
    })
}

/// Returns whether a word in a column's name starts with one of the keywords. A one-letter keyword
/// must be the whole word.
fn has_keyword(name: &[u8], keywords: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    name.split(|byte| !byte.is_ascii_alphabetic()).any(|word| {
        keywords
            .iter()
            .map(|keyword| keyword.as_bytes())
            .any(|keyword| word == keyword || (keyword.len() > 1 && word.starts_with(keyword)))
    })
}
