//! `.osgb`, spelt out here byte by byte.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use osgish_io::{ReadErrorKind, decode_texture, read_from};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// A layout from before version 112, whose arrays are not objects.
#[derive(Clone, Copy)]
struct Dialect {
    version: u32,
    has_sizes: bool,
    is_big_endian: bool,
}

const SURVEY: Dialect = Dialect {
    version: 80,
    has_sizes: false,
    is_big_endian: false,
};
const SIZED: Dialect = Dialect {
    version: 100,
    has_sizes: true,
    ..SURVEY
};
const BIG: Dialect = Dialect {
    is_big_endian: true,
    ..SIZED
};

type Bytes = Vec<u8>;

impl Dialect {
    fn ints(self, numbers: &[u32]) -> Bytes {
        let bytes = if self.is_big_endian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        };
        numbers.iter().copied().flat_map(bytes).collect()
    }

    fn reals(self, numbers: &[f32]) -> Bytes {
        self.ints(&Vec::from_iter(numbers.iter().map(|it| it.to_bits())))
    }

    fn string(self, text: impl AsRef<[u8]>) -> Bytes {
        [&self.ints(&[text.as_ref().len() as u32]), text.as_ref()].concat()
    }

    fn block(self, parts: &[Bytes]) -> Bytes {
        let content = parts.concat();
        let size = self
            .has_sizes
            .then(|| self.ints(&[content.len() as u32 + 4]));
        [size.unwrap_or_default(), content].concat()
    }

    fn list(self, items: &[Bytes]) -> Bytes {
        [self.ints(&[items.len() as u32]), self.block(items)].concat()
    }

    fn object(self, class: &str, id: u32, name: &str, fields: &[Bytes]) -> Bytes {
        let object_part = [
            self.ints(&[id]),
            self.string(name),
            self.ints(&[2]),
            vec![0],
        ];
        [
            self.string(class),
            self.block(&[&object_part, fields].concat()),
        ]
        .concat()
    }

    fn again(self, class: &str, id: u32) -> Bytes {
        [self.string(class), self.block(&[self.ints(&[id])])].concat()
    }

    /// A group or a geode, with `more` after its children.
    fn group(self, class: &str, id: u32, children: &[Bytes], more: Bytes) -> Bytes {
        let node_part = [vec![0, 0, 0, 0, 0, 1], self.ints(&[u32::MAX]), vec![0]].concat();
        self.object(
            class,
            id,
            "",
            &[node_part, vec![1], self.list(children), more],
        )
    }

    /// The corners of a triangle at this height, as an array with this id.
    fn corners(self, id: u32, z: f32) -> Bytes {
        let corners = [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]].map(|it| self.reals(&it));
        [self.ints(&[id, 16]), self.list(&corners)].concat()
    }

    fn triangle(self, id: u32, name: &str, state: Option<Bytes>, array: Bytes) -> Bytes {
        let state = state.map_or(vec![0], |state| [vec![1], state].concat());
        let instances = if self.version >= 97 {
            self.ints(&[0])
        } else {
            vec![]
        };
        let indices = self.list(&[vec![0], vec![1], vec![2]]);
        let set = [self.ints(&[1, 52, 4]), instances, indices].concat();
        let slot = self.block(&[vec![1], array, vec![0], self.ints(&[4, 0])]);
        let fields = [
            state,
            vec![0, 0, 0, 1, 1, 0, 0, 0, 0, 0],
            set,
            vec![1],
            slot,
            vec![0; 7],
        ];
        self.object("osg::Geometry", id, name, &fields)
    }

    /// A state set, texture and image with three ids from `id` on.
    fn textured(self, id: u32, image: Bytes) -> Bytes {
        let later = vec![0; usize::from(self.version >= 95) + usize::from(self.version >= 98)];
        let class = if self.version >= 95 {
            self.string("osg::Image")
        } else {
            vec![]
        };
        let hints = vec![0; 2 + 5 + 4 + 4 + 32 + 8 + 3 + 1 + 12];
        let image = [
            vec![1],
            class,
            self.ints(&[id + 2]),
            image,
            self.ints(&[0, 2]),
            vec![0],
        ];
        let texture = self.object(
            "osg::Texture2D",
            id + 1,
            "",
            &[hints, later, image.concat(), vec![0; 8]],
        );
        let unit = self.list(&[[texture, self.ints(&[1])].concat()]);
        self.object(
            "osg::StateSet",
            id,
            "",
            &[vec![0, 0, 0, 1], self.list(&[unit]), vec![0; 20]],
        )
    }

    fn header(self, attributes: u32) -> Bytes {
        let attributes = attributes | (4 * u32::from(self.has_sizes));
        self.ints(&[0x6C91_0EA1, 0x1AFB_4545, 1, self.version, attributes])
    }

    fn osgt_file(self, root: Bytes) -> Bytes {
        [self.header(0), self.string("0"), root].concat()
    }

    /// Two drawables on one array, the first of them twice, and with one red pixel over a blue one.
    fn floors(self) -> Bytes {
        let size = self.ints(&[0, 0, 0, 1, 2, 1, 0x1907, 0x1907, 0x1401, 4, 1]);
        let image = [
            self.string(""),
            size,
            self.string([0, 0, 255, 9, 255, 0, 0, 9]),
            self.ints(&[0]),
        ];
        let drawables = [
            self.triangle(
                2,
                "a",
                Some(self.textured(3, image.concat())),
                self.corners(1, 5.0),
            ),
            self.triangle(6, "b", None, self.ints(&[1])),
            self.again("osg::Geometry", 2),
        ];
        self.group("osg::Geode", 1, &drawables, vec![])
    }

    fn compressed(self, stream: Bytes) -> Bytes {
        [self.header(0), self.string("zlib"), stream].concat()
    }
}

