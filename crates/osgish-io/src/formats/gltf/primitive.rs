//! A mesh's primitives, each of which becomes a drawable.

use osgish_core::internal::Indices;
use osgish_core::{Geode, Geometry, Node, NodeId, PrimitiveMode};

use super::document::{Primitive, Shape, item};
use super::material::Mapping;
use super::{Reader, color};
use crate::Place;
use crate::error::{Result, quoted};
use crate::import::mesh::{Array, Mesh, Primitives};

/// By their number in the file.
const MODES: [PrimitiveMode; 7] = [
    PrimitiveMode::Points,
    PrimitiveMode::Lines,
    PrimitiveMode::LineLoop,
    PrimitiveMode::LineStrip,
    PrimitiveMode::Triangles,
    PrimitiveMode::TriangleStrip,
    PrimitiveMode::TriangleFan,
];

/// What an accessor is read as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Vectors,
    Uvs(Mapping),
    Colors,
}

impl Reader<'_> {
    pub(super) fn geode(&mut self, index: usize) -> Result<NodeId> {
        if let Some(&geode) = self.made.geodes.get(&index) {
            return Ok(geode);
        }
        let (mesh, place) = item(&self.document.meshes, "meshes", index)?;
        let geode = Node::new(Geode::new()).with_name(&mesh.name);
        let geode = self.import.scene.insert(geode);
        for primitive in &mesh.primitives {
            let (material, mapping) = self.material(primitive.material)?;
            let mut drawable = Node::new(self.geometry(primitive, mapping, &place)?);
            if let Some(material) = material {
                drawable = drawable.with_material(material);
            }
            let added = self.import.scene.add(geode, drawable);
            added.expect("a geode holds drawables");
        }
        self.made.geodes.insert(index, geode);
        Ok(geode)
    }

    fn geometry(
        &mut self,
        primitive: &Primitive,
        mapping: Mapping,
        place: &Place,
    ) -> Result<Geometry> {
        let uv_name = format!("TEXCOORD_{}", mapping.set);
        let wanted = [
            ("POSITION", Role::Vectors),
            ("NORMAL", Role::Vectors),
            (&uv_name, Role::Uvs(mapping)),
            ("COLOR_0", Role::Colors),
        ];
        self.warn_of_the_rest(primitive, &wanted.map(|(name, _)| name), place);
        let draco = primitive.extensions.draco.as_ref();
        let draco = draco.map(|draco| self.unpack_draco(draco)).transpose()?;
        let [vertices, normals, uvs, colors] = wanted.map(|(name, role)| {
            let &accessor = primitive.attributes.get(name)?;
            Some(match &draco {
                Some(draco) if draco.holds(name) => self.draco_array(draco, name, accessor, role),
                _ => self.array(accessor, role),
            })
        });
        let Some(vertices) = vertices.transpose()? else {
            let message = "a primitive with no positions is left empty";
            self.import.warn(place.clone(), message);
            return Mesh::default().build(place, self.import);
        };
        let (mode, indices) = match draco {
            Some(draco) => (PrimitiveMode::Triangles, draco.corners().into()),
            None => (
                mode(primitive, place)?,
                self.indices(primitive.indices, vertices.len())?,
            ),
        };
        self.import.charge_elements(place, indices.count())?;
        let mesh = Mesh {
            vertices,
            normals: normals.transpose()?,
            uvs: uvs.transpose()?,
            colors: colors.transpose()?,
            primitives: Primitives::from_indices(mode, indices),
        };
        mesh.build(place, self.import)
    }

    fn warn_of_the_rest(&mut self, primitive: &Primitive, read: &[&str], place: &Place) {
        let names = primitive.attributes.keys();
        for name in names.filter(|name| !read.contains(&name.as_str())) {
            let message = format!("the attribute {} is skipped", quoted(name));
            self.import.warn(place.clone(), message);
        }
        if primitive.targets.is_some() {
            self.import.warn(place.clone(), "morph targets are skipped");
        }
    }

    fn array(&mut self, accessor: usize, role: Role) -> Result<Array> {
        if !self.made.arrays.contains_key(&(accessor, role)) {
            let (width, numbers) = self.reals(accessor, role.shapes())?;
            let array = role.array(width, numbers);
            self.made.arrays.insert((accessor, role), array);
        }
        Ok(self.made.arrays[&(accessor, role)].clone())
    }

    fn indices(&mut self, accessor: Option<usize>, vertex_count: usize) -> Result<Indices> {
        let Some(accessor) = accessor else {
            return Ok(Vec::from_iter((0..vertex_count).map(|at| at as u32)).into());
        };
        if !self.made.indices.contains_key(&accessor) {
            let indices = self.integers(accessor)?;
            self.made.indices.insert(accessor, indices.into());
        }
        Ok(self.made.indices[&accessor].clone())
    }
}

fn mode(primitive: &Primitive, place: &Place) -> Result<PrimitiveMode> {
    let known = |mode| MODES.get(mode).copied();
    let mode = primitive.mode.map_or(Some(PrimitiveMode::Triangles), known);
    mode.ok_or_else(|| place.malformed("a primitive's mode is not one of 0 to 6"))
}

impl Role {
    pub(super) fn shapes(self) -> &'static [Shape] {
        match self {
            Self::Vectors => &[Shape::Vec3],
            Self::Uvs(_) => &[Shape::Vec2],
            Self::Colors => &[Shape::Vec4, Shape::Vec3],
        }
    }

    /// Brings the file's numbers to our conventions.
    pub(super) fn array(self, width: usize, mut numbers: Vec<f32>) -> Array {
        match self {
            Self::Vectors => Array::from_f32(width, numbers),
            Self::Uvs(mapping) => {
                let (uvs, _) = numbers.as_chunks_mut();
                uvs.iter_mut().for_each(|uv| *uv = mapping.apply(*uv));
                Array::from_f32(width, numbers)
            }
            Self::Colors => {
                let colors = numbers.chunks(width).map(|color| {
                    let linear = [0, 1, 2, 3].map(|at| color.get(at).map_or(1.0, |&x| x.into()));
                    color::to_display(linear).map(|x| x as f32)
                });
                Array::from_f32(4, Vec::from_iter(colors).into_flattened())
            }
        }
    }
}
