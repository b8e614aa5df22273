//! Tests that misnamed, truncated and corrupted files of any format never cause a panic.

use std::path::PathBuf;
use std::{env, fs, io, panic};

use fastrand::Rng;
use osgish_io::{Place, ReadErrorKind, read_from};

use crate::exercise::exercise;
use crate::{count_triangles, gltf, load, obj, osg, read_error, specimens};

#[test]
fn the_format_is_detected_from_the_content_and_not_from_the_name() {
    let triangle_count = |name: &str, text: &str| count_triangles(&load(name, text).scene);
    // This OBJ file starts like an `.osg` file, with a word and a brace.
    let obj_with_brace = format!("g {{\n{}", obj::TWO_FLOORS);

    assert_eq!(triangle_count("a.obj", osg::text::VERSION_78), 3);
    assert_eq!(triangle_count("a.model", obj::TWO_FLOORS), 3);
    assert_eq!(triangle_count("a", &obj_with_brace), 3);
}

#[test]
fn an_empty_unrecognised_or_missing_file_is_an_error_that_gives_the_cause() {
    let cases: [(_, &[u8], _); 5] = [
        ("a.osgt", b" \n", "empty"),
        ("a.obj", b"GIF89a\x01\0\x01", "unknown format"),
        ("a.obj", b"Dear reader,", "no vertices"),
        ("a.obj", b"v\0 \0", "UTF-16"),
        ("a.IVE", b"\x04\x03\x02\x01", "osgconv"),
    ];
    for (name, bytes, cause) in cases {
        assert!(read_error(name, bytes).contains(cause), "{cause}");
    }

    let endless = read_from(io::repeat(0), "a.obj").unwrap_err();
    assert!(matches!(endless.kind(), ReadErrorKind::Unsupported { .. }));

    let missing = osgish_io::read("not there.obj").unwrap_err();
    assert!(matches!(missing.kind(), ReadErrorKind::Io(_)));
}

#[test]
fn a_file_truncated_at_any_length_is_an_error_with_a_location() {
    let mut files = osg::specimens();
    files.retain(|(name, _)| name.starts_with("a."));
    files.extend([("a", gltf::embedded().into()), ("a", gltf::glb())]);

    for (name, bytes) in files {
        for length in 8..bytes.trim_ascii_end().len() {
            let error =
                read_from(&bytes[..length], name).expect_err("a truncated file should be rejected");
            assert_ne!(error.place(), &Place::File, "{error}");
        }
    }
}

/// Replaces one random digit with a troublesome token, or one random byte with a troublesome byte.
fn corrupt(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const TOKENS: [&str; 9] = [
        "-1",
        "0",
        "4294967295",
        "1e308",
        "nan",
        "{",
        "}",
        "\"",
        "\x1b",
    ];
    const BYTES: [u8; 6] = [0, 1, 2, 0x7F, 0x80, 0xFF];

    let start = rng.usize(..bytes.len());
    let next_digit = (start..bytes.len()).find(|&offset| bytes[offset].is_ascii_digit());
    match next_digit {
        Some(offset) if rng.bool() => {
            bytes.splice(offset..=offset, rng.choice(TOKENS).unwrap().bytes());
        }
        _ => bytes[start] = rng.choice(BYTES).unwrap(),
    }
}

#[test]
fn random_corruption_gives_a_scene_that_can_be_queried_or_a_printable_error() {
    let specimens = specimens();
    let mut accepted_count = 0;

    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let (name, mut bytes) = specimens[rng.usize(..specimens.len())].clone();
        for _ in 0..rng.usize(1..3) {
            corrupt(&mut bytes, &mut rng);
        }

        let is_accepted = panic::catch_unwind(|| exercise(name, &bytes))
            .unwrap_or_else(|_| panic!("seed {seed}, {name}"));
        accepted_count += u32::from(is_accepted);
    }

    // Accepted and rejected files must both be common, or the test covers little.
    assert!(
        (2000..18_000).contains(&accepted_count),
        "{accepted_count} files were accepted"
    );
}

/// Checks the *specimens*: the small valid files that the other test modules provide. If the
/// environment variable `FUZZ_SEEDS` names a folder, this test also writes the specimens there, in
/// one subfolder for each reader. `fuzz/run` builds its corpus this way.
#[test]
fn every_specimen_is_valid() {
    let seed_folder = env::var_os("FUZZ_SEEDS").map(PathBuf::from);

    for (index, (name, bytes)) in specimens().into_iter().enumerate() {
        // A photogrammetry model's metadata cannot be read without the model's tiles.
        assert!(exercise(name, &bytes) || name == "metadata.xml", "{name}");

        if let Some(seed_folder) = &seed_folder {
            let extension = name.rsplit('.').next().unwrap();
            let reader_folder = seed_folder.join(extension.replace("glb", "gltf"));
            fs::create_dir_all(&reader_folder).unwrap();
            fs::write(reader_folder.join(index.to_string()), bytes).unwrap();
        }
    }
}
