//! Files that are not what they should be, in any format.

use std::{env, fs, panic, path::PathBuf};

use osgish_io::{Place, ReadErrorKind, read_from};

use crate::exercise::exercise;
use crate::{count_triangles, gltf, load, obj, osg, read_error, specimens};

#[test]
fn the_content_decides_the_format_and_an_unknown_one_is_named_as_such() {
    assert_eq!(count_triangles(&load("a.obj", osg::text::OLD).scene), 3);
    assert_eq!(count_triangles(&load("a.model", obj::TWO_FLOORS).scene), 3);
    assert_eq!(
        count_triangles(&load("a", format!("g {{\n{}", obj::TWO_FLOORS)).scene),
        3
    );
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
    let endless = read_from(std::io::repeat(0), "a.obj").unwrap_err();
    assert!(matches!(endless.kind(), ReadErrorKind::Unsupported { .. }));
    assert!(matches!(
        osgish_io::read("not there.obj").unwrap_err().kind(),
        ReadErrorKind::Io(_)
    ));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_an_error_with_a_place() {
    let wholes = osg::specimens()
        .into_iter()
        .filter(|(name, _)| name.starts_with("a."));
    for (name, whole) in wholes.chain([("a", gltf::embedded().into()), ("a", gltf::glb())]) {
        for length in 8..whole.trim_ascii_end().len() {
            let error = read_from(&whole[..length], name).expect_err("it was read");
            assert_ne!(error.place(), &Place::File, "{error}");
        }
    }
}

#[test]
fn random_damage_gives_a_scene_that_can_be_queried_or_a_printable_error() {
    const WORDS: [&str; 9] = [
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
    let (files, mut read_count) = (specimens(), 0);
    for seed in 0..20_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (name, mut bytes) = files[random.usize(..files.len())].clone();
        for _ in 0..random.usize(1..3) {
            let from = random.usize(..bytes.len());
            let digit = (from..bytes.len()).find(|&at| bytes[at].is_ascii_digit());
            match digit.filter(|_| random.bool()) {
                Some(at) => drop(bytes.splice(at..=at, random.choice(WORDS).unwrap().bytes())),
                None => bytes[from] = random.choice(BYTES).unwrap(),
            }
        }
        let was_read = panic::catch_unwind(|| exercise(name, &bytes));
        read_count += u32::from(was_read.unwrap_or_else(|_| panic!("seed {seed}, {name}")));
    }
    assert!(
        (2000..18_000).contains(&read_count),
        "{read_count} were read"
    );
}

/// With `FUZZ_SEEDS` set to a folder, this also puts them there, in a folder for each reader.
#[test]
fn every_specimen_is_sound() {
    for (index, (name, bytes)) in specimens().into_iter().enumerate() {
        assert!(exercise(name, &bytes) || name == "metadata.xml", "{name}");
        if let Some(seeds) = env::var_os("FUZZ_SEEDS").map(PathBuf::from) {
            let reader = name.rsplit('.').next();
            let folder = seeds.join(reader.unwrap().replace("glb", "gltf"));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(index.to_string()), bytes).unwrap();
        }
    }
}
