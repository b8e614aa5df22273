//! The window's surface, and one frame on it. `batches.rs` orders the draws, `resources.rs` keeps their
//! meshes and textures on the adapter, and `pipelines.rs` sets up `shader.wgsl`.

mod batches;
mod mesh;
mod pipelines;
mod resources;
mod texture;

use std::sync::{Arc, OnceLock};

use osgish_core::{Draw, Vector2};
use osgish_io::ReadError;
use osgish_render::internal::split_layers;
use wgpu::*;
use winit::window::Window;

use crate::ViewerError;
use crate::error::Result;
use crate::screen::Picture;
use batches::Layer;
use pipelines::{DEPTH, Pipelines, SAMPLES};
use resources::GpuResources;

pub(crate) struct Gpu {
    surface: Surface<'static>,
    configuration: SurfaceConfiguration,
    /// Colour and depth, with several samples to a pixel; `None` until the surface is configured.
    targets: Option<[TextureView; 2]>,
    pipelines: Pipelines,
    store: GpuResources,
    /// wgpu tells of an error later, from anywhere.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) fn new(window: Arc<Window>) -> Result<Self> {
        let no_adapter = |cause: &dyn ToString| ViewerError::NoAdapter {
            cause: cause.to_string(),
        };
        let instance = Instance::new(InstanceDescriptor {
            flags: InstanceFlags::empty(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let surface =
            (instance.create_surface(window)).map_err(|_| no_adapter(&"no driver was found"))?;
        let adapter = instance.request_adapter(&RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        });
        let adapter = pollster::block_on(adapter).map_err(|it| no_adapter(&it))?;
        let device = adapter.request_device(&DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(device).map_err(|it| no_adapter(&it))?;
        let failure = Arc::<OnceLock<String>>::default();
        let first = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = first.set(error.to_string())));

        // Colours are sRGB all the way, so nothing may convert them.
        let formats = surface.get_capabilities(&adapter).formats;
        let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
        let format = plain.into_iter().find(|it| formats.contains(it));
        let (format, usual) = (format.zip(surface.get_default_config(&adapter, 1, 1)))
            .ok_or_else(|| no_adapter(&"none can draw in this window"))?;
        let pipelines = Pipelines::new(&device, format);
        Ok(Self {
            surface,
            configuration: SurfaceConfiguration {
                format,
                present_mode: PresentMode::Fifo,
                ..usual
            },
            targets: None,
            store: GpuResources::new(device, queue, pipelines.texture_layout.clone()),
            pipelines,
            failure,
        })
    }

    pub(crate) fn draw(
        &mut self,
        picture: &Picture,
        texture_errors: &mut Vec<ReadError>,
    ) -> Result {
        let size = picture.camera.viewport().size;
        let [color, depth] = self.targets_for(size.map(|side| side as u32));
        self.check()?;
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            _ => {
                self.targets = None;
                return self.check();
            }
        };
        let lists = picture
            .lists
            .iter()
            .flat_map(|list| split_layers(list.draws()));
        // The first has no draws, and is the sky.
        let lists = Vec::from_iter([&[] as &[Draw]].into_iter().chain(lists));
        let (shown, last) = (
            frame.texture.create_view(&Default::default()),
            lists.len() - 1,
        );
        let mut encoder = self
            .store
            .device
            .create_command_encoder(&Default::default());
        for (index, draws) in lists.into_iter().enumerate() {
            self.store.load(draws, texture_errors)?;
            let camera = draws.first().map_or(&picture.camera, Draw::camera);
            let layer = Layer::new(draws, camera, picture.up, size, &self.store);
            let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
                color_attachments: &[Some(RenderPassColorAttachment {
                    view: &color,
                    depth_slice: None,
                    resolve_target: (index == last).then_some(&shown),
                    ops: Operations {
                        load: if index == 0 {
                            LoadOp::Clear(Color::BLACK)
                        } else {
                            LoadOp::Load
                        },
                        store: StoreOp::Store,
                    },
                })],
                depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(Operations {
                        load: LoadOp::Clear(0.0),
                        store: StoreOp::Store,
                    }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            layer.draw(&mut pass, &self.pipelines, &self.store);
        }
        self.store.queue.submit([encoder.finish()]);
        self.store.queue.present(frame);
        self.store.drop_unused();
        self.check()
    }

    fn targets_for(&mut self, size: Vector2<u32>) -> [TextureView; 2] {
        let (configuration, device) = (&mut self.configuration, &self.store.device);
        (self.targets).take_if(|_| size != Vector2::new(configuration.width, configuration.height));
        let targets = self.targets.get_or_insert_with(|| {
            (configuration.width, configuration.height) = (size.x, size.y);
            self.surface.configure(device, configuration);
            [configuration.format, DEPTH].map(|format| {
                let descriptor = TextureDescriptor {
                    sample_count: SAMPLES,
                    usage: TextureUsages::RENDER_ATTACHMENT,
                    ..texture::descriptor(size.into(), format)
                };
                device
                    .create_texture(&descriptor)
                    .create_view(&Default::default())
            })
        });
        targets.clone()
    }

    fn check(&self) -> Result {
        (self.failure.get()).map_or(Ok(()), |cause| {
            Err(ViewerError::Graphics {
                cause: cause.clone(),
            })
        })
    }
}
