//! Loads buffers and buffer views. A buffer is a GLB's BIN chunk, a data URI or a separate file.

use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use osgish_core::Texture;
use percent_encoding::percent_decode_str;

use super::Reader;
use super::document::get_item;
use crate::error::{Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{check_file_size, lowercase_extension, read_all};
use crate::import::locate::FileLocator;
use crate::{Place, ReadErrorKind, limits};

const DATA_URI_PREFIX: &str = "data:";

/// The file extensions that a buffer may have if it is outside the scene's folder.
///
/// A buffer has no magic number, so any file is a valid buffer. Without this restriction, a glTF
/// file could name any file as its buffer, and that file's bytes would leak as vertex coordinates
/// in query results.
const BUFFER_FILE_EXTENSIONS: [&str; 3] = ["bin", "glbin", "glbuf"];

/// A range of a reference-counted buffer. Cloning and slicing do not copy the bytes.
#[derive(Clone)]
pub(super) struct SharedBytes {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
}

/// The uncompressed content of a buffer view.
pub(super) struct ViewData {
    pub(super) bytes: SharedBytes,
    /// The distance between elements in bytes, or 0 if they are tightly packed.
    pub(super) stride: usize,
}

/// The target of a URI.
pub(super) enum Resource {
    /// The decoded content of a data URI.
    Data(Vec<u8>),
    /// The name of a local file.
    File(String),
}

impl Reader<'_> {
    /// Records the file of every buffer and image, even an unused one, so that a writer never
    /// overwrites these files.
    pub(super) fn record_referenced_files(&mut self) {
        let buffer_uris = self.document.buffers.iter().map(|buffer| &buffer.uri);
        let image_uris = self.document.images.iter().map(|image| &image.uri);
        for uri in buffer_uris.chain(image_uris).flatten() {
            if !uri.starts_with(DATA_URI_PREFIX) {
                let name: Vec<u8> = percent_decode_str(uri).collect();
                self.import.record_unused_file(&name);
            }
        }
    }

    /// Reads a buffer view that holds geometry. If the view's buffer is outside the scene's folder,
    /// that fact is recorded, so that no writer copies the outside data into its output.
    pub(super) fn read_geometry_view(&mut self, index: usize) -> Result<ViewData> {
        let view = self.read_view(index)?;
        if let Some(file) = self.outside_file(index) {
            self.import.record_outside_geometry(file);
        }
        Ok(view)
    }

    /// Copies an image out of a buffer view, and returns the copy as a texture.
    pub(super) fn read_embedded_image(&mut self, view: usize, place: &Place) -> Result<Texture> {
        let bytes = self.read_view(view)?.bytes;
        self.charge_inflated_bytes(place, bytes.len())?;
        let outside = self.outside_file(view).map(|file| file.0);
        Ok(Texture::from_bytes(&*bytes).with_outside_file(outside))
    }

    /// Returns the file that holds a buffer view's data, if that file is outside the scene's
    /// folder. The view must already have been read.
    fn outside_file(&self, view: usize) -> Option<OutsideFile> {
        let view = &self.document.buffer_views[view];
        let buffer = match &view.extensions.meshopt {
            Some(meshopt) => meshopt.buffer,
            None => view.buffer,
        };
        self.cache.outside_buffers.get(&buffer).cloned()
    }

    /// Reads a buffer view, and decodes it if it uses meshopt compression.
    fn read_view(&mut self, index: usize) -> Result<ViewData> {
        let (view, place) = get_item(&self.document.buffer_views, "bufferViews", index)?;
        let stride = view.byte_stride;
        let mut slice_buffer = |buffer, offset, length| {
            self.read_buffer(buffer)?
                .slice(offset, length)
                .ok_or_else(|| place.malformed("it runs past the end of its buffer"))
        };
        let Some(meshopt) = &view.extensions.meshopt else {
            let bytes = slice_buffer(view.buffer, view.byte_offset, view.byte_length)?;
            return Ok(ViewData { bytes, stride });
        };

        let compressed = slice_buffer(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
        if !self.cache.decoded_views.contains_key(&index) {
            self.charge_inflated_bytes(&place, meshopt.decoded_size())?;
            let decoded = meshopt.decode(&compressed).map_err(|error| {
                place.malformed(format!("its meshopt data is damaged: {error}"))
            })?;
            self.cache.decoded_views.insert(index, decoded.into());
        }
        let bytes = self.cache.decoded_views[&index].clone();
        Ok(ViewData { bytes, stride })
    }

    /// Adds `bytes` to the total that has been decompressed or copied out of buffers. The total is
    /// limited, so that a small file cannot exhaust memory.
    ///
    /// # Errors
    /// If the total exceeds the limit for a file of this size.
    pub(super) fn charge_inflated_bytes(&mut self, place: &Place, bytes: usize) -> Result<()> {
        let limit = limits::max_inflated_bytes(self.import.byte_counter.stored_bytes());
        if bytes as u64 > limit - self.inflated_bytes {
            return Err(place.too_large(format!("the file unpacks to more than {limit} bytes")));
        }
        self.inflated_bytes += bytes as u64;
        Ok(())
    }

    fn read_buffer(&mut self, index: usize) -> Result<SharedBytes> {
        if let Some(bytes) = self.cache.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let (buffer, place) = get_item(&self.document.buffers, "buffers", index)?;
        let Some(uri) = &buffer.uri else {
            // Only the first buffer may refer to the BIN chunk.
            return match &self.binary_chunk {
                Some(chunk) if index == 0 => Ok(chunk.clone()),
                _ => Err(place.malformed("it has no uri, and is not the file's binary chunk")),
            };
        };

        let bytes = match Resource::from_uri(uri, &place, &mut self.import.locator)? {
            Resource::Data(bytes) => bytes,
            Resource::File(name) => {
                check_file_size(buffer.byte_length)?;
                self.read_buffer_file(index, &name, buffer.byte_length)
                    .map_err(|error| {
                        let cause = format!("cannot open {}: {error}", quoted(uri));
                        place.error(ReadErrorKind::Io(io::Error::new(error.kind(), cause)))
                    })?
            }
        };
        let bytes = SharedBytes::from(bytes);
        self.cache.buffers.insert(index, bytes.clone());
        Ok(bytes)
    }

    /// Reads up to `length` bytes from the file of the buffer at `index`.
    fn read_buffer_file(&mut self, index: usize, name: &str, length: u64) -> io::Result<Vec<u8>> {
        let path = self.import.locate(name);
        let source = self.import.open(&path)?;
        if let Some(file) = self.import.folders.outside_file(&path) {
            if !BUFFER_FILE_EXTENSIONS.contains(&lowercase_extension(&file.0).as_str()) {
                let cause = format!(
                    "{:?} is outside the scene's folder, and does not end in .bin, .glbin or \
                     .glbuf; --allow-folder DIR permits it",
                    file.0
                );
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
            }
            self.cache.outside_buffers.insert(index, file);
        }
        read_all(source.take(length))
    }
}

impl Resource {
    /// Parses a Base64 data URI or a percent-encoded file path. Other URIs are rejected.
    pub(super) fn from_uri(uri: &str, place: &Place, locator: &mut FileLocator) -> Result<Self> {
        if let Some(data_uri) = uri.strip_prefix(DATA_URI_PREFIX)
            && let Some((_, base64)) = data_uri.split_once(";base64,")
        {
            return STANDARD_PAD_INDIFFERENT
                .decode(base64)
                .map(Self::Data)
                .map_err(|error| place.malformed(format!("bad Base64: {error}")));
        }
        // A single letter before a colon is a Windows drive. Any other text before a colon is a URL
        // scheme.
        if uri.find(':').is_some_and(|colon| colon != 1) {
            return Err(place.unsupported(format!("{} is not a local file", quoted(uri))));
        }
        let name: Vec<u8> = percent_decode_str(uri).collect();
        let (name, _) = locator.decode_name(&name);
        Ok(Self::File(name))
    }
}

impl SharedBytes {
    /// Returns `length` bytes from `offset` onwards, or `None` if that range is out of bounds.
    pub(super) fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        if length > self.len().checked_sub(offset)? {
            return None;
        }
        let start = self.range.start + offset;
        Some(Self {
            buffer: self.buffer.clone(),
            range: start..start + length,
        })
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            buffer: bytes.into(),
        }
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}
