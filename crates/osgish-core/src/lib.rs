//! The scene graph of osgish: nodes, geometry, bounds and visitors.
//!
//! Start at [`Scene`], which owns every [`Node`], then read [`Visitor`].
//! The visitors in `toolkit/` use only the public API, and are there to be copied from.
//!
//! Vectors are columns, so `a * b` applies `b` first; OSG's matrices are the transposes of ours.
//! Z is up, and every number in an interface is an `f64`.

#[doc(hidden)]
mod cache;
mod camera;
mod error;
mod geometry;
#[doc(hidden)]
pub mod internal;
mod mask;
mod material;
mod math;
mod node;
mod scene;
mod texture;
mod toolkit;
mod visit;

pub use camera::{Camera, Viewport};
pub use error::{GeometryError, SceneError};
pub use geometry::{
    Geometry, GeometryBuilder, HeightField, PrimitiveKind, PrimitiveMode, Shape, ShapeParts,
};
pub use mask::NodeMask;
pub use material::{Alpha, Culling, Lighting, Mapping, Material, TextureMode};
pub use math::{BoundingBox, BoundingSphere, Ellipsoid, Geodetic, Plane, Polytope};
pub use nalgebra::{
    self, Isometry3, Matrix4, Point2, Point3, Unit, UnitQuaternion, Vector2, Vector3,
};
pub use node::{
    Auto, AutoRotation, Billboard, BillboardMode, CameraNode, CoordinateSystem, Dof, Drawable,
    External, Freedom, Geode, Group, Lod, LodCenter, LoopMode, Nesting, Node, NodeKind, Playback,
    PositionAttitude, RangeMode, ReferenceFrame, Sequence, Switch, Timing, Transform, TurnOrder,
};
pub use scene::{NodeId, NodeMut, NodeRef, Scene, UserBound};
pub use texture::{Texture, Wrap};
pub use toolkit::{Copies, Cull, Draw, Statistics, Update};
pub use visit::{
    Flow, LodSelection, NodePath, Traversal, TraversalMode, Visit, VisitMut, Visitor, VisitorMut,
};
