//! Caches meshes and textures on the GPU.
//!
//! [`Geometry`] and [`Texture`] are reference-counted handles. An entry stays in the cache until
//! nothing else holds the entry's geometry or texture. An edited geometry is a new geometry. The
//! cache holds no clone of a geometry, because that would make each edit copy the mesh and its BVH.

use std::collections::HashMap;

use osgish_core::internal::WeakGeometry;
use osgish_core::{Draw, Geometry, Texture, Wrap};
use osgish_io::{ReadError, decode_texture};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, Buffer, BufferDescriptor, BufferUsages, Device,
    Queue, Sampler, TextureView,
};

use super::mesh::Mesh;
use super::pipelines::create_bind_group;
use super::texture::{MipChain, create_sampler};
use crate::error::Result;

/// The device, and the meshes and textures that have been uploaded to it.
pub(super) struct GpuResources {
    pub(super) device: Device,
    pub(super) queue: Queue,
    texture_layout: BindGroupLayout,
    meshes: HashMap<WeakGeometry, Mesh>,
    /// The uploaded images, by their [`image_key`]. The key `None` maps to a white image, for
    /// geometry that has no texture.
    images: HashMap<Option<Texture>, GpuImage>,
    samplers: HashMap<[Wrap; 2], Sampler>,
}

/// An uploaded image, with a bind group for each pair of wrap modes that it is sampled with.
struct GpuImage {
    view: TextureView,
    bind_groups: HashMap<[Wrap; 2], BindGroup>,
}

impl GpuResources {
    pub(super) fn new(device: Device, queue: Queue, texture_layout: BindGroupLayout) -> Self {
        let mut resources = Self {
            device,
            queue,
            texture_layout,
            meshes: HashMap::new(),
            images: HashMap::new(),
            samplers: HashMap::new(),
        };
        resources.upload_texture(None, &mut Vec::new());
        resources
    }

    /// Uploads the meshes and textures that the draws use, unless they are already cached.
    ///
    /// A texture that fails to decode is replaced by white, and its error is appended to
    /// `texture_errors`.
    pub(super) fn upload(
        &mut self,
        draws: &[Draw],
        is_wireframe: bool,
        texture_errors: &mut Vec<ReadError>,
    ) -> Result<()> {
        for draw in draws {
            let key = WeakGeometry::new(draw.geometry());
            let is_usable = |mesh: &Mesh| mesh.has_wireframe() || !is_wireframe;
            if !self.meshes.get(&key).is_some_and(is_usable) {
                let mesh = Mesh::upload(draw.geometry(), is_wireframe, self)?;
                self.meshes.insert(key, mesh);
            }
            if let Some(texture) = draw.material().texture() {
                self.upload_texture(Some(texture), texture_errors);
            }
        }
        Ok(())
    }

    /// Returns a geometry's mesh. Panics if the geometry has not been uploaded.
    pub(super) fn mesh(&self, geometry: &Geometry) -> &Mesh {
        &self.meshes[&WeakGeometry::new(geometry)]
    }

    /// Returns a texture's bind group, or the white image's bind group for `None`. Panics if the
    /// texture has not been uploaded.
    pub(super) fn texture(&self, texture: Option<&Texture>) -> &BindGroup {
        &self.images[&image_key(texture)].bind_groups[&wrap_modes(texture)]
    }

    /// Removes each entry whose geometry or texture nothing else holds, and the wireframes unless
    /// they are shown.
    pub(super) fn evict_unused(&mut self, is_wireframe: bool) {
        self.meshes.retain(|key, _| !key.is_expired());
        if !is_wireframe {
            self.meshes.values_mut().for_each(Mesh::drop_wireframe);
        }
        self.images
            .retain(|texture, _| !texture.as_ref().is_some_and(Texture::is_last_handle));
    }

    /// Creates a buffer, and queues a write of its contents.
    pub(super) fn create_buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        let buffer = self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: contents.len() as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// Creates a texture's image, sampler and bind group, unless they already exist.
    fn upload_texture(&mut self, texture: Option<&Texture>, texture_errors: &mut Vec<ReadError>) {
        let image = self.images.entry(image_key(texture)).or_insert_with(|| {
            let mip_chain = match texture.map(decode_texture) {
                Some(Ok(decoded)) => {
                    MipChain::build(&decoded, self.device.limits().max_texture_dimension_2d)
                }
                Some(Err(error)) => {
                    texture_errors.push(error);
                    None
                }
                None => None,
            };
            let mip_chain = mip_chain.unwrap_or_else(MipChain::white);
            GpuImage {
                view: mip_chain.upload(&self.device, &self.queue),
                bind_groups: HashMap::new(),
            }
        });

        let wrap = wrap_modes(texture);
        image.bind_groups.entry(wrap).or_insert_with(|| {
            let sampler = self
                .samplers
                .entry(wrap)
                .or_insert_with(|| create_sampler(&self.device, wrap));
            let bindings = [
                BindingResource::TextureView(&image.view),
                BindingResource::Sampler(sampler),
            ];
            create_bind_group(&self.device, &self.texture_layout, bindings)
        });
    }
}

/// Returns a texture's key in the image cache. The key ignores the wrap modes, so textures that
/// differ only in those modes share one image.
fn image_key(texture: Option<&Texture>) -> Option<Texture> {
    texture.map(|texture| texture.clone().with_wrap(Default::default()))
}

fn wrap_modes(texture: Option<&Texture>) -> [Wrap; 2] {
    texture.map(Texture::wrap).unwrap_or_default()
}
