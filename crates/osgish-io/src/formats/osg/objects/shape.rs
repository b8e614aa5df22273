//! OSG's shapes, and their tessellation into the geometry of an `osg::ShapeDrawable`.

use std::rc::Rc;

use nalgebra::{Isometry3, Vector2, Vector3};
use osgish_core::{Geometry, GeometryError, HeightField, NodeId, PrimitiveMode, Shape, ShapeParts};

use super::node::NodeBuilder;
use super::{GraphBuilder, Object};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Array;

// The estimated sizes of tessellated shapes. `Import::charge_elements` counts them towards the
// file's limit on vertices and indices.

/// The approximate number of triangles in a sphere, cone, cylinder or capsule whose detail ratio
/// is 1. Each triangle counts once towards the limit on vertices and indices.
const ROUND_SHAPE_TRIANGLES: f64 = 1600.0;
/// The number of vertices (24) and indices (36) in a box.
const BOX_ELEMENTS: usize = 24 + 36;
/// An upper estimate of the vertices and indices that one height sample adds to a mesh.
pub(super) const ELEMENTS_PER_HEIGHT: usize = 8;

/// A subclass of `osg::Shape`.
#[derive(Clone, Copy)]
pub(crate) enum ShapeClass {
    Box,
    Sphere,
    Cone,
    Cylinder,
    Capsule,
    HeightField,
    Composite,
}

/// Any shape but a `CompositeShape`.
pub(crate) enum LeafShape {
    Box(Shape),
    /// A sphere, cone, cylinder or capsule.
    Round(Shape),
    HeightField(HeightGrid),
}

/// A valid `osg::HeightField`: it has whole rows, and at least 2 by 2 heights.
#[derive(Clone)]
pub(crate) struct HeightGrid {
    pub(super) columns: usize,
    pub(super) heights: Array,
    pub(super) skirt_height: f64,
    spacing: Vector2<f64>,
    pose: Isometry3<f64>,
}

impl HeightGrid {
    fn build(&self) -> Result<Geometry, GeometryError> {
        let heights = (0..self.heights.len()).map(|sample| self.heights.point(sample).x);
        HeightField::new(self.columns, heights)
            .with_spacing(self.spacing)
            .with_skirt(self.skirt_height)
            .with_pose(self.pose)
            .build()
    }
}

/// The fields of `osg::TessellationHints` that affect the geometry.
#[derive(Clone, Copy)]
pub(crate) struct TessellationHints {
    pub(crate) detail_ratio: f64,
    pub(crate) parts: ShapeParts,
}

/// The fields of a shape of any class, or of a `ShapeDrawable`.
pub(crate) struct ShapeBuilder {
    pub(crate) pose: Isometry3<f64>,
    pub(crate) half_lengths: Vector3<f64>,
    pub(crate) radius: f64,
    pub(crate) height: f64,
    /// A height field's numbers of columns and rows.
    pub(crate) grid_size: [usize; 2],
    pub(crate) spacing: Vector2<f64>,
    pub(crate) skirt_height: f64,
    pub(crate) heights: Array,
    pub(crate) hints: TessellationHints,
    /// The shapes in a `CompositeShape` or a `ShapeDrawable`.
    members: Vec<Rc<LeafShape>>,
}

impl Default for ShapeBuilder {
    fn default() -> Self {
        Self {
            pose: Isometry3::identity(),
            half_lengths: Vector3::repeat(0.5),
            radius: 1.0,
            height: 1.0,
            grid_size: [0, 0],
            spacing: Vector2::repeat(1.0),
            skirt_height: 0.0,
            heights: Array::default(),
            hints: TessellationHints {
                detail_ratio: 1.0,
                parts: ShapeParts::all(),
            },
            members: Vec::new(),
        }
    }
}

impl ShapeBuilder {
    /// Adds a shape to a `CompositeShape` or a `ShapeDrawable`. Any other object is ignored.
    pub(crate) fn add_member(
        &mut self,
        object: Object,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        if let Object::Shapes(shapes) = object {
            import.charge_elements(place, shapes.len())?;
            self.members.extend_from_slice(&shapes);
        }
        Ok(())
    }

