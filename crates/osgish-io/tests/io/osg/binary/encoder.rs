//! A minimal `.osgb` encoder for the tests, independent of the crate's own writer.
//!
//! It writes the layout from before version 112 of the format, in which arrays are not stored as
//! `osg::Object`s. A Boolean takes one byte, and an optional field that is absent is a single zero
//! byte.

pub(super) type Bytes = Vec<u8>;

// The attribute flags in a file's header.
pub(super) const HAS_DOMAINS: u32 = 1;
pub(super) const HAS_SCHEMA: u32 = 2;
const HAS_BLOCK_SIZES: u32 = 4;

/// OSG's type code for an array of three `f32` values per element.
pub(super) const VEC3_ARRAY: u32 = 16;

// The values of OSG's enums that the encoded objects use.
const SCENE_FILE: u32 = 1;
const DATA_VARIANCE_UNSPECIFIED: u32 = 2;
const DRAW_ELEMENTS_UBYTE: u32 = 52;
const GL_TRIANGLES: u32 = 4;
const BIND_PER_VERTEX: u32 = 4;
const STATE_ON: u32 = 1;

/// An encoder for one variant of the format.
#[derive(Clone, Copy)]
pub(super) struct Encoder {
    pub(super) version: u32,
    /// Whether each block (a nested section, such as an object's fields) starts with its size,
    /// which lets a reader skip the block.
    pub(super) has_block_sizes: bool,
    pub(super) is_big_endian: bool,
}

impl Encoder {
    /// Encodes an uncompressed file.
    pub(super) fn file(self, root: Bytes) -> Bytes {
        [self.header(0), self.string("0"), root].concat()
    }

    /// Encodes a file around a root object that is already compressed, with zlib or gzip.
    pub(super) fn compressed_file(self, compressed_root: Bytes) -> Bytes {
        [self.header(0), self.string("zlib"), compressed_root].concat()
    }

    pub(super) fn header(self, mut attributes: u32) -> Bytes {
        if self.has_block_sizes {
            attributes |= HAS_BLOCK_SIZES;
        }
        let magic = self.u32s(&[0x6C91_0EA1, 0x1AFB_4545]);
        [magic, self.u32s(&[SCENE_FILE, self.version, attributes])].concat()
    }

    /// Encodes an object: its class name, then the fields of `osg::Object`, followed by the
    /// `fields` of the subclass.
    pub(super) fn object(self, class: &str, id: u32, name: &str, fields: &[Bytes]) -> Bytes {
        let object_fields = [
            self.u32s(&[id]),
            self.string(name),
            self.u32s(&[DATA_VARIANCE_UNSPECIFIED]),
            vec![0], // No user data.
        ];
        let all_fields = [&object_fields, fields].concat();
        [self.string(class), self.block(&all_fields)].concat()
    }

    /// Encodes a reference to an object that is defined earlier in the file.
    pub(super) fn object_reference(self, class: &str, id: u32) -> Bytes {
        [self.string(class), self.block(&[self.u32s(&[id])])].concat()
    }

    /// Encodes a group or a geode. The `subclass_fields` come after the children.
    pub(super) fn group(
        self,
        class: &str,
        id: u32,
        children: &[Bytes],
        subclass_fields: Bytes,
    ) -> Bytes {
        let fields = [
            vec![0; 5],             // No initial bound, and no callbacks.
            vec![1],                // Culling is active.
            self.u32s(&[u32::MAX]), // Node mask.
            vec![0],                // No state set.
            vec![1],                // The list of children is present.
            self.list(children),
            subclass_fields,
        ];
        self.object(class, id, "", &fields)
    }

