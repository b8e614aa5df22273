//! The constants that identify OSG's files.
//!
//! They are kept outside the `osg/` folder because format detection needs them even when the Cargo
//! feature `osg` is off.

/// The name of the file that gives a photogrammetry survey's coordinate system and origin.
pub(crate) const PHOTOGRAMMETRY_METADATA_FILE: &str = "metadata.xml";

/// The two magic numbers that start an `.osgb` file. They are stored in the file's own byte order.
pub(crate) const OSGB_MAGIC: [u32; 2] = [0x6C91_0EA1, 0x1AFB_4545];
