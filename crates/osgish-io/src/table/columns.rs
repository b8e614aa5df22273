//! The columns of each kind of table, and the names that a header may give them.

use osgish_intersect::terrain::Coordinates;

/// The names of x and y, and what they mean. The first pair that a header has counts.
const PAIRS: [(Coordinates, &[&str], &[&str]); 5] = [
    (Coordinates::Scene, &["x"], &["y"]),
    (
        Coordinates::LonLat,
        &["lon", "long", "lng", "longitude"],
        &["lat", "latitude"],
    ),
    (Coordinates::Map, &["easting"], &["northing"]),
    (Coordinates::Map, &["east"], &["north"]),
    (Coordinates::Map, &["e"], &["n"]),
];

/// The names of z. Beside `x,y` only the first counts, since a `height` there may be a mast's.
const Z_NAMES: [&str; 5] = ["z", "height", "h", "elevation", "elev"];

/// A column with one of these names is copied even when it is z.
const COPIED_Z_NAMES: [&str; 3] = ["h", "elevation", "elev"];

/// The words by which x and y are known in a header that has none of our names, such as
/// `lat_dd,lon_dd` or `POINT_Y,POINT_X`. Those of more than one letter may start a longer word.
const HINTS: [(Coordinates, &[&str], &[&str]); 4] = [
    (Coordinates::LonLat, &["lon", "lng"], &["lat"]),
    (
        Coordinates::Map,
        &["east", "rechtswert"],
        &["north", "hochwert"],
    ),
    (Coordinates::Scene, &["x", "xcoord"], &["y", "ycoord"]),
    (Coordinates::Map, &["e", "east"], &["n", "north"]),
];

/// The columns of a kind of table, in their order when there is no header.
pub(super) struct Columns {
    pub(super) names: &'static [&'static str],
    /// The indices of those that may be left out.
    pub(super) optional: &'static [usize],
    /// In a table of points, what follows the names of each point's x, y and z. Otherwise empty.
    pub(super) suffixes: &'static [&'static str],
    pub(super) further: Further,
}

/// The treatment of any columns beyond those that are read.
#[derive(PartialEq)]
pub(super) enum Further {
    /// They are ignored, and allowed only under a header.
    Skipped,
    Kept,
}

/// One way in which a header can name all the columns.
pub(super) struct Naming {
    pub(super) coordinates: Coordinates,
    /// For each column, the names that it may have. The first that a header has counts.
    pub(super) names: Vec<Vec<String>>,
}

impl Columns {
    /// Returns the indices of the columns that a table must have.
    pub(super) fn required(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|column| !self.optional.contains(column))
    }

    pub(super) fn has_two_points(&self) -> bool {
        self.suffixes.len() == 2
    }

    /// Returns the ways to name them, with the usual one first.
    pub(super) fn namings(&self) -> Vec<Naming> {
        if self.suffixes.is_empty() {
            return vec![Naming {
                coordinates: Coordinates::Scene,
                names: self.names.iter().map(|&name| vec![name.into()]).collect(),
            }];
        }
        let naming = |(coordinates, x, y): (Coordinates, &[&str], &[&str])| {
            let z = if coordinates == Coordinates::Scene {
                &Z_NAMES[..1]
            } else {
                &Z_NAMES
            };
            let point = |suffix| {
                [x, y, z].map(|names| names.iter().map(|name| format!("{name}{suffix}")).collect())
            };
            Naming {
                coordinates,
                names: self.suffixes.iter().flat_map(point).collect(),
            }
        };
        PAIRS.map(naming).into()
    }
}

/// Returns whether a column that a header names so is copied, though it is read too.
pub(super) fn is_copied(name: &str) -> bool {
    COPIED_Z_NAMES.contains(&name.trim_end_matches(['0', '1']))
}

/// The coordinates and axis order that a point's unrecognised headings suggest.
pub(super) struct Guess {
    pub(super) coordinates: Coordinates,
    pub(super) is_y_first: bool,
    /// Whether the heading in the place of z suggests an x or a y too.
    pub(super) is_z_doubtful: bool,
}

/// Returns what the headings in the places of a point's x, y and z suggest by their words.
pub(super) fn guess([first, second, third]: [&[u8]; 3]) -> Option<Guess> {
    let has = |heading: &[u8], hints: &[&str]| {
        let heading = heading.to_ascii_lowercase();
        let mut words = heading.split(|byte| !byte.is_ascii_alphabetic());
        words.any(|word| {
            let mut hints = hints.iter().map(|hint| hint.as_bytes());
            hints.any(|hint| word == hint || hint.len() > 1 && word.starts_with(hint))
        })
    };
    HINTS.iter().find_map(|&(coordinates, x, y)| {
        let is_x_first = has(first, x) && has(second, y);
        (is_x_first || has(first, y) && has(second, x)).then(|| Guess {
            coordinates,
            is_y_first: !is_x_first,
            is_z_doubtful: has(third, x) || has(third, y),
        })
    })
}
