//! Tests that deeply nested files are read, or rejected, without overflowing the stack.

use std::thread;

use crate::{load, read_error};

/// The documented limit on how deeply objects of any kind can be nested.
const MAX_OBJECT_DEPTH: usize = 10_000;
/// The documented limit on how deeply objects can be nested in any field that is not a node's list
/// of children. A callback is one such field.
const MAX_FIELD_DEPTH: usize = 100;

/// A stack size that is too small for recursion: `MAX_OBJECT_DEPTH` stack frames of only 64 bytes
/// each would overflow it.
const SMALL_STACK_BYTES: usize = 512 << 10;
/// Rust's default stack size for a new thread.
const DEFAULT_STACK_BYTES: usize = 2 << 20;

const OSGT_HEADER: &str = "#Ascii Scene\n#Version 161\n";

/// One class for each way in which a node stores its children.
const PARENT_CLASSES: [&str; 6] = ["Group", "Switch", "LOD", "PagedLOD", "ProxyNode", "Geode"];

fn with_stack_size(bytes: usize, test: fn()) {
    let thread = thread::Builder::new().stack_size(bytes).spawn(test);
    thread.unwrap().join().unwrap();
}

/// Returns the classes of a chain of `depth` nodes, from the root down.
fn chain_classes(depth: usize) -> impl DoubleEndedIterator<Item = &'static str> {
    (0..depth).map(|level| PARENT_CLASSES[level % PARENT_CLASSES.len()])
}

fn osgt_chain(depth: usize) -> Vec<u8> {
    let mut text = OSGT_HEADER.to_owned();
    for (id, class) in chain_classes(depth).enumerate() {
        let field = if class == "Geode" {
            "Drawables"
        } else {
            "Children"
        };
        text += &format!("osg::{class} {{ UniqueID {id} {field} 1 {{\n");
    }
    text += "NULL";
    text += &" } }".repeat(depth);
    text.into()
}

fn dotosg_chain(depth: usize) -> Vec<u8> {
    let openings: String = chain_classes(depth)
        .map(|class| format!("{class} {{\n"))
        .collect();
    (openings + &"}".repeat(depth)).into()
}

/// Returns an `.osgb` file with a chain of `depth` nodes. The file has format version 80, and omits
/// the optional block sizes. Each node's fields are filled with zeros, apart from its list of
/// children.
fn osgb_chain(depth: usize) -> Vec<u8> {
    const MAGIC: [u32; 2] = [0x6C91_0EA1, 0x1AFB_4545];
    const SCENE_CONTENT_TYPE: u32 = 1;
    const VERSION: u32 = 80;
    const ATTRIBUTES: u32 = 0;
    /// The size of the fields of `osg::Object` (9 bytes) and `osg::Node` (11 bytes).
    const NODE_BYTES: usize = 9 + 11;

    // Returns the sizes of a class's own fields before and after its children.
    let own_field_bytes = |class| match class {
        "Switch" => (0, 5),
        "LOD" => (0, 10),
        "PagedLOD" => (17, 0),
        "ProxyNode" => (1, 13),
        _ => (0, 0),
    };
    let push_string = |file: &mut Vec<u8>, text: &str| {
        file.extend((text.len() as u32).to_le_bytes());
        file.extend(text.as_bytes());
    };

    let header = [MAGIC[0], MAGIC[1], SCENE_CONTENT_TYPE, VERSION, ATTRIBUTES];
    let mut file: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    // No compressor.
    push_string(&mut file, "0");

    for (id, class) in (0_u32..).zip(chain_classes(depth)) {
        let (bytes_before, _) = own_field_bytes(class);
        push_string(&mut file, &format!("osg::{class}"));
        file.extend(id.to_le_bytes());
        file.extend(vec![0; NODE_BYTES + bytes_before]);
        // The list of children is present, and has one item.
        file.push(1);
        file.extend(1_u32.to_le_bytes());
    }
    push_string(&mut file, "NULL");
    for class in chain_classes(depth).rev() {
        let (_, bytes_after) = own_field_bytes(class);
        file.extend(vec![0; bytes_after]);
    }
    file
}

