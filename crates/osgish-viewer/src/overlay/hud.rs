//! The words over the picture, as a scene of two textured panels.

use osgish_core::{
    Alpha, Camera, Cull, Geometry, Lighting, Material, Matrix4, Node, PrimitiveMode, Scene,
    Texture, Transform, Vector2, Vector3, Viewport,
};
use osgish_manip::{ManipulatorKind, Pilot};

use crate::overlay::markers::{Color, PICKED, PROBES, Probes, WHITE};
use crate::overlay::text::{Line, Panel};
use crate::screen::Pick;

const MARGIN: f64 = 10.0;
/// In a narrower window the text is smaller, down to half.
const WIDTH: f64 = 600.0;
const GREY: Color = [0.82; 3];

pub(crate) struct Overlay {
    square: Geometry,
    /// The upper one and the lower, each with what it was drawn from.
    panels: [Option<(Panel, Texture)>; 2],
}

impl Overlay {
    pub(crate) fn new() -> Self {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let square = Geometry::builder(corners.map(|[x, y]| [x, y, 0.0])).with_uvs(corners);
        let square = square.with_primitives(PrimitiveMode::Quads, 0..4).build();
        Self {
            square: square.expect("it is sound"),
            panels: [None, None],
        }
    }

    /// The panels, in pixels, and the camera that shows them so.
    pub(crate) fn scene(
        &mut self,
        kind: ManipulatorKind,
        news: Vec<Line>,
        viewport: Viewport,
        scale: f64,
    ) -> (Scene, Camera) {
        let scale = (viewport.size.x / WIDTH).clamp(scale / 2.0, scale);
        let (mut scene, margin) = (Scene::new(), (MARGIN * scale).round());
        let keys = keys(kind).map(|line| (line.into(), GREY)).into();
        for (at, (panel, lines)) in self.panels.iter_mut().zip([news, keys]).enumerate() {
            let room = viewport.size.x - 2.0 * margin;
            let wanted = Panel { lines, scale, room };
            panel.take_if(|(drawn, _)| *drawn != wanted);
            let (_, texture) = panel.get_or_insert_with(|| {
                let texture = wanted.texture();
                (wanted, texture)
            });
            let (width, pixels) = texture.pixels().expect("it was made of pixels");
            let size = Vector3::new(width, pixels.len() / width, 1).cast::<f64>();
            let corner = Vector2::new(margin, [viewport.size.y - margin - size.y, margin][at]);
            let corner = (corner - viewport.size / 2.0).push(0.0);
            let matrix = Matrix4::new_nonuniform_scaling(&size).append_translation(&corner);
            let material = Material::new()
                .with_texture(texture.clone())
                .with_alpha(Alpha::Blend);
            let place = Node::new(Transform::new(matrix));
            (scene.add(
                scene.root(),
                place.with_material(material.with_lighting(Lighting::Unlit)),
            ))
            .and_then(|place| scene.add(place, self.square.clone()))
            .expect("a group holds anything");
        }
        (
            scene,
            Camera::orthographic(viewport, viewport.size.y, -1.0..1.0),
        )
    }
}

/// The upper panel's lines.
pub(crate) fn news(
    pilot: &Pilot,
    probes: Option<&Probes>,
    pick: Option<&Pick>,
    seen: &Cull,
) -> Vec<Line> {
    let mut lines = vec![status(pilot)];
    lines.extend(
        seen.draws()
            .is_empty()
            .then(|| ("nothing is in view".into(), WHITE)),
    );
    lines.extend(probes.into_iter().flat_map(probe_lines));
    lines.extend(pick.into_iter().flat_map(pick_lines));
    lines
}

fn status(pilot: &Pilot) -> Line {
    let (name, speed) = (pilot.kind().label(), pilot.speed());
    let text = match pilot.last_step() {
        Some(step) => {
            let (profile, contact) = (pilot.drive().profile().label(), step.label());
            format!("{name} {profile}   speed {speed:.1}   {contact}")
        }
        None if pilot.kind() == ManipulatorKind::Flight => format!("{name}   speed {speed:.1}"),
        None => name.into(),
    };
    (text, WHITE)
}

fn probe_lines(Probes(probes): &Probes) -> impl Iterator<Item = Line> {
    probes.iter().zip(PROBES).map(|(latest, (kind, color))| {
        let outcome = latest
            .as_ref()
            .map_or("not cast".into(), |(probe, _)| match &probe.found {
                Some(found) => format!("hit at {:.2}", (found.point - probe.segment.start).norm()),
                None => "no hit".into(),
            });
        (format!("{:7} probe  {outcome}", kind.label()), color)
    })
}

fn pick_lines(Pick { path, surface }: &Pick) -> [Line; 3] {
    let written =
        |it: Vector3<f64>| format!("{:.3}, {:.3}, {:.3}", it.x + 0.0, it.y + 0.0, it.z + 0.0);
    let path = if path.is_empty() {
        "(no node on it has a name)"
    } else {
        path
    };
    let lines = [
        format!("path    {path}"),
        format!("point   {}", written(surface.point.coords)),
        format!("normal  {}", written(*surface.normal)),
    ];
    lines.map(|line| (line, PICKED))
}

fn keys(kind: ManipulatorKind) -> [&'static str; 4] {
    [
        match kind {
            ManipulatorKind::Drive => {
                "pointer, ←→ steer   ↑↓ look   hold left faster, right slower, middle stop"
            }
            ManipulatorKind::Flight => {
                "pointer banks and dives   hold left faster, right slower, middle stop"
            }
            ManipulatorKind::FirstPerson => "drag left to look about",
            _ => "drag left to turn, middle to pan, right or wheel to zoom",
        },
        "WASD move   Shift run   Space home   click pick   double click drive there",
        "1 trackball  2 flight  3 drive  4 terrain  5 orbit  6 first person",
        "P next profile   O outside, with probes   H hide this   Esc quit",
    ]
}
