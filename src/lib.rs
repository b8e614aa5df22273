//! OpenSceneGraph's scene graph, intersect visitor and drive manipulator, in Rust.
//!
//! | to | start at |
//! | --- | --- |
//! | build or edit a graph | [`Scene`], [`Node`], [`Geometry`], [`Shape`] |
//! | open a file | `io::read`, with the default feature `io` |
//! | walk a graph | [`Scene::visit`], [`NodeRef`]; [`Visitor`] and [`VisitorMut`] for the hard cases |
//! | see it | `viewer::Viewer`, with the feature `viewer`; `render::Renderer` needs no GPU |
//! | animate it, and draw it with your own renderer | [`Update`], [`Cull`], [`Camera`] |
//! | find what a segment hits | [`Query`], or [`IntersectVisitor`] as in OSG |
//! | pick, select, cut, sweep or find what is nearest | [`Query`]; [`Intersector`] for a shape of your own |
//! | find heights, sight lines, a profile or a viewshed | [`terrain`]; `render` draws the last two |
//! | open a world that is larger than memory | `io::Pager` |
//! | drive a camera | [`DriveManipulator`] |
//! | orbit, fly, or follow a path | [`OrbitManipulator`], [`FlightManipulator`], [`AnimationPath`]; [`Pilot`] has the viewer's six |
//! | walk among walls and stairs, with your own controls | [`Walker`] |
//!
//! This crate has all of [`osgish_core`], [`osgish_intersect`] and [`osgish_manip`] at its top, and their pages
//! list it. Searching these pages for one of OSG's names, such as `addLineSegment`, finds ours.
//! Vectors are columns, so OSG's matrices are the transposes of ours. Z is up.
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
//! let (mut drive, mut input) = (DriveManipulator::default(), Input::default());
//! drive.home(&town);
//! input.set_buttons(Buttons::LEFT);
//! for frame in 0..115 {
//!     drive.handle(&input.event(f64::from(frame) / 60.0, EventKind::Frame), &town);
//! }
//! assert!((drive.pose().translation.z - 5.5).abs() < 1e-9); // on the bridge
//! ```

pub mod demo;

// Not inlined, since rustdoc would then spell out nalgebra's types and drop those of iterators' items.
#[doc(no_inline)]
pub use osgish_core::{
    Alpha, Auto, AutoRotation, Billboard, BillboardMode, BoundingBox, BoundingSphere, Camera,
    CameraNode, CoordinateSystem, Copies, Cull, Culling, Dof, Draw, Drawable, Ellipsoid, External,
    Flow, Freedom, Geode, Geodetic, Geometry, GeometryBuilder, GeometryError, Group, HeightField,
    Isometry3, Lighting, Lod, LodCenter, LodSelection, LoopMode, Mapping, Material, Matrix4,
    Nesting, Node, NodeId, NodeKind, NodeMask, NodeMut, NodePath, NodeRef, Plane, Playback, Point2,
    Point3, Polytope, PositionAttitude, PrimitiveKind, PrimitiveMode, RangeMode, ReferenceFrame,
    Scene, SceneError, Sequence, Shape, ShapeParts, Statistics, Switch, Texture, TextureMode,
    Timing, Transform, Traversal, TraversalMode, TurnOrder, Unit, UnitQuaternion, Update,
    UserBound, Vector2, Vector3, Viewport, Visit, VisitMut, Visitor, VisitorMut, Wrap, nalgebra,
};
#[doc(no_inline)]
pub use osgish_intersect::{
    Batch, Candidate, Capsule, Faces, Hit, HitLimit, IntersectVisitor, Intersector, LineSegment,
    LocalUp, Polyline, Query, SegmentId, Selection, Touch, terrain,
};
#[doc(no_inline)]
pub use osgish_manip::{
    AnimationPath, AnimationPathManipulator, Body, Buttons, Collision, CollisionWorld, Command,
    Contact, DriveManipulator, DriveProfile, Event, EventKind, FirstPersonManipulator,
    FlightManipulator, Input, Key, KeySwitchManipulator, Manipulator, ManipulatorKind,
    OrbitManipulator, OrbitStyle, Pilot, PitchMode, Placement, Platform, Probe, ProbeKind,
    Response, ScrollDirection, Setting, SettingError, SolidWorld, SpeedMode, StepRecord,
    SurfacePoint, Walker,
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
#[doc = include_str!("../docs/terrain.md")]
struct TerrainPage;