    /// Encodes an `osg::Geometry` that draws the first three `vertices` as a triangle.
    pub(super) fn triangle(
        self,
        id: u32,
        name: &str,
        state_set: Option<Bytes>,
        vertices: Bytes,
    ) -> Bytes {
        let state_set = match state_set {
            Some(state_set) => [vec![1], state_set].concat(),
            None => vec![0],
        };

        let mut primitive_set = self.u32s(&[DRAW_ELEMENTS_UBYTE, GL_TRIANGLES]);
        if self.version >= 97 {
            let instance_count = 0;
            primitive_set.extend(self.u32s(&[instance_count]));
        }
        primitive_set.extend(self.list(&[vec![0], vec![1], vec![2]]));

        let vertex_data = self.block(&[
            vec![1], // The array is present.
            vertices,
            vec![0],                          // No index array.
            self.u32s(&[BIND_PER_VERTEX, 0]), // Binding, and no normalisation.
        ]);
        let fields = [
            state_set,
            vec![0, 0, 0, 1, 1, 0, 0, 0, 0, 0], // The other fields of `osg::Drawable`.
            self.u32s(&[1]),                    // The number of primitive sets.
            primitive_set,
            vec![1], // The vertex data is present.
            vertex_data,
            vec![0; 7], // The other fields of `osg::Geometry`.
        ];
        self.object("osg::Geometry", id, name, &fields)
    }

    /// Encodes an array with the three corners of a horizontal triangle at height `z`.
    pub(super) fn vertex_array(self, id: u32, z: f32) -> Bytes {
        let corners = [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
        let corners = corners.map(|corner| self.u32s(&corner.map(f32::to_bits)));
        [self.u32s(&[id, VEC3_ARRAY]), self.list(&corners)].concat()
    }

    /// Encodes a reference to an array that is defined earlier in the file.
    pub(super) fn array_reference(self, id: u32) -> Bytes {
        self.u32s(&[id])
    }

    /// Encodes a state set that has `texture` on texture unit 0.
    pub(super) fn state_set(self, id: u32, texture: Bytes) -> Bytes {
        let unit = self.list(&[[texture, self.u32s(&[STATE_ON])].concat()]);
        let fields = [
            vec![0, 0, 0, 1], // Only the fourth list, of texture attributes, is present.
            self.list(&[unit]),
            vec![0; 20], // The other fields of `osg::StateSet`.
        ];
        self.object("osg::StateSet", id, "", &fields)
    }

    /// Encodes a state set, its texture and the texture's image, with the ids `id`, `id + 1` and
    /// `id + 2`.
    pub(super) fn textured_state_set(self, id: u32, image_fields: Bytes) -> Bytes {
        let image_class = if self.version >= 95 {
            self.string("osg::Image")
        } else {
            vec![]
        };
        let image = [
            image_class,
            self.u32s(&[id + 2]),
            image_fields,
            // The fields of `osg::Object` come last in an image.
            self.string(""),
            self.u32s(&[DATA_VARIANCE_UNSPECIFIED]),
            vec![0],
        ];

        // Versions 95 and 98 each added an optional field to `osg::Texture`.
        let added_field_count = usize::from(self.version >= 95) + usize::from(self.version >= 98);
        let texture_fields = [
            vec![0; 71], // The fields of `osg::StateAttribute` and `osg::Texture`.
            vec![0; added_field_count],
            vec![1], // The image is present.
            image.concat(),
            vec![0; 8], // Texture width and height.
        ];
        let texture = self.object("osg::Texture2D", id + 1, "", &texture_fields);
        self.state_set(id, texture)
    }

    /// Encodes the fields of an image that embeds a file named `a.jpg`.
    pub(super) fn embedded_image(self, content: &str) -> Bytes {
        [
            self.string("a.jpg"),
            self.u32s(&[1, 1]), // Write hint, and the code for an embedded file.
            self.string(content),
        ]
        .concat()
    }

    fn list(self, items: &[Bytes]) -> Bytes {
        [self.u32s(&[items.len() as u32]), self.block(items)].concat()
    }

    fn block(self, parts: &[Bytes]) -> Bytes {
        let content = parts.concat();
        if !self.has_block_sizes {
            return content;
        }
        // The size includes its own four bytes.
        [self.u32s(&[content.len() as u32 + 4]), content].concat()
    }

    pub(super) fn string(self, text: &str) -> Bytes {
        self.byte_string(text.as_bytes())
    }

    pub(super) fn byte_string(self, bytes: &[u8]) -> Bytes {
        [&self.u32s(&[bytes.len() as u32]), bytes].concat()
    }

    pub(super) fn u32s(self, numbers: &[u32]) -> Bytes {
        let to_bytes = if self.is_big_endian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        };
        numbers.iter().copied().flat_map(to_bytes).collect()
    }
}
