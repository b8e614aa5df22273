//! OBJ lists positions, UVs and normals apart, and a corner names one of each.
//! A geometry has one index for all three, so each combination in use becomes a vertex.

use super::statements::Statement;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh};
use crate::{Place, UpAxis};

/// An index that is past the end of every list.
pub(super) const NONE: u32 = u32::MAX;

/// How many of a position's combinations are searched. To miss one costs only a vertex more.
const MOST_SEARCHED: usize = 16;

const WHITE: [f32; 4] = [1.0; 4];

/// Counted from 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Corner {
    position: u32,
    uv: u32,
    normal: u32,
}

/// What corners have beside a position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Attributes {
    uvs: bool,
    normals: bool,
}

#[derive(Default)]
pub(super) struct Vertices {
    positions: Vec<[f64; 3]>,
    /// Up to the last position that has one.
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// Each with the index of the one before it at the same position.
    combinations: Vec<(Corner, u32)>,
    /// The last combination at each position.
    latest: Vec<u32>,
}

impl Corner {
    pub(super) fn attributes(self) -> Attributes {
        Attributes {
            uvs: self.uv != NONE,
            normals: self.normal != NONE,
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

    pub(super) fn add_position(&mut self, statement: &Statement, up: UpAxis) -> Result<()> {
        let mut numbers = [1.0; 7];
        let count = statement.numbers(&mut numbers)?;
        let [x, y, z, color @ ..] = numbers;
        match count {
            // A fourth number is a weight for curves.
            3 | 4 => {}
            6 | 7 => {
                self.colors.resize(self.positions.len(), WHITE);
                self.colors.push(color.map(|part| part as f32));
            }
            _ => return Err((statement.place).malformed("expected three numbers for a vertex")),
        }
        self.positions.push(convert_to_z_up([x, y, z], up));
        Ok(())
    }

    pub(super) fn add_uv(&mut self, statement: &Statement) {
        self.uvs.push(attribute(statement, 1).map(|x| x as f32));
    }

    pub(super) fn add_normal(&mut self, statement: &Statement, up: UpAxis) {
        (self.normals).push(convert_to_z_up(attribute(statement, 3), up).map(|x| x as f32));
    }

    /// Parses a word such as `7`, `7/2/5` or `-1//-1`. The indices may be out of range.
    #[inline]
    pub(super) fn corner(&self, word: &[u8], statement: &Statement) -> Result<Corner> {
        let mut parts = word.splitn(3, |&byte| byte == b'/');
        let mut next = |count| match parts.next() {
            None | Some([]) => Some(NONE),
            Some(digits) => index(digits, count),
        };
        // A 0 suggests a file that counts from 0, all of whose faces would be misread.
        let is_zero = matches!(word, [b'0'] | [b'0', b'/', ..]);
        let Some(position) = next(self.positions.len()).filter(|&at| at != NONE && !is_zero) else {
            return Err(statement.expected("a vertex index, counted from 1", word));
        };
        match (next(self.uvs.len()), next(self.normals.len())) {
            (Some(uv), Some(normal)) => Ok(Corner {
                position,
                uv,
                normal,
            }),
            _ => Err(statement.expected("whole numbers between slashes", word)),
        }
    }

    /// Returns whether a corner's position has been read.
    pub(super) fn has_position(&self, corner: Corner) -> bool {
        (corner.position as usize) < self.positions.len()
    }

    pub(super) fn position(&self, corner: Corner) -> [f64; 3] {
        self.positions[corner.position as usize]
    }

    /// That of its position where there are no attributes, and else that of its combination.
    #[inline]
    pub(super) fn index(&mut self, corner: Corner, attributes: Attributes) -> u32 {
        if attributes.is_empty() {
            return corner.position;
        }
        self.latest.resize(self.positions.len(), NONE);
        let latest = &mut self.latest[corner.position as usize];
        let mut at = *latest;
        for _ in 0..MOST_SEARCHED {
            match self.combinations.get(at as usize) {
                Some(&(known, _)) if known == corner => return at,
                Some(&(_, before)) => at = before,
                None => break,
            }
        }
        self.combinations.push((corner, *latest));
        *latest = self.combinations.len() as u32 - 1;
        *latest
    }

    /// Ends the reading, and returns a number above every [`index`](Self::index).
    pub(super) fn finish(&mut self) -> usize {
        self.latest = Vec::new();
        // Some programs count a colour's parts up to 255.
        if self.colors.as_flattened().iter().any(|&part| part >= 2.0) {
            for color in self.colors.iter_mut().filter(|color| **color != WHITE) {
                let parts = if color[3] == 1.0 { 3 } else { 4 };
                color[..parts].iter_mut().for_each(|part| *part /= 255.0);
            }
        }
        self.positions.len().max(self.combinations.len())
    }

    /// Every position as it is numbered, and with no copy.
    pub(super) fn take_positions(&mut self) -> Mesh {
        Mesh {
            colors: self.colors(0..self.positions.len()),
            vertices: Array::from_f64(3, std::mem::take(&mut self.positions).into_flattened()),
            ..Mesh::default()
        }
    }

    /// The vertices with these indices.
    pub(super) fn gather(
        &self,
        indices: &[u32],
        attributes: Attributes,
        place: &Place,
        import: &mut Import,
    ) -> Mesh {
        let corner = |&index: &u32| self.combinations[index as usize].0;
        let positions = indices.iter().map(|index| match attributes.is_empty() {
            true => *index as usize,
            false => corner(index).position as usize,
        });
        let corners = indices.iter().map(corner);
        let uvs = || gathered(&self.uvs, corners.clone().map(|corner| corner.uv));
        let normals = || gathered(&self.normals, corners.clone().map(|corner| corner.normal));
        let mut unless_lost = |what: &str, array: Option<Option<Array>>| {
            if let Some(None) = array {
                let message = format!("a group's {what} are skipped: some are missing or damaged");
                import.warn(place.clone(), message);
            }
            array.flatten()
        };
        let points = Vec::from_iter(positions.clone().map(|at| self.positions[at]));
        Mesh {
            vertices: Array::from_f64(3, points.into_flattened()),
            uvs: unless_lost("texture coordinates", attributes.uvs.then(uvs)),
            normals: unless_lost("normals", attributes.normals.then(normals)),
            colors: self.colors(positions),
            ..Mesh::default()
        }
    }

    /// `None` if all are white.
    fn colors(&self, positions: impl Iterator<Item = usize> + Clone) -> Option<Array> {
        let colors = positions.map(|at| *self.colors.get(at).unwrap_or(&WHITE));
        let has_some = !self.colors.is_empty() && colors.clone().any(|color| color != WHITE);
        has_some.then(|| Array::from_f32(4, Vec::from_iter(colors).into_flattened()))
    }
}

fn convert_to_z_up([x, y, z]: [f64; 3], up: UpAxis) -> [f64; 3] {
    match up {
        UpAxis::Y => [x, 0.0 - z, y],
        UpAxis::Z => [x, y, z],
    }
}

/// NaN if it is damaged: exporters do write `vn nan nan nan`, and the surface is still sound.
fn attribute<const N: usize>(statement: &Statement, least: usize) -> [f64; N] {
    let mut numbers = [0.0; N];
    match statement.numbers(&mut numbers) {
        Ok(count) if count >= least && !numbers.iter().any(|x| x.is_nan()) => numbers,
        _ => [f64::NAN; N],
    }
}

/// From a number that counts from 1, or back from the last of `count`. It may be out of range.
#[inline]
fn index(word: &[u8], count: usize) -> Option<u32> {
    const BEYOND: usize = NONE as usize - 1;
    let index = match word {
        [b'-', digits @ ..] => (count.checked_sub(whole_number(digits)?)).filter(|&at| at < count),
        [b'+', digits @ ..] | digits => whole_number(digits)?.checked_sub(1),
    };
    Some(index.map_or(BEYOND, |index| index.min(BEYOND)) as u32)
}

fn whole_number(digits: &[u8]) -> Option<usize> {
    digits.iter().try_fold(0_usize, |number, &digit| {
        let digit = char::from(digit).to_digit(10)? as usize;
        Some(number.saturating_mul(10).saturating_add(digit))
    })
}

/// `None` if one is not there, or is damaged.
fn gathered<const N: usize>(
    all: &[[f32; N]],
    indices: impl ExactSizeIterator<Item = u32>,
) -> Option<Array> {
    let mut numbers = Vec::with_capacity(N * indices.len());
    for index in indices {
        numbers.extend(all.get(index as usize).filter(|one| !one[0].is_nan())?);
    }
    Some(Array::from_f32(N, numbers))
}
