//! The constants that identify OSG's files.
//!
//! They are outside `osg/` because format detection needs them when the feature `osg` is off.

/// The file that says where a survey is.
pub(crate) const PHOTOGRAMMETRY_METADATA_FILE: &str = "metadata.xml";

/// Two numbers, in the byte order of the file.
pub(crate) const OSGB_MAGIC: [u32; 2] = [0x6C91_0EA1, 0x1AFB_4545];
