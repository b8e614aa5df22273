//! Writes accessors, each with a buffer view of its own.

use std::io;

use serde_json::{Value, json};

use super::Writer;
use super::output::BufferTarget;
use crate::formats::gltf::accessor::ComponentType;

/// Each method returns the accessor's index. Accessors with equal contents are stored once.
impl Writer<'_> {
    /// Adds a vertex attribute.
    pub(super) fn add_attribute<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
    ) -> io::Result<usize> {
        let target = Some(BufferTarget::ArrayBuffer);
        self.add_float_accessor(elements.as_flattened(), N, json!({}), target)
    }

    /// Adds positions, or a morph target's offsets for them.
    pub(super) fn add_positions(&mut self, positions: &[[f32; 3]]) -> io::Result<usize> {
        let components = positions.as_flattened();
        let target = Some(BufferTarget::ArrayBuffer);
        self.add_float_accessor(components, 3, bounds(components, 3), target)
    }

    /// Adds the times of keyframes.
    pub(super) fn add_times(&mut self, times: &[f32]) -> io::Result<usize> {
        self.add_float_accessor(times, 1, bounds(times, 1), None)
    }

    /// Adds elements of `width` components that are not vertex data.
    pub(super) fn add_floats(&mut self, components: &[f32], width: usize) -> io::Result<usize> {
        self.add_float_accessor(components, width, json!({}), None)
    }

    /// Adds a `JOINTS_n` attribute.
    pub(super) fn add_joint_indices(&mut self, sets: &[[u16; 4]]) -> io::Result<usize> {
        let accessor = describe(json!({}), ComponentType::U16, sets.len(), 4);
        let indices = sets.as_flattened().iter();
        let bytes = indices.flat_map(|index| index.to_le_bytes());
        let target = Some(BufferTarget::ArrayBuffer);
        self.output
            .push_accessor(accessor, size_of_val(sets), bytes, target)
    }

    /// Adds vertex indices, as `u16` if they fit.
    pub(super) fn add_indices(&mut self, indices: &[u32]) -> io::Result<usize> {
        // glTF forbids the index `u16::MAX`, because graphics APIs use it for primitive restart.
        let (component_type, size) = if indices.iter().all(|&index| index < u16::MAX.into()) {
            (ComponentType::U16, size_of::<u16>())
        } else {
            (ComponentType::U32, size_of::<u32>())
        };
        let accessor = describe(json!({}), component_type, indices.len(), 1);
        let bytes = indices
            .iter()
            .flat_map(|index| index.to_le_bytes().into_iter().take(size));
        let target = Some(BufferTarget::ElementArrayBuffer);
        self.output
            .push_accessor(accessor, indices.len() * size, bytes, target)
    }

    fn add_float_accessor(
        &mut self,
        components: &[f32],
        width: usize,
        accessor: Value,
        target: Option<BufferTarget>,
    ) -> io::Result<usize> {
        let count = components.len() / width;
        let accessor = describe(accessor, ComponentType::F32, count, width);
        let bytes = components.iter().flat_map(|value| value.to_le_bytes());
        self.output
            .push_accessor(accessor, size_of_val(components), bytes, target)
    }
}

/// Adds the type and the count of the elements to an accessor's other properties.
fn describe(mut accessor: Value, component: ComponentType, count: usize, width: usize) -> Value {
    accessor["componentType"] = json!(component as u32);
    accessor["count"] = json!(count);
    accessor["type"] = match width {
        1 => json!("SCALAR"),
        16 => json!("MAT4"),
        _ => json!(format!("VEC{width}")),
    };
    accessor
}

/// Returns an accessor's `min` and `max`.
///
/// glTF requires them to match the values exactly. A reader may parse them as `f64`, and the
/// shortest decimal form of an `f32` would then be slightly off. So they are written as `f64`.
fn bounds(components: &[f32], width: usize) -> Value {
    let reduce_axes = |pick: fn(f64, f64) -> f64| -> Value {
        let reduce_axis = |axis| {
            let values = components.iter().skip(axis).step_by(width);
            values.map(|&value| value.into()).reduce(pick)
        };
        (0..width).map(reduce_axis).collect()
    };
    json!({ "min": reduce_axes(f64::min), "max": reduce_axes(f64::max) })
}

/// Rounds a number to the nearest finite `f32`, because glTF forbids the others. NaN becomes 0.
pub(super) fn to_finite_f32(number: f64) -> f32 {
    if number.is_nan() {
        0.0
    } else {
        (number as f32).clamp(f32::MIN, f32::MAX)
    }
}
