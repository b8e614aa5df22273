//! Reads the vertex attributes and indices of a mesh's primitives.

use std::collections::HashSet;

use osgish_core::internal::Indices;
use osgish_core::{Drawable, PrimitiveMode};

use super::document::{AccessorType, Primitive};
use super::draco::DracoMesh;
use super::material::UvMapping;
use super::mesh::MeshPart;
use super::skin::Influences;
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
    /// A set of a skin's joints or weights.
    Influence,
}

/// The vertices of a primitive that its geometry has kept.
pub(super) struct KeptVertices {
    /// The number of vertices in the file.
    stored_count: usize,
    /// The index in the file of each kept vertex, or `None` if all are kept.
    subset: Option<Vec<u32>>,
}

impl Reader<'_> {
    /// Reads a primitive, apart from its morph targets.
    pub(super) fn read_primitive(
        &mut self,
        primitive: &Primitive,
        place: &Place,
    ) -> Result<MeshPart> {
        let (material, uv_mapping) = self.read_material(primitive.material)?;
        let uv_name = format!("TEXCOORD_{}", uv_mapping.uv_set);
        let used_attributes = [
            ("POSITION", AttributeKind::Vector),
            ("NORMAL", AttributeKind::Vector),
            (&uv_name, AttributeKind::Uv(uv_mapping)),
            ("COLOR_0", AttributeKind::Color),
        ];
        let has_attribute = |name: &String| primitive.attributes.contains_key(name);
        let set_names: Vec<[String; 2]> = (0..)
            .map(|set| [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")])
            .take_while(|names| names.iter().all(has_attribute))
            .collect();
        let used_names = set_names.iter().flatten().map(String::as_str);
        let used_names = used_names.chain(used_attributes.map(|(name, _)| name));
        self.warn_of_skipped_attributes(primitive, &used_names.collect(), place);

        // Read the attributes.
        let draco = match &primitive.extensions.draco {
            Some(extension) => Some(self.decode_draco(extension)?),
            None => None,
        };
        let [positions, normals, uvs, colors] = used_attributes.map(|(name, kind)| {
            let &accessor = primitive.attributes.get(name)?;
            Some(self.read_named_attribute(draco.as_ref(), name, accessor, kind))
        });
        let sets = set_names.iter().map(|[joints, weights]| {
            let mut read = |name: &str| {
                let accessor = primitive.attributes[name];
                self.read_named_attribute(draco.as_ref(), name, accessor, AttributeKind::Influence)
            };
            Ok((read(joints)?, read(weights)?))
        });
        let sets = sets.collect::<Result<Vec<_>>>();
        let sets = self.skip_if_damaged("a primitive's skin", sets)?;

        let mut mesh = Mesh::default();
        if let Some(positions) = positions.transpose()? {
            let (mode, indices) = match draco {
                Some(draco) => (PrimitiveMode::Triangles, draco.triangle_indices().into()),
                None => (
                    primitive_mode(primitive, place)?,
                    self.read_indices(primitive.indices, positions.len())?,
                ),
            };
            self.import.charge_elements(place, indices.count())?;
            mesh = Mesh {
                vertices: positions,
                normals: normals.transpose()?,
                uvs: uvs.transpose()?,
                colors: colors.transpose()?,
                primitives: Primitives::from_indices(mode, indices),
            };
        } else {
            let message = "a primitive with no positions is left empty";
            self.import.warn(place.clone(), message);
        }

        let stored_count = mesh.vertices.len();
        let (geometry, subset) = mesh.build_with_subset(place, self.import)?;
        Ok(MeshPart {
            drawable: Drawable::new(geometry),
            material,
            influences: Influences {
                sets: sets.unwrap_or_default(),
                vertices: KeptVertices {
                    stored_count,
                    subset,
                },
            },
        })
    }

    fn warn_of_skipped_attributes(
        &mut self,
        primitive: &Primitive,
        used_names: &HashSet<&str>,
        place: &Place,
    ) {
        for name in primitive.attributes.keys() {
            if !used_names.contains(name.as_str()) {
                let message = format!("the attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }
    }

    /// Reads an attribute from a primitive's Draco data, or else from its accessor. Even in a
    /// compressed primitive, some attributes may be uncompressed.
    fn read_named_attribute(
        &mut self,
        draco: Option<&DracoMesh<'_>>,
        name: &str,
        accessor: usize,
        kind: AttributeKind,
    ) -> Result<Array> {
        match draco.filter(|draco| draco.has_attribute(name)) {
            Some(draco) => self.read_draco_attribute(draco, name, accessor, kind),
            None => self.read_attribute(accessor, kind),
        }
    }

    /// Reads an accessor as a vertex attribute. Each accessor is converted only once.
    pub(super) fn read_attribute(&mut self, accessor: usize, kind: AttributeKind) -> Result<Array> {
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

impl KeptVertices {
    /// Returns the number of kept vertices.
    pub(super) fn len(&self) -> usize {
        self.subset.as_ref().map_or(self.stored_count, Vec::len)
    }

    /// Returns the index in the file of each kept vertex.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|index| match &self.subset {
            Some(subset) => subset[index] as usize,
            None => index,
        })
    }

    /// Checks that an attribute has an element for each vertex in the file.
    pub(super) fn check_count(&self, array: &Array, content: &str, place: &Place) -> Result<()> {
        let found = array.len();
        let expected = self.stored_count;
        if found == expected {
            return Ok(());
        }
        Err(place.malformed(format!(
            "it has {content} for {found} vertices, but positions for {expected}"
        )))
    }
}

impl AttributeKind {
    /// Returns the accessor types that an attribute of this kind may have.
    pub(super) fn accessor_types(self) -> &'static [AccessorType] {
        match self {
            Self::Vector => &[AccessorType::Vec3],
            Self::Uv(_) => &[AccessorType::Vec2],
            Self::Color => &[AccessorType::Vec4, AccessorType::Vec3],
            Self::Influence => &[AccessorType::Vec4],
        }
    }

    /// Converts an attribute's values to osgish's conventions: UVs are transformed by their
    /// [`UvMapping`], and colours become sRGB with alpha.
    pub(super) fn convert(self, component_count: usize, mut values: Vec<f32>) -> Array {
        match self {
            Self::Vector | Self::Influence => Array::from_f32(component_count, values),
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
