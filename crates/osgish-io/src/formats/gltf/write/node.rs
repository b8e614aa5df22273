//! Writes one node, as several nested glTF nodes if one cannot hold its transform.

use std::io;
use std::rc::Rc;

use nalgebra::{Matrix4, UnitQuaternion};
use osgish_core::internal::InverseAffine;
use serde::Serialize;

use super::Writer;
use super::extras::Extras;
use super::mesh::Deformation;
use super::shear::factor_shear;
use super::trs::{TrsChain, TrsNode};

/// A node that has not been written yet. Its transform is `matrix` followed by `chain`.
#[derive(Default)]
pub(super) struct GltfNode {
    pub(super) name: Option<String>,
    pub(super) extras: Option<Rc<Extras>>,
    /// A fixed matrix, or `None` for the identity.
    pub(super) matrix: Option<Matrix4<f64>>,
    /// An animated transform.
    pub(super) chain: Option<TrsChain>,
    /// The index of the mesh, and the way in which the node deforms it.
    pub(super) mesh: Option<(usize, Deformation)>,
    pub(super) children: Vec<usize>,
}

/// The indices of the nested glTF nodes that stand for one node.
pub(super) struct WrittenNode {
    /// The node that has the name and the extras.
    pub(super) outer: usize,
    /// The node that has the mesh and the children.
    pub(super) inner: usize,
}

/// An item of the document's `nodes` array, without its `extras`.
#[derive(Default, Serialize)]
struct NodeJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<[f64; 16]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
}

impl GltfNode {
    pub(super) fn set_matrix(&mut self, matrix: Matrix4<f64>) {
        self.matrix = Some(matrix).filter(|matrix| *matrix != Matrix4::identity());
    }

    /// Returns whether the node has no transform and no mesh.
    pub(super) fn is_group(&self) -> bool {
        self.matrix.is_none() && self.chain.is_none() && self.mesh.is_none()
    }

    /// Returns whether the node has no properties other than its children.
    pub(super) fn is_plain_group(&self) -> bool {
        self.name.is_none() && self.extras.is_none() && self.is_group()
    }
}

impl Writer<'_> {
    /// Adds a node whose children have been written, and notes the drivers of its properties.
    pub(super) fn add_node(&mut self, node: GltfNode) -> io::Result<WrittenNode> {
        // List the nested nodes, with the outermost first.
        let mut levels = Vec::new();
        let mut trs_nodes = Vec::new();
        match node.matrix {
            None => {}
            // glTF forbids a singular matrix, but allows a scale of 0.
            Some(matrix) if InverseAffine::new(&matrix).is_none() => {
                let mut chain = TrsChain::default();
                chain.push_matrix(&matrix);
                trs_nodes = chain.nodes;
            }
            Some(matrix) => {
                let factors = factor_shear(&matrix).map_or(vec![matrix], |(a, b)| vec![a, b]);
                levels.extend(
                    factors
                        .iter()
                        .map(|own| (NodeJson::from_matrix(own), vec![])),
                );
            }
        }
        trs_nodes.extend(node.chain.into_iter().flat_map(|chain| chain.nodes));
        for trs in trs_nodes {
            levels.push((NodeJson::from_trs(&trs), trs.drivers));
        }
        if levels.is_empty() {
            levels.push(Default::default());
        }

        levels[0].0.name = node.name;
        let (inner, drivers) = levels.last_mut().expect("there is at least one level");
        if let Some((mesh, deformation)) = node.mesh {
            inner.mesh = Some(mesh);
            inner.skin = deformation.skin;
            if let Some(morph) = deformation.morph {
                drivers.extend_from_slice(&morph.drivers);
            }
        }

        // Write them from the inside out.
        let mut children = node.children;
        let mut inner = None;
        for (level, (mut json, drivers)) in levels.into_iter().enumerate().rev() {
            json.children = children;
            let extras = node.extras.as_deref().filter(|_| level == 0);
            self.extras.charge(extras)?;
            let index = self.output.push_with_extras("nodes", &json, extras)?;
            self.motion.budget.charge(drivers.len())?;
            self.bindings
                .extend(drivers.into_iter().map(|driver| (index, driver)));
            inner.get_or_insert(index);
            children = vec![index];
        }
        Ok(WrittenNode {
            outer: children[0],
            inner: inner.unwrap_or(children[0]),
        })
    }
}

impl NodeJson {
    fn from_matrix(matrix: &Matrix4<f64>) -> Self {
        Self {
            matrix: Some(std::array::from_fn(|index| matrix[index])),
            ..Self::default()
        }
    }

    /// A transform that is not finite, or whose quaternion is 0, hides everything below it. glTF
    /// forbids both, but a scale of 0 has the same effect.
    fn from_trs(trs: &TrsNode) -> Self {
        let json = Self {
            translation: trs.translation.map(Into::into),
            rotation: trs.rotation.map(|rotation| rotation.coords.into()),
            scale: trs.scale.map(Into::into),
            ..Self::default()
        };
        let mut numbers = json.translation.iter().chain(&json.scale).flatten();
        let is_rotation = |quaternion: UnitQuaternion<f64>| quaternion.coords.norm().is_normal();
        if numbers.all(|number| number.is_finite()) && trs.rotation.is_none_or(is_rotation) {
            return json;
        }
        Self {
            scale: Some([0.0; 3]),
            ..Self::default()
        }
    }
}