    /// Returns the shape as a list of leaf shapes. The list is empty for an invalid height field.
    pub(crate) fn finish(
        self,
        class: ShapeClass,
        place: &Place,
        import: &mut Import,
    ) -> Rc<[Rc<LeafShape>]> {
        let round = |shape: Shape| LeafShape::Round(shape.with_pose(self.pose));
        let leaf = match class {
            ShapeClass::Box => {
                LeafShape::Box(Shape::cuboid(self.half_lengths).with_pose(self.pose))
            }
            ShapeClass::Sphere => round(Shape::sphere(self.radius)),
            ShapeClass::Cone => round(Shape::cone(self.radius, self.height)),
            ShapeClass::Cylinder => round(Shape::cylinder(self.radius, self.height)),
            ShapeClass::Capsule => round(Shape::capsule(self.radius, self.height)),
            ShapeClass::HeightField if self.grid_size.iter().all(|&count| count > 1) => {
                let Some(grid) = self.height_grid(place, import) else {
                    return Rc::new([]);
                };
                LeafShape::HeightField(grid)
            }
            ShapeClass::HeightField | ShapeClass::Composite => return self.members.into(),
        };
        [Rc::new(leaf)].into()
    }

    /// Returns the height field. Warns and returns `None` if the number of heights is not the
    /// number of columns times the number of rows.
    fn height_grid(&self, place: &Place, import: &mut Import) -> Option<HeightGrid> {
        let [columns, rows] = self.grid_size;
        let count = self.heights.len();
        if columns.checked_mul(rows) != Some(count) {
            let message = format!(
                "a height field of {columns} by {rows} has {count} heights, and is skipped"
            );
            import.warn(place.clone(), message);
            return None;
        }
        Some(HeightGrid {
            columns,
            heights: self.heights.clone(),
            skirt_height: self.skirt_height,
            spacing: self.spacing,
            pose: self.pose,
        })
    }

    /// Adds a `ShapeDrawable` to the scene. Its colour defaults to white.
    pub(crate) fn finish_drawable(
        &self,
        mut node: NodeBuilder,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<NodeId> {
        let geometry = self.tessellate(place, graph.import)?;
        node.array_color.get_or_insert([1.0; 4]);
        node.insert(geometry, place, graph)
    }

    /// Tessellates all the members into one geometry.
    fn tessellate(&self, place: &Place, import: &mut Import) -> Result<Geometry> {
        let TessellationHints {
            detail_ratio,
            parts,
        } = self.hints;
        let mut geometries = Vec::new();
        for member in &self.members {
            let elements = match &**member {
                LeafShape::Box(_) => BOX_ELEMENTS,
                LeafShape::Round(_) => {
                    (ROUND_SHAPE_TRIANGLES * detail_ratio.max(1.0).powi(2)) as usize
                }
                LeafShape::HeightField(grid) => ELEMENTS_PER_HEIGHT * grid.heights.len(),
            };
            import.charge_elements(place, elements)?;

            let geometry = match &**member {
                LeafShape::Box(shape) | LeafShape::Round(shape) => shape
                    .clone()
                    .with_detail(detail_ratio)
                    .with_parts(parts)
                    .build(),
                LeafShape::HeightField(grid) => grid.build(),
            };
            match geometry {
                Ok(geometry) => geometries.push(geometry),
                Err(error) => import.warn(place.clone(), format!("a shape is skipped: {error}")),
            }
        }
        match &geometries[..] {
            [only] => Ok(only.clone()),
            _ => merge(&geometries).map_err(|error| place.malformed(error)),
        }
    }
}

/// Merges the triangles of several geometries, with their normals and UVs.
fn merge(geometries: &[Geometry]) -> Result<Geometry, GeometryError> {
    let mut indices = Vec::new();
    let mut first_vertex = 0;
    for geometry in geometries {
        indices.extend(
            geometry
                .triangles()
                .flatten()
                .map(|index| first_vertex + index),
        );
        first_vertex += geometry.vertices().len() as u32;
    }

    let vertices = geometries.iter().flat_map(|geometry| {
        (0..geometry.vertices().len() as u32).map(move |vertex| (geometry, vertex))
    });
    Geometry::builder(geometries.iter().flat_map(Geometry::vertices))
        .with_normals(
            vertices
                .clone()
                .filter_map(|(geometry, vertex)| geometry.normal(vertex)),
        )
        .with_uvs(vertices.filter_map(|(geometry, vertex)| geometry.uv(vertex)))
        .with_primitives(PrimitiveMode::Triangles, indices)
        .build()
}
