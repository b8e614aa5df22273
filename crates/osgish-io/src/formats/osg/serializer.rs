//! The constants of OSG's serializers, which the readers and the writer share.

pub(super) mod image {
    pub(in crate::formats::osg) use crate::formats::osg::image::{
        IMAGE_EXTERNAL, IMAGE_INLINE_DATA, IMAGE_INLINE_FILE, INLINE_DATA_HEADER,
    };
}
