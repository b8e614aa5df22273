//! Shapes, and the geometry that a shape drawable makes of them.

use std::rc::Rc;

use nalgebra::{Isometry3, Vector2, Vector3};
use osgish_core::{Geometry, GeometryError, HeightField, PrimitiveMode, Shape, ShapeParts};

use super::draft::{Draft, Object};
use super::field::{FLAG, Field, Part, REFERENCE, SYMBOL, UNSIGNED, field, optional};
use super::reader::Reader;
use super::stream::Bracket::Block;
use super::stream::Scalar::{F32, F64};
use crate::Place;
use crate::error::Result;
use crate::import::mesh::Array;
use crate::import::{Import, rotation_from_xyzw};

/// About how many triangles a round shape has at a detail of 1.
const ROUND_TRIANGLES: f64 = 1600.0;
/// Its vertices and indices.
const BOX_ELEMENTS: usize = 24 + 36;

#[derive(Clone, Copy)]
pub(super) enum ShapeClass {
    Box,
    Sphere,
    Cone,
    Cylinder,
    Capsule,
    HeightField,
    Composite,
}

impl ShapeClass {
    pub(super) fn part(self) -> Part {
        match self {
            Self::Box => BOX,
            Self::Sphere => &[CENTER, RADIUS],
            Self::Cone | Self::Cylinder | Self::Capsule => &[CENTER, RADIUS, HEIGHT, ROTATION],
            Self::HeightField => HEIGHT_FIELD,
            Self::Composite => COMPOSITE,
        }
    }
}

const CENTER: Field = field("Center", center);
const RADIUS: Field = field("Radius", |r, d| {
    r.stream.number(F32).map(|radius| d.shape.radius = radius)
});
const HEIGHT: Field = field("Height", |r, d| {
    r.stream.number(F32).map(|height| d.shape.height = height)
});
const ROTATION: Field = field("Rotation", |r, d| {
    r.numbers(F64)
        .map(|xyzw| d.shape.pose.rotation = rotation_from_xyzw(xyzw))
});

const BOX: Part = &[
    CENTER,
    field("HalfLengths", |r, d| {
        r.numbers::<3>(F32)
            .map(|xyz| d.shape.half_size = xyz.into())
    }),
    ROTATION,
];

const HEIGHT_FIELD: Part = &[
    optional("Area", |r, d| {
        d.shape.grid = [r.unsigned()?, r.unsigned()?].map(|count| count as usize);
        Ok(())
    }),
    field("Origin", center),
    field("XInterval", |r, d| {
        r.stream.number(F32).map(|x| d.shape.spacing.x = x)
    }),
    field("YInterval", |r, d| {
        r.stream.number(F32).map(|y| d.shape.spacing.y = y)
    }),
    field("SkirtHeight", |r, d| {
        r.stream.number(F32).map(|depth| d.shape.skirt = depth)
    }),
    field("BorderWidth", UNSIGNED),
    ROTATION,
    optional("Heights", |r, d| {
        let heights = r.old_array()?.into_array();
        d.shape.heights = heights.map(|it| it.elements).unwrap_or_default();
        Ok(())
    }),
];

const COMPOSITE: Part = &[
    field("Shape", REFERENCE),
    optional("Children", |r, d| {
        r.list(Block, |r| {
            r.object().and_then(|child| add_members(r, d, child))
        })
        .map(drop)
    }),
];

pub(super) const DRAWN_SHAPE: Field = field("Shape", |r, d| {
    r.reference().and_then(|shape| add_members(r, d, shape))
});

pub(super) const SHAPE_DRAWABLE: Part = &[
    field("Color", |r, d| {
        r.numbers(F32).map(|color| d.node.array_color = Some(color))
    }),
    field("TessellationHints", |r, d| {
        if let Object::Hints(hints) = r.reference()? {
            d.shape.hints = hints;
        }
        Ok(())
    }),
];

pub(super) const HINTS: Part = &[
    field("TessellationMode", SYMBOL),
    field("DetailRatio", |r, d| {
        r.stream
            .number(F32)
            .map(|ratio| d.shape.hints.detail = ratio)
    }),
    field("TargetNumFaces", UNSIGNED),
    field("CreateFrontFace", FLAG),
    field("CreateBackFace", |r, _| {
        if r.stream.boolean()? {
            r.warn("the second, inward copy of a shape's triangles is skipped");
        }
        Ok(())
    }),
    field("CreateNormals CreateTextureCoords", FLAG),
    field("CreateTop", |r, d| part(r, d, ShapeParts::TOP)),
    field("CreateBody", |r, d| part(r, d, ShapeParts::BODY)),
    field("CreateBottom", |r, d| part(r, d, ShapeParts::BOTTOM)),
];

fn center(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    reader
        .numbers::<3>(F32)
        .map(|xyz| draft.shape.pose.translation = xyz.into())
}

fn part(reader: &mut Reader<'_>, draft: &mut Draft, part: ShapeParts) -> Result<()> {
    reader
        .stream
        .boolean()
        .map(|on| draft.shape.hints.parts.set(part, on))
}

