//! What is on the adapter. It stays there for as long as anyone else holds what it was made from.

use std::collections::HashMap;

use osgish_core::{Draw, Geometry, Texture, Wrap};
use osgish_io::{ReadError, decode_texture};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, Device, Queue};
use wgpu::{BufferDescriptor, Sampler, TextureView};

use super::mesh::Mesh;
use super::pipelines::bind;
use super::texture::{MipChain, sampler};
use crate::error::Result;

pub(super) struct GpuResources {
    pub(super) device: Device,
    pub(super) queue: Queue,
    layout: BindGroupLayout,
    meshes: HashMap<Geometry, Mesh>,
    /// Whatever their wrap. `None` stands for no texture.
    images: HashMap<Option<Texture>, Image>,
    samplers: HashMap<[Wrap; 2], Sampler>,
}

struct Image {
    view: TextureView,
    groups: HashMap<[Wrap; 2], BindGroup>,
}

impl GpuResources {
    pub(super) fn new(device: Device, queue: Queue, layout: BindGroupLayout) -> Self {
        let mut store = Self {
            device,
            queue,
            layout,
            meshes: HashMap::new(),
            images: HashMap::new(),
            samplers: HashMap::new(),
        };
        store.load_texture(None, &mut Vec::new());
        store
    }

    pub(super) fn load(&mut self, draws: &[Draw], texture_errors: &mut Vec<ReadError>) -> Result {
        for draw in draws {
            let geometry = draw.geometry();
            if !self.meshes.contains_key(geometry) {
                let mesh = Mesh::new(geometry, self)?;
                self.meshes.insert(geometry.clone(), mesh);
            }
            if let texture @ Some(_) = draw.material().texture() {
                self.load_texture(texture, texture_errors);
            }
        }
        Ok(())
    }

    /// Of a draw that has been loaded.
    pub(super) fn mesh(&self, geometry: &Geometry) -> &Mesh {
        &self.meshes[geometry]
    }

    /// Likewise. One that is none, or has failed, is white.
    pub(super) fn texture(&self, texture: Option<&Texture>) -> &BindGroup {
        let (key, wrap) = key(texture);
        &self.images[&key].groups[&wrap]
    }

    pub(super) fn drop_unused(&mut self) {
        self.meshes.retain(|it, _| !it.is_last_handle());
        (self.images).retain(|key, _| !key.as_ref().is_some_and(Texture::is_last_handle));
    }

    pub(super) fn buffer(&self, bytes: &[u8], usage: BufferUsages) -> Buffer {
        let buffer = self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: bytes.len() as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    fn load_texture(&mut self, texture: Option<&Texture>, texture_errors: &mut Vec<ReadError>) {
        let (key, wrap) = key(texture);
        let view = (!self.images.contains_key(&key)).then(|| {
            let decoded = texture.and_then(|it| {
                decode_texture(it)
                    .map_err(|error| texture_errors.push(error))
                    .ok()
            });
            let longest_side = self.device.limits().max_texture_dimension_2d;
            let levels = decoded.and_then(|it| MipChain::new(&it, longest_side));
            levels.unwrap_or_else(MipChain::white).upload(self)
        });
        let Image { view, groups } = self.images.entry(key).or_insert_with(|| Image {
            view: view.expect("it was not there"),
            groups: HashMap::new(),
        });
        groups.entry(wrap).or_insert_with(|| {
            let sampler =
                (self.samplers.entry(wrap)).or_insert_with(|| sampler(&self.device, wrap));
            let resources = [
                BindingResource::TextureView(view),
                BindingResource::Sampler(sampler),
            ];
            bind(&self.device, &self.layout, resources)
        });
    }
}

fn key(texture: Option<&Texture>) -> (Option<Texture>, [Wrap; 2]) {
    let plain = texture.map(|it| it.clone().with_wrap(Default::default()));
    (plain, texture.map(Texture::wrap).unwrap_or_default())
}
