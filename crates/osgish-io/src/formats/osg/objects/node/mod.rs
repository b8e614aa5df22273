//! Builds scene nodes from OSG's node classes.
//!
//! [`NodeBuilder`] holds the fields that every node has. The fields of each kind of node are in
//! that kind's own builder, in its own file.

pub(crate) mod billboard;
pub(crate) mod camera;
pub(crate) mod coordinate_system;
pub(crate) mod lod;
pub(crate) mod sequence;
pub(crate) mod switch;
pub(crate) mod transform;

use std::mem;
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::internal::State;
use osgish_core::{
    Geode, Group, Material, Metadata, Node, NodeId, NodeKind, NodeMask, Scene, UserBound,
};

use super::GraphBuilder;
use super::animation::Chain;
use super::animation::managers::Host;
use super::state::StateSet;
use crate::Place;
use crate::error::Result;
use transform::TransformClass;

/// An OSG node class, or a set of classes that are all built in the same way. Drawables have no
/// variant here, because they are built in [`drawable`](super::drawable) and
/// [`shape`](super::shape).
#[derive(Clone, Copy)]
pub(crate) enum NodeClass {
    Group,
    /// A group that only changes how its children are drawn, such as the `osgFX` classes.
    Effect,
    LightSource,
    Transform(TransformClass),
    Camera,
    Switch,
    MultiSwitch,
    Sequence,
    Lod,
    PagedLod,
    Proxy,
    CoordinateSystem,
    Terrain,
    TerrainTile,
    Geode,
    Billboard,
}

impl NodeClass {
    fn host(self) -> Host {
        use TransformClass::{Bone, Matrix, Skeleton};
        match self {
            Self::Transform(Matrix | Skeleton | Bone) => Host::MatrixTransform,
            Self::Geode | Self::Billboard => Host::Geode,
            _ => Host::Other,
        }
    }
}

/// User data that marks a transform whose `DataVariance` is `DYNAMIC`, which says that an
/// application moves it. Like any user data, the mark keeps the optimiser from removing the node.
#[derive(Clone)]
pub(crate) struct DynamicTransform;

/// The fields of a node of any class. Each class uses only some of the nested builders.
#[derive(Default)]
pub(crate) struct NodeBuilder {
    pub(crate) name: String,
    pub(crate) is_dynamic: bool,
    pub(crate) mask: NodeMask,
    pub(crate) initial_bound: Option<UserBound>,
    pub(crate) metadata: Metadata,
    pub(crate) callbacks: Chain,
    pub(crate) state_set: Option<Rc<StateSet>>,
    /// A drawable's overall colour, taken from its colour array. It is white if the array has
    /// separate colours for different parts of the drawable.
    pub(crate) array_color: Option<[f64; 4]>,
    pub(crate) children: ChildList,
    pub(crate) transform: transform::TransformBuilder,
    pub(crate) camera: camera::CameraBuilder,
    pub(crate) switch: switch::SwitchBuilder,
    pub(crate) sequence: sequence::SequenceBuilder,
    pub(crate) lod: lod::LodBuilder,
    pub(crate) billboard: billboard::BillboardBuilder,
    pub(crate) coordinate_system: coordinate_system::CoordinateSystemBuilder,
}

