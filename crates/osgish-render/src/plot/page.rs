//! Stacks charts vertically on a page, and encodes the page as PNG or SVG.
//!
//! The page is drawn on a supersampled *canvas*, and then scaled down. A chart may have a
//! *backdrop*: an image that fills its plot area, behind the grid lines.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{Rgb, RgbImage, imageops};
use plotters::prelude::*;
use plotters::style::register_font;

use super::figure::{Chart, FONT, MARGIN, SUPERSAMPLING};
use crate::output::encode_png;

/// Draws the charts, and returns the bytes of a PNG file.
pub(super) fn to_png(charts: &[impl Chart]) -> io::Result<Vec<u8>> {
    let page = Page::new(charts);
    let (width, height) = page.size;
    let mut canvas = RgbImage::from_pixel(width, height, Rgb([255; 3]));
    for backdrop in page.backdrops() {
        let scaled = imageops::resize(
            backdrop.image,
            backdrop.width,
            backdrop.height,
            imageops::Nearest,
        );
        imageops::replace(&mut canvas, &scaled, backdrop.x.into(), backdrop.y.into());
    }
    page.draw(BitMapBackend::with_buffer(&mut canvas, page.size))?;

    let factor = SUPERSAMPLING as u32;
    let output = imageops::thumbnail(&canvas, width / factor, height / factor);
    encode_png(&output)
}

/// Draws the charts, and returns the bytes of an SVG file.
pub(super) fn to_svg(charts: &[impl Chart]) -> io::Result<Vec<u8>> {
    let page = Page::new(charts);
    let mut svg = String::new();
    page.draw(SVGBackend::with_string(&mut svg, page.size))?;

    // Embed each backdrop as a PNG image, because plotters would write a rectangle for every pixel.
    let mut background = String::from("\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>");
    for Backdrop {
        image,
        x,
        y,
        width,
        height,
    } in page.backdrops()
    {
        let data = STANDARD.encode(encode_png(image)?);
        background += &format!(
            "\n<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" href=\"data:image/png;base64,{data}\"/>"
        );
    }

    // The canvas is supersampled, so shrink the `<svg>` element to the output size. Its `viewBox`
    // keeps the size of the canvas.
    let size_attributes = |width, height| format!(r#"width="{width}" height="{height}""#);
    let (width, height) = page.size;
    let factor = SUPERSAMPLING as u32;
    let canvas_size = size_attributes(width, height);
    let output_size = size_attributes(width / factor, height / factor);
    let svg = svg.replacen(&canvas_size, &output_size, 1);

    // Insert the background straight after the opening tag, so that it lies behind everything else.
    Ok(svg.replacen('>', &format!(">{background}"), 1).into())
}

/// The layout of a stack of charts, in canvas pixels.
struct Page<'a, C> {
    /// Each chart, with the y coordinate of its top edge.
    charts: Vec<(&'a C, i32)>,
    /// The largest left margin that any chart needs. All use it, so that their plot areas line up.
    left_margin: i32,
    size: (u32, u32),
}

/// A chart's backdrop image, and the rectangle of the canvas that it fills.
struct Backdrop<'a> {
    image: &'a RgbImage,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
}

impl<'a, C: Chart> Page<'a, C> {
    fn new(charts: &'a [C]) -> Self {
        let mut placed_charts = Vec::new();
        let mut left_margin = 0;
        let mut figure_width = 0;
        let mut height = 0;
        for chart in charts {
            let figure = chart.figure();
            placed_charts.push((chart, height));
            left_margin = left_margin.max(figure.min_left_margin());
            figure_width = figure_width.max(figure.width());
            height += figure.height();
        }
        Self {
            charts: placed_charts,
            left_margin,
            size: ((left_margin + figure_width) as u32, height as u32),
        }
    }

    fn backdrops(&self) -> impl Iterator<Item = Backdrop<'a>> {
        self.charts.iter().filter_map(|&(chart, top)| {
            Some(Backdrop {
                image: chart.backdrop()?,
                x: self.left_margin,
                y: top + MARGIN,
                width: chart.figure().x.pixels as u32,
                height: chart.figure().y.pixels as u32,
            })
        })
    }

    /// Draws everything except the backdrops.
    fn draw(&self, backend: impl DrawingBackend) -> io::Result<()> {
        let registered = register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT);
        assert!(registered.is_ok(), "the built-in font is valid");

        let canvas = backend.into_drawing_area();
        for &(chart, top) in &self.charts {
            let figure = chart.figure();
            let size = (self.left_margin + figure.width(), figure.height());
            let area = canvas.clone().shrink((0, top), size);
            figure
                .draw(&area, self.left_margin, chart)
                .map_err(to_io_error)?;
        }
        canvas.present().map_err(to_io_error)
    }
}

fn to_io_error(error: impl ToString) -> io::Error {
    io::Error::other(error.to_string())
}
