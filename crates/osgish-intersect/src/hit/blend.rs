//! What a geometry has for its vertices, blended at a hit.

use nalgebra::{Matrix3, Matrix4, Point2, Point3, SVector, Unit, Vector3};
use osgish_core::internal::{InverseAffine, direction, linear_part};
use osgish_core::{Geometry, NodeKind, PrimitiveKind, Scene};

use super::Hit;

/// These look at the scene as it is now, and give `None` if the drawable or the primitive has gone.
impl Hit {
    /// The point in the geometry's own frame.
    #[doc(alias = "getLocalIntersectPoint")]
    pub fn local_point(&self, scene: &Scene) -> Option<Point3<f64>> {
        let vertex = |geometry: &Geometry, index| Some(geometry.vertex(index)?.coords);
        self.blend(scene, vertex).map(Point3::from)
    }

    /// The place in the texture, if the geometry has UVs.
    #[doc(alias = "getTextureLookUp")]
    pub fn uv(&self, scene: &Scene) -> Option<Point2<f64>> {
        let uv = |geometry: &Geometry, index| Some(geometry.uv(index)?.coords);
        self.blend(scene, uv).map(Point2::from)
    }

    /// Red, green, blue and alpha, if the geometry has colours.
    pub fn color(&self, scene: &Scene) -> Option<[f64; 4]> {
        let color = |geometry: &Geometry, index| geometry.color(index).map(SVector::from);
        self.blend(scene, color).map(Into::into)
    }

    /// The normal to shade by, in the world, if the geometry has normals and they do not cancel.
    pub fn smooth_normal(&self, scene: &Scene) -> Option<Unit<Vector3<f64>>> {
        let local = self.blend(scene, Geometry::normal)?;
        let to_world = self.path(scene)?.matrix(scene).ok()?;
        let turned = self
            .billboard_turn(scene, &to_world)
            .map_or(local, |turn| turn * local);
        direction(InverseAffine::new(&to_world)?.linear.tr_mul(&turned))
    }

    fn blend<const N: usize>(
        &self,
        scene: &Scene,
        value: impl Fn(&Geometry, u32) -> Option<SVector<f64, N>>,
    ) -> Option<SVector<f64, N>> {
        let geometry = scene.node(self.drawable()).ok()?.geometry()?;
        let corners = geometry.primitive(self.kind, self.primitive())?;
        (corners.zip(self.barycentric))
            .map(|(index, weight)| Some(value(geometry, index)? * weight))
            .sum()
    }

    /// A hit does not keep the eye that a billboard faced. But it has a point and a normal,
    /// which are known before the turn too, and those fix it.
    fn billboard_turn(&self, scene: &Scene, to_world: &Matrix4<f64>) -> Option<Matrix3<f64>> {
        let link = self.path.links_up(scene).next()?;
        let parent = scene.node(link.to).ok()?;
        let NodeKind::Billboard(billboard) = parent.kind() else {
            return None;
        };
        let position = billboard.position(parent.child_links().index_of(link.serial)?);
        let geometry = scene.node(self.drawable()).ok()?.geometry()?;
        let is_triangle = self.kind == PrimitiveKind::Triangle;
        let [a, b, c] = geometry
            .triangle(self.primitive())
            .filter(|_| is_triangle)?;
        let [a, b, c] = [
            geometry.vertex(a)?,
            geometry.vertex(b)?,
            geometry.vertex(c)?,
        ];

        let axes = |normal, point: Vector3<f64>| {
            let normal = *direction(normal)?;
            // At the very pivot, the turn about the normal is anyone's guess.
            let sides = [point, *billboard.axis(), Vector3::x(), Vector3::y()];
            let is_across = |side: &Vector3<f64>| normal.cross(side).norm() > 1e-9 * (b - a).norm();
            let side = *direction(normal.cross(&sides.into_iter().find(is_across)?))?;
            Some(Matrix3::from_columns(&[normal, side, normal.cross(&side)]))
        };
        let before = axes((b - a).cross(&(c - a)), self.local_point(scene)?.coords)?;
        let after = axes(
            linear_part(to_world).tr_mul(&self.world_normal),
            InverseAffine::new(to_world)?.point(self.world_point) - position,
        )?;
        Some(after * before.transpose())
    }
}
