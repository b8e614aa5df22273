//! The fields that all nodes have, and the nodes that drafts become.

pub(super) mod billboard;
pub(super) mod camera;
pub(super) mod coordinate_system;
pub(super) mod lod;
pub(super) mod switch;
pub(super) mod transform;

use std::mem;
use std::rc::Rc;

use osgish_core::internal::State;
use osgish_core::{
    BoundingBox, BoundingSphere, Geode, Group, Material, Node, NodeId, NodeKind, NodeMask, Scene,
    UserBound,
};

use super::class::NodeClass;
use super::draft::{Draft, Object};
use super::field::{FLAG, Field, Part, REFERENCE, ReadField, STRINGS, SYMBOL, field, optional};
use super::passed::USER_DATA_SKIPPED;
use super::reader::Reader;
use super::state::StateSet;
use super::stream::Bracket::{self, Block};
use super::stream::Scalar::F64;
use crate::Place;
use crate::error::Result;

pub(super) const NODE: Part = &[
    // In text, only the first word tells a drawable's field of this name from the node's.
    optional("InitialBound", |r, d| {
        r.within(Block, |r| {
            if r.stream.peek()? == b"Minimum" {
                initial_box(r, d)
            } else {
                initial_sphere(r, d)
            }
        })
    }),
    field("ComputeBoundingSphereCallback", REFERENCE),
    field("UpdateCallback EventCallback CullCallback", REFERENCE),
    field("CullingActive", FLAG),
    field("NodeMask", NODE_MASK),
    optional("Descriptions", |r, d| {
        STRINGS(r, d).map(|()| r.warn(USER_DATA_SKIPPED))
    })
    .until(76),
    STATE_SET,
];

pub(super) const STATE_SET: Field = field("StateSet", |r, d| {
    if let Object::State(set) = r.reference()? {
        d.node.state_set = Some(set);
    }
    Ok(())
});

pub(super) const NODE_MASK: ReadField = |r, d| {
    // People write all bits so.
    let bits = if r.accept("-1")? {
        u32::MAX
    } else {
        r.unsigned()?
    };
    d.node.mask = bits.into();
    Ok(())
};

pub(super) const GROUP: Part = &[optional("Children", |r, d| children(r, d, Block))];

pub(super) const GEODE: Part = &[optional("Drawables", |r, d| children(r, d, Block))];

pub(super) const LIGHT_SOURCE: Part = &[field("Light", REFERENCE), field("ReferenceFrame", SYMBOL)];

fn initial_sphere(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let center = reader.named("Center", F64)?.into();
    let [radius] = reader.named("Radius", F64)?;
    draft.node.bound = Some(UserBound::AtLeast(BoundingSphere { center, radius }));
    Ok(())
}

pub(super) fn initial_box(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let min = reader.named("Minimum", F64)?.into();
    let max = reader.named("Maximum", F64)?.into();
    draft.node.bound = Some(UserBound::AtLeastBox(BoundingBox { min, max }));
    Ok(())
}

fn children(reader: &mut Reader<'_>, draft: &mut Draft, bracket: Bracket) -> Result<()> {
    let children = reader.list(bracket, |reader| match reader.object()? {
        Object::Node(child) => Ok(Some(child)),
        Object::Nothing => Ok(None),
        _ => {
            reader.warn("a child that is not a node is skipped");
            Ok(None)
        }
    });
    children.map(|children| draft.node.children.0.extend(children))
}

#[derive(Default)]
pub(super) struct NodeDraft {
    pub(super) name: String,
    mask: NodeMask,
    pub(super) bound: Option<UserBound>,
    pub(super) state_set: Option<Rc<StateSet>>,
    /// The single colour of a drawable, or white if it has several.
    pub(super) array_color: Option<[f64; 4]>,
    children: Children,
    transform: transform::TransformDraft,
    pub(super) camera: camera::CameraDraft,
    switch: switch::SwitchDraft,
    lod: lod::LodDraft,
    billboard: billboard::BillboardDraft,
    pub(super) coordinate_system: coordinate_system::CoordinateSystemDraft,
}

/// `None` for a child that was skipped.
#[derive(Default)]
struct Children(Vec<Option<NodeId>>);

