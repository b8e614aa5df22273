//! The overlays that the viewer draws over the scene: 3D markers and a head-up display (HUD).
//!
//! Each overlay is an ordinary [`Scene`](osgish_core::Scene) that is rebuilt for every frame, so it
//! needs no rendering code of its own.

mod hud;
mod markers;
mod messages;
mod palette;
mod probes;
mod statistics;
mod text;

use osgish_core::{Geometry, Material, Matrix4, Node, Scene, Transform};

pub(crate) use hud::Hud;
pub(crate) use markers::Markers;
pub(crate) use messages::{help_lines, report_lines, status_lines};
pub(crate) use probes::RecentProbes;
pub(crate) use statistics::FrameRate;

/// Adds an instance of a geometry under a scene's root, with its own matrix and material.
fn add_instance(scene: &mut Scene, geometry: &Geometry, matrix: Matrix4<f64>, material: Material) {
    let transform = Node::new(Transform::new(matrix)).with_material(material);
    scene
        .add(scene.root(), transform)
        .and_then(|transform| scene.add(transform, geometry.clone()))
        .expect("groups and transforms accept any child");
}
