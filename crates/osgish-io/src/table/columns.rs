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

/// How the names of x and y start in a header that has none of ours, such as `lat_dd,lon_dd`.
const STEMS: [(Coordinates, &[&str], &[&str]); 2] = [
    (Coordinates::LonLat, &["lon", "lng"], &["lat"]),
    (Coordinates::Map, &["east"], &["north"]),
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

/// What becomes of other columns.
#[derive(PartialEq)]
pub(super) enum Further {
    /// There may be such only under a header.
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

/// Returns what two unknown headings mean by the way that they start, and whether y is the first.
pub(super) fn guess_pair(first: &[u8], second: &[u8]) -> Option<(Coordinates, bool)> {
    let starts = |heading: &[u8], stems: &[&str]| {
        let heading = heading.to_ascii_lowercase();
        let mut words = heading.split(|byte| !byte.is_ascii_alphabetic());
        words.any(|word| stems.iter().any(|stem| word.starts_with(stem.as_bytes())))
    };
    STEMS.iter().find_map(|&(coordinates, x, y)| {
        if starts(first, x) && starts(second, y) {
            Some((coordinates, false))
        } else {
            (starts(first, y) && starts(second, x)).then_some((coordinates, true))
        }
    })
}
