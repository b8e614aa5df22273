//! The head-up display (HUD): a status panel at the top left, and a help panel at the bottom left.

use osgish_core::{
    Alpha, Camera, Cull, Geometry, Lighting, Material, Matrix4, PrimitiveMode, Scene, Texture,
    Vector2, Vector3, Viewport,
};
use osgish_manip::{ManipulatorKind, Pilot, Probe, ProbeKind};

use super::add_instance;
use super::palette::{Color, PICK_COLOR};
use super::probes::RecentProbes;
use super::text::{TextLine, TextPanel};
use crate::pick::Pick;

/// The gap between a panel and the window's edge, in logical pixels.
const MARGIN_PIXELS: f64 = 10.0;
/// The narrowest window that shows the text at full size, in logical pixels. In a narrower window
/// the text shrinks, down to half size.
const FULL_SIZE_WIDTH_PIXELS: f64 = 600.0;

const STATUS_COLOR: Color = [1.0; 3];
const HELP_COLOR: Color = [0.82; 3];

/// The HUD's quad and textures, which are kept from frame to frame.
pub(crate) struct Hud {
    unit_quad: Geometry,
    status_cache: PanelCache,
    help_cache: PanelCache,
}

/// A panel's cached texture. It is redrawn only when the panel changes.
#[derive(Default)]
struct PanelCache {
    entry: Option<(TextPanel, Texture)>,
}

impl Hud {
    pub(crate) fn new() -> Self {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let unit_quad = Geometry::builder(corners.map(|[x, y]| [x, y, 0.0]))
            .with_uvs(corners)
            .with_primitives(PrimitiveMode::Quads, 0..4)
            .build()
            .expect("a unit quad is a valid geometry");
        Self {
            unit_quad,
            status_cache: PanelCache::default(),
            help_cache: PanelCache::default(),
        }
    }

    /// Returns a scene of the two panels, and the orthographic camera that shows it.
    ///
    /// The scene's unit is one physical pixel, and its origin is the centre of the viewport.
    pub(crate) fn build_scene(
        &mut self,
        manipulator: ManipulatorKind,
        status_lines: Vec<TextLine>,
        viewport: Viewport,
        scale_factor: f64,
    ) -> (Scene, Camera) {
        let scale =
            (viewport.size.x / FULL_SIZE_WIDTH_PIXELS).clamp(scale_factor / 2.0, scale_factor);
        let margin = (MARGIN_PIXELS * scale).round();
        let panel = |lines| TextPanel {
            lines,
            scale,
            max_width: viewport.size.x - 2.0 * margin,
        };
        let status = self.status_cache.texture(panel(status_lines));
        let help = self.help_cache.texture(panel(help_lines(manipulator)));

        let mut scene = Scene::new();
        let status_bottom = viewport.size.y - margin - texture_size(status).y;
        for (texture, bottom) in [(status, status_bottom), (help, margin)] {
            let lower_left = Vector2::new(margin, bottom) - viewport.size / 2.0;
            let matrix = Matrix4::new_nonuniform_scaling(&texture_size(texture).push(1.0))
                .append_translation(&lower_left.push(0.0));
            let material = Material::new()
                .with_texture(texture.clone())
                .with_alpha(Alpha::Blend)
                .with_lighting(Lighting::Unlit);
            add_instance(&mut scene, &self.unit_quad, matrix, material);
        }
        let camera = Camera::orthographic(viewport, viewport.size.y, -1.0..1.0);
        (scene, camera)
    }
}

impl PanelCache {
    fn texture(&mut self, panel: TextPanel) -> &Texture {
        self.entry.take_if(|(cached, _)| *cached != panel);
        let (_, texture) = self.entry.get_or_insert_with(|| {
            let texture = panel.rasterize();
            (panel, texture)
        });
        texture
    }
}

fn texture_size(texture: &Texture) -> Vector2<f64> {
    let (width, pixels) = texture
        .pixels()
        .expect("a panel's texture is created from pixels");
    Vector2::new(width, pixels.len() / width).cast()
}

/// Returns the text of the status panel. `scene_cull` holds the draws of the main scene.
pub(crate) fn status_lines(
    pilot: &Pilot,
    probes: Option<&RecentProbes>,
    pick: Option<&Pick>,
    scene_cull: &Cull,
) -> Vec<TextLine> {
    let mut lines = vec![TextLine::new(describe_pilot(pilot), STATUS_COLOR)];
    if scene_cull.draws().is_empty() {
        lines.push(TextLine::new("nothing is in view", STATUS_COLOR));
    }
    if let Some(probes) = probes {
        for (kind, color, probe) in probes.iter() {
            lines.push(TextLine::new(describe_probe(kind, probe), color));
        }
    }
    if let Some(pick) = pick {
        lines.extend(describe_pick(pick).map(|text| TextLine::new(text, PICK_COLOR)));
    }
    lines
}

fn describe_pilot(pilot: &Pilot) -> String {
    let name = pilot.kind().label();
    let speed = pilot.speed();
    match pilot.last_step() {
        Some(step) => {
            let profile = pilot.drive().profile().label();
            let contact = step.label();
            format!("{name} {profile}   speed {speed:.1}   {contact}")
        }
        None if pilot.kind() == ManipulatorKind::Flight => format!("{name}   speed {speed:.1}"),
        None => name.into(),
    }
}

fn describe_probe(kind: ProbeKind, probe: Option<&Probe>) -> String {
    let outcome = match probe {
        None => "not cast".into(),
        Some(probe) => match &probe.found {
            Some(hit) => format!("hit at {:.2}", (hit.point - probe.segment.start).norm()),
            None => "no hit".into(),
        },
    };
    format!("{:7} probe  {outcome}", kind.label())
}

fn describe_pick(Pick { path, surface }: &Pick) -> [String; 3] {
    let path = if path.is_empty() {
        "(no node on the path has a name)"
    } else {
        path
    };
    [
        format!("path    {path}"),
        format!("point   {}", format_vector(surface.point.coords)),
        format!("normal  {}", format_vector(*surface.normal)),
    ]
}

fn format_vector(vector: Vector3<f64>) -> String {
    // Adding 0.0 turns -0.0 into 0.0.
    let [x, y, z] = vector.add_scalar(0.0).into();
    format!("{x:.3}, {y:.3}, {z:.3}")
}

/// Returns the text of the help panel, whose first line depends on the manipulator.
fn help_lines(manipulator: ManipulatorKind) -> Vec<TextLine> {
    let manipulator_help = match manipulator {
        ManipulatorKind::Drive => {
            "pointer or ←→ steer   ↑↓ look   buttons: left faster, right slower, middle stop"
        }
        ManipulatorKind::Flight => {
            "pointer banks and dives   buttons: left faster, right slower, middle stop"
        }
        ManipulatorKind::FirstPerson => "left-drag look around",
        _ => "left-drag rotate   middle-drag pan   right-drag or wheel zoom",
    };
    let texts = [
        manipulator_help,
        "WASD move   Shift run   Space home   click pick   double click drive there",
        "1 trackball  2 flight  3 drive  4 terrain  5 orbit  6 first person",
        "P next profile   O outside view with probes   H hide help   Esc quit",
    ];
    texts.map(|text| TextLine::new(text, HELP_COLOR)).into()
}
