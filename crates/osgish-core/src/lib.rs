//! The scene graph of osgish: nodes, geometry, bounds and visitors.
//!
//! Start at [`Scene`], which owns every [`Node`], then read [`Visitor`].
//!
//! Vectors are columns, so `a * b` applies `b` first; OSG's matrices are the transposes of ours.
//! Z is up, and every number in an interface is an `f64`.

mod error;
mod geometry;
#[doc(hidden)]
pub mod internal;
mod mask;
mod math;
mod node;
mod scene;
mod statistics;
mod visit;

pub use error::{GeometryError, SceneError};
pub use geometry::{Geometry, GeometryBuilder, PrimitiveMode};
pub use mask::NodeMask;
pub use math::{BoundingBox, BoundingSphere, Ellipsoid};
pub use nalgebra::{self, Isometry3, Matrix4, Point3, Unit, UnitQuaternion, Vector3};
pub use node::{
    Billboard, CoordinateSystem, Drawable, Geode, Group, Lod, LodCenter, Node, NodeKind,
    PositionAttitude, RangeMode, Switch, Transform,
};
pub use scene::{NodeId, NodeMut, NodeRef, Scene};
pub use statistics::Statistics;
pub use visit::{
    Flow, LodSelection, NodePath, Traversal, TraversalMode, Visit, VisitMut, Visitor, VisitorMut,
};
