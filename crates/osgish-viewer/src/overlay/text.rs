//! Rasterises lines of monospaced text to a texture with a dark, translucent background.

use ab_glyph::{Font, FontRef, OutlinedGlyph, ScaleFont, point};
use osgish_core::Texture;
use osgish_core::nalgebra::Vector4;

use super::palette::Color;

// These sizes are multiplied by `TextPanel::scale`.
const FONT_SIZE_PIXELS: f32 = 14.0;
const LINE_HEIGHT_PIXELS: f32 = 18.0;
const PADDING_PIXELS: f32 = 7.0;

const BACKGROUND_RGBA: Vector4<f64> = Vector4::new(0.04, 0.06, 0.1, 0.7);

/// One line of text in a single colour.
#[derive(PartialEq)]
pub(crate) struct TextLine {
    text: String,
    color: Color,
}

impl TextLine {
    pub(super) fn new(text: impl Into<String>, color: Color) -> Self {
        Self {
            text: text.into(),
            color,
        }
    }
}

/// The text and layout of a panel.
#[derive(PartialEq)]
pub(super) struct TextPanel {
    pub(super) lines: Vec<TextLine>,
    /// The factor that enlarges the font and the padding.
    pub(super) scale: f64,
    /// The available width, in physical pixels. Longer lines are shortened with an ellipsis.
    pub(super) max_width: f64,
}

impl TextPanel {
    /// Draws the panel to a texture that is just large enough for the text.
    pub(super) fn rasterize(&self) -> Texture {
        let scaled = |pixels: f32| (pixels * self.scale as f32).round();
        let line_height = scaled(LINE_HEIGHT_PIXELS);
        let padding = scaled(PADDING_PIXELS);
        let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR)
            .expect("the built-in font is valid")
            .into_scaled(scaled(FONT_SIZE_PIXELS));
        let char_width = font.h_advance(font.glyph_id(' '));

        // Shorten the lines to fit, and size the canvas to hold them.
        let max_chars = (((self.max_width as f32 - 2.0 * padding) / char_width) as usize).max(1);
        let lines: Vec<(Vec<char>, Color)> = self
            .lines
            .iter()
            .map(|line| (elide_middle(&line.text, max_chars), line.color))
            .collect();
        let column_count = lines.iter().map(|(chars, _)| chars.len()).max();
        let mut canvas = Canvas::new(
            (column_count.unwrap_or_default() as f32 * char_width + 2.0 * padding) as usize + 1,
            (lines.len() as f32 * line_height + 2.0 * padding) as usize + 1,
        );

        // Draw the glyphs, centred vertically in each line.
        let baseline_offset = (line_height + font.ascent() + font.descent()) / 2.0;
        for (row, (chars, color)) in lines.into_iter().enumerate() {
            let baseline = (padding + row as f32 * line_height + baseline_offset).round();
            for (column, character) in chars.into_iter().enumerate() {
                let mut glyph = font.scaled_glyph(character);
                glyph.position = point(padding + column as f32 * char_width, baseline);
                if let Some(outline) = font.outline_glyph(glyph) {
                    canvas.draw_glyph(&outline, color);
                }
            }
        }
        canvas.into_texture()
    }
}

/// An RGBA image. Its rows are stored from the bottom up, as in a [`Texture`].
struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Vector4<f64>>,
}

impl Canvas {
    fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            pixels: vec![BACKGROUND_RGBA; width * height],
        }
    }

    /// Blends a glyph into the canvas. The glyph's position is measured from the top left.
    fn draw_glyph(&mut self, glyph: &OutlinedGlyph, [red, green, blue]: Color) {
        let color = Vector4::new(red, green, blue, 1.0);
        let top_left = glyph.px_bounds().min;
        glyph.draw(|glyph_x, glyph_y, coverage| {
            let x = top_left.x as usize + glyph_x as usize;
            let y = top_left.y as usize + glyph_y as usize;
            if x < self.width && y < self.height {
                let pixel = &mut self.pixels[(self.height - 1 - y) * self.width + x];
                *pixel = pixel.lerp(&color, coverage.min(1.0).into());
            }
        });
    }

    fn into_texture(self) -> Texture {
        let pixels = self
            .pixels
            .into_iter()
            .map(|pixel| pixel.map(|channel| (channel * 255.0) as u8).into());
        Texture::from_pixels(self.width, pixels).expect("a canvas has a whole number of rows")
    }
}

/// Shortens text to at most `max_chars` characters, by replacing its middle with an ellipsis.
fn elide_middle(text: &str, max_chars: usize) -> Vec<char> {
    let mut chars: Vec<char> = text.chars().collect();
    if chars.len() > max_chars {
        let prefix_len = max_chars / 3;
        let excess = chars.len() - max_chars;
        chars.splice(prefix_len..=prefix_len + excess, ['…']);
    }
    chars
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_line_keeps_both_ends() {
        let shortened: String = elide_middle("town/block 1/tower", 9).into_iter().collect();
        assert_eq!(shortened, "tow…tower");
    }

    #[test]
    fn a_very_long_line_does_not_make_a_wide_panel() {
        for max_width in [-5.0, 0.0, 300.0] {
            let panel = TextPanel {
                lines: vec![TextLine::new("塔é".repeat(100_000), [1.0; 3])],
                scale: 1.0,
                max_width,
            };
            let texture = panel.rasterize();
            assert!(texture.pixels().is_some_and(|(width, _)| width <= 301));
        }
    }
}
