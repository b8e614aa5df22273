use std::collections::{HashMap, HashSet};

use nalgebra::{Vector2, Vector4};
use osgish_core::{Draw, Texture, Wrap};
use osgish_io::{ReadError, decode_texture};
use rayon::prelude::*;

/// The pixels of the latest picture's textures; `None` for one that has failed.
#[derive(Debug, Default)]
pub(crate) struct Textures {
    decoded: HashMap<Texture, Option<Texture>>,
    pub(crate) failures: Vec<ReadError>,
}

impl Textures {
    pub(crate) fn decode(&mut self, draws: &[Draw]) {
        let mut wanted = HashSet::new();
        let textures = draws.iter().filter_map(|draw| draw.material().texture());
        let is_new = |it: &_| wanted.insert(*it) && !self.decoded.contains_key(*it);
        let new = Vec::from_iter(textures.filter(is_new));
        (self.decoded).retain(|texture, pixels| wanted.contains(texture) || pixels.is_none());
        let outcomes: Vec<_> = new.par_iter().map(|it| decode_texture(it)).collect();
        for (texture, outcome) in new.into_iter().zip(outcomes) {
            let pixels = outcome.map_err(|error| self.failures.push(error)).ok();
            self.decoded.insert(texture.clone(), pixels);
        }
    }

    pub(super) fn pixels(&self, texture: &Texture) -> Option<&Texture> {
        self.decoded.get(texture)?.as_ref()
    }
}

/// The blend of the four nearest pixels.
pub(super) fn look_up(texture: &Texture, uv: Vector2<f64>) -> Option<Vector4<f64>> {
    let (width, pixels) = texture.pixels()?;
    let size = [width, pixels.len() / width];
    let [(columns, across), (rows, upward)] = [0, 1].map(|axis| {
        let place = uv[axis] * size[axis] as f64 - 0.5;
        let (first, count) = (place.floor(), size[axis] as i64);
        let wrapped = |index: i64| match texture.wrap()[axis] {
            Wrap::Clamp => index.clamp(0, count - 1),
            Wrap::Mirror => (index.rem_euclid(2 * count)).min((!index).rem_euclid(2 * count)),
            _ => index.rem_euclid(count),
        };
        let both = [first, first + 1.0].map(|index| wrapped(index as i64) as usize);
        (both, place - first)
    });
    let [lower, upper] = rows.map(|row| {
        let [left, right] =
            columns.map(|it| Vector4::from(pixels[row * width + it].map(f64::from)));
        left.lerp(&right, across)
    });
    Some(lower.lerp(&upper, upward) / 255.0)
}