fn gzip(bytes: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder
        .write_all(bytes)
        .and_then(|()| encoder.finish())
        .unwrap()
}

fn dialects() -> Vec<Bytes> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&SIZED.floors()).unwrap();
    let domains = [SIZED.ints(&[1]), SIZED.string("mine"), SIZED.ints(&[3])].concat();
    let stored = [
        SIZED.string("null"),
        SIZED.ints(&[0]),
        SIZED.string("a=b:1"),
    ]
    .concat();
    let mut all = Vec::from([SURVEY, SIZED, BIG].map(|it| it.file(it.floors())));
    all.push(SURVEY.compressed(gzip(&SURVEY.floors())));
    all.push(SIZED.compressed(zlib.finish().unwrap()));
    all.push([SIZED.header(3), domains, stored, SIZED.floors()].concat());
    all
}

/// An unknown class defines drawables, arrays and an image, which are then used again.
fn with_unknown_class(it: Dialect) -> Bytes {
    let image = [it.string("a.jpg"), it.ints(&[1, 1]), it.string("pixels")].concat();
    let hidden = [
        it.triangle(3, "inner", None, it.corners(1, 1.0)),
        it.triangle(
            6,
            "unused",
            Some(it.textured(10, image)),
            it.corners(3, 3.0),
        ),
    ];
    let same_texture = it.object(
        "osg::StateSet",
        20,
        "",
        &[
            vec![0, 0, 0, 1],
            it.list(&[it.list(&[[it.again("osg::Texture2D", 11), it.ints(&[1])].concat()])]),
            vec![0; 20],
        ],
    );
    let children = [
        it.object("my::Thing", 2, "", &hidden),
        it.triangle(4, "borrower", Some(same_texture), it.ints(&[1])),
        it.again("osg::Geometry", 3),
        it.triangle(7, "other", None, it.ints(&[3])),
        it.again("osg::Geometry", 99),
        it.triangle(8, "orphan", None, it.ints(&[99])),
        it.triangle(5, "sound", None, it.corners(2, 2.0)),
    ];
    it.file(it.group("osgFX::Scribe", 1, &children, vec![7; 9]))
}

pub(super) fn specimens() -> Vec<(&'static str, Bytes)> {
    let all = dialects().into_iter().chain([with_unknown_class(SIZED)]);
    all.map(|bytes| ("a.osgb", bytes)).collect()
}

#[test]
fn every_dialect_gives_the_same_scene() {
    for bytes in dialects() {
        let read = load("a.osgb", bytes);
        assert_eq!((warnings(&read), read.scene.node_count()), (vec![], 3));
        assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["a@5", "b@5", "a@5"]);
        let material = read.scene.root_node().child(0).unwrap().material().unwrap();
        let texture = material.texture().unwrap();
        assert_eq!(texture.pixels(), None, "it waits to be asked for");
        let pixels = [[0, 0, 255, 255], [255, 0, 0, 255]];
        assert_eq!(
            decode_texture(texture).unwrap().pixels(),
            Some((1, &pixels[..]))
        );
    }
}

