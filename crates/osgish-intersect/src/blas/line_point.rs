use nalgebra::Point3;
use osgish_core::{BoundingBox, Geometry, PrimitiveKind};

use super::MeshTree;
use crate::buffer::Block;
use crate::bvh::{Built, Bvh, Child, Item, Node, OutlierBvh};
use crate::parallel::Crew;

/// A tree over a geometry's lines or its points, with one to a leaf.
#[derive(Debug)]
pub(super) struct LooseTree {
    root: Child,
    nodes: Block<Node>,
    primitives: Vec<u32>,
    pub(super) outliers: OutlierBvh,
}

impl LooseTree {
    pub(super) fn build(geometry: &Geometry, kind: PrimitiveKind, mesh: &MeshTree) -> Self {
        let mut items = Vec::new();
        let mut outliers = Vec::new();
        let exists = |primitive: &u32| geometry.primitive(kind, *primitive as usize).is_some();
        for primitive in (0..=u32::MAX).take_while(exists) {
            let bounds = BoundingBox::around(corners(geometry, kind, primitive))
                .expect("there are three corners");
            if mesh
                .inlier_box
                .is_some_and(|inliers| inliers.contains_box(&bounds))
            {
                items.push(Item::new(&mesh.frame, &bounds, primitive.into()));
            } else {
                outliers.push((primitive, bounds));
            }
        }
        Crew::hire(items.len() + outliers.len(), |crew| {
            let built = Built::over::<1>(&mut items, crew);
            Self {
                root: built.root,
                nodes: built.nodes,
                primitives: items.iter().map(|item| item.number() as u32).collect(),
                outliers: OutlierBvh::build(&outliers, crew),
            }
        })
    }

    pub(super) fn bvh(&self) -> Bvh<'_, u32> {
        Bvh {
            root: self.root,
            nodes: &self.nodes,
            leaves: &self.primitives,
        }
    }
}

/// The corners of one of a geometry's own lines or points, with the last repeated.
pub(super) fn corners(
    geometry: &Geometry,
    kind: PrimitiveKind,
    primitive: u32,
) -> [Point3<f64>; 3] {
    let mut indices = geometry
        .primitive(kind, primitive as usize)
        .into_iter()
        .flatten();
    let (first, second) = (indices.next(), indices.next());
    let vertex = |index: Option<u32>| geometry.vertex(index?);
    let ends = vertex(first).zip(vertex(second.or(first)));
    let (first, last) = ends.expect("it is the geometry's own");
    [first, last, last]
}