impl Children {
    fn are_drawables(&self, scene: &Scene) -> bool {
        let mut children = self.0.iter().flatten();
        children.all(|&child| {
            scene
                .node(child)
                .is_ok_and(|child| child.geometry().is_some())
        })
    }

    /// A skipped child's flag, range or position must not pass to the next child.
    fn kept<T: Clone>(&self, settings: &[T]) -> impl Iterator<Item = T> {
        let is_kept = |index: &usize| self.0.get(*index) != Some(&None);
        (0..settings.len())
            .filter(is_kept)
            .map(|index| settings[index].clone())
    }
}

impl NodeDraft {
    pub(super) fn add_child(&mut self, child: Option<NodeId>) {
        self.children.0.push(child);
    }

    pub(super) fn finish(
        mut self,
        mut class: NodeClass,
        place: &Place,
        reader: &mut Reader<'_>,
    ) -> Result<NodeId> {
        let import = &mut *reader.import;
        match class {
            NodeClass::Effect | NodeClass::LightSource => {
                import.warn(
                    place.clone(),
                    "a light or an effect is read as a plain group",
                );
            }
            NodeClass::PagedLod | NodeClass::Proxy => {
                self.lod
                    .add_externals(class, &mut self.children, place, import)?;
            }
            // A tile's technique stands in for its children, so OSG neither draws nor hits them.
            NodeClass::TerrainTile if !self.children.0.is_empty() => {
                import.warn(
                    place.clone(),
                    "the children of a terrain tile are skipped, as in OSG",
                );
                reader.unused.extend(self.children.0.drain(..).flatten());
            }
            // Since OSG 3.4 a geode is a group, and a program can put any node in one.
            NodeClass::Geode | NodeClass::Billboard
                if !self.children.are_drawables(&import.scene) =>
            {
                import.warn(
                    place.clone(),
                    "a geode that holds more than drawables is read as a group",
                );
                class = NodeClass::Group;
            }
            _ => {}
        }
        if let NodeClass::Proxy = class {
            self.bound = self.lod.proxy_bound(self.bound);
        }
        let kind = self.kind(class);
        import.warn_if_singular(place, &kind);
        let children = mem::take(&mut self.children.0);
        let node = self.insert(kind, place, reader);
        for child in children.into_iter().flatten() {
            let linked = reader.import.scene.link(node, child);
            linked.expect("a new node closes no cycle, and a geode's children have been checked");
        }
        Ok(node)
    }

    /// Adds the node to the scene, without its children.
    pub(super) fn insert(
        self,
        kind: impl Into<NodeKind>,
        place: &Place,
        reader: &mut Reader<'_>,
    ) -> NodeId {
        let state = State {
            array_color: self.array_color,
            ..self
                .state_set
                .as_ref()
                .map(|set| set.state.clone())
                .unwrap_or_default()
        };
        let mut node = Node::new(kind).with_name(self.name).with_mask(self.mask);
        if state != State::default() {
            node = node.with_material(Material::from_state(state));
        }
        if let Some(bound) = self.bound {
            node = node.with_user_bound(bound);
        }
        let node = reader.import.scene.insert(node);
        if let Some(set) = self.state_set {
            reader.texture_units.add_state_set(node, set, place);
        }
        node
    }

    fn kind(&self, class: NodeClass) -> NodeKind {
        let children = &self.children;
        match class {
            NodeClass::Node
            | NodeClass::Group
            | NodeClass::Effect
            | NodeClass::LightSource
            | NodeClass::Proxy
            | NodeClass::TerrainTile => Group::new().into(),
            NodeClass::Transform(form) => self.transform.finish(form).into(),
            NodeClass::Camera => self.camera.finish(self.transform.frame).into(),
            NodeClass::Switch => self.switch.switch(children).into(),
            NodeClass::MultiSwitch => self.switch.multi_switch(children).into(),
            NodeClass::Sequence => self.switch.sequence(children).into(),
            NodeClass::Lod | NodeClass::PagedLod => self.lod.finish(class, children).into(),
            NodeClass::CoordinateSystem | NodeClass::Terrain => {
                self.coordinate_system.system().into()
            }
            NodeClass::Geode => Geode::new().into(),
            NodeClass::Billboard => self.billboard.finish(children).into(),
        }
    }
}
