//! Stores an OBJ file's vertex data, and converts it to one index per vertex.
//!
//! OBJ keeps separate lists of positions, UVs and normals, and each corner of a face, line or point
//! has an index into each list. An osgish geometry uses one index for all attributes, so each
//! distinct corner becomes a vertex.

use super::statements::Statement;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh};
use crate::{Place, UpAxis};

/// The value of an index that is absent.
pub(super) const NO_INDEX: u32 = u32::MAX;

/// The value of an index that is present but cannot be valid. It is past the end of every list.
const OUT_OF_RANGE_INDEX: usize = NO_INDEX as usize - 1;

/// The search for a duplicate corner checks at most this many earlier corners at the same position.
/// If the search misses a duplicate, the only cost is a redundant vertex.
const MAX_SEARCHED_CORNERS: usize = 16;

const WHITE: [f32; 4] = [1.0; 4];

/// The zero-based indices of one corner of a face, line or point. `uv` and `normal` may be
/// [`NO_INDEX`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Corner {
    position: u32,
    uv: u32,
    normal: u32,
}

/// The optional attributes that a corner has in addition to its position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Attributes {
    has_uvs: bool,
    has_normals: bool,
}

/// The vertex data that has been read so far.
#[derive(Default)]
pub(super) struct Vertices {
    positions: Vec<[f64; 3]>,
    /// The colour of each position. The list ends at the last position that has a colour.
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// The distinct corners that have a UV or a normal. The corners that share a position form a
    /// linked list, from the newest to the oldest.
    unique_corners: Vec<UniqueCorner>,
    /// For each position, the head of its list in `unique_corners`.
    list_heads: Vec<u32>,
}

struct UniqueCorner {
    corner: Corner,
    /// The index of the next corner with the same position, or [`NO_INDEX`].
    next: u32,
}

impl Corner {
    pub(super) fn attributes(self) -> Attributes {
        Attributes {
            has_uvs: self.uv != NO_INDEX,
            has_normals: self.normal != NO_INDEX,
        }
    }
}

