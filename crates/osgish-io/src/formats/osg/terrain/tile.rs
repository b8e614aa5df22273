//! The mesh that OSG makes of a terrain tile.

use std::rc::Rc;

use nalgebra::{Point3, Vector3};
use osgish_core::internal::direction;
use osgish_core::{
    BoundingBox, BoundingSphere, Material, Node, NodeId, PrimitiveMode, Transform, UserBound, Wrap,
};

use super::{Heights, Imagery, Locator};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::external_ref::TerrainSettings;
use crate::import::mesh::{Array, Mesh, Primitives};

pub(crate) struct Tile {
    /// A group, so far with no mesh in it.
    pub(super) node: NodeId,
    pub(super) place: Place,
    pub(super) heights: Rc<Heights>,
    pub(super) locator: Rc<Locator>,
    pub(super) imagery: Option<Imagery>,
}

impl Tile {
    pub(super) fn build(mut self, settings: TerrainSettings, import: &mut Import) -> Result<()> {
        let [columns, rows] = self.heights.size_at(settings.sample_ratio);
        let sample_count = columns.saturating_mul(rows).max(self.heights.len());
        import.charge_elements(&self.place, sample_count.saturating_mul(8))?;
        let samples = (0..self.heights.len()).filter_map(|at| self.position(at, 1.0, 0.0));
        let bound = BoundingBox::around(samples).map(|bounds| {
            UserBound::Exactly(BoundingSphere {
                center: bounds.center(),
                radius: bounds.half_size().norm(),
            })
        });
        if [columns, rows] != self.heights.size() {
            self.heights = Rc::new(self.heights.resampled([columns, rows]));
        }
        let center = self.locator.position([0.5, 0.5], 0.0);
        let geometry = self
            .mesh(center, settings.vertical_scale)
            .build(&self.place, import)?;

        let clamped = self
            .imagery
            .map(|imagery| imagery.texture.with_wrap([Wrap::Clamp; 2]));
        let material = clamped.map(|texture| Material::new().with_texture(texture));
        let mut drawable = Node::new(geometry);
        if let Some(material) = material {
            drawable = drawable.with_material(material);
        }
        let scene = &mut import.scene;
        (scene.add(self.node, Transform::from_translation(center.coords)))
            .and_then(|transform| scene.add(transform, drawable))
            .and_then(|_| scene.node_mut(self.node))
            .map(|mut node| node.set_user_bound(bound))
            .expect("the tile is a group");
        Ok(())
    }

    fn mesh(&self, center: Point3<f64>, vertical_scale: f64) -> Mesh {
        let grid = &self.heights;
        let vertex = |at, depth| Some(self.position(at, vertical_scale, depth)? - center);
        let tops = Vec::from_iter((0..grid.len()).map(|at| vertex(at, 0.0)));
        let normals = Vec::from_iter((0..tops.len()).map(|at| self.normal(&tops, at)));
        let mut triangles = self.surface(&tops, &normals);
        let border = self.border();
        for (step, (&from, &to)) in border.iter().zip(border.iter().cycle().skip(1)).enumerate() {
            let [below_from, below_to] =
                [step, (step + 1) % border.len()].map(|it| tops.len() + it);
            if tops[from].is_some() && tops[to].is_some() {
                triangles.extend([[from, below_from, to], [below_from, below_to, to]]);
            }
        }
        let is_mirrored = self.locator.is_mirrored();
        let corners = (triangles.into_iter())
            .flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        let up = if is_mirrored { -1.0 } else { 1.0 };

        let samples = (0..tops.len()).chain(border.iter().copied());
        let skirt = border.iter().map(|&at| vertex(at, grid.skirt));
        let vertices = tops
            .iter()
            .copied()
            .chain(skirt)
            .map(Option::unwrap_or_default);
        let normals = samples
            .clone()
            .flat_map(|at| <[f32; 3]>::from(normals[at] * up));
        let uvs = samples.flat_map(|at| self.uv(at).map(|part| part as f32));
        Mesh {
            vertices: Array::from_f64(3, vertices.flat_map(<[f64; 3]>::from).collect()),
            normals: Some(Array::from_f32(3, normals.collect())),
            uvs: Some(Array::from_f32(2, uvs.collect())),
            colors: None,
            primitives: Primitives::from_indices(
                PrimitiveMode::Triangles,
                Vec::from_iter(corners.map(|at| at as u32)),
            ),
        }
    }

