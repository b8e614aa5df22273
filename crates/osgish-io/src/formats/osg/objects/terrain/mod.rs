//! Builds the classes of osgTerrain, which occur in terrain databases made with
//! VirtualPlanetBuilder.
//!
//! A `Terrain` node holds `TerrainTile` nodes. A tile has an elevation layer and colour layers, and
//! a [`Locator`] positions each layer in the scene.

mod height_field_layer;
mod locator;
mod tile;

use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::{Ellipsoid, NodeId, Texture};

use super::shape::{HeightGrid, LeafShape};
use super::{EnumTable, GraphBuilder, Object};
use crate::Place;
use crate::error::Result;
use crate::import::external_ref::TerrainSettings;
pub(crate) use height_field_layer::{HeightFieldLayer, ValidData};
pub(crate) use locator::Locator;
pub(crate) use tile::TerrainTile;

/// `osgTerrain::Locator::CoordinateSystemType`, read as whether the locator is geocentric.
pub(crate) const COORDINATE_SYSTEM_TYPES: &EnumTable<bool> = &[
    ("GEOCENTRIC", 0, true),
    ("GEOGRAPHIC", 1, false),
    ("PROJECTED", 2, false),
];

/// The osgTerrain classes that are not nodes.
#[derive(Clone, Copy)]
pub(crate) enum TerrainClass {
    Locator,
    /// The base class of layers. In an `.osg` file, a layer and its locator are wrapped in an outer
    /// pair of braces, and the reader uses this class for that wrapper too.
    Layer,
    HeightFieldLayer,
    ImageLayer,
}

/// An `osgTerrain::ImageLayer`: a tile's texture.
#[derive(Clone)]
pub(crate) struct ImageLayer {
    texture: Texture,
    locator: Option<Rc<Locator>>,
}

/// The fields of any osgTerrain class.
pub(crate) struct TerrainBuilder {
    // The fields of a `Terrain`.
    pub(crate) settings: TerrainSettings,
    /// The length of [`GraphBuilder::pending_tiles`] at the start of this object. The tiles from
    /// this index onwards are inside the object.
    first_tile: usize,
    /// The number of references to other files that had been read at the start of this object.
    first_external_ref: usize,

    // The fields of a `Locator`.
    pub(crate) is_geocentric: bool,
    pub(crate) matrix: Matrix4<f64>,
    ellipsoid: Ellipsoid,

    // The fields of a layer. A `TerrainTile` has a locator too.
    pub(crate) valid_data: ValidData,
    pub(crate) texture: Option<Texture>,
    height_grid: Option<HeightGrid>,
    locator: Option<Rc<Locator>>,

    // The fields of a `TerrainTile`.
    /// Whether the file gives the tile an elevation layer, even a layer that cannot be read.
    pub(crate) has_elevation_layer: bool,
    elevation_layer: Option<Rc<HeightFieldLayer>>,
    color_layer: Option<ImageLayer>,
}

impl TerrainBuilder {
    /// Starts an object. For a `Terrain`, call this before building any of its descendants.
    pub(crate) fn new(graph: &GraphBuilder<'_>) -> Self {
        Self {
            settings: TerrainSettings::default(),
            first_tile: graph.pending_tiles.len(),
            first_external_ref: graph.import.external_refs.len(),
            is_geocentric: false,
            matrix: Matrix4::identity(),
            ellipsoid: Ellipsoid::WGS84,
            valid_data: ValidData::All,
            texture: None,
            height_grid: None,
            locator: None,
            has_elevation_layer: false,
            elevation_layer: None,
            color_layer: None,
        }
    }

    /// Stores a nested object in the field that its class implies. Other classes are ignored.
    pub(crate) fn add_nested(&mut self, object: Object) {
        match object {
            Object::Ellipsoid(ellipsoid) => self.ellipsoid = ellipsoid,
            Object::Locator(locator) => self.locator = Some(locator),
            Object::HeightFieldLayer(layer) => {
                self.elevation_layer.get_or_insert(layer);
            }
            Object::ImageLayer(layer) => {
                self.color_layer.get_or_insert(layer);
            }
            Object::Shapes(shapes) => {
                if let Some(LeafShape::HeightField(grid)) = shapes.first().map(Rc::as_ref) {
                    self.height_grid = Some(grid.clone());
                }
            }
            _ => {}
        }
    }

    /// Stores a tile's colour layer, if that is an image. OSG also allows a height field here,
    /// which colours the tile by height but does not shape it.
    pub(crate) fn add_color_layer(&mut self, layer: Object) {
        if matches!(layer, Object::ImageLayer(_)) {
            self.add_nested(layer);
        }
    }

    /// Returns the locator or the layer. A layer without data gives [`Object::Null`].
    pub(crate) fn finish(self, class: TerrainClass) -> Object {
        let locator = self.locator;
        match class {
            TerrainClass::Locator => {
                let ellipsoid = self.is_geocentric.then_some(self.ellipsoid);
                Object::Locator(Rc::new(Locator::new(self.matrix, ellipsoid)))
            }
            TerrainClass::HeightFieldLayer => self.height_grid.map_or(Object::Null, |grid| {
                let layer = HeightFieldLayer::new(grid, self.valid_data, locator);
                Object::HeightFieldLayer(Rc::new(layer))
            }),
            TerrainClass::ImageLayer => self.texture.map_or(Object::Null, |texture| {
                Object::ImageLayer(ImageLayer { texture, locator })
            }),
            // This is the wrapper around a layer in an `.osg` file, so return the layer inside it.
            // If the wrapper also holds a locator, that locator replaces the layer's own.
            TerrainClass::Layer => match (self.elevation_layer, self.color_layer) {
                (Some(mut layer), _) => {
                    Rc::make_mut(&mut layer).locator = locator.or(layer.locator.clone());
                    Object::HeightFieldLayer(layer)
                }
                (None, Some(mut layer)) => {
                    layer.locator = locator.or(layer.locator);
                    Object::ImageLayer(layer)
                }
                (None, None) => Object::Null,
            },
        }
    }

    /// Applies a `Terrain`'s settings to the tiles inside it and to the files that it refers to.
    pub(crate) fn finish_terrain(self, graph: &mut GraphBuilder<'_>) -> Result<()> {
        for (_, external_ref) in &mut graph.import.external_refs[self.first_external_ref..] {
            external_ref.terrain = self.settings;
        }
        graph.build_tiles(self.first_tile, self.settings)
    }

    /// Returns the tile, to be added to [`GraphBuilder::pending_tiles`]. Its mesh will go in the
    /// group `node`. Returns `None` if the tile has no locator or no heights. However, a tile that
    /// has only a colour layer needs no heights, and is flat.
    pub(crate) fn finish_tile(self, node: NodeId, place: &Place) -> Option<TerrainTile> {
        let elevation = if !self.has_elevation_layer && self.color_layer.is_some() {
            Rc::new(HeightFieldLayer::flat())
        } else {
            self.elevation_layer?
        };
        let color_locator = self
            .color_layer
            .as_ref()
            .and_then(|layer| layer.locator.clone());
        let locator = elevation
            .locator
            .clone()
            .or(color_locator)
            .or(self.locator)?;
        Some(TerrainTile {
            node,
            place: place.clone(),
            elevation,
            locator,
            color_layer: self.color_layer,
        })
    }
}
