//! Tests of OSG's three formats: `.osgt`, `.osgb` and the older `.osg` (dotosg).

mod binary;
pub(crate) mod dotosg;
pub(crate) mod linked_files;
mod materials;
mod motion;
mod nesting;
mod nodes;
mod photogrammetry;
mod skipped;
mod state;
mod terrain;
pub(crate) mod text;
mod write;

use crate::load;

/// Returns small valid files in each of the three formats, with their names.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let osgt_texts = [
        text::VERSION_78.into(),
        text::common_nodes(),
        nodes::special_nodes(),
        materials::textured_drawable(),
        terrain::scaled_terrain(),
        skipped::osgt_with_unknown_class(),
        motion::OSGT.into(),
    ];

    let mut specimens = binary::specimens();
    for text in osgt_texts {
        let (osgb, _) = write::write_to_bytes(&load("a", &text).scene, "a.osgb");
        specimens.push(("a.osgb", osgb));
        specimens.push(("a.osgt", text.into()));
    }
    let (rig, _) = write::write_to_bytes(&load("a.osg", motion::DOTOSG).scene, "a.osgb");
    specimens.push(("a.osgb", rig));
    specimens.push(("a.osg", motion::DOTOSG.into()));
    specimens.push(("a.osg", dotosg::EVERY_KIND.into()));
    specimens.push(("a.osg", terrain::DOTOSG_TILE.into()));
    specimens.push(("a.osg", skipped::DOTOSG_WITH_UNKNOWN_CLASS.into()));
    specimens.push(("metadata.xml", photogrammetry::METADATA.into()));
    specimens
}
