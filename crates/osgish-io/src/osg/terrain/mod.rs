//! The fields of osgTerrain's classes, which VirtualPlanetBuilder writes.

mod tile;

use std::ops::RangeInclusive;
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::{Ellipsoid, NodeId, Texture};

use super::class::NodeClass;
use super::draft::{Draft, Object};
use super::field::{
    COLOR, FLAG, FLOAT, Field, Part, REFERENCE, STRING, SYMBOL, UNSIGNED, field, optional, pass,
};
use super::reader::Reader;
use super::shape::{Grid, Simple};
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar::{F32, I32};
use crate::Place;
use crate::error::Result;
pub(super) use tile::Tile;

#[derive(Clone, Copy)]
pub(super) enum TerrainClass {
    Locator,
    HeightFieldLayer,
    ImageLayer,
}

impl TerrainClass {
    pub(super) fn parts(self) -> &'static [Part] {
        match self {
            Self::Locator => &[LOCATOR],
            Self::HeightFieldLayer => &[LAYER, HEIGHT_FIELD_LAYER],
            Self::ImageLayer => &[LAYER, IMAGE_LAYER],
        }
    }
}

pub(super) const TERRAIN: Part = &[
    field("SampleRatio", FLOAT),
    field("VerticalScale", |r, d| {
        r.stream.number(F32).map(|it| d.terrain.vertical_scale = it)
    }),
    field("BlendingPolicy", SYMBOL),
];

pub(super) const TERRAIN_TILE: Part = &[
    optional("TileID", |r, _| pass(r, &[I32; 3])),
    field("TerrainTechnique", REFERENCE),
    OWN_LOCATOR,
    field("ElevationLayer", |r, d| {
        r.reference().map(|it| d.terrain.adopt(it))
    }),
    optional("ColorLayers", |r, d| {
        let layer = |r: &mut Reader<'_>| {
            r.stream.keyword("Layer").and_then(|()| r.unsigned())?;
            r.object().map(|it| d.terrain.adopt(it))
        };
        r.list(Block, layer).map(drop)
    }),
    field(
        "RequiresNormals TreatBoundariesToValidDataAsDefaultValue",
        FLAG,
    ),
    field("BlendingPolicy", SYMBOL),
];

const OWN_LOCATOR: Field = field("Locator", |r, d| {
    r.reference().map(|it| d.terrain.adopt(it))
});

const LOCATOR: Part = &[
    field("CoordinateSystemType", |r, d| {
        let types = [
            ("GEOCENTRIC", 0, true),
            ("GEOGRAPHIC", 1, false),
            ("PROJECTED", 2, false),
        ];
        r.choice(&types)
            .map(|is_round| d.terrain.is_round = is_round)
    }),
    field("Format CoordinateSystem", STRING),
    field("EllipsoidModel", |r, d| {
        r.reference().map(|it| d.terrain.adopt(it))
    }),
    field("Transform", |r, d| {
        r.matrix().map(|it| d.terrain.matrix = it)
    }),
    field("DefinedInFile TransformScaledByResolution", FLAG),
];

const LAYER: Part = &[
    field("FileName", STRING),
    OWN_LOCATOR,
    field("MinLevel MaxLevel", UNSIGNED),
    optional("ValidDataOperator", validity),
    field("DefaultValue", COLOR),
    field("MinFilter MagFilter", SYMBOL),
];

const HEIGHT_FIELD_LAYER: Part = &[field("HeightField", |r, d| {
    r.reference().map(|it| d.terrain.adopt(it))
})];

const IMAGE_LAYER: Part = &[optional("Image", |r, d| {
    r.within(Braces, Reader::image)
        .map(|it| d.terrain.texture = it)
})];

fn validity(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    draft.terrain.validity = match reader.unsigned()? {
        1 => Validity::AllBut(reader.stream.number(F32)?),
        2 => reader
            .numbers(F32)
            .map(|[min, max]| Validity::Within(min..=max))?,
        _ => Validity::All,
    };
    Ok(())
}

