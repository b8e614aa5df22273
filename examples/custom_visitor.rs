//! Implements two visitors: one that reads a scene, and one that edits it.

use osgish::{
    Drawable, Flow, Point3, SceneError, Vector3, Visit, VisitMut, Visitor, VisitorMut, demo,
};

/// The height that `RaiseTowers` adds to each tower.
const EXTRA_HEIGHT_METRES: f64 = 10.0;

/// The greatest z at which a vertex counts as part of a tower's base. The base stays on the ground.
const MAX_BASE_Z: f64 = 1.0;

/// A visitor that counts triangles and finds the highest vertex, leaving out the house.
#[derive(Debug, Default)]
struct Census {
    triangles: usize,
    /// The greatest world-space z of any vertex.
    highest: f64,
}

impl Visitor for Census {
    // This visitor does not implement `enter_transform` or `enter_geode`, so transforms and geodes
    // fall back to this hook.
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        if visit.node().name() == Some("house") {
            Flow::Prune
        } else {
            Flow::Continue
        }
    }

    // A `Visitor` enters a shared drawable once for each instance, with that instance's matrix.
    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        let geometry = drawable.geometry();
        self.triangles += geometry.triangle_count();

        let local_to_world = visit.matrix();
        for vertex in geometry.vertices() {
            let world_vertex = local_to_world.transform_point(&vertex);
            self.highest = self.highest.max(world_vertex.z);
        }
        Flow::Continue
    }
}

/// A visitor that makes every tower taller.
struct RaiseTowers;

impl VisitorMut for RaiseTowers {
    // A `VisitorMut` enters a shared node only once, so a shared tower is not raised twice.
    fn enter_drawable(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let node = visit.node()?;
        if node.name() == Some("tower")
            && let Some(geometry) = node.geometry()
        {
            // Other holders of the original geometry do not see the changed copy.
            let taller = geometry.map_vertices(raise_unless_in_base)?;
            visit.node_mut()?.set_geometry(taller)?;
        }
        Ok(Flow::Continue)
    }
}

fn raise_unless_in_base(vertex: Point3<f64>) -> Point3<f64> {
    if vertex.z > MAX_BASE_Z {
        vertex + Vector3::z() * EXTRA_HEIGHT_METRES
    } else {
        vertex
    }
}

fn main() -> Result<(), SceneError> {
    let mut town = demo::town();

    let mut before = Census::default();
    town.accept(&mut before);
    println!("before: {before:?}");

    town.accept_mut(&mut RaiseTowers)?;

    let mut after = Census::default();
    town.accept(&mut after);
    println!("after:  {after:?}");
    Ok(())
}
