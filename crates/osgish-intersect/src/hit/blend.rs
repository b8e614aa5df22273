//! Interpolates a geometry's vertex attributes at a hit, using the hit's barycentric coordinates.

use nalgebra::{Matrix3, Matrix4, Point2, Point3, SVector, Unit, Vector3};
use osgish_core::internal::{InverseAffine, direction, linear_part};
use osgish_core::{Geometry, PrimitiveKind, Scene};

use super::Hit;

/// The tolerance for treating a vector as parallel to a triangle's normal.
///
/// `billboard_rotation` builds a basis from the normal and a second vector, so the two must not be
/// parallel. The second vector's component perpendicular to the normal must be longer than this
/// fraction of the triangle's first edge.
const MIN_PERPENDICULAR_FRACTION: f64 = 1e-9;

/// These methods read the scene's current geometry. They return `None` if the drawable or the
/// primitive has been removed since the query.
impl Hit {
    /// Returns the hit point in the geometry's local frame.
    #[doc(alias = "getLocalIntersectPoint")]
    pub fn local_point(&self, scene: &Scene) -> Option<Point3<f64>> {
        let vertex = |geometry: &Geometry, index| Some(geometry.vertex(index)?.coords);
        self.interpolate(scene, vertex).map(Point3::from)
    }

    /// Returns the interpolated texture coordinates, or `None` if the geometry has no UVs.
    #[doc(alias = "getTextureLookUp")]
    pub fn uv(&self, scene: &Scene) -> Option<Point2<f64>> {
        let uv = |geometry: &Geometry, index| Some(geometry.uv(index)?.coords);
        self.interpolate(scene, uv).map(Point2::from)
    }

    /// Returns the interpolated RGBA colour, or `None` if the geometry has no colours.
    pub fn color(&self, scene: &Scene) -> Option<[f64; 4]> {
        let color = |geometry: &Geometry, index| geometry.color(index).map(SVector::from);
        self.interpolate(scene, color).map(Into::into)
    }

    /// Returns the interpolated shading normal in world space.
    ///
    /// Returns `None` if the geometry has no normals, or if the vertex normals cancel out.
    pub fn smooth_normal(&self, scene: &Scene) -> Option<Unit<Vector3<f64>>> {
        let local_normal = self.interpolate(scene, Geometry::normal)?;
        let to_world = self.path(scene)?.matrix(scene).ok()?;
        let rotated_normal = match self.billboard_rotation(scene, &to_world) {
            Some(rotation) => rotation * local_normal,
            None => local_normal,
        };
        // Normals transform by the inverse transpose.
        let to_local = InverseAffine::new(&to_world)?;
        direction(to_local.linear.tr_mul(&rotated_normal))
    }

    /// Interpolates the attribute that `attribute` returns for a vertex index.
    fn interpolate<const N: usize>(
        &self,
        scene: &Scene,
        attribute: impl Fn(&Geometry, u32) -> Option<SVector<f64, N>>,
    ) -> Option<SVector<f64, N>> {
        let geometry = scene.node(self.drawable()).ok()?.geometry()?;
        let vertex_indices = geometry.primitive(self.kind, self.primitive())?;
        vertex_indices
            .zip(self.barycentric)
            .map(|(index, weight)| Some(attribute(geometry, index)? * weight))
            .sum()
    }

    /// Returns the rotation that a billboard gave the drawable during the query. Returns `None`
    /// unless the hit is on a triangle of a billboard's drawable.
    ///
    /// A hit does not store the eye that the billboard faced, so the rotation must be recovered.
    /// The geometry gives the hit's point and normal before the rotation, and the hit gives them
    /// after it. Together they determine the rotation.
    fn billboard_rotation(&self, scene: &Scene, to_world: &Matrix4<f64>) -> Option<Matrix3<f64>> {
        // Find the billboard, and the pivot that it rotates the drawable around.
        let link = self.path.links_up(scene).next()?;
        let parent = scene.node(link.to).ok()?;
        let billboard = parent.billboard()?;
        let pivot = billboard.position(parent.child_links().index_of(link.serial)?);

        // Find the triangle's corners in the geometry's frame.
        if self.kind != PrimitiveKind::Triangle {
            return None;
        }
        let geometry = scene.node(self.drawable()).ok()?.geometry()?;
        let [index_a, index_b, index_c] = geometry.triangle(self.primitive())?;
        let a = geometry.vertex(index_a)?;
        let b = geometry.vertex(index_b)?;
        let c = geometry.vertex(index_c)?;

        // Build an orthonormal basis from the normal and the point, before and after the rotation.
        let min_perpendicular = MIN_PERPENDICULAR_FRACTION * (b - a).norm();
        let basis = |normal, from_pivot: Vector3<f64>| {
            let normal = *direction(normal)?;
            // If `from_pivot` is parallel to the normal, it does not determine the rotation about
            // the normal. The other vectors are fallbacks for that case.
            let reference = [from_pivot, *billboard.axis(), Vector3::x(), Vector3::y()]
                .into_iter()
                .find(|vector| normal.cross(vector).norm() > min_perpendicular)?;
            let tangent = *direction(normal.cross(&reference))?;
            let bitangent = normal.cross(&tangent);
            Some(Matrix3::from_columns(&[normal, tangent, bitangent]))
        };
        let before = basis((b - a).cross(&(c - a)), self.local_point(scene)?.coords)?;
        let after = basis(
            linear_part(to_world).tr_mul(&self.world_normal),
            InverseAffine::new(to_world)?.point(self.world_point) - pivot,
        )?;
        Some(after * before.transpose())
    }
}
