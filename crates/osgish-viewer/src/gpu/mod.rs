//! The wgpu renderer. This file owns the window's surface, and records each frame's render passes.
//!
//! A *layer* is a run of [`Draw`]s that share a camera. Each layer has its own render pass.
//! `batches.rs` sorts a layer's draws into batches, and `instance.rs` packs each draw for the
//! shader. `mesh.rs` and `texture.rs` upload data to the GPU, and `resources.rs` caches the
//! results. `pipelines.rs` builds the render pipelines from `shader.wgsl`, and `screenshot.rs`
//! reads a frame back.

mod batches;
mod instance;
mod mesh;
mod pipelines;
mod resources;
mod screenshot;
mod texture;

use std::sync::{Arc, OnceLock};

use osgish_core::{Draw, Vector2};
use osgish_io::ReadError;
use osgish_render::internal::split_layers;
use wgpu::*;
use winit::window::Window;

use crate::error::{Result, ViewerError};
use crate::screen::{DrawStyle, FrameContents};
use batches::BatchedLayer;
use pipelines::{DEPTH_FORMAT, MSAA_SAMPLE_COUNT, Pipelines};
use resources::GpuResources;

/// The renderer for one window.
pub(crate) struct Gpu {
    surface: Surface<'static>,
    surface_config: SurfaceConfiguration,
    /// The render targets, or `None` if the surface must be configured before the next frame.
    targets: Option<RenderTargets>,
    pipelines: Pipelines,
    resources: GpuResources,
    /// The first error from wgpu, which reports its errors asynchronously through a callback.
    device_error: Arc<OnceLock<String>>,
}

/// The multisampled colour and depth buffers.
#[derive(Clone)]
struct RenderTargets {
    color: TextureView,
    depth: TextureView,
}

