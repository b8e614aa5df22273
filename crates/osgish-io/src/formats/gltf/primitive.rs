//! Reads meshes. A mesh becomes a geode, and each of its primitives becomes a drawable.

use osgish_core::internal::Indices;
use osgish_core::{Geode, Geometry, Node, NodeId, PrimitiveMode};

use super::document::{AccessorType, Primitive, get_item};
use super::material::UvMapping;
use super::{Reader, color};
use crate::Place;
use crate::error::{Result, quoted};
use crate::import::mesh::{Array, Mesh, Primitives};

/// The primitive modes, indexed by glTF's `mode` code.
const PRIMITIVE_MODES: [PrimitiveMode; 7] = [
    PrimitiveMode::Points,
    PrimitiveMode::Lines,
    PrimitiveMode::LineLoop,
    PrimitiveMode::LineStrip,
    PrimitiveMode::Triangles,
    PrimitiveMode::TriangleStrip,
    PrimitiveMode::TriangleFan,
];

/// The kind of a vertex attribute, which decides its allowed types and how it is converted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum AttributeKind {
    /// A position or a normal.
    Vector,
    Uv(UvMapping),
    Color,
}

impl Reader<'_> {
    /// Returns the geode for a mesh. The first call for a mesh creates the geode, without a parent.
    pub(super) fn read_mesh(&mut self, index: usize) -> Result<NodeId> {
        if let Some(&geode) = self.cache.geodes.get(&index) {
            return Ok(geode);
        }
        let (mesh, place) = get_item(&self.document.meshes, "meshes", index)?;
        let geode = Node::new(Geode::new()).with_name(&mesh.name);
        let geode = self.import.scene.insert(geode);
        for primitive in &mesh.primitives {
            let (material, uv_mapping) = self.read_material(primitive.material)?;
            let mut drawable = Node::new(self.read_primitive(primitive, uv_mapping, &place)?);
            if let Some(material) = material {
                drawable = drawable.with_material(material);
            }
            self.import
                .scene
                .add(geode, drawable)
                .expect("a geode can hold a drawable");
        }
        self.cache.geodes.insert(index, geode);
        Ok(geode)
    }

    fn read_primitive(
        &mut self,
        primitive: &Primitive,
        uv_mapping: UvMapping,
        place: &Place,
    ) -> Result<Geometry> {
        let uv_name = format!("TEXCOORD_{}", uv_mapping.uv_set);
        let used_attributes = [
            ("POSITION", AttributeKind::Vector),
            ("NORMAL", AttributeKind::Vector),
            (&uv_name, AttributeKind::Uv(uv_mapping)),
            ("COLOR_0", AttributeKind::Color),
        ];
        self.warn_of_skipped_data(primitive, &used_attributes.map(|(name, _)| name), place);

        // Read the attributes. Even in a Draco-compressed primitive, some may be uncompressed.
        let draco = match &primitive.extensions.draco {
            Some(extension) => Some(self.decode_draco(extension)?),
            None => None,
        };
        let [positions, normals, uvs, colors] = used_attributes.map(|(name, kind)| {
            let &accessor = primitive.attributes.get(name)?;
            Some(match &draco {
                Some(draco) if draco.has_attribute(name) => {
                    self.read_draco_attribute(draco, name, accessor, kind)
                }
                _ => self.read_attribute(accessor, kind),
            })
        });
        let Some(positions) = positions.transpose()? else {
            let message = "a primitive with no positions is left empty";
            self.import.warn(place.clone(), message);
            return Mesh::default().build(place, self.import);
        };

        // Read the indices.
        let (mode, indices) = match draco {
            Some(draco) => (PrimitiveMode::Triangles, draco.triangle_indices().into()),
            None => (
                primitive_mode(primitive, place)?,
                self.read_indices(primitive.indices, positions.len())?,
            ),
        };
        self.import.charge_elements(place, indices.count())?;

        let mesh = Mesh {
            vertices: positions,
            normals: normals.transpose()?,
            uvs: uvs.transpose()?,
            colors: colors.transpose()?,
            primitives: Primitives::from_indices(mode, indices),
        };
        mesh.build(place, self.import)
    }

    /// Warns about morph targets, and about each attribute that is not in `used_names`.
    fn warn_of_skipped_data(&mut self, primitive: &Primitive, used_names: &[&str], place: &Place) {
        for name in primitive.attributes.keys() {
            if !used_names.contains(&name.as_str()) {
                let message = format!("the attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }
        if primitive.targets.is_some() {
            self.import.warn(place.clone(), "morph targets are skipped");
        }
    }

    fn read_attribute(&mut self, accessor: usize, kind: AttributeKind) -> Result<Array> {
        let key = (accessor, kind);
        if !self.cache.attributes.contains_key(&key) {
            let (component_count, values) = self.read_floats(accessor, kind.accessor_types())?;
            self.cache
                .attributes
                .insert(key, kind.convert(component_count, values));
        }
        Ok(self.cache.attributes[&key].clone())
    }

    /// Reads a primitive's indices. A primitive with no index accessor uses its vertices in order.
    fn read_indices(&mut self, accessor: Option<usize>, vertex_count: usize) -> Result<Indices> {
        let Some(accessor) = accessor else {
            let indices: Vec<u32> = (0..vertex_count).map(|index| index as u32).collect();
            return Ok(indices.into());
        };
        if !self.cache.indices.contains_key(&accessor) {
            let indices = self.read_integers(accessor)?;
            self.cache.indices.insert(accessor, indices.into());
        }
        Ok(self.cache.indices[&accessor].clone())
    }
}

fn primitive_mode(primitive: &Primitive, place: &Place) -> Result<PrimitiveMode> {
    let Some(code) = primitive.mode else {
        return Ok(PrimitiveMode::Triangles);
    };
    PRIMITIVE_MODES
        .get(code)
        .copied()
        .ok_or_else(|| place.malformed("a primitive's mode is not one of 0 to 6"))
}

impl AttributeKind {
    /// Returns the accessor types that an attribute of this kind may have.
    pub(super) fn accessor_types(self) -> &'static [AccessorType] {
        match self {
            Self::Vector => &[AccessorType::Vec3],
            Self::Uv(_) => &[AccessorType::Vec2],
            Self::Color => &[AccessorType::Vec4, AccessorType::Vec3],
        }
    }

    /// Converts an attribute's values to osgish's conventions: UVs are transformed by their
    /// [`UvMapping`], and colours become sRGB with alpha.
    pub(super) fn convert(self, component_count: usize, mut values: Vec<f32>) -> Array {
        match self {
            Self::Vector => Array::from_f32(component_count, values),
            Self::Uv(mapping) => {
                let (uvs, _) = values.as_chunks_mut();
                for uv in uvs {
                    *uv = mapping.apply(*uv);
                }
                Array::from_f32(component_count, values)
            }
            Self::Color => {
                let colors: Vec<[f32; 4]> = values
                    .chunks(component_count)
                    .map(to_srgb_with_alpha)
                    .collect();
                Array::from_f32(4, colors.into_flattened())
            }
        }
    }
}

/// Converts a linear RGB or RGBA colour to sRGB. A missing alpha is 1.
fn to_srgb_with_alpha(linear: &[f32]) -> [f32; 4] {
    let rgba = [0, 1, 2, 3].map(|channel| linear.get(channel).map_or(1.0, |&value| value.into()));
    color::linear_to_srgb(rgba).map(|value| value as f32)
}
