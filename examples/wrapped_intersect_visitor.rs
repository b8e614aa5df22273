//! Where an OSG program derives from `IntersectVisitor`, hold one and pass each visit on to it.

use osgish::{Flow, IntersectVisitor, LineSegment, SceneError, Traversal, Visit, Visitor, demo};

/// User data for what a segment should pass through.
#[derive(Clone)]
struct Glass;

struct SeesThroughGlass {
    inner: IntersectVisitor,
    panes_skipped: usize,
}

impl Visitor for SeesThroughGlass {
    fn traversal(&self) -> Traversal {
        self.inner.traversal()
    }

    // Every kind of node comes here, since no other hook is written.
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if visit.node().data::<Glass>().is_some() {
            self.panes_skipped += 1;
            return Flow::Prune;
        }
        // The inner visitor prunes what its segments miss.
        visit.dispatch(&mut self.inner)
    }
}

fn main() -> Result<(), SceneError> {
    let mut town = demo::town();
    town.visit_mut(|visit| {
        if visit.node()?.name() == Some("bridge") {
            visit.node_mut()?.set_data(Glass);
        }
        Ok(Flow::Continue)
    })?;

    let mut inner = IntersectVisitor::new();
    let down = inner.add_segment(LineSegment::new([1.0, 27.0, 50.0], [1.0, 27.0, -1.0]));
    let mut visitor = SeesThroughGlass {
        inner,
        panes_skipped: 0,
    };
    town.accept(&mut visitor);

    for hit in visitor.inner.hits(down) {
        let name = town.node(hit.drawable())?.name().unwrap_or("unnamed");
        println!("{name} at z {:.2}", hit.world_point().z);
    }
    println!("panes skipped: {}", visitor.panes_skipped);
    Ok(())
}
