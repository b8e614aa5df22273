//! Compiles `shader.wgsl`, and creates the render pipelines and their bind group layouts.

use osgish_render::internal::{
    FILL_LIGHT, GAMMA, GROUND_AMBIENT, HEADLIGHT, HORIZON_COLOR, NADIR_COLOR, Rgb, SKY_AMBIENT,
    SUNLIGHT, ZENITH_COLOR,
};
use wgpu::*;

use super::instance::InstanceData;
use super::mesh::Vertex;

/// The number of samples per pixel for multisample antialiasing. `shader.wgsl` assumes this value.
pub(super) const MSAA_SAMPLE_COUNT: u32 = 4;
/// The depth buffer's format. Depth is reversed, from 1 at the near plane to 0 at infinity. With a
/// floating-point format, that gives good precision at every distance.
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The pipelines for a mesh's triangles, lines and points, in that order.
pub(super) type MeshPipelines = [RenderPipeline; 3];

/// All the viewer's render pipelines.
pub(super) struct Pipelines {
    /// The layout of bind group 0, which holds the camera's uniforms.
    pub(super) uniform_layout: BindGroupLayout,
    /// The layout of bind group 1, which holds a texture and its sampler.
    pub(super) texture_layout: BindGroupLayout,
    pub(super) sky: RenderPipeline,
    /// The pipelines for opaque instances, which write to the depth buffer.
    pub(super) opaque: MeshPipelines,
    /// The pipelines for blended instances, which test the depth buffer but do not write to it.
    pub(super) blended: MeshPipelines,
}

/// The settings that differ between pipelines.
struct PipelineSettings<'a> {
    vertex_entry: &'a str,
    fragment_entry: &'a str,
    topology: PrimitiveTopology,
    writes_depth: bool,
    bind_group_layouts: &'a [Option<&'a BindGroupLayout>],
    vertex_buffers: &'a [Option<VertexBufferLayout<'a>>],
}

impl Pipelines {
    pub(super) fn new(device: &Device, color_format: TextureFormat) -> Self {
        let module = device.create_shader_module(ShaderModuleDescriptor {
            label: None,
            source: ShaderSource::Wgsl(shader_source().into()),
        });

        // Create the bind group layouts.
        let uniform_binding = BindingType::Buffer {
            ty: BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture_binding = BindingType::Texture {
            sample_type: TextureSampleType::default(),
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler_binding = BindingType::Sampler(SamplerBindingType::Filtering);
        let uniform_layout = create_bind_group_layout(device, [uniform_binding]);
        let texture_layout = create_bind_group_layout(device, [texture_binding, sampler_binding]);

        // Create the pipelines.
        let create = |settings: PipelineSettings<'_>| {
            create_pipeline(device, &module, color_format, &settings)
        };
        let primitive_types = [
            (PrimitiveTopology::TriangleList, "fs_triangle"),
            (PrimitiveTopology::LineList, "fs_line_or_point"),
            (PrimitiveTopology::PointList, "fs_line_or_point"),
        ];
        let [opaque, blended] = [true, false].map(|writes_depth| {
            primitive_types.map(|(topology, fragment_entry)| {
                create(PipelineSettings {
                    vertex_entry: "vs_mesh",
                    fragment_entry,
                    topology,
                    writes_depth,
                    bind_group_layouts: &[Some(&uniform_layout), Some(&texture_layout)],
                    vertex_buffers: &[Some(Vertex::LAYOUT), Some(InstanceData::LAYOUT)],
                })
            })
        });
        let sky = create(PipelineSettings {
            vertex_entry: "vs_sky",
            fragment_entry: "fs_sky",
            topology: PrimitiveTopology::TriangleList,
            writes_depth: false,
            bind_group_layouts: &[Some(&uniform_layout)],
            vertex_buffers: &[],
        });

        Self {
            uniform_layout,
            texture_layout,
            sky,
            opaque,
            blended,
        }
    }
}

fn create_pipeline(
    device: &Device,
    module: &ShaderModule,
    color_format: TextureFormat,
    settings: &PipelineSettings<'_>,
) -> RenderPipeline {
    let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
        bind_group_layouts: settings.bind_group_layouts,
        ..Default::default()
    });
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: VertexState {
            module,
            entry_point: Some(settings.vertex_entry),
            compilation_options: Default::default(),
            buffers: settings.vertex_buffers,
        },
        // Face culling is left off. The shader culls instead, so that each instance can choose
        // which faces to cull.
        primitive: PrimitiveState {
            topology: settings.topology,
            ..Default::default()
        },
        depth_stencil: Some(DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(settings.writes_depth),
            depth_compare: Some(CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: MultisampleState {
            count: MSAA_SAMPLE_COUNT,
            ..Default::default()
        },
        fragment: Some(FragmentState {
            module,
            entry_point: Some(settings.fragment_entry),
            compilation_options: Default::default(),
            targets: &[Some(ColorTargetState {
                blend: Some(BlendState::ALPHA_BLENDING),
                ..color_format.into()
            })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Creates a bind group layout whose bindings are numbered from 0.
fn create_bind_group_layout<const N: usize>(
    device: &Device,
    binding_types: [BindingType; N],
) -> BindGroupLayout {
    let entries: Vec<BindGroupLayoutEntry> = (0..)
        .zip(binding_types)
        .map(|(binding, ty)| BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// Creates a bind group whose bindings are numbered from 0.
pub(super) fn create_bind_group<const N: usize>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: [BindingResource<'_>; N],
) -> BindGroup {
    let entries: Vec<BindGroupEntry<'_>> = (0..)
        .zip(resources)
        .map(|(binding, resource)| BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

/// Returns the shader's source, preceded by the lighting constants of the software renderer.
fn shader_source() -> String {
    let constants = [
        ("ZENITH_COLOR", ZENITH_COLOR),
        ("HORIZON_COLOR", HORIZON_COLOR),
        ("NADIR_COLOR", NADIR_COLOR),
        ("SUNLIGHT", SUNLIGHT),
        ("SKY_AMBIENT", SKY_AMBIENT),
        ("GROUND_AMBIENT", GROUND_AMBIENT),
        ("HEADLIGHT", HEADLIGHT),
        ("FILL_LIGHT", FILL_LIGHT),
        ("GAMMA", Rgb::repeat(GAMMA)),
    ];
    let declarations = constants
        .map(|(name, rgb)| format!("const {name} = vec3f({}, {}, {});\n", rgb.x, rgb.y, rgb.z));
    declarations.concat() + include_str!("shader.wgsl")
}
