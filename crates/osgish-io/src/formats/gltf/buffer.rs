//! Where a glTF file's bytes are: in the chunk of a GLB, in its JSON, or in files beside it.

use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use osgish_core::Texture;
use percent_encoding::percent_decode_str;

use super::Reader;
use super::document::item;
use crate::error::{Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{check_file_size, lowercase_extension, read_all};
use crate::import::locate::FileLocator;
use crate::{Place, ReadErrorKind, limits};

pub(super) const PAST_THE_END: &str = "it runs past the end of its buffer";

const DATA_SCHEME: &str = "data:";

/// A buffer has no signature, so any file would pass for one, and show in bounds and hits.
/// Outside the scene's folder, only glTF's own extensions are trusted.
const BUFFER_EXTENSIONS: [&str; 3] = ["bin", "glbin", "glbuf"];

/// A part of a buffer, which it shares.
#[derive(Clone)]
pub(super) struct Bytes(Rc<Vec<u8>>, Range<usize>);

/// What a URI stands for.
pub(super) enum Resource {
    Data(Vec<u8>),
    File(String),
}

impl Reader<'_> {
    /// Records the files of all buffers and images, used or not, so that no output replaces one.
    pub(super) fn note_named_files(&mut self) {
        let buffers = self.document.buffers.iter().map(|buffer| &buffer.uri);
        let images = self.document.images.iter().map(|image| &image.uri);
        for uri in buffers.chain(images).flatten() {
            if !uri.starts_with(DATA_SCHEME) {
                let name: Vec<u8> = percent_decode_str(uri).collect();
                self.import.record_unused_file(&name);
            }
        }
    }

    /// Returns the bytes of a buffer view that holds geometry, and its stride or 0.
    pub(super) fn view(&mut self, index: usize) -> Result<(Bytes, usize)> {
        let bytes_and_stride = self.unpacked_view(index)?;
        if let Some(file) = self.outside_file(index) {
            self.import.record_outside_geometry(file);
        }
        Ok(bytes_and_stride)
    }

    /// Returns the image in a buffer view.
    pub(super) fn embedded_image(&mut self, view: usize, place: &Place) -> Result<Texture> {
        let (bytes, _) = self.unpacked_view(view)?;
        self.inflate(place, bytes.len())?;
        let outside = self.outside_file(view).map(|file| file.0);
        Ok(Texture::from_bytes(&*bytes).with_outside_file(outside))
    }

    /// Returns the file behind a view that has been read, if it is outside the scene's folder.
    fn outside_file(&self, view: usize) -> Option<OutsideFile> {
        let view = &self.document.buffer_views[view];
        let packed = view.extensions.meshopt.as_ref();
        let buffer = packed.map_or(view.buffer, |stream| stream.buffer);
        self.made.outside_buffers.get(&buffer).cloned()
    }

    fn unpacked_view(&mut self, index: usize) -> Result<(Bytes, usize)> {
        let (view, place) = item(&self.document.buffer_views, "bufferViews", index)?;
        let mut part = |buffer, offset, length| {
            let part = self.buffer(buffer)?.part(offset, length);
            part.ok_or_else(|| place.malformed(PAST_THE_END))
        };
        let Some(stream) = &view.extensions.meshopt else {
            let bytes = part(view.buffer, view.byte_offset, view.byte_length)?;
            return Ok((bytes, view.byte_stride));
        };
        let packed = part(stream.buffer, stream.byte_offset, stream.byte_length)?;
        if !self.made.unpacked_views.contains_key(&index) {
            self.inflate(&place, stream.unpacked_bytes())?;
            let damaged = |error| place.malformed(format!("its meshopt data is damaged: {error}"));
            let bytes = stream.unpack(&packed).map_err(damaged)?;
            self.made.unpacked_views.insert(index, bytes.into());
        }
        Ok((self.made.unpacked_views[&index].clone(), view.byte_stride))
    }

    /// To be called before making bytes out of a buffer.
    pub(super) fn inflate(&mut self, place: &Place, bytes: usize) -> Result<()> {
        let most = limits::max_inflated_bytes(self.import.byte_counter.stored_bytes());
        if bytes as u64 > most - self.inflated {
            return Err(place.too_large(format!("the file unpacks to more than {most} bytes")));
        }
        self.inflated += bytes as u64;
        Ok(())
    }

    fn buffer(&mut self, index: usize) -> Result<Bytes> {
        if let Some(bytes) = self.made.buffers.get(&index) {
            return Ok(bytes.clone());
        }
        let (buffer, place) = item(&self.document.buffers, "buffers", index)?;
        let Some(uri) = &buffer.uri else {
            let missing = || place.malformed("it has no uri, and is not the file's binary chunk");
            let chunk = self.binary_chunk.clone().filter(|_| index == 0);
            return chunk.ok_or_else(missing);
        };
        let bytes = Bytes::from(
            match Resource::new(uri, &place, &mut self.import.locator)? {
                Resource::Data(bytes) => bytes,
                Resource::File(name) => {
                    check_file_size(buffer.byte_length)?;
                    self.linked(index, &name, buffer.byte_length)
                        .map_err(|error| {
                            let cause = format!("cannot open {}: {error}", quoted(uri));
                            place.error(ReadErrorKind::Io(io::Error::new(error.kind(), cause)))
                        })?
                }
            },
        );
        self.made.buffers.insert(index, bytes.clone());
        Ok(bytes)
    }

    fn linked(&mut self, index: usize, name: &str, length: u64) -> io::Result<Vec<u8>> {
        let path = self.import.locate(name);
        let source = self.import.open(&path)?;
        if let Some(file) = self.import.folders.outside_file(&path) {
            if !BUFFER_EXTENSIONS.contains(&lowercase_extension(&file.0).as_str()) {
                let cause = format!(
                    "{:?} is outside the scene's folder, and does not end in .bin, .glbin or .glbuf; \
                     --allow-folder DIR permits it",
                    file.0
                );
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
            }
            self.made.outside_buffers.insert(index, file);
        }
        read_all(source.take(length))
    }
}

impl Resource {
    pub(super) fn new(uri: &str, place: &Place, locator: &mut FileLocator) -> Result<Self> {
        let data = uri.strip_prefix(DATA_SCHEME);
        if let Some((_, data)) = data.and_then(|rest| rest.split_once(";base64,")) {
            let bytes = STANDARD_PAD_INDIFFERENT.decode(data).map(Self::Data);
            return bytes.map_err(|error| place.malformed(format!("bad Base64: {error}")));
        }
        // One letter before the colon is a Windows drive, and more are a URL's scheme.
        if uri.find(':').is_some_and(|colon| colon != 1) {
            return Err(place.unsupported(format!("{} is not a local file", quoted(uri))));
        }
        let (name, _) = locator.decode_name(&Vec::from_iter(percent_decode_str(uri)));
        Ok(Self::File(name))
    }
}

impl Bytes {
    /// `None` if it would run past the end.
    pub(super) fn part(&self, offset: usize, length: usize) -> Option<Self> {
        self.get(offset..)?.get(..length)?;
        let start = self.1.start + offset;
        Some(Self(self.0.clone(), start..start + length))
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        let all = 0..bytes.len();
        Self(bytes.into(), all)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}
