//! A builder for small little-endian GeoTIFF files, and the tag and GeoKey numbers that tests use.

use std::collections::BTreeMap;

/// TIFF tag numbers.
pub(super) mod tag {
    pub(crate) const IMAGE_WIDTH: u16 = 256;
    pub(crate) const IMAGE_LENGTH: u16 = 257;
    pub(crate) const BITS_PER_SAMPLE: u16 = 258;
    pub(crate) const COMPRESSION: u16 = 259;
    pub(crate) const PHOTOMETRIC: u16 = 262;
    pub(crate) const STRIP_OFFSETS: u16 = 273;
    pub(crate) const SAMPLES_PER_PIXEL: u16 = 277;
    pub(crate) const ROWS_PER_STRIP: u16 = 278;
    pub(crate) const STRIP_BYTE_COUNTS: u16 = 279;
    pub(crate) const TILE_WIDTH: u16 = 322;
    pub(crate) const TILE_LENGTH: u16 = 323;
    pub(crate) const TILE_OFFSETS: u16 = 324;
    pub(crate) const TILE_BYTE_COUNTS: u16 = 325;
    pub(crate) const EXTRA_SAMPLES: u16 = 338;
    pub(crate) const SAMPLE_FORMAT: u16 = 339;
    pub(crate) const PIXEL_SCALE: u16 = 33550;
    pub(crate) const TIEPOINT: u16 = 33922;
    pub(crate) const TRANSFORMATION: u16 = 34264;
    pub(crate) const GEO_KEY_DIRECTORY: u16 = 34735;
    pub(crate) const GEO_DOUBLE_PARAMS: u16 = 34736;
    pub(crate) const GEO_ASCII_PARAMS: u16 = 34737;
    pub(crate) const GDAL_METADATA: u16 = 42112;
    pub(crate) const GDAL_NO_DATA: u16 = 42113;
}

/// GeoKey numbers. GeoKeys are the entries of the directory that describes the coordinate system.
pub(super) mod key {
    pub(crate) const MODEL_TYPE: u16 = 1024;
    pub(crate) const RASTER_TYPE: u16 = 1025;
    pub(crate) const CITATION: u16 = 1026;
    pub(crate) const GEOGRAPHIC_CRS: u16 = 2048;
    pub(crate) const ANGULAR_UNITS: u16 = 2054;
    pub(crate) const SEMI_MAJOR_AXIS: u16 = 2057;
    pub(crate) const SEMI_MINOR_AXIS: u16 = 2058;
    pub(crate) const PROJECTED_CRS: u16 = 3072;
    pub(crate) const PROJECTED_CITATION: u16 = 3073;
    pub(crate) const PROJECTION: u16 = 3074;
    pub(crate) const PROJECTION_METHOD: u16 = 3075;
    pub(crate) const LINEAR_UNITS: u16 = 3076;
    pub(crate) const STANDARD_PARALLEL_1: u16 = 3078;
    pub(crate) const STANDARD_PARALLEL_2: u16 = 3079;
    pub(crate) const ORIGIN_LONGITUDE: u16 = 3080;
    pub(crate) const ORIGIN_LATITUDE: u16 = 3081;
    pub(crate) const FALSE_EASTING: u16 = 3082;
    pub(crate) const FALSE_NORTHING: u16 = 3083;
    pub(crate) const FALSE_ORIGIN_LONGITUDE: u16 = 3084;
    pub(crate) const FALSE_ORIGIN_LATITUDE: u16 = 3085;
    pub(crate) const FALSE_ORIGIN_EASTING: u16 = 3086;
    pub(crate) const FALSE_ORIGIN_NORTHING: u16 = 3087;
    pub(crate) const POLE_LONGITUDE: u16 = 3095;
    pub(crate) const VERTICAL_CRS: u16 = 4096;
    pub(crate) const VERTICAL_UNITS: u16 = 4099;
}

// Values of `key::MODEL_TYPE`.
pub(super) const PROJECTED: u16 = 1;
pub(super) const GEOGRAPHIC: u16 = 2;

// Values of `key::RASTER_TYPE`.
pub(super) const PIXEL_IS_AREA: u16 = 1;
pub(super) const PIXEL_IS_POINT: u16 = 2;

/// The file offset of the samples, which directly follow the 8-byte header.
pub(super) const SAMPLES_OFFSET: u16 = 8;

/// The value of `tag::PHOTOMETRIC` for a greyscale image.
const BLACK_IS_ZERO: u16 = 1;

/// The values of `tag::SAMPLE_FORMAT`.
pub(super) enum SampleFormat {
    Unsigned = 1,
    Signed = 2,
    Float = 3,
}

