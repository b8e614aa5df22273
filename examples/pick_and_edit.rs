//! Picks the building at a pixel, uses the hit's node path to find the building's city block, and
//! then edits that block. Finally it culls the scene, to get the draw list that your own renderer
//! would use.

use std::error::Error;

use osgish::{Camera, Cull, Material, NodeId, Query, Vector3, Viewport, demo};

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const CLICKED_PIXEL: [f64; 2] = [405.0, 310.0];
const PICK_TOLERANCE_PIXELS: f64 = 2.0;

/// User data that marks a block as being for sale. A node can hold a value of your own type.
#[derive(Clone, Debug)]
struct Lot {
    price: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    // Put one block up for sale.
    let mut town = demo::town();
    let block = town.find("block 7").ok_or("the town has no block 7")?;
    town.node_mut(block)?.set_data(Lot { price: 900 });

    // Pick at a pixel, and get the path from the root to the nearest drawable there.
    let viewport = Viewport::new(800.0, 600.0);
    let eye = [25.0, -90.0, 70.0];
    let target = [25.0, -28.0, 5.0];
    let camera =
        Camera::perspective(viewport, 0.8, 1.0..500.0).looking_at(eye, target, Vector3::z());
    let hits = Query::new(&town).pick(&camera, CLICKED_PIXEL, PICK_TOLERANCE_PIXELS);
    let hit = hits.first().ok_or("the pick hit nothing")?;
    let path = hit.path(&town).ok_or("the hit is no longer in the scene")?;
    let names: Vec<&str> = path.names(&town).collect();
    println!("picked {}", names.join(" / "));

    // Many blocks share the same tower node, so only the path says which block was clicked.
    // Search the path from the drawable upward for a node that has a `Lot`.
    let has_lot = |&id: &NodeId| town.node(id).is_ok_and(|node| node.data::<Lot>().is_some());
    let picked_block = path
        .nodes()
        .rfind(has_lot)
        .ok_or("the picked building is not for sale")?;

    // Hits and paths do not borrow the scene, so it can be edited while they still exist.
    // Paint the block red, raise it by a metre, and double its price.
    let red_paint = Material::new().with_color(RED);
    town.node_mut(picked_block)?.set_material(red_paint);

    let transform = town.node_mut(picked_block)?.transform_mut()?;
    transform.set_matrix(transform.matrix().append_translation(&Vector3::z()));

    if let Some(lot) = town.node_mut(picked_block)?.data_mut::<Lot>() {
        lot.price *= 2;
        println!("now {lot:?}");
    }

    // `Cull` lists the drawables in view, with everything that a renderer needs to draw them.
    let mut cull = Cull::new(&camera);
    town.accept(&mut cull);
    let draws = cull.draws();
    let red_count = draws
        .iter()
        .filter(|draw| draw.material().color() == Some(RED))
        .count();
    println!("{} drawables in view, {red_count} of them red", draws.len());
    Ok(())
}