/// Which heights are data.
#[derive(Clone)]
enum Validity {
    All,
    AllBut(f64),
    Within(RangeInclusive<f64>),
}

/// Takes the unit square and a height to a position.
pub(super) struct Locator {
    matrix: Matrix4<f64>,
    /// If there is one, the matrix gives longitude, latitude and height on it.
    planet: Option<Ellipsoid>,
}

/// A layer of heights.
pub(super) struct Layer {
    grid: Grid,
    locator: Option<Rc<Locator>>,
    validity: Validity,
}

pub(super) struct TerrainDraft {
    /// How many tiles and links the file had before this object began.
    earlier: (usize, usize),
    vertical_scale: f64,
    is_round: bool,
    ellipsoid: Ellipsoid,
    matrix: Matrix4<f64>,
    validity: Validity,
    locator: Option<Rc<Locator>>,
    grid: Option<Grid>,
    heights: Option<Rc<Layer>>,
    texture: Option<Texture>,
}

impl TerrainDraft {
    pub(super) fn new(reader: &Reader<'_>) -> Self {
        Self {
            earlier: (reader.tiles.len(), reader.import.links.len()),
            vertical_scale: 1.0,
            is_round: false,
            ellipsoid: Ellipsoid::WGS84,
            matrix: Matrix4::identity(),
            validity: Validity::All,
            locator: None,
            grid: None,
            heights: None,
            texture: None,
        }
    }

    fn adopt(&mut self, object: Object) {
        match object {
            Object::Ellipsoid(ellipsoid) => self.ellipsoid = ellipsoid,
            Object::Locator(locator) => self.locator = Some(locator),
            Object::Heights(layer) => self.heights = Some(layer),
            Object::Image(texture) => _ = self.texture.get_or_insert(texture),
            Object::Shapes(ref shapes)
                if let Some(Simple::Grid(grid)) = shapes.first().map(|it| &**it) =>
            {
                self.grid = Some(grid.clone());
            }
            _ => {}
        }
    }

    pub(super) fn finish(self, class: TerrainClass) -> Object {
        match (class, self.grid) {
            (TerrainClass::Locator, _) => Object::Locator(Rc::new(Locator {
                matrix: self.matrix,
                planet: self.is_round.then_some(self.ellipsoid),
            })),
            (TerrainClass::HeightFieldLayer, Some(grid)) => Object::Heights(Rc::new(Layer {
                grid,
                locator: self.locator,
                validity: self.validity,
            })),
            _ => self.texture.map_or(Object::Nothing, Object::Image),
        }
    }

    /// A terrain's scale comes after its tiles, and holds for those in the files that it links to.
    pub(super) fn finish_node(
        self,
        class: NodeClass,
        node: NodeId,
        place: &Place,
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        match class {
            NodeClass::Terrain => {
                for (_, link) in &mut reader.import.links[self.earlier.1..] {
                    link.vertical_scale = self.vertical_scale;
                }
                return reader.build_tiles(self.earlier.0, self.vertical_scale);
            }
            NodeClass::TerrainTile => match self.tile(node, place) {
                Some(tile) => reader.tiles.push(tile),
                None => reader.warn("a terrain tile with no heights or no locator is left empty"),
            },
            _ => {}
        }
        Ok(())
    }

    fn tile(self, node: NodeId, place: &Place) -> Option<Tile> {
        let layer = self.heights?;
        Some(Tile {
            node,
            place: place.clone(),
            locator: layer.locator.clone().or(self.locator)?,
            layer,
            texture: self.texture,
        })
    }
}

impl Reader<'_> {
    /// Gives the tiles that wait, from the one at `first` on, their meshes.
    pub(super) fn build_tiles(&mut self, first: usize, vertical_scale: f64) -> Result<()> {
        (self.tiles.drain(first..)).try_for_each(|tile| tile.build(vertical_scale, self.import))
    }
}
