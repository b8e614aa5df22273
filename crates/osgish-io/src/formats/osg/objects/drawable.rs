//! Builds a drawable from an `osg::Geometry`, or from osgAnimation's subclasses of it.

use std::rc::Rc;

use osgish_core::{Drawable, NodeId, NodeRef};

use super::GraphBuilder;
use super::animation::morph::MorphBuilder;
use super::animation::rig::{Rig, RigBuilder};
use super::geometry::{ARRAYS_SKIPPED_WARNING, GeometryBuilder, StoredGeometry};
use super::node::NodeBuilder;
use crate::Place;
use crate::error::Result;

/// `osg::Geometry`, or one of its subclasses.
#[derive(Clone, Copy)]
pub(crate) enum GeometryClass {
    Plain,
    Morph,
    Rig,
}

/// Adds a drawable to the scene, with the UVs of the lowest texture unit that has any, and with any
/// morph targets.
pub(crate) fn finish_geometry(
    node: NodeBuilder,
    mut fields: GeometryBuilder,
    mut morph: MorphBuilder,
    place: &Place,
    graph: &mut GraphBuilder<'_>,
) -> Result<NodeId> {
    morph.restore_base(&mut fields);
    if fields.uvs.len() > 1 {
        graph.import.warn(place.clone(), ARRAYS_SKIPPED_WARNING);
    }
    let stored = Rc::new(StoredGeometry {
        built: fields.build(fields.uvs.values().next(), place, graph)?,
        fields,
        state_set: node.state_set.clone(),
    });

    let mut drawable = Drawable::new(stored.built.geometry.clone());
    if let Some(morph) = morph.build(&stored, place, graph)? {
        drawable = drawable
            .with_morph(morph)
            .expect("each target has an offset for each vertex");
    }
    insert(node, drawable, stored, place, graph)
}

/// Adds a rig's drawable to the scene. It gets its skin at the end of the file.
///
/// The geometry, the morph and the state are the source's. The rig's own arrays hold only some
/// pose, so they are used only if there is no source.
pub(crate) fn finish_rig(
    mut node: NodeBuilder,
    own_fields: GeometryBuilder,
    rig: RigBuilder,
    place: &Place,
    graph: &mut GraphBuilder<'_>,
) -> Result<NodeId> {
    let source = rig.source.and_then(|id| {
        let drawable = graph.import.scene.node(id).ok().and_then(NodeRef::drawable);
        Some((drawable?.clone(), graph.stored_geometries.get(&id)?.clone()))
    });
    let Some((drawable, source)) = source else {
        let message = "a skin is skipped, since it has no source geometry";
        graph.import.warn(place.clone(), message);
        return finish_geometry(node, own_fields, MorphBuilder::default(), place, graph);
    };

    let target_count = drawable.morph().map_or(0, |morph| morph.targets().len());
    graph.import.charge_elements(place, target_count)?;
    node.state_set = source.state_set.clone().or(node.state_set);
    let id = insert(node, drawable, source.clone(), place, graph)?;
    let rig = Rig {
        influences: rig.influences,
        source,
        place: place.clone(),
    };
    graph.motion.rigs.pending.push((id, rig));
    Ok(id)
}

fn insert(
    mut node: NodeBuilder,
    drawable: Drawable,
    stored: Rc<StoredGeometry>,
    place: &Place,
    graph: &mut GraphBuilder<'_>,
) -> Result<NodeId> {
    node.array_color = stored.fields.array_color(place, graph.import)?;
    let id = node.insert(drawable, place, graph)?;
    graph.texture_units.add_geometry(id, &stored, place);
    graph.stored_geometries.insert(id, stored);
    Ok(id)
}