    /// Each cell is cut where it bends least. With one corner missing, it is one triangle.
    fn surface(&self, tops: &[Option<Vector3<f64>>], normals: &[Vector3<f32>]) -> Vec<[usize; 3]> {
        let (columns, mut triangles) = (self.heights.columns, Vec::new());
        for at in (0..tops.len() - columns).filter(|at| at % columns < columns - 1) {
            let corners @ [a, b, c, d] = [at, at + 1, at + columns + 1, at + columns];
            let mut valid = corners.into_iter().filter(|&corner| tops[corner].is_some());
            match [(); 4].map(|()| valid.next()) {
                [.., Some(_)] if normals[a].dot(&normals[c]) > normals[d].dot(&normals[b]) => {
                    triangles.extend([[d, a, c], [a, b, c]]);
                }
                [.., Some(_)] => triangles.extend([[d, a, b], [d, b, c]]),
                [Some(a), Some(b), Some(c), None] => triangles.push([a, b, c]),
                _ => {}
            }
        }
        triangles
    }

    /// In `f32` as in OSG, since on even ground its rounding decides how a cell is cut.
    fn normal(&self, tops: &[Option<Vector3<f64>>], at: usize) -> Vector3<f32> {
        let columns = self.heights.columns;
        let here = tops[at].unwrap_or_default().cast::<f32>();
        let near = |other: Option<usize>| {
            let top = other.and_then(|other| *tops.get(other)?);
            top.map_or(here, Vector3::cast)
        };
        let slope = |before, after| (here - near(before)) + (near(after) - here);
        let column = at % columns;
        let (has_west, has_east) = (column > 0, column < columns - 1);
        let along_row = slope(has_west.then(|| at - 1), has_east.then(|| at + 1));
        let normal = along_row.cross(&slope(at.checked_sub(columns), Some(at + columns)));
        Some(normal * normal.norm().recip())
            .filter(|it| it.sum().is_finite())
            .unwrap_or(Vector3::z())
    }

    /// The samples that the skirt hangs from, counter-clockwise.
    fn border(&self) -> Vec<usize> {
        let grid = &self.heights;
        let (columns, last) = (grid.columns, grid.len() - 1);
        let half = (0..columns - 1).chain((columns - 1..last).step_by(columns));
        let all = half.clone().chain(half.map(|at| last - at));
        all.filter(|_| grid.skirt != 0.0).collect()
    }

    /// Where a sample lies in the unit square.
    fn across(&self, at: usize) -> [f64; 2] {
        let [columns, rows] = self.heights.size();
        [(at % columns, columns), (at / columns, rows)]
            .map(|(step, count)| step as f64 / (count - 1) as f64)
    }

    /// Returns where a sample lies in the imagery, which may have a locator of its own.
    fn uv(&self, at: usize) -> [f64; 2] {
        let across = self.across(at);
        let imagery_locator = self
            .imagery
            .as_ref()
            .and_then(|imagery| imagery.locator.as_ref());
        imagery_locator
            .and_then(|other| self.locator.convert(across, other))
            .unwrap_or(across)
    }

    /// Of a sample, or of a point straight below it. `None` where there is no data.
    fn position(&self, at: usize, vertical_scale: f64, depth: f64) -> Option<Point3<f64>> {
        let height = self.heights.get(at)?;
        let at_height = |more| {
            self.locator
                .position(self.across(at), height * vertical_scale + more)
        };
        Some(match at_height(0.0) {
            top if depth == 0.0 => top,
            top => top - *direction(at_height(1.0) - top).unwrap_or(Vector3::z_axis()) * depth,
        })
    }
}
