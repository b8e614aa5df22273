//! Builds mipmaps, and creates GPU textures and samplers.

use std::iter::successors;

use image::{RgbaImage, imageops};
use osgish_core::{Texture, Wrap};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::*;

const MAX_ANISOTROPY: u16 = 8;

/// An image's mipmap levels, from the largest down to a single pixel.
pub(super) struct MipChain {
    levels: Vec<RgbaImage>,
}

impl MipChain {
    /// Builds the mipmaps of a texture, leaving out the levels that are wider or taller than
    /// `max_side`. Returns `None` if the texture has not been decoded.
    pub(super) fn build(decoded: &Texture, max_side: u32) -> Option<Self> {
        let (width, pixels) = decoded.pixels()?;
        let height = pixels.len() / width;
        let full_size =
            RgbaImage::from_vec(width as u32, height as u32, pixels.as_flattened().into());
        let levels = successors(full_size, next_level)
            .filter(|level| level.width().max(level.height()) <= max_side)
            .collect();
        Some(Self { levels })
    }

    /// Returns a single opaque white pixel.
    pub(super) fn white() -> Self {
        Self {
            levels: vec![RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into())],
        }
    }

    pub(super) fn upload(&self, device: &Device, queue: &Queue) -> TextureView {
        let size = self.levels[0].dimensions().into();
        let descriptor = TextureDescriptor {
            mip_level_count: self.levels.len() as u32,
            ..descriptor_2d(size, TextureFormat::Rgba8Unorm)
        };
        let levels = self.levels.iter();
        let level_bytes: Vec<&[u8]> = levels.map(|level| level.as_raw().as_slice()).collect();
        let order = TextureDataOrder::default();
        device
            .create_texture_with_data(queue, &descriptor, order, &level_bytes.concat())
            .create_view(&Default::default())
    }
}

/// Returns an image at half its size, or `None` if it is already a single pixel.
fn next_level(level: &RgbaImage) -> Option<RgbaImage> {
    if level.dimensions() == (1, 1) {
        return None;
    }
    let width = (level.width() / 2).max(1);
    let height = (level.height() / 2).max(1);
    Some(imageops::thumbnail(level, width, height))
}

/// Returns the descriptor of a 2D texture that shaders can sample, with no mipmaps.
pub(super) fn descriptor_2d(
    [width, height]: [u32; 2],
    format: TextureFormat,
) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

/// Creates a trilinear sampler with the given wrap modes for u and v.
pub(super) fn create_sampler(device: &Device, wrap_modes: [Wrap; 2]) -> Sampler {
    let [address_mode_u, address_mode_v] = wrap_modes.map(|wrap| match wrap {
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    });
    // On a software adapter, anisotropic filtering would cost more than the rest of the frame.
    let is_software = device.adapter_info().device_type == DeviceType::Cpu;
    device.create_sampler(&SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        anisotropy_clamp: if is_software { 1 } else { MAX_ANISOTROPY },
        ..Default::default()
    })
}
