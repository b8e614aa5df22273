//! The fields of osgTerrain's classes, which VirtualPlanetBuilder writes.

mod heights;
mod locator;
mod tile;

use std::rc::Rc;

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Ellipsoid, NodeId, Texture};

use super::class::NodeClass;
use super::draft::{Draft, Object};
use super::field::{
    COLOR, FLAG, Field, Part, REFERENCE, STRING, SYMBOL, UNSIGNED, field, optional, pass,
};
use super::reader::Reader;
use super::shape::{Grid, Simple};
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar::{F32, F64, I32};
use crate::Place;
use crate::error::Result;
use crate::import::external_ref::TerrainSettings;
pub(super) use heights::Heights;
use heights::Validity;
pub(super) use locator::Locator;
pub(super) use tile::Tile;

#[derive(Clone, Copy)]
pub(super) enum TerrainClass {
    Locator,
    /// The base class. In `.osg` it stands for the braces around a layer.
    Layer,
    HeightFieldLayer,
    ImageLayer,
}

impl TerrainClass {
    pub(super) fn parts(self) -> &'static [Part] {
        match self {
            Self::Locator => &[LOCATOR],
            Self::HeightFieldLayer => &[LAYER, HEIGHT_FIELD_LAYER],
            Self::ImageLayer => &[LAYER, IMAGE_LAYER],
            Self::Layer => &[LAYER],
        }
    }

    /// Returns the keywords that only `.osg` has.
    pub(super) fn legacy_parts(self) -> &'static [Part] {
        match self {
            Self::Locator => &[LEGACY_LOCATOR],
            Self::ImageLayer => &[LEGACY_IMAGE_LAYER],
            Self::Layer | Self::HeightFieldLayer => &[],
        }
    }
}

pub(super) const TERRAIN: Part = &[
    field("SampleRatio", |r, d| {
        r.stream
            .number(F32)
            .map(|ratio| d.terrain.settings.sample_ratio = ratio)
    }),
    field("VerticalScale", |r, d| {
        r.stream
            .number(F32)
            .map(|scale| d.terrain.settings.vertical_scale = scale)
    }),
    field("BlendingPolicy", SYMBOL),
];

pub(super) const TERRAIN_TILE: Part = &[
    optional("TileID", |r, _| pass(r, &[I32; 3])),
    field("TerrainTechnique", REFERENCE),
    OWN_LOCATOR,
    field("ElevationLayer", |r, d| {
        d.terrain.has_elevation_layer = r.stream.boolean()?;
        if d.terrain.has_elevation_layer {
            d.terrain.adopt(r.within(Braces, Reader::object)?);
        }
        Ok(())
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
        r.setting(&types, |is_round| d.terrain.is_round = is_round)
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

const LEGACY_LOCATOR: Part = &[field("Extents", |r, d| {
    let [west, south, east, north] = r.numbers(F64)?;
    let size = Vector3::new(east - west, north - south, 1.0);
    d.terrain.matrix =
        Matrix4::new_nonuniform_scaling(&size).append_translation(&Vector3::new(west, south, 0.0));
    Ok(())
})];

const LEGACY_IMAGE_LAYER: Part = &[field("file", |r, d| {
    let name = r.string()?;
    d.terrain.texture = Some(r.import.named_texture(r.stream.place(), &name));
    Ok(())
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

/// A colour layer.
#[derive(Clone)]
pub(super) struct Imagery {
    texture: Texture,
    locator: Option<Rc<Locator>>,
}

pub(super) struct TerrainDraft {
    /// How many tiles and links the file had before this object began.
    earlier: (usize, usize),
    settings: TerrainSettings,
    is_round: bool,
    ellipsoid: Ellipsoid,
    matrix: Matrix4<f64>,
    validity: Validity,
    locator: Option<Rc<Locator>>,
    grid: Option<Grid>,
    texture: Option<Texture>,
    /// It is set even if that layer cannot be read.
    pub(super) has_elevation_layer: bool,
    heights: Option<Rc<Heights>>,
    imagery: Option<Imagery>,
}

impl TerrainDraft {
    pub(super) fn new(reader: &Reader<'_>) -> Self {
        Self {
            earlier: (reader.tiles.len(), reader.import.external_refs.len()),
            settings: TerrainSettings::default(),
            is_round: false,
            ellipsoid: Ellipsoid::WGS84,
            matrix: Matrix4::identity(),
            validity: Validity::All,
            locator: None,
            grid: None,
            texture: None,
            has_elevation_layer: false,
            heights: None,
            imagery: None,
        }
    }

    pub(super) fn adopt(&mut self, object: Object) {
        match object {
            Object::Ellipsoid(ellipsoid) => self.ellipsoid = ellipsoid,
            Object::Locator(locator) => self.locator = Some(locator),
            // Heights that serve as a colour layer come after the elevation layer.
            Object::Heights(heights) => _ = self.heights.get_or_insert(heights),
            Object::Imagery(imagery) => _ = self.imagery.get_or_insert(imagery),
            Object::Shapes(ref shapes)
                if let Some(Simple::Grid(grid)) = shapes.first().map(|it| &**it) =>
            {
                self.grid = Some(grid.clone());
            }
            _ => {}
        }
    }

    pub(super) fn finish(self, class: TerrainClass) -> Object {
        let locator = self.locator;
        let layer = match class {
            TerrainClass::Locator => {
                let planet = self.is_round.then_some(self.ellipsoid);
                return Object::Locator(Rc::new(Locator::new(self.matrix, planet)));
            }
            TerrainClass::HeightFieldLayer => self
                .grid
                .map(|grid| Object::Heights(Rc::new(Heights::new(grid, self.validity, locator)))),
            TerrainClass::ImageLayer => self
                .texture
                .map(|texture| Object::Imagery(Imagery { texture, locator })),
            TerrainClass::Layer => match (self.heights, self.imagery) {
                (Some(mut heights), _) => {
                    Rc::make_mut(&mut heights).locator = locator.or(heights.locator.clone());
                    Some(Object::Heights(heights))
                }
                (None, imagery) => imagery.map(|mut imagery| {
                    imagery.locator = locator.or(imagery.locator);
                    Object::Imagery(imagery)
                }),
            },
        };
        layer.unwrap_or(Object::Nothing)
    }

    /// A terrain's settings come after its tiles, and hold for those in the files that it links to.
    pub(super) fn finish_node(
        self,
        class: NodeClass,
        node: NodeId,
        place: &Place,
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        match class {
            NodeClass::Terrain => {
                for (_, link) in &mut reader.import.external_refs[self.earlier.1..] {
                    link.terrain = self.settings;
                }
                return reader.build_tiles(self.earlier.0, self.settings);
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
        let heights = match self.heights {
            _ if !self.has_elevation_layer && self.imagery.is_some() => Rc::new(Heights::flat()),
            heights => heights?,
        };
        let imagery_locator = self
            .imagery
            .as_ref()
            .and_then(|imagery| imagery.locator.clone());
        Some(Tile {
            node,
            place: place.clone(),
            locator: heights
                .locator
                .clone()
                .or(imagery_locator)
                .or(self.locator)?,
            heights,
            imagery: self.imagery,
        })
    }
}

impl Reader<'_> {
    /// Gives the tiles that wait, from the one at `first` on, their meshes.
    pub(super) fn build_tiles(&mut self, first: usize, settings: TerrainSettings) -> Result<()> {
        (self.tiles.drain(first..)).try_for_each(|tile| tile.build(settings, self.import))
    }
}