/// Checks that a chain of nodes is read up to the depth limit, and rejected beyond the limit.
fn check_node_depth_limit(name: &str, chain: fn(usize) -> Vec<u8>) {
    let file = load(name, chain(MAX_OBJECT_DEPTH));
    assert_eq!(file.scene.node_count(), MAX_OBJECT_DEPTH);

    let error = read_error(name, chain(MAX_OBJECT_DEPTH + 1));
    assert!(error.contains("nested more than 10000 deep"), "{error}");
}

#[test]
fn deep_osgt_needs_little_stack() {
    with_stack_size(SMALL_STACK_BYTES, || {
        check_node_depth_limit("a.osgt", osgt_chain)
    });
}

#[test]
fn deep_osgb_needs_little_stack() {
    with_stack_size(SMALL_STACK_BYTES, || {
        check_node_depth_limit("a.osgb", osgb_chain)
    });
}

#[test]
fn deep_dotosg_needs_little_stack() {
    with_stack_size(SMALL_STACK_BYTES, || {
        check_node_depth_limit("a.osg", dotosg_chain)
    });
}

#[test]
fn a_long_chain_of_skipped_definitions_needs_little_stack() {
    with_stack_size(SMALL_STACK_BYTES, || {
        // The groups are defined inside an object of an unknown class, so the reader skips them at
        // first. `Use` refers to an object by its `UniqueID`. Each group has the previous group as
        // its child, so the final `Use` makes the reader go back for all of them.
        let last = MAX_OBJECT_DEPTH - 1;
        let groups: String = (2..=last)
            .map(|id| format!("Group {{ UniqueID g{id} Use g{} }}\n", id - 1))
            .collect();
        let text =
            format!("Group {{ my::Thing {{ Group {{ UniqueID g1 }} {groups} }} Use g{last} }}");

        assert_eq!(load("a.osg", text).scene.node_count(), MAX_OBJECT_DEPTH);
    });
}

/// Returns an `.osgt` file of `depth` groups, each of which holds the next as its callback.
fn osgt_callback_chain(depth: usize) -> String {
    let openings: String = (1..depth)
        .map(|id| format!("osg::Group {{ UniqueID {id} UpdateCallback TRUE {{\n"))
        .collect();
    let closings = " } }".repeat(depth - 1);
    format!("{OSGT_HEADER}{openings}osg::Group {{ UniqueID 0 }}{closings}")
}

#[test]
fn callbacks_can_be_nested_up_to_the_field_depth_limit_on_a_default_stack() {
    with_stack_size(DEFAULT_STACK_BYTES, || {
        load("a.osgt", osgt_callback_chain(MAX_FIELD_DEPTH));

        let error = read_error("a.osgt", osgt_callback_chain(MAX_FIELD_DEPTH + 1));
        assert!(error.contains("nested more than 100 deep"), "{error}");
    });
}

#[test]
fn every_kind_of_recursion_is_rejected_before_a_default_stack_overflows() {
    with_stack_size(DEFAULT_STACK_BYTES, || {
        // In each fragment, `#` is replaced by the nesting level.
        let osgt_fragments = [
            "osg::CompositeShape { UniqueID # Children 1 { ",
            "osg::StateSet { UniqueID # TextureAttributeList 1 { Data 1 { ",
            "osg::Geometry { UniqueID # TexCoordArrayList 1 { ",
            "osgTerrain::ImageLayer { UniqueID 1# Image { ClassName osg::Image UniqueID 2# \
             FileName \"\" WriteHint 0 2 UserDataContainer TRUE { ",
        ];
        let dotosg_fragments = [
            "StateSet { textureUnit 0 { ",
            "osgSim::OverlayNode { subgraph ",
            "osgTerrain::TerrainTile { ColorLayer { ",
        ];
        let nest = |fragment: &str| -> String {
            (1000..2000)
                .map(|level| fragment.replace('#', &level.to_string()))
                .collect()
        };

        let osgt_files =
            osgt_fragments.map(|fragment| ("a.osgt", OSGT_HEADER.to_owned() + &nest(fragment)));
        let dotosg_files =
            dotosg_fragments.map(|fragment| ("a.osg", format!("Group {{ {}", nest(fragment))));
        for (name, text) in osgt_files.into_iter().chain(dotosg_files) {
            let error = read_error(name, text);
            assert!(error.contains("nested more than 100 deep"), "{error}");
        }
    });
}
