//! Two visitors of your own: one that reads a scene, and one that edits it.

use osgish::{Drawable, Flow, SceneError, Vector3, Visit, VisitMut, Visitor, VisitorMut, demo};

/// Counts the triangles out of doors, and finds the highest point.
#[derive(Debug, Default)]
struct Census {
    triangles: usize,
    highest: f64,
}

impl Visitor for Census {
    // Transforms and geodes have no hook of their own here, so they come to this one.
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        if visit.node().name() == Some("house") {
            Flow::Prune
        } else {
            Flow::Continue
        }
    }

    // A shared drawable comes once for each instance, each time with that instance's matrix.
    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        let (geometry, to_world) = (drawable.geometry(), visit.matrix());
        self.triangles += geometry.triangle_count();
        let heights = geometry
            .vertices()
            .map(|vertex| to_world.transform_point(&vertex).z);
        self.highest = heights.fold(self.highest, f64::max);
        Flow::Continue
    }
}

/// Makes every tower ten metres taller. An editor comes to a shared node only once.
struct AddFloors;

impl VisitorMut for AddFloors {
    fn enter_drawable(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let node = visit.node()?;
        if let (Some("tower"), Some(tower)) = (node.name(), node.geometry()) {
            let lift = Vector3::z() * 10.0;
            let taller = tower.map_vertices(|at| if at.z > 1.0 { at + lift } else { at })?;
            visit.node_mut()?.set_geometry(taller)?;
        }
        Ok(Flow::Continue)
    }
}

fn main() -> Result<(), SceneError> {
    let mut town = demo::town();
    let (mut before, mut after) = (Census::default(), Census::default());
    town.accept(&mut before);
    town.accept_mut(&mut AddFloors)?;
    town.accept(&mut after);
    println!("before: {before:?}\nafter:  {after:?}");
    Ok(())
}
