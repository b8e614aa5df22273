use std::iter::successors;

use image::{RgbaImage, imageops};
use osgish_core::{Texture, Wrap};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::*;

use super::resources::GpuResources;

const ANISOTROPY: u16 = 8;

/// An image and each half of it, down to one pixel, without those that are too large.
pub(super) struct MipChain(Vec<RgbaImage>);

impl MipChain {
    pub(super) fn new(decoded: &Texture, longest_side: u32) -> Option<Self> {
        let (width, pixels) = decoded.pixels()?;
        let (width, height) = (width as u32, (pixels.len() / width) as u32);
        let first = RgbaImage::from_vec(width, height, pixels.as_flattened().into());
        let levels = successors(first, |last| {
            let [width, height] = [last.width(), last.height()].map(|side| (side / 2).max(1));
            (last.dimensions() != (1, 1)).then(|| imageops::thumbnail(last, width, height))
        });
        let fits = |level: &RgbaImage| level.width().max(level.height()) <= longest_side;
        Some(Self(levels.filter(fits).collect()))
    }

    pub(super) fn white() -> Self {
        Self(vec![RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into())])
    }

    pub(super) fn upload(&self, store: &GpuResources) -> TextureView {
        let descriptor = TextureDescriptor {
            mip_level_count: self.0.len() as u32,
            ..descriptor(self.0[0].dimensions().into(), TextureFormat::Rgba8Unorm)
        };
        let bytes = Vec::from_iter(self.0.iter().map(|level| &level.as_raw()[..])).concat();
        let order = TextureDataOrder::default();
        let texture =
            (store.device).create_texture_with_data(&store.queue, &descriptor, order, &bytes);
        texture.create_view(&Default::default())
    }
}

pub(super) fn descriptor(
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

pub(super) fn sampler(device: &Device, wrap: [Wrap; 2]) -> Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    });
    // In software it costs more than all the rest.
    let is_software = device.adapter_info().device_type == DeviceType::Cpu;
    device.create_sampler(&SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        anisotropy_clamp: if is_software { 1 } else { ANISOTROPY },
        ..Default::default()
    })
}
