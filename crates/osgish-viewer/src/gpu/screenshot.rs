//! Reads the latest frame back from the GPU.

use image::{Rgb, RgbImage};
use wgpu::*;

use super::{Gpu, texture};
use crate::error::{Result, ViewerError};

const BYTES_PER_PIXEL: u32 = 4;

impl Gpu {
    /// Returns the frame that was rendered last, or `None` if there is none.
    pub(crate) fn screenshot(&self) -> Result<Option<RgbImage>> {
        let Some(targets) = &self.targets else {
            return Ok(None);
        };
        let device = &self.resources.device;
        let config = &self.surface_config;

        // Not every surface can be read, so resolve the multisampled buffer a second time.
        let resolved = device.create_texture(&TextureDescriptor {
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            ..texture::descriptor_2d([config.width, config.height], config.format)
        });
        let resolved_view = resolved.create_view(&Default::default());
        let mut encoder = device.create_command_encoder(&Default::default());
        drop(targets.begin_pass(&mut encoder, LoadOp::Load, Some(&resolved_view)));

        // Copy the pixels to a buffer, and wait until it can be read.
        let bytes_per_row =
            (config.width * BYTES_PER_PIXEL).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: None,
            size: u64::from(bytes_per_row) * u64::from(config.height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let destination = TexelCopyBufferInfo {
            buffer: &buffer,
            layout: TexelCopyBufferLayout {
                bytes_per_row: Some(bytes_per_row),
                ..Default::default()
            },
        };
        encoder.copy_texture_to_buffer(resolved.as_image_copy(), destination, resolved.size());
        self.resources.queue.submit([encoder.finish()]);
        // If mapping fails, `get_mapped_range` reports it.
        buffer.map_async(MapMode::Read, .., |_| {});
        device
            .poll(PollType::wait_indefinitely())
            .map_err(graphics_error)?;
        self.check_device()?;
        let bytes = buffer.get_mapped_range(..).map_err(graphics_error)?;

        let channels = match config.format {
            TextureFormat::Bgra8Unorm => [2, 1, 0],
            _ => [0, 1, 2],
        };
        let image = RgbImage::from_fn(config.width, config.height, |x, y| {
            let offset = (y * bytes_per_row + x * BYTES_PER_PIXEL) as usize;
            Rgb(channels.map(|channel| bytes[offset + channel]))
        });
        Ok(Some(image))
    }
}

fn graphics_error(cause: impl ToString) -> ViewerError {
    ViewerError::Graphics {
        cause: cause.to_string(),
    }
}
