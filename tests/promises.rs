//! Compile-time checks that the main public types are `Send + Sync`, that the main errors implement
//! `Error`, and that the traits are dyn-compatible.

use std::error::Error;

use osgish::io::{Pager, ReadError, SceneFile, Warning, WriteError};
use osgish::render::{Image, RenderError, Renderer};
use osgish::terrain::{Answer, Slice, Terrain, TerrainError, TerrainWarning, Viewshed};
use osgish::*;

const fn is_send_sync<T: Send + Sync>() {}

const fn is_error<T: Error + Send + Sync + 'static>() {}

const fn is_dyn_compatible<T: ?Sized>() {}

const _: () = {
    is_send_sync::<(Scene, Node, NodeRef<'_>, Geometry, Cull, Traversal)>();
    is_send_sync::<(Update, Animator, Skin, Morph, Metadata)>();
    is_send_sync::<(
        Query<'_>,
        IntersectVisitor,
        Hit,
        Batch,
        Touch,
        Selection,
        Polyline,
    )>();
    is_send_sync::<(Terrain<'_>, Answer, Slice, Viewshed, TerrainWarning)>();
    is_send_sync::<(
        Pilot,
        KeySwitchManipulator,
        AnimationPathManipulator,
        Walker,
        Event,
    )>();
    is_send_sync::<(Pager, SceneFile, Warning, Renderer<'_>, Image)>();
    is_error::<SceneError>();
    is_error::<GeometryError>();
    is_error::<AnimationError>();
    is_error::<SettingError>();
    is_error::<TerrainError>();
    is_error::<ReadError>();
    is_error::<WriteError>();
    is_error::<RenderError>();
    is_dyn_compatible::<dyn Visitor>();
    is_dyn_compatible::<dyn VisitorMut>();
    is_dyn_compatible::<dyn UpdateCallback>();
    is_dyn_compatible::<dyn Intersector>();
    is_dyn_compatible::<dyn Manipulator>();
    is_dyn_compatible::<dyn SolidWorld>();
};
