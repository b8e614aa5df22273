//! Arrays as files have them, and the geometry that they make.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::internal::Indices;
use osgish_core::{Geometry, GeometryBuilder, PrimitiveMode};

use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The makings of one geometry. Normals, UVs and colours are one for each vertex.
#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Array,
    pub(crate) normals: Option<Array>,
    pub(crate) uvs: Option<Array>,
    pub(crate) colors: Option<Array>,
    pub(crate) primitives: Primitives,
}

/// Elements of a few numbers each. Clones, and the geometries made of it, share its memory.
#[derive(Clone)]
pub(crate) struct Array {
    width: usize,
    numbers: Numbers,
}

#[derive(Clone)]
enum Numbers {
    Single(Arc<Vec<f32>>),
    Double(Arc<Vec<f64>>),
}

/// Runs of vertex indices, each with its mode.
#[derive(Default)]
pub(crate) struct Primitives {
    indices: Indices,
    runs: Vec<(PrimitiveMode, Range<usize>)>,
}

impl Mesh {
    pub(crate) fn build(mut self, place: &Place, import: &mut Import) -> Result<Geometry> {
        let used = self.primitives.renumber_if_sparse(self.vertices.len());
        let count = used.as_ref().map_or(self.vertices.len(), Vec::len);
        let kept = (0..count).map(|at| used.as_ref().map_or(at, |used| used[at] as usize));
        let is_whole = |array: &&Array| used.is_none() && array.len() == count;

        let builder = match (
            &self.vertices.numbers,
            used.is_none() && self.vertices.width == 3,
        ) {
            (Numbers::Single(numbers), true) => GeometryBuilder::from_shared(numbers.clone()),
            (Numbers::Double(numbers), true) => {
                GeometryBuilder::from_shared_doubles(numbers.clone())
            }
            _ => Geometry::builder(kept.clone().map(|at| self.vertices.point(at))),
        };
        let attributes = [
            ("normals", &self.normals, &[0.0; 3][..]),
            ("texture coordinates", &self.uvs, &[0.0; 2]),
            ("colours", &self.colors, &[0.0, 0.0, 0.0, 1.0]),
        ];
        let attributes = attributes.map(|(what, array, blank)| {
            let array = array.as_ref()?;
            let whole = Some(array)
                .filter(is_whole)
                .and_then(|a| a.shared(blank.len()));
            let numbers = whole.or_else(|| array.gathered(kept.clone(), blank));
            let numbers = numbers.filter(|numbers| numbers.iter().all(|x| x.is_finite()));
            if numbers.is_none() {
                let message = format!("{what} that are too few or not finite are skipped");
                import.warn(place.clone(), message);
            }
            numbers
        });
        let builder = builder.with_shared_attributes(attributes);
        let geometry = self.primitives.add_to(builder).build();
        geometry.map_err(|error| place.malformed(error))
    }
}

impl Array {
    pub(crate) fn singles(width: usize, mut numbers: Vec<f32>) -> Self {
        numbers.shrink_to_fit();
        let numbers = Numbers::Single(numbers.into());
        Self { width, numbers }
    }

    pub(crate) fn doubles(width: usize, mut numbers: Vec<f64>) -> Self {
        numbers.shrink_to_fit();
        let numbers = Numbers::Double(numbers.into());
        Self { width, numbers }
    }

    /// How many elements it has.
    pub(crate) fn len(&self) -> usize {
        match &self.numbers {
            Numbers::Single(numbers) => numbers.len() / self.width,
            Numbers::Double(numbers) => numbers.len() / self.width,
        }
    }

    /// The same for all its clones.
    pub(crate) fn address(&self) -> usize {
        match &self.numbers {
            Numbers::Single(numbers) => Arc::as_ptr(numbers).addr(),
            Numbers::Double(numbers) => Arc::as_ptr(numbers).addr(),
        }
    }

    /// One number of an element that it has, unless its elements are too narrow.
    pub(crate) fn get(&self, element: usize, part: usize) -> Option<f64> {
        let at = element * self.width + part;
        (part < self.width).then(|| match &self.numbers {
            Numbers::Single(numbers) => numbers[at].into(),
            Numbers::Double(numbers) => numbers[at],
        })
    }

