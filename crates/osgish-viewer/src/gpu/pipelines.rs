use osgish_render::internal;
use wgpu::*;

use super::batches::Instance;
use super::mesh::Vertex;

pub(super) const SAMPLES: u32 = 4;
/// From 1 at the near plane to 0 far away, which in floating point is fine at every distance.
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub(super) struct Pipelines {
    pub(super) layer_layout: BindGroupLayout,
    pub(super) texture_layout: BindGroupLayout,
    pub(super) sky: RenderPipeline,
    /// For triangles, lines and points.
    pub(super) solid: [RenderPipeline; 3],
    /// The same, leaving the depths as they are.
    pub(super) sheer: [RenderPipeline; 3],
}

impl Pipelines {
    pub(super) fn new(device: &Device, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(ShaderModuleDescriptor {
            label: None,
            source: ShaderSource::Wgsl(shader().into()),
        });
        let layer_layout = layout(
            device,
            [BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            }],
        );
        let image = BindingType::Texture {
            sample_type: TextureSampleType::default(),
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let texture_layout = layout(
            device,
            [image, BindingType::Sampler(SamplerBindingType::Filtering)],
        );

        let pipeline =
            |[vertex, fragment]: [&str; 2], topology, hides, groups: &[_], buffers: &[_]| {
                let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
                    bind_group_layouts: groups,
                    ..Default::default()
                });
                device.create_render_pipeline(&RenderPipelineDescriptor {
                    label: None,
                    layout: Some(&layout),
                    vertex: VertexState {
                        module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers,
                    },
                    primitive: PrimitiveState {
                        topology,
                        ..Default::default()
                    },
                    depth_stencil: Some(DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(hides),
                        depth_compare: Some(CompareFunction::Greater),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: MultisampleState {
                        count: SAMPLES,
                        ..Default::default()
                    },
                    fragment: Some(FragmentState {
                        module,
                        entry_point: Some(fragment),
                        compilation_options: Default::default(),
                        targets: &[Some(ColorTargetState {
                            blend: Some(BlendState::ALPHA_BLENDING),
                            ..format.into()
                        })],
                    }),
                    multiview_mask: None,
                    cache: None,
                })
            };
        let groups = [Some(&layer_layout), Some(&texture_layout)];
        let buffers = [Some(Vertex::LAYOUT), Some(Instance::LAYOUT)];
        let primitives = [
            ("surface", PrimitiveTopology::TriangleList),
            ("stroke", PrimitiveTopology::LineList),
            ("stroke", PrimitiveTopology::PointList),
        ];
        let [solid, sheer] = [true, false].map(|hides| {
            primitives.map(|(name, kind)| pipeline(["place", name], kind, hides, &groups, &buffers))
        });
        Self {
            sky: pipeline(
                ["whole_window", "sky"],
                PrimitiveTopology::TriangleList,
                false,
                &groups[..1],
                &[],
            ),
            solid,
            sheer,
            layer_layout,
            texture_layout,
        }
    }
}

fn layout<const N: usize>(device: &Device, kinds: [BindingType; N]) -> BindGroupLayout {
    let entries = (0..).zip(kinds).map(|(binding, ty)| BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(entries),
    })
}

pub(super) fn bind<const N: usize>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: [BindingResource<'_>; N],
) -> BindGroup {
    let entries = (0..)
        .zip(resources)
        .map(|(binding, resource)| BindGroupEntry { binding, resource });
    device.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter(entries),
    })
}

/// With the ray caster's own colours.
fn shader() -> String {
    let colors = [
        ("ZENITH", internal::ZENITH),
        ("HORIZON", internal::HORIZON),
        ("NADIR", internal::NADIR),
        ("SUNLIGHT", internal::SUNLIGHT),
        ("LIGHT_FROM_ABOVE", internal::LIGHT_FROM_ABOVE),
        ("LIGHT_FROM_BELOW", internal::LIGHT_FROM_BELOW),
        ("LIGHT_FROM_THE_EYE", internal::LIGHT_FROM_THE_EYE),
        (
            "LIGHT_FROM_THE_SUNS_SIDE",
            internal::LIGHT_FROM_THE_SUNS_SIDE,
        ),
        ("GAMMA", internal::Rgb::repeat(internal::GAMMA)),
    ];
    let constants =
        colors.map(|(name, it)| format!("const {name} = vec3f({}, {}, {});\n", it.x, it.y, it.z));
    constants.concat() + include_str!("shader.wgsl")
}