impl Attributes {
    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl Vertices {
    pub(super) fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Adds the position in a `v` statement, and the RGB or RGBA colour that may follow it.
    pub(super) fn add_position(&mut self, statement: &Statement, up: UpAxis) -> Result<()> {
        let mut numbers = [1.0; 7];
        let count = statement.parse_numbers(&mut numbers)?;
        let [x, y, z, color @ ..] = numbers;
        match count {
            // A fourth number is a weight for rational curves, and is ignored.
            3 | 4 => {}
            6 | 7 => {
                self.colors.resize(self.positions.len(), WHITE);
                self.colors.push(color.map(|channel| channel as f32));
            }
            _ => {
                return Err(statement
                    .place
                    .malformed("expected three numbers for a vertex"));
            }
        }
        self.positions.push(convert_to_z_up([x, y, z], up));
        Ok(())
    }

    /// Adds the UV in a `vt` statement. A missing v is 0.
    pub(super) fn add_uv(&mut self, statement: &Statement) {
        let uv = parse_attribute(statement, 1);
        self.uvs.push(uv.map(|value| value as f32));
    }

    /// Adds the normal in a `vn` statement.
    pub(super) fn add_normal(&mut self, statement: &Statement, up: UpAxis) {
        let normal = convert_to_z_up(parse_attribute(statement, 3), up);
        self.normals.push(normal.map(|value| value as f32));
    }

    /// Parses a corner such as `7`, `7/2/5` or `-1//-1`. The indices may be out of range.
    #[inline]
    pub(super) fn parse_corner(&self, token: &[u8], statement: &Statement) -> Result<Corner> {
        let mut fields = token.splitn(3, |&byte| byte == b'/');
        let mut next_index = |list_length| match fields.next() {
            None | Some([]) => Some(NO_INDEX),
            Some(field) => parse_index(field, list_length),
        };

        // A position index of 0 is an error rather than a warning. It suggests that the file counts
        // from 0, in which case every face would be misread.
        let is_zero = matches!(token, [b'0'] | [b'0', b'/', ..]);
        let position = match next_index(self.positions.len()) {
            Some(position) if position != NO_INDEX && !is_zero => position,
            _ => return Err(statement.expected("a vertex index, counted from 1", token)),
        };
        match (next_index(self.uvs.len()), next_index(self.normals.len())) {
            (Some(uv), Some(normal)) => Ok(Corner {
                position,
                uv,
                normal,
            }),
            _ => Err(statement.expected("whole numbers between slashes", token)),
        }
    }

    /// Returns whether a corner's position index refers to a position that has already been read.
    pub(super) fn has_position(&self, corner: Corner) -> bool {
        (corner.position as usize) < self.positions.len()
    }

    pub(super) fn position(&self, corner: Corner) -> [f64; 3] {
        self.positions[corner.position as usize]
    }

    /// Returns the single index that identifies a corner's vertex.
    ///
    /// If `attributes` is empty, this is the corner's position index. Otherwise it is an index into
    /// `unique_corners`, to which the corner is added if it is new.
    #[inline]
    pub(super) fn vertex_index(&mut self, corner: Corner, attributes: Attributes) -> u32 {
        if attributes.is_empty() {
            return corner.position;
        }

        self.list_heads.resize(self.positions.len(), NO_INDEX);
        let head = &mut self.list_heads[corner.position as usize];
        let mut index = *head;
        for _ in 0..MAX_SEARCHED_CORNERS {
            match self.unique_corners.get(index as usize) {
                Some(entry) if entry.corner == corner => return index,
                Some(entry) => index = entry.next,
                None => break,
            }
        }

        self.unique_corners.push(UniqueCorner {
            corner,
            next: *head,
        });
        *head = self.unique_corners.len() as u32 - 1;
        *head
    }

    /// Frees `list_heads` and scales the colours to the range from 0 to 1, once the whole file has
    /// been read. Returns an exclusive upper bound on the [vertex indices](Self::vertex_index).
    pub(super) fn finish(&mut self) -> usize {
        self.list_heads = Vec::new();

        // Some programs write colour channels from 0 to 255, instead of from 0 to 1.
        if self
            .colors
            .as_flattened()
            .iter()
            .any(|&channel| channel >= 2.0)
        {
            for color in self.colors.iter_mut().filter(|color| **color != WHITE) {
                // An alpha of 1 is the default for an RGB colour, and is not scaled.
                let channel_count = if color[3] == 1.0 { 3 } else { 4 };
                for channel in &mut color[..channel_count] {
                    *channel /= 255.0;
                }
            }
        }
        self.positions.len().max(self.unique_corners.len())
    }

    /// Moves all the positions into a mesh, in their original order and without copying them.
    pub(super) fn take_positions(&mut self) -> Mesh {
        Mesh {
            colors: self.gather_colors(0..self.positions.len()),
            vertices: Array::from_f64(3, std::mem::take(&mut self.positions).into_flattened()),
            ..Mesh::default()
        }
    }

    /// Returns a mesh that has a copy of each listed vertex, and no primitives.
    ///
    /// If any vertex has a missing or invalid UV or normal, that attribute is dropped from the
    /// whole mesh with a warning.
    pub(super) fn gather(
        &self,
        vertex_indices: &[u32],
        attributes: Attributes,
        place: &Place,
        import: &mut Import,
    ) -> Mesh {
        let corner_of = |&index: &u32| self.unique_corners[index as usize].corner;
        let position_indices = vertex_indices.iter().map(|index| {
            if attributes.is_empty() {
                *index as usize
            } else {
                corner_of(index).position as usize
            }
        });
        let positions: Vec<[f64; 3]> = position_indices
            .clone()
            .map(|index| self.positions[index])
            .collect();
        let mut mesh = Mesh {
            vertices: Array::from_f64(3, positions.into_flattened()),
            colors: self.gather_colors(position_indices),
            ..Mesh::default()
        };

        let corners = vertex_indices.iter().map(corner_of);
        let mut warn_of_dropped = |name: &str| {
            let message =
                format!("some of a group's {name} are missing or damaged, so all are skipped");
            import.warn(place.clone(), message);
        };
        if attributes.has_uvs {
            mesh.uvs = gather_attribute(&self.uvs, corners.clone().map(|corner| corner.uv));
            if mesh.uvs.is_none() {
                warn_of_dropped("texture coordinates");
            }
        }
        if attributes.has_normals {
            mesh.normals = gather_attribute(&self.normals, corners.map(|corner| corner.normal));
            if mesh.normals.is_none() {
                warn_of_dropped("normals");
            }
        }
        mesh
    }

    /// Returns the colours of the listed positions, or `None` if they are all white.
    fn gather_colors(
        &self,
        position_indices: impl Iterator<Item = usize> + Clone,
    ) -> Option<Array> {
        let colors = position_indices.map(|index| *self.colors.get(index).unwrap_or(&WHITE));
        if self.colors.is_empty() || colors.clone().all(|color| color == WHITE) {
            return None;
        }
        let colors: Vec<[f32; 4]> = colors.collect();
        Some(Array::from_f32(4, colors.into_flattened()))
    }
}

fn convert_to_z_up([x, y, z]: [f64; 3], up: UpAxis) -> [f64; 3] {
    match up {
        // Unlike `-z`, `0.0 - z` does not turn 0 into -0.
        UpAxis::Y => [x, 0.0 - z, y],
        UpAxis::Z => [x, y, z],
    }
}

/// Parses a UV or a normal with at least `min_count` components. Missing components are 0.
///
/// Bad input gives all NaNs rather than an error, because some exporters write `vn nan nan nan`
/// for a surface that is otherwise usable.
fn parse_attribute<const N: usize>(statement: &Statement, min_count: usize) -> [f64; N] {
    let mut values = [0.0; N];
    match statement.parse_numbers(&mut values) {
        Ok(count) if count >= min_count && !values.iter().any(|value| value.is_nan()) => values,
        _ => [f64::NAN; N],
    }
}

/// Converts an OBJ index to a zero-based index, which may be out of range.
///
/// A positive OBJ index counts from 1, and a negative one counts back from the end of the list.
/// Returns `None` if `field` is not an integer.
#[inline]
fn parse_index(field: &[u8], list_length: usize) -> Option<u32> {
    let index = match field {
        [b'-', digits @ ..] => list_length
            .checked_sub(parse_digits(digits)?)
            .filter(|&index| index < list_length),
        [b'+', digits @ ..] | digits => parse_digits(digits)?.checked_sub(1),
    };
    Some(index.map_or(OUT_OF_RANGE_INDEX, |index| index.min(OUT_OF_RANGE_INDEX)) as u32)
}

/// Parses decimal digits, saturating on overflow.
fn parse_digits(digits: &[u8]) -> Option<usize> {
    digits.iter().try_fold(0_usize, |number, &digit| {
        let digit = char::from(digit).to_digit(10)? as usize;
        Some(number.saturating_mul(10).saturating_add(digit))
    })
}

/// Returns the values at `indices`, or `None` if any index is out of range or any value is NaN.
fn gather_attribute<const N: usize>(
    values: &[[f32; N]],
    indices: impl ExactSizeIterator<Item = u32>,
) -> Option<Array> {
    let mut gathered = Vec::with_capacity(N * indices.len());
    for index in indices {
        let value = values
            .get(index as usize)
            .filter(|value| !value[0].is_nan())?;
        gathered.extend(value);
    }
    Some(Array::from_f32(N, gathered))
}
