//! Click on a building: find whose it is along the hit's path, then paint it and raise it.

use std::error::Error;

use osgish::{Camera, Cull, Material, Query, Vector3, Viewport, demo};

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];

/// User data is any type of your own.
#[derive(Clone, Debug)]
struct Lot {
    price: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut town = demo::town();
    let block = town.find("block 7").ok_or("no such block")?;
    town.node_mut(block)?.set_data(Lot { price: 900 });

    let camera = Camera::perspective(Viewport::new(800.0, 600.0), 0.8, 1.0..500.0).looking_at(
        [25.0, -90.0, 70.0],
        [25.0, -28.0, 5.0],
        Vector3::z(),
    );
    let hits = Query::new(&town).pick(&camera, [405.0, 310.0], 2.0);
    let path = hits
        .first()
        .and_then(|hit| hit.path(&town))
        .ok_or("a miss")?;
    println!("picked {}", Vec::from_iter(path.names(&town)).join(" / "));

    // The tower is shared by many blocks; the path tells which one was meant.
    let has_lot = |&id: &_| town.node(id).is_ok_and(|node| node.data::<Lot>().is_some());
    let owner = path.nodes().rfind(has_lot).ok_or("not for sale")?;

    // Hits and paths borrow nothing, so the scene is free to edit.
    town.node_mut(owner)?
        .set_material(Material::new().with_color(RED));
    let transform = town.node_mut(owner)?.transform_mut()?;
    transform.set_matrix(transform.matrix().append_translation(&Vector3::z()));
    if let Some(lot) = town.node_mut(owner)?.data_mut::<Lot>() {
        lot.price *= 2;
        println!("now {lot:?}");
    }

    // This is all that a renderer of your own needs.
    let mut cull = Cull::new(&camera);
    town.accept(&mut cull);
    let red = cull
        .draws()
        .iter()
        .filter(|draw| draw.material().color() == Some(RED));
    println!(
        "{} drawables in view, {} of them red",
        cull.draws().len(),
        red.count()
    );
    Ok(())
}
