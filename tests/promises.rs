//! Threads can share our types, errors can be boxed, and traits can be objects.

use std::error::Error;

use osgish::io::{Pager, ReadError, SceneFile, Warning, WriteError};
use osgish::render::{Image, RenderError, Renderer};
use osgish::terrain::{Answer, Slice, Terrain, TerrainError, TerrainWarning, Viewshed};
use osgish::*;

const fn is_shareable<T: Send + Sync>() {}

const fn is_error<T: Error + Send + Sync + 'static>() {}

const fn is_object<T: ?Sized>() {}

// Each is checked as this file is compiled.
const _: () = {
    is_shareable::<(Scene, Node, NodeRef<'_>, Geometry, Cull, Traversal)>();
    is_shareable::<(
        Query<'_>,
        IntersectVisitor,
        Hit,
        Batch,
        Touch,
        Selection,
        Polyline,
    )>();
    is_shareable::<(Terrain<'_>, Answer, Slice, Viewshed, TerrainWarning)>();
    is_shareable::<(
        Pilot,
        KeySwitchManipulator,
        AnimationPathManipulator,
        Walker,
        Event,
    )>();
    is_shareable::<(Pager, SceneFile, Warning, Renderer<'_>, Image)>();
    is_error::<SceneError>();
    is_error::<GeometryError>();
    is_error::<SettingError>();
    is_error::<TerrainError>();
    is_error::<ReadError>();
    is_error::<WriteError>();
    is_error::<RenderError>();
    is_object::<dyn Visitor>();
    is_object::<dyn VisitorMut>();
    is_object::<dyn Intersector>();
    is_object::<dyn Manipulator>();
    is_object::<dyn SolidWorld>();
};
