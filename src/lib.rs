//! OpenSceneGraph's scene graph, intersect visitor and drive manipulator, in Rust.
//!
//! | task | where to start |
//! | --- | --- |
//! | build or edit a scene graph | [`Scene`], [`Node`], [`Geometry`], [`Shape`] |
//! | open a file | `io::read`, with the default feature `io` |
//! | traverse a scene | [`Scene::visit`] and [`NodeRef`]; [`Visitor`] and [`VisitorMut`] for a hook per node kind |
//! | view a scene | `viewer::Viewer`, with the feature `viewer`; `render::Renderer`, which needs no GPU |
//! | animate a scene | [`Update`], [`UpdateCallback`], [`Animator`], [`Skin`], [`Geometry::move_vertices`] |
//! | draw a scene with your own renderer | [`Cull`], [`Camera`] |
//! | cast a segment or a ray | [`Query`], or [`IntersectVisitor`] as in OSG |
//! | pick, select, cut, cast a shape or find a closest point | [`Query`]; [`Intersector`] for a custom shape |
//! | test whether a point is inside, or whether two objects touch | [`Query::contains`], [`Query::touches`], [`Query::with_subgraph`] |
//! | simplify a scene, or smooth its normals | [`Optimizer`], [`Smoother`] |
//! | query heights, lines of sight, profiles and viewsheds | [`terrain`]; the `render` module for plots of profiles and viewsheds |
//! | open a paged database that is larger than memory | `io::Pager` |
//! | drive a camera | [`DriveManipulator`] |
//! | orbit, fly, or follow a path or a node | [`OrbitManipulator`], [`FlightManipulator`], [`AnimationPath`], [`NodeTrackerManipulator`]; [`Pilot`] switches between manipulators |
//! | move a character among walls and stairs | [`Walker`] |
//!
//! This crate re-exports everything in [`osgish_core`], [`osgish_intersect`] and [`osgish_manip`].
//! To find the counterpart of an OSG name, such as `addLineSegment`, search these pages for it.
//! osgish uses column vectors, so its matrices are the transposes of OSG's. Z is up.
//!
//! ```
//! use osgish::{Buttons, DriveManipulator, EventKind, Input, LineSegment, Manipulator, Query};
//!
//! let town = osgish::demo::town();
//!
//! let down = LineSegment::new([0.0, 27.0, 50.0], [0.0, 27.0, -50.0]);
//! let path = Query::new(&town).nearest_hit(down).and_then(|hit| hit.path(&town));
//! assert_eq!(path.and_then(|path| path.names(&town).last()), Some("bridge"));
//!
//! let mut drive = DriveManipulator::default();
//! let mut input = Input::default();
//! drive.home(&town);
//! input.set_buttons(Buttons::LEFT);
//! for frame in 0..115 {
//!     let time = f64::from(frame) / 60.0;
//!     drive.handle(&input.event(time, EventKind::Frame), &town);
//! }
//! assert!((drive.pose().translation.z - 5.5).abs() < 1e-9); // on the bridge
//! ```

pub mod demo;

// The re-exports are `no_inline` because, on inlined pages, rustdoc would expand nalgebra's type
// aliases and omit the item types of iterators.
#[doc(no_inline)]
pub use osgish_core::{
    Alpha, Animatable, AnimationError, AnimationPath, AnimationPathCallback, Animator, Auto,
    AutoRotation, Billboard, BillboardMode, BoundingBox, BoundingSphere, CallbackId, Camera,
    CameraNode, Channel, ChannelTarget, Clip, ClipSelector, CoordinateSystem, Copies, Cull,
    Culling, Curve, Dof, Draw, Drawable, Ellipsoid, External, Flow, Freedom, Geode, Geodetic,
    Geometry, GeometryBuilder, GeometryError, Globe, Group, HeightField, Interpolation, Isometry3,
    Joint, Keyframes, Lighting, Lod, LodCenter, LodSelection, LoopMode, Mapping, Material, Matrix4,
    Metadata, Morph, MorphTarget, Nesting, Node, NodeId, NodeKind, NodeMask, NodeMut, NodePath,
    NodeRef, Optimizer, Plane, Playback, Point2, Point3, Polytope, PositionAttitude, PrimitiveKind,
    PrimitiveMode, Quaternion, RangeMode, ReferenceFrame, Scene, SceneError, Sequence, Shape,
    ShapeParts, Skin, Smoother, Spin, Statistics, Switch, Texture, TextureMode, Timing, Transform,
    TransformElement, Traversal, TraversalMode, TurnOrder, Unit, UnitQuaternion, Update,
    UpdateCallback, UpdateContext, UserBound, Value, Vector2, Vector3, Viewport, Visit, VisitMut,
    Visitor, VisitorMut, Wrap, nalgebra,
};
#[doc(no_inline)]
pub use osgish_intersect::{
    Batch, BatchIter, Candidate, Capsule, Clash, Faces, Hit, HitLimit, IntersectVisitor,
    Intersector, LineSegment, LocalUp, Polyline, Query, SegmentId, Selection, Touch, terrain,
};
#[doc(no_inline)]
pub use osgish_manip::{
    AnimationPathManipulator, Body, Buttons, Collision, CollisionWorld, Command, Contact,
    DriveManipulator, DriveProfile, Event, EventKind, FirstPersonManipulator, FlightManipulator,
    Input, Key, KeySwitchManipulator, Manipulator, ManipulatorKind, NodeTrackerManipulator,
    OrbitManipulator, OrbitStyle, Pilot, PitchMode, Placement, Platform, Probe, ProbeKind,
    Response, RotationMode, ScrollDirection, Setting, SettingError, SolidWorld, SpeedMode,
    StepRecord, SurfacePoint, TrackerMode, Walker,
};

#[cfg(feature = "_io")]
#[doc(no_inline)]
pub use osgish_io as io;
#[cfg(feature = "render")]
#[doc(no_inline)]
pub use osgish_render as render;
#[cfg(feature = "viewer")]
#[doc(no_inline)]
pub use osgish_viewer as viewer;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/animation.md")]
struct AnimationPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/terrain.md")]
struct TerrainPage;