pub(super) fn add_members(reader: &mut Reader<'_>, draft: &mut Draft, shape: Object) -> Result<()> {
    if let Object::Shapes(shapes) = shape {
        reader.import.charge_elements(&draft.place, shapes.len())?;
        draft.shape.members.extend_from_slice(&shapes);
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Hints {
    detail: f64,
    parts: ShapeParts,
}

/// A shape that is no composite.
pub(super) enum Simple {
    Box(Shape),
    Round(Shape),
    Grid(Grid),
}

/// A height field of whole rows, at least two by two.
#[derive(Clone)]
pub(super) struct Grid {
    pub(super) columns: usize,
    pub(super) heights: Array,
    pub(super) skirt: f64,
    spacing: Vector2<f64>,
    pose: Isometry3<f64>,
}

impl Grid {
    fn build(&self) -> Result<Geometry, GeometryError> {
        let heights = (0..self.heights.len()).map(|at| self.heights.point(at).x);
        let field = HeightField::new(self.columns, heights).with_spacing(self.spacing);
        field.with_skirt(self.skirt).with_pose(self.pose).build()
    }
}

pub(super) struct ShapeDraft {
    pose: Isometry3<f64>,
    half_size: Vector3<f64>,
    radius: f64,
    height: f64,
    /// Columns and rows.
    grid: [usize; 2],
    spacing: Vector2<f64>,
    skirt: f64,
    pub(super) heights: Array,
    members: Vec<Rc<Simple>>,
    pub(super) hints: Hints,
}

impl Default for ShapeDraft {
    fn default() -> Self {
        Self {
            pose: Isometry3::identity(),
            half_size: Vector3::repeat(0.5),
            radius: 1.0,
            height: 1.0,
            grid: [0, 0],
            spacing: Vector2::repeat(1.0),
            skirt: 0.0,
            heights: Array::default(),
            members: Vec::new(),
            hints: Hints {
                detail: 1.0,
                parts: ShapeParts::all(),
            },
        }
    }
}

impl ShapeDraft {
    pub(super) fn shapes(
        self,
        class: ShapeClass,
        place: &Place,
        import: &mut Import,
    ) -> Rc<[Rc<Simple>]> {
        let round = |shape: Shape| Simple::Round(shape.with_pose(self.pose));
        let simple = match class {
            ShapeClass::Box => Simple::Box(Shape::cuboid(self.half_size).with_pose(self.pose)),
            ShapeClass::Sphere => round(Shape::sphere(self.radius)),
            ShapeClass::Cone => round(Shape::cone(self.radius, self.height)),
            ShapeClass::Cylinder => round(Shape::cylinder(self.radius, self.height)),
            ShapeClass::Capsule => round(Shape::capsule(self.radius, self.height)),
            ShapeClass::HeightField if self.grid.iter().all(|&count| count > 1) => {
                let Some(grid) = self.grid(place, import) else {
                    return Rc::new([]);
                };
                Simple::Grid(grid)
            }
            ShapeClass::HeightField | ShapeClass::Composite => return self.members.into(),
        };
        [Rc::new(simple)].into()
    }

    fn grid(&self, place: &Place, import: &mut Import) -> Option<Grid> {
        let ([columns, rows], count) = (self.grid, self.heights.len());
        if columns.checked_mul(rows) != Some(count) {
            let message = format!(
                "a height field of {columns} by {rows} has {count} heights, and is skipped"
            );
            import.warn(place.clone(), message);
            return None;
        }
        Some(Grid {
            columns,
            heights: self.heights.clone(),
            skirt: self.skirt,
            spacing: self.spacing,
            pose: self.pose,
        })
    }

    /// All the members of a drawable's shape, as one geometry.
    pub(super) fn geometry(&self, place: &Place, import: &mut Import) -> Result<Geometry> {
        let Hints { detail, parts } = self.hints;
        let mut pieces = Vec::new();
        for member in &self.members {
            let cost = match &**member {
                Simple::Box(_) => BOX_ELEMENTS,
                Simple::Round(_) => (ROUND_TRIANGLES * detail.max(1.0).powi(2)) as usize,
                Simple::Grid(grid) => 8 * grid.heights.len(),
            };
            import.charge_elements(place, cost)?;
            let piece = match &**member {
                Simple::Box(shape) | Simple::Round(shape) => {
                    shape.clone().with_detail(detail).with_parts(parts).build()
                }
                Simple::Grid(grid) => grid.build(),
            };
            match piece {
                Ok(piece) => pieces.push(piece),
                Err(error) => import.warn(place.clone(), format!("a shape is skipped: {error}")),
            }
        }
        match &pieces[..] {
            [whole] => Ok(whole.clone()),
            _ => joined(&pieces).map_err(|error| place.malformed(error)),
        }
    }
}

fn joined(pieces: &[Geometry]) -> Result<Geometry, GeometryError> {
    let (mut indices, mut first) = (Vec::new(), 0);
    for piece in pieces {
        indices.extend(piece.triangles().flatten().map(|index| first + index));
        first += piece.vertices().len() as u32;
    }
    let vertices = pieces
        .iter()
        .flat_map(|piece| (0..piece.vertices().len() as u32).map(move |at| (piece, at)));
    Geometry::builder(pieces.iter().flat_map(Geometry::vertices))
        .with_normals(vertices.clone().filter_map(|(piece, at)| piece.normal(at)))
        .with_uvs(vertices.filter_map(|(piece, at)| piece.uv(at)))
        .with_primitives(PrimitiveMode::Triangles, indices)
        .build()
}
