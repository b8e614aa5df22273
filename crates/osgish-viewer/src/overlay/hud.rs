//! The head-up display (HUD): a status panel at the top left, and a help panel at the bottom left.

use osgish_core::{
    Alpha, Camera, Geometry, Lighting, Material, Matrix4, PrimitiveMode, Scene, Texture, Vector2,
    Viewport,
};

use super::add_instance;
use super::text::{TextLine, TextPanel};

/// The gap between a panel and the window's edge, in logical pixels.
const MARGIN_PIXELS: f64 = 10.0;
/// The narrowest window that shows the text at full size, in logical pixels. In a narrower window
/// the text shrinks, down to half size.
const FULL_SIZE_WIDTH_PIXELS: f64 = 600.0;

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
        status_lines: Vec<TextLine>,
        help_lines: Vec<TextLine>,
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
        let help = self.help_cache.texture(panel(help_lines));

        let mut scene = Scene::new();
        let status =
            status.map(|texture| (texture, viewport.size.y - margin - texture_size(texture).y));
        let help = help.map(|texture| (texture, margin));
        for (texture, bottom) in status.into_iter().chain(help) {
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
    /// Returns the panel's texture, or `None` if the panel has no text.
    fn texture(&mut self, panel: TextPanel) -> Option<&Texture> {
        if panel.lines.is_empty() {
            return None;
        }
        self.entry.take_if(|(cached, _)| *cached != panel);
        let (_, texture) = self.entry.get_or_insert_with(|| {
            let texture = panel.rasterize();
            (panel, texture)
        });
        Some(texture)
    }
}

fn texture_size(texture: &Texture) -> Vector2<f64> {
    let (width, pixels) = texture
        .pixels()
        .expect("a panel's texture is created from pixels");
    Vector2::new(width, pixels.len() / width).cast()
}