impl Gpu {
    /// Creates a surface for the window, and opens a graphics adapter that can draw to it.
    pub(crate) fn new(window: Arc<Window>) -> Result<Self> {
        // Open the device.
        let instance = Instance::new(InstanceDescriptor {
            flags: InstanceFlags::empty(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance
            .create_surface(window)
            .map_err(|_| no_adapter("no driver was found"))?;
        let adapter_request = instance.request_adapter(&RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        });
        let adapter = pollster::block_on(adapter_request).map_err(no_adapter)?;
        let device_request = adapter.request_device(&DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(device_request).map_err(no_adapter)?;

        let device_error = Arc::new(OnceLock::new());
        let callback_error = Arc::clone(&device_error);
        device.on_uncaptured_error(Arc::new(move |error: Error| {
            _ = callback_error.set(error.to_string());
        }));

        // Choose the surface's format. The shader's output is already sRGB, so an `Srgb` format
        // would encode it twice.
        let supported_formats = surface.get_capabilities(&adapter).formats;
        let format = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm]
            .into_iter()
            .find(|format| supported_formats.contains(format));
        let default_config = surface.get_default_config(&adapter, 1, 1);
        let (Some(format), Some(default_config)) = (format, default_config) else {
            return Err(no_adapter(
                "the adapter that was found cannot draw in this window",
            ));
        };

        let pipelines = Pipelines::new(&device, format);
        Ok(Self {
            surface,
            surface_config: SurfaceConfiguration {
                format,
                present_mode: PresentMode::Fifo,
                ..default_config
            },
            targets: None,
            resources: GpuResources::new(device, queue, pipelines.texture_layout.clone()),
            pipelines,
            device_error,
        })
    }

    /// Renders and presents one frame. Texture loading errors are appended to `texture_errors`.
    pub(crate) fn render(
        &mut self,
        contents: &FrameContents,
        texture_errors: &mut Vec<ReadError>,
    ) -> Result<()> {
        // Acquire the texture to present, or skip the frame if none is available.
        let window_size = contents.camera.viewport().size;
        let targets = self.prepare_targets(window_size.map(|side| side as u32));
        self.check_device()?;
        let output = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(output) | CurrentSurfaceTexture::Suboptimal(output) => {
                output
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            _ => {
                // The surface is outdated or lost, so the next frame must configure it again.
                self.targets = None;
                return self.check_device();
            }
        };
        let output_view = output.texture.create_view(&Default::default());

        // List the layers. The first layer has no draws, and stands for the sky.
        let (_, scene_style) = &contents.draw_lists[0];
        let mut layers: Vec<(&[Draw], &DrawStyle)> = vec![(&[], scene_style)];
        for (draw_list, style) in &contents.draw_lists {
            layers.extend(split_layers(draw_list.draws()).map(|draws| (draws, style)));
        }

        // Record one render pass for each layer.
        let device = &self.resources.device;
        let mut encoder = device.create_command_encoder(&Default::default());
        for (index, &(draws, style)) in layers.iter().enumerate() {
            self.resources
                .upload(draws, style.is_wireframe, texture_errors)?;
            let camera = draws.first().map_or(&contents.camera, Draw::camera);
            let layer = BatchedLayer::new(
                draws,
                style,
                camera,
                contents.up,
                window_size,
                &self.resources,
            );

            let color_load = if index == 0 {
                LoadOp::Clear(Color::BLACK)
            } else {
                LoadOp::Load
            };
            let is_last = index + 1 == layers.len();
            let resolve_target = is_last.then_some(&output_view);
            let mut pass = targets.begin_pass(&mut encoder, color_load, resolve_target);
            layer.draw(&mut pass, &self.pipelines, &self.resources);
        }

        self.resources.queue.submit([encoder.finish()]);
        self.resources.queue.present(output);
        self.resources.evict_unused(scene_style.is_wireframe);
        self.check_device()
    }

    /// Returns render targets of the given size, and reconfigures the surface if necessary.
    fn prepare_targets(&mut self, size: Vector2<u32>) -> RenderTargets {
        let config = &mut self.surface_config;
        if let Some(targets) = &self.targets
            && size == Vector2::new(config.width, config.height)
        {
            return targets.clone();
        }

        // Release the old targets before allocating the new ones.
        self.targets = None;
        config.width = size.x;
        config.height = size.y;
        let device = &self.resources.device;
        self.surface.configure(device, config);
        let targets = RenderTargets::new(device, size.into(), config.format);
        self.targets.insert(targets).clone()
    }

    /// Fails if wgpu has reported an error.
    fn check_device(&self) -> Result<()> {
        match self.device_error.get().cloned() {
            Some(cause) => Err(ViewerError::Graphics { cause }),
            None => Ok(()),
        }
    }
}

impl RenderTargets {
    fn new(device: &Device, size: [u32; 2], color_format: TextureFormat) -> Self {
        let create_target = |format| {
            let texture = device.create_texture(&TextureDescriptor {
                sample_count: MSAA_SAMPLE_COUNT,
                usage: TextureUsages::RENDER_ATTACHMENT,
                ..texture::descriptor_2d(size, format)
            });
            texture.create_view(&Default::default())
        };
        Self {
            color: create_target(color_format),
            depth: create_target(DEPTH_FORMAT),
        }
    }

    /// Begins a render pass. The pass clears the depth buffer, so whatever it draws appears in
    /// front of all earlier layers.
    fn begin_pass<'encoder>(
        &self,
        encoder: &'encoder mut CommandEncoder,
        color_load: LoadOp<Color>,
        resolve_target: Option<&TextureView>,
    ) -> RenderPass<'encoder> {
        encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target,
                ops: Operations {
                    load: color_load,
                    store: StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Operations {
                    // Depth is reversed, so 0 is the far plane.
                    load: LoadOp::Clear(0.0),
                    store: StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

fn no_adapter(cause: impl ToString) -> ViewerError {
    ViewerError::NoAdapter {
        cause: cause.to_string(),
    }
}
