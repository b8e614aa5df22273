//! The scene graph of osgish: nodes, geometry, bounds and visitors.
//!
//! Start with [`Scene`], which owns every [`Node`], then read [`Visitor`]. The visitors in the
//! source folder `toolkit/` are examples of how to write your own.
//!
//! Vectors are columns, so the matrix product `a * b` applies `b` first. OSG uses row vectors, so
//! its matrices are the transposes of osgish's. The z axis is up, and all real numbers in the API
//! are `f64`.

mod animation;
mod camera;
mod error;
mod geometry;
mod id;
#[doc(hidden)]
pub mod internal;
mod mask;
mod material;
mod math;
mod node;
mod scene;
mod shortcuts;
mod toolkit;
mod traversal;
mod visit;

pub use animation::{
    Animatable, AnimationPath, AnimationPathCallback, Animator, CallbackId, Channel, ChannelTarget,
    Clip, ClipSelector, Curve, Interpolation, Keyframes, Spin, TransformElement, Update,
    UpdateCallback, UpdateContext,
};
pub use camera::{Camera, Viewport};
pub use error::{AnimationError, GeometryError, SceneError};
pub use geometry::{
    Geometry, GeometryBuilder, HeightField, PrimitiveKind, PrimitiveMode, Shape, ShapeParts,
};
pub use id::NodeId;
pub use mask::NodeMask;
pub use material::{Alpha, Culling, Lighting, Mapping, Material, Texture, TextureMode, Wrap};
pub use math::{BoundingBox, BoundingSphere, Ellipsoid, Geodetic, Plane, Polytope};
pub use nalgebra::{
    self, Isometry3, Matrix4, Point2, Point3, Quaternion, Unit, UnitQuaternion, Vector2, Vector3,
};
pub use node::{
    Auto, AutoRotation, Billboard, BillboardMode, CameraNode, CoordinateSystem, Dof, Drawable,
    External, Freedom, Geode, Group, Joint, Lod, LodCenter, LoopMode, Metadata, Morph, MorphTarget,
    Nesting, Node, NodeKind, Playback, PositionAttitude, RangeMode, ReferenceFrame, Sequence, Skin,
    Switch, Timing, Transform, TurnOrder, UserBound, Value,
};
pub use scene::{Globe, NodeMut, NodeRef, Scene};
pub use toolkit::{Copies, Cull, Draw, Optimizer, Smoother, Statistics};
pub use traversal::{LodSelection, Traversal, TraversalMode};
pub use visit::{Flow, NodePath, Visit, VisitMut, Visitor, VisitorMut};