/// The type of a tag's values.
enum FieldType {
    Ascii = 2,
    Short = 3,
    Double = 12,
}

/// The values of one tag.
struct Field {
    field_type: FieldType,
    count: usize,
    bytes: Vec<u8>,
}

/// A TIFF file under construction. Setting a tag again replaces its values.
pub(super) struct Tiff {
    samples: Vec<u8>,
    fields: BTreeMap<u16, Field>,
}

impl Tiff {
    /// Creates an image with two rows in one strip. Each sample has `N` bytes.
    pub(super) fn new<const N: usize>(format: SampleFormat, samples: &[[u8; N]]) -> Self {
        Self::from_bytes(format, N as u16, samples.concat())
    }

    fn from_bytes(format: SampleFormat, bytes_per_sample: u16, samples: Vec<u8>) -> Self {
        let byte_count = samples.len() as u16;
        let sample_count = byte_count / bytes_per_sample;
        let untagged = Self {
            samples,
            fields: BTreeMap::new(),
        };
        untagged
            .with_shorts(tag::IMAGE_WIDTH, &[sample_count / 2])
            .with_shorts(tag::IMAGE_LENGTH, &[2])
            .with_shorts(tag::BITS_PER_SAMPLE, &[8 * bytes_per_sample])
            .with_shorts(tag::PHOTOMETRIC, &[BLACK_IS_ZERO])
            .with_shorts(tag::SAMPLE_FORMAT, &[format as u16])
            .with_shorts(tag::STRIP_OFFSETS, &[SAMPLES_OFFSET])
            .with_shorts(tag::STRIP_BYTE_COUNTS, &[byte_count])
    }

    /// Replaces the sample data, without updating any tag.
    pub(super) fn with_samples(mut self, samples: Vec<u8>) -> Self {
        self.samples = samples;
        self
    }

    pub(super) fn with_shorts(self, tag: u16, values: &[u16]) -> Self {
        let bytes = values.iter().copied().flat_map(u16::to_le_bytes).collect();
        self.with_field(tag, FieldType::Short, values.len(), bytes)
    }

    pub(super) fn with_doubles(self, tag: u16, values: &[f64]) -> Self {
        let bytes = values.iter().copied().flat_map(f64::to_le_bytes).collect();
        self.with_field(tag, FieldType::Double, values.len(), bytes)
    }

    pub(super) fn with_text(self, tag: u16, text: &str) -> Self {
        let bytes = format!("{text}\0").into_bytes();
        self.with_field(tag, FieldType::Ascii, bytes.len(), bytes)
    }

    /// Sets the GeoKey directory from `[key, value]` pairs.
    pub(super) fn with_geo_keys(self, keys: &[[u16; 2]]) -> Self {
        // The header is three version numbers and the number of keys. Each entry is the key, the
        // tag that holds its value (0 if the value is inline), the count and the value.
        let mut directory = vec![1, 1, 0, keys.len() as u16];
        directory.extend(keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]));
        self.with_shorts(tag::GEO_KEY_DIRECTORY, &directory)
    }

    pub(super) fn without(mut self, tag: u16) -> Self {
        self.fields.remove(&tag);
        self
    }

    fn with_field(mut self, tag: u16, field_type: FieldType, count: usize, bytes: Vec<u8>) -> Self {
        self.fields.insert(
            tag,
            Field {
                field_type,
                count,
                bytes,
            },
        );
        self
    }

    /// Returns the file: the header, the samples, the tag values of more than four bytes, and the
    /// tag directory.
    pub(super) fn build(self) -> Vec<u8> {
        let offset_after =
            |body: &[u8]| (body.len() as u32 + u32::from(SAMPLES_OFFSET)).to_le_bytes();
        let mut body = self.samples;
        let mut directory = Vec::from((self.fields.len() as u16).to_le_bytes());

        for (tag, mut field) in self.fields {
            directory.extend(tag.to_le_bytes());
            directory.extend((field.field_type as u16).to_le_bytes());
            directory.extend((field.count as u32).to_le_bytes());

            // A value of up to four bytes is stored in the directory entry itself.
            if field.bytes.len() > 4 {
                directory.extend(offset_after(&body));
                body.extend(field.bytes);
            } else {
                field.bytes.resize(4, 0);
                directory.extend(field.bytes);
            }
        }

        let no_next_directory = [0; 4];
        [
            b"II*\0",
            &offset_after(&body)[..],
            &body,
            &directory,
            &no_next_directory,
        ]
        .concat()
    }
}
