//! The fields that all nodes have, and the nodes that drafts become.

pub(super) mod billboard;
pub(super) mod camera;
pub(super) mod lod;
pub(super) mod planet;
pub(super) mod switch;
pub(super) mod transform;

use std::mem;

use osgish_core::{
    BoundingBox, BoundingSphere, Geode, Group, Material, Node, NodeId, NodeKind, NodeMask,
    UserBound,
};

use super::class::NodeClass;
use super::draft::{Draft, Object};
use super::field::{FLAG, Field, Part, REFERENCE, ReadField, STRINGS, SYMBOL, field, optional};
use super::passed::USER_DATA_SKIPPED;
use super::reader::Reader;
use super::state::Look;
use super::stream::Bracket::{self, Block};
use super::stream::Scalar::F64;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::optional::WithSome;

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
    if let Object::State(look) = r.reference()? {
        d.node.look = Look::clone(&look);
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
        _ => Err(reader.stream.place().malformed("a child is not a node")),
    });
    children.map(|children| draft.node.children.0.extend(children))
}

#[derive(Default)]
pub(super) struct NodeDraft {
    pub(super) name: String,
    mask: NodeMask,
    pub(super) bound: Option<UserBound>,
    pub(super) look: Look,
    children: Children,
    transform: transform::TransformDraft,
    pub(super) camera: camera::CameraDraft,
    switch: switch::SwitchDraft,
    lod: lod::LodDraft,
    billboard: billboard::BillboardDraft,
    pub(super) planet: planet::PlanetDraft,
}

/// `None` for a child that was skipped.
#[derive(Default)]
struct Children(Vec<Option<NodeId>>);

impl Children {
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
        class: NodeClass,
        place: &Place,
        import: &mut Import,
    ) -> Result<NodeId> {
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
            _ => {}
        }
        if let NodeClass::Proxy = class {
            self.bound = self.lod.proxy_bound(self.bound);
        }
        let kind = self.kind(class);
        import.check(place, &kind);
        let children = mem::take(&mut self.children.0);
        let node = import.scene.insert(self.named(kind));
        for child in children.into_iter().flatten() {
            // A new node cannot close a cycle, so nothing else can be wrong.
            let fault = |_| place.malformed("a geode holds something that is not a drawable");
            import.scene.link(node, child).map_err(fault)?;
        }
        Ok(node)
    }

    pub(super) fn named(self, kind: impl Into<NodeKind>) -> Node {
        let node = Node::new(kind).with_name(self.name).with_mask(self.mask);
        let material = Some(self.look.material).filter(|it| *it != Material::new());
        let node = node.with_some(material, Node::with_material);
        node.with_some(self.bound, Node::with_user_bound)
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
            NodeClass::CoordinateSystem | NodeClass::Terrain => self.planet.system().into(),
            NodeClass::Geode => Geode::new().into(),
            NodeClass::Billboard => self.billboard.finish(children).into(),
        }
    }
}