#[test]
fn an_embedded_image_file_is_kept_as_it_is() {
    let image = [
        SURVEY.string("a.jpg"),
        SURVEY.ints(&[1, 1]),
        SURVEY.string("not decoded"),
    ];
    let state = SURVEY.textured(2, image.concat());
    let scene = load(
        "a",
        SURVEY.file(SURVEY.triangle(1, "", Some(state), SURVEY.corners(1, 0.0))),
    )
    .scene;
    let texture = scene.root_node().material().unwrap().texture().unwrap();
    assert_eq!(texture.bytes(), Some(&b"not decoded"[..]));
    assert!(decode_texture(texture).is_err());
}

#[test]
fn an_unknown_class_is_skipped_by_its_size_but_what_it_defines_can_be_used_later() {
    for dialect in [SIZED, BIG] {
        let read = load("a.osgb", with_unknown_class(dialect));
        let expected = ["other@3", "sound@2", "borrower@1", "inner@1"];
        assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), expected);
        let material = read.scene.root_node().child(0).unwrap().material().unwrap();
        assert_eq!(material.texture().unwrap().bytes(), Some(&b"pixels"[..]));
        let causes = [
            r#""my::Thing" is skipped"#,
            "definition cannot be found",
            "uses an array",
            "plain group",
        ];
        let warnings = warnings(&read);
        assert_eq!(warnings.len(), causes.len(), "{warnings:?}");
        for (warning, cause) in warnings.iter().zip(causes) {
            assert!(warning.contains(cause), "{warnings:?}");
        }
    }
}

#[test]
fn with_no_sizes_an_unknown_class_is_named_with_its_place_and_the_remedy() {
    let thing = SURVEY.object("my::Thing", 2, "", &[]);
    let error = read_error(
        "a.osgb",
        SURVEY.file(SURVEY.group("osg::Group", 1, &[thing], vec![])),
    );
    assert!(
        error.starts_with(r#"a.osgb: byte 81: the class "my::Thing" is not read"#),
        "{error}"
    );
    assert!(error.contains("osgconv"));
    assert!(read_error("a", with_unknown_class(SURVEY)).contains("osgFX::Scribe"));
}

/// Pitfall 29.
#[test]
fn an_unknown_version_is_named_when_the_file_cannot_be_read() {
    let future = Dialect {
        version: 999,
        ..SIZED
    };
    assert!(read_error("a.osgb", future.file(SIZED.floors())).contains("version 999"));
}

#[test]
fn a_count_sizes_nothing_and_a_wrong_sum_is_noticed() {
    let endless = |it: Dialect| it.file(it.triangle(1, "", None, it.ints(&[1, 16, u32::MAX, 4])));
    assert!(
        read_error("a", endless(SURVEY)).contains("cut short, or a count before here is wrong")
    );
    assert!(read_error("a", endless(SIZED)).contains("51539607540 more bytes are called for"));

    let mut damaged = SURVEY.compressed(gzip(&SURVEY.floors()));
    let sum = damaged.len() - 8;
    damaged[sum] ^= 1;
    assert!(read_error("a", damaged).contains("the compressed data is damaged"));
    let padded = load("a", [SURVEY.file(SURVEY.floors()), vec![0]].concat());
    assert!(
        count_triangles(&padded.scene) == 3 && warnings(&padded)[0].contains("after the scene")
    );
}

#[test]
fn a_small_file_cannot_unpack_without_end() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(&[SIZED.string("my::Thing"), SIZED.ints(&[u32::MAX])].concat())
        .unwrap();
    // After a flush, the same bytes say "a mebibyte of zeros" again and again.
    let mut mebibyte = || {
        let start = encoder.get_ref().len();
        encoder
            .write_all(&vec![0; 1 << 20])
            .and_then(|()| encoder.flush())
            .unwrap();
        encoder.get_ref()[start..].to_vec()
    };
    let (_, zeros) = (mebibyte(), mebibyte());
    let bomb = SIZED.compressed([encoder.get_ref().clone(), zeros.repeat(2000)].concat());
    let error = read_from(&bomb[..], "a").unwrap_err();
    assert!(
        matches!(error.kind(), ReadErrorKind::TooLarge { .. }),
        "{error}"
    );
}