impl NodeBuilder {
    /// Adds the node to the scene, and links its children to it.
    pub(crate) fn finish(
        mut self,
        class: NodeClass,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<NodeId> {
        let kind = self.build_kind(class, place, graph)?;
        graph.import.warn_if_singular(place, &kind);

        let children = mem::take(&mut self.children.0);
        let callbacks = mem::take(&mut self.callbacks);
        let inverse_bind = self.transform.inverse_bind.unwrap_or(Matrix4::identity());
        let node = self.insert(kind, place, graph)?;

        let motion = &mut graph.motion;
        let host = class.host();
        motion
            .callbacks
            .add(node, host, callbacks, place, graph.import)?;
        if let NodeClass::Transform(TransformClass::Skeleton) = class {
            motion.rigs.skeletons.insert(node);
        } else if let NodeClass::Transform(TransformClass::Bone) = class {
            motion.rigs.bones.insert(node, inverse_bind);
        }

        for child in children.into_iter().flatten() {
            graph
                .import
                .scene
                .link(node, child)
                .expect("a new node cannot form a cycle, and a geode's children are all drawables");
        }
        Ok(node)
    }

    /// Builds the node's kind. Some classes also change the children or the initial bound.
    fn build_kind(
        &mut self,
        class: NodeClass,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<NodeKind> {
        let import = &mut *graph.import;
        let children = &mut self.children;
        Ok(match class {
            NodeClass::Group => Group::new().into(),
            NodeClass::Effect | NodeClass::LightSource => {
                import.warn(
                    place.clone(),
                    "a light or an effect is read as a plain group",
                );
                Group::new().into()
            }
            NodeClass::Transform(class) => self.transform.build(class).into(),
            NodeClass::Camera => self.camera.build(self.transform.reference_frame).into(),
            NodeClass::Switch => self.switch.build(children).into(),
            NodeClass::MultiSwitch => self.switch.build_multi_switch(children).into(),
            NodeClass::Sequence => self.sequence.build(children).into(),
            NodeClass::Lod => self.lod.build(children).into(),
            NodeClass::PagedLod => self.lod.build_paged(children, place, import)?.into(),
            NodeClass::Proxy => {
                self.initial_bound = self.lod.proxy_bound(self.initial_bound);
                self.lod.build_proxy(children, place, import)?.into()
            }
            NodeClass::CoordinateSystem | NodeClass::Terrain => {
                self.coordinate_system.build().into()
            }
            NodeClass::TerrainTile => {
                // OSG traverses only the mesh that it generates for a tile, so the children are
                // neither drawn nor hit.
                if !children.0.is_empty() {
                    let message = "the children of a terrain tile are skipped, as in OSG";
                    import.warn(place.clone(), message);
                    graph
                        .possible_orphans
                        .extend(children.0.drain(..).flatten());
                }
                Group::new().into()
            }
            // Since OSG 3.4, `Geode` is a subclass of `Group` and can hold any node.
            NodeClass::Geode | NodeClass::Billboard if !children.are_drawables(&import.scene) => {
                let message = "a geode with children that are not drawables is read as a group";
                import.warn(place.clone(), message);
                Group::new().into()
            }
            NodeClass::Geode => Geode::new().into(),
            NodeClass::Billboard => self.billboard.build(children).into(),
        })
    }

    /// Adds the node to the scene, without its children.
    pub(super) fn insert(
        self,
        kind: impl Into<NodeKind>,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<NodeId> {
        let own_state = self.state_set.as_ref().map(|set| set.state.clone());
        let state = State {
            array_color: self.array_color,
            ..own_state.unwrap_or_default()
        };

        let kind = kind.into();
        let is_dynamic_transform = self.is_dynamic && matches!(kind, NodeKind::Transform(_));
        let mut node = Node::new(kind)
            .with_name(self.name)
            .with_mask(self.mask)
            .with_metadata(self.metadata);
        if state != State::default() {
            node = node.with_material(Material::from_state(state));
        }
        if is_dynamic_transform {
            node = node.with_data(DynamicTransform);
        }
        if let Some(bound) = self.initial_bound {
            node = node.with_user_bound(bound);
        }

        let id = graph.import.scene.insert(node);
        if let Some(set) = self.state_set {
            graph.texture_units.add_state_set(id, set, place);
        }
        let callbacks = &mut graph.motion.callbacks;
        callbacks.add(id, Host::Other, self.callbacks, place, graph.import)?;
        Ok(id)
    }
}

/// A node's children in file order, with `None` for each child that was skipped.
#[derive(Default)]
pub(crate) struct ChildList(Vec<Option<NodeId>>);

impl ChildList {
    pub(crate) fn push(&mut self, child: NodeId) {
        self.0.push(Some(child));
    }

    /// Records a child that was skipped, so that later children keep their indices.
    pub(crate) fn push_skipped(&mut self) {
        self.0.push(None);
    }

    /// Returns the number of children, including the skipped ones.
    fn len(&self) -> usize {
        self.0.len()
    }

    fn are_drawables(&self, scene: &Scene) -> bool {
        self.0.iter().flatten().all(|&child| {
            scene
                .node(child)
                .is_ok_and(|child| child.drawable().is_some())
        })
    }

    /// Takes a list with one value per child, such as a LOD's ranges, and drops the values of the
    /// skipped children. The remaining values then line up with the remaining children.
    fn without_skipped<T: Clone>(&self, values: &[T]) -> impl Iterator<Item = T> {
        (0..values.len())
            .filter(|&index| self.0.get(index) != Some(&None))
            .map(|index| values[index].clone())
    }
}
