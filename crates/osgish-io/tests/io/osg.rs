//! OSG's three formats.

mod binary;
pub(crate) mod dotosg;
pub(crate) mod linked_files;
mod materials;
mod nodes;
mod photogrammetry;
mod skipped;
mod state;
mod terrain;
pub(crate) mod text;
mod write;

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let texts = [
        text::OLD.into(),
        text::every_kind(),
        nodes::special_kinds(),
        materials::painted(),
        terrain::terrain(),
        skipped::nested(),
    ];
    let mut all = binary::specimens();
    for text in texts {
        all.push((
            "a.osgb",
            write::written(&crate::load("a", &text).scene, "a.osgb").0,
        ));
        all.push(("a.osgt", text.into()));
    }
    all.push(("a.osg", dotosg::EVERY_KIND.into()));
    all.push(("a.osg", terrain::LEGACY_TILE.into()));
    all.push(("a.osg", skipped::LEGACY.into()));
    all.push(("metadata.xml", photogrammetry::METADATA.into()));
    all
}
