//! The enum tables and constants of OSG's objects, which the readers and the writer share.

pub(super) use super::layout::EnumTable;
pub(super) mod array {
    pub(in crate::formats::osg) use crate::formats::osg::array::{BINDINGS, Binding};
}
pub(super) mod image {
    pub(in crate::formats::osg) use crate::formats::osg::image::{GL_RGBA, GL_UNSIGNED_BYTE};
}
pub(super) mod primitive_set {
    pub(in crate::formats::osg) use crate::formats::osg::primitive::PRIMITIVE_MODES;
}
pub(super) mod state {
    pub(in crate::formats::osg) use crate::formats::osg::state::{
        COLOR_MODES, CULLED_FACES, GL_MODES, GlMode, TEXTURE_MODES, WINDINGS, WRAP_MODES,
    };
}
pub(super) mod user_data {
    pub(in crate::formats::osg) use crate::formats::osg::place::{
        HEIGHT_UNIT_NAME, ORIGIN_NAME, SCALE_NAME,
    };
}
pub(super) mod node {
    pub(in crate::formats::osg) use crate::formats::osg::node::{
        billboard, camera, lod, switch as sequence, transform,
    };
}