    /// A missing coordinate is 0, and a fourth divides the others.
    pub(crate) fn point(&self, element: usize) -> Point3<f64> {
        let point = Point3::from([0, 1, 2].map(|axis| self.get(element, axis).unwrap_or(0.0)));
        self.get(element, 3).map_or(point, |weight| point / weight)
    }

    /// These of its elements. `None` if one is not there.
    pub(crate) fn picked(&self, elements: impl Iterator<Item = usize>) -> Option<Self> {
        let mut numbers = Vec::new();
        for element in elements {
            let parts = (0..self.width).filter_map(|part| self.get(element, part));
            (element < self.len()).then(|| numbers.extend(parts))?;
        }
        Some(Self::doubles(self.width, numbers))
    }

    pub(crate) fn divided_by(&self, divisor: f64) -> Self {
        let all = (0..self.len() * self.width)
            .filter_map(|at| self.get(at / self.width, at % self.width));
        Self::singles(
            self.width,
            all.map(|number| (number / divisor) as f32).collect(),
        )
    }

    /// These elements, each cut or filled up to the width of `blank`. `None` if one is not there.
    pub(crate) fn gathered(
        &self,
        elements: impl Iterator<Item = usize>,
        blank: &[f32],
    ) -> Option<Arc<Vec<f32>>> {
        let (mut numbers, count) = (Vec::new(), self.len());
        for element in elements {
            let number = |(part, &blank)| self.get(element, part).map_or(blank, |x| x as f32);
            (element < count).then(|| numbers.extend(blank.iter().enumerate().map(number)))?;
        }
        numbers.shrink_to_fit();
        Some(numbers.into())
    }

    fn shared(&self, width: usize) -> Option<Arc<Vec<f32>>> {
        match &self.numbers {
            Numbers::Single(numbers) if self.width == width => Some(numbers.clone()),
            _ => None,
        }
    }
}

impl Default for Array {
    fn default() -> Self {
        Self::singles(3, Vec::new())
    }
}

impl Primitives {
    /// One run, which is not copied.
    pub(crate) fn whole(mode: PrimitiveMode, indices: impl Into<Indices>) -> Self {
        let indices = indices.into();
        let runs = vec![(mode, 0..indices.count())];
        Self { indices, runs }
    }

    pub(crate) fn push(&mut self, mode: PrimitiveMode, run: impl IntoIterator<Item = u32>) {
        let start = self.indices.count();
        self.indices.to_mut().extend(run);
        match self.runs.last_mut() {
            // Whole triangles can go on in one run, which saves much in an OBJ file.
            Some((PrimitiveMode::Triangles, last))
                if mode == PrimitiveMode::Triangles && last.len() % 3 == 0 =>
            {
                last.end = self.indices.count();
            }
            _ => self.runs.push((mode, start..self.indices.count())),
        }
    }

    /// Many small geometries may share one large array, and must not each go through all of it.
    /// If these primitives use little of theirs, numbers those vertices afresh and lists them.
    fn renumber_if_sparse(&mut self, vertex_count: usize) -> Option<Vec<u32>> {
        let is_sound = || self.indices.iter().all(|at| (at as usize) < vertex_count);
        (self.indices.count() < vertex_count / 2 && is_sound()).then(|| {
            let mut used = self.indices.to_mut().clone();
            used.sort_unstable();
            used.dedup();
            for index in self.indices.to_mut() {
                *index = used.partition_point(|other| other < index) as u32;
            }
            used
        })
    }

    fn add_to(self, builder: GeometryBuilder) -> GeometryBuilder {
        if let [(PrimitiveMode::Triangles, run)] = &self.runs[..]
            && run.len() % 3 == 0
        {
            return builder.with_shared_triangles(self.indices);
        }
        // The runs follow one another.
        let mut indices = self.indices.iter();
        self.runs.iter().fold(builder, |builder, (mode, run)| {
            builder.with_primitives(*mode, indices.by_ref().take(run.len()))
        })
    }
}
