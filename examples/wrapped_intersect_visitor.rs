//! Extends `IntersectVisitor` so that its segments pass through glass.
//!
//! An OSG program would derive a class from `IntersectVisitor`. In Rust, keep the visitor in a
//! field of your own visitor, and forward each node to it.

use osgish::{Flow, IntersectVisitor, LineSegment, SceneError, Traversal, Visit, Visitor, demo};

/// User data that marks a node as glass.
#[derive(Clone)]
struct Glass;

/// An `IntersectVisitor` that skips glass nodes, and counts how many it has skipped.
struct SeesThroughGlass {
    inner: IntersectVisitor,
    panes_skipped: usize,
}

impl Visitor for SeesThroughGlass {
    fn traversal(&self) -> Traversal {
        self.inner.traversal()
    }

    // `Visitor` has a hook method for each kind of node. This visitor overrides none of them, so
    // they all fall back to `enter_node`.
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if visit.node().data::<Glass>().is_some() {
            self.panes_skipped += 1;
            return Flow::Prune;
        }

        // `dispatch` calls the inner visitor's hook for this kind of node. That hook returns
        // `Flow::Prune` for a subgraph that all the segments miss.
        visit.dispatch(&mut self.inner)
    }
}

fn main() -> Result<(), SceneError> {
    // Turn the bridge into glass.
    let mut town = demo::town();
    town.visit_mut(|visit| {
        if visit.node()?.name() == Some("bridge") {
            visit.node_mut()?.set_data(Glass);
        }
        Ok(Flow::Continue)
    })?;

    // Cast a segment straight down through the bridge.
    let mut inner = IntersectVisitor::new();
    let segment_id = inner.add_segment(LineSegment::new([1.0, 27.0, 50.0], [1.0, 27.0, -1.0]));
    let mut visitor = SeesThroughGlass {
        inner,
        panes_skipped: 0,
    };
    town.accept(&mut visitor);

    for hit in visitor.inner.hits(segment_id) {
        let name = town.node(hit.drawable())?.name().unwrap_or("unnamed");
        println!("{name} at z {:.2}", hit.world_point().z);
    }
    println!("panes skipped: {}", visitor.panes_skipped);
    Ok(())
}
