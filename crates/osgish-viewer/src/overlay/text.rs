//! Lines of text on a dark panel, as a texture.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use osgish_core::Texture;
use osgish_core::nalgebra::Vector4;

use crate::overlay::markers::Color;

pub(crate) type Line = (String, Color);

const FONT_PIXELS: f32 = 14.0;
const LINE_PIXELS: f32 = 18.0;
const PADDING: f32 = 7.0;
const BACKGROUND: Vector4<f64> = Vector4::new(0.04, 0.06, 0.1, 0.7);

#[derive(PartialEq)]
pub(crate) struct Panel {
    pub(crate) lines: Vec<Line>,
    pub(crate) scale: f64,
    /// A line that is wider than this loses its middle.
    pub(crate) room: f64,
}

impl Panel {
    pub(crate) fn texture(&self) -> Texture {
        let (lines, scale, room) = (&self.lines, self.scale, self.room);
        let [size, leading, padding] =
            [FONT_PIXELS, LINE_PIXELS, PADDING].map(|it| (it * scale as f32).round());
        let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR);
        let font = font.expect("the built-in font is sound").into_scaled(size);
        let advance = font.h_advance(font.glyph_id(' '));
        let most = (((room as f32 - 2.0 * padding) / advance) as usize).max(1);
        let lines = Vec::from_iter(
            lines
                .iter()
                .map(|(text, color)| (shortened(text, most), color)),
        );
        let longest = lines.iter().map(|it| it.0.len()).max().unwrap_or_default();
        let width = (longest as f32 * advance + 2.0 * padding) as usize + 1;
        let height = (lines.len() as f32 * leading + 2.0 * padding) as usize + 1;

        let mut pixels = vec![BACKGROUND; width * height];
        for (row, (text, [red, green, blue])) in lines.into_iter().enumerate() {
            let baseline =
                (padding + row as f32 * leading + (leading + font.ascent() + font.descent()) / 2.0)
                    .round();
            let glyphs = text
                .into_iter()
                .enumerate()
                .filter_map(|(column, character)| {
                    let mut glyph = font.scaled_glyph(character);
                    glyph.position = point(padding + column as f32 * advance, baseline);
                    font.outline_glyph(glyph)
                });
            for glyph in glyphs {
                let corner = glyph.px_bounds().min;
                glyph.draw(|x, y, coverage| {
                    let (x, y) = (
                        corner.x as usize + x as usize,
                        corner.y as usize + y as usize,
                    );
                    if x < width && y < height {
                        let pixel = &mut pixels[(height - 1 - y) * width + x];
                        *pixel = pixel.lerp(
                            &Vector4::new(*red, *green, *blue, 1.0),
                            coverage.min(1.0).into(),
                        );
                    }
                });
            }
        }
        let pixels = pixels
            .into_iter()
            .map(|pixel| pixel.map(|part| (part * 255.0) as u8).into());
        Texture::from_pixels(width, pixels).expect("the rows are whole")
    }
}

fn shortened(text: &str, most: usize) -> Vec<char> {
    let mut characters = Vec::from_iter(text.chars());
    if characters.len() > most {
        let (start, excess) = (most / 3, characters.len() - most);
        characters.splice(start..=start + excess, ['…']);
    }
    characters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_both_ends_and_fits_the_window() {
        assert_eq!(
            String::from_iter(shortened("town/block 1/tower", 9)),
            "tow…tower"
        );
        for room in [-5.0, 0.0, 300.0] {
            let (lines, scale) = (vec![("塔é".repeat(100_000), [1.0; 3])], 1.0);
            let panel = Panel { lines, scale, room }.texture();
            assert!(panel.pixels().is_some_and(|(width, _)| width <= 301));
        }
    }
}
