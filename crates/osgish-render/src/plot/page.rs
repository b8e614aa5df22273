//! From pictures, one under another, to a file's bytes.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{Rgb, RgbImage, imageops};
use plotters::prelude::*;
use plotters::style::register_font;

use super::figure::{FONT, MARGIN, Picture, ZOOM};
use crate::image::png_bytes;

pub(super) fn png(pictures: &[impl Picture]) -> io::Result<Vec<u8>> {
    let page = Page::new(pictures);
    let (width, height) = page.size;
    let mut large = RgbImage::from_pixel(width, height, Rgb([255; 3]));
    for (backdrop, (x, y), (wide, tall)) in page.backdrops() {
        let zoomed = imageops::resize(backdrop, wide, tall, imageops::Nearest);
        imageops::replace(&mut large, &zoomed, x.into(), y.into());
    }
    page.draw(BitMapBackend::with_buffer(&mut large, page.size))?;
    png_bytes(&imageops::thumbnail(
        &large,
        width / ZOOM as u32,
        height / ZOOM as u32,
    ))
}

pub(super) fn svg(pictures: &[impl Picture]) -> io::Result<Vec<u8>> {
    let (page, mut text) = (Page::new(pictures), String::new());
    page.draw(SVGBackend::with_string(&mut text, page.size))?;
    // plotters would make a rectangle of each of a backdrop's pixels.
    let mut behind = String::from("\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>");
    for (backdrop, (x, y), (wide, tall)) in page.backdrops() {
        let data = STANDARD.encode(png_bytes(backdrop)?);
        behind += &format!(
            "\n<image x=\"{x}\" y=\"{y}\" width=\"{wide}\" height=\"{tall}\" href=\"data:image/png;base64,{data}\"/>"
        );
    }
    let (width, height) = page.size;
    let size = |zoom| format!(r#"width="{}" height="{}""#, width / zoom, height / zoom);
    let text = text.replacen(&size(1), &size(ZOOM as u32), 1);
    Ok(text.replacen('>', &format!(">{behind}"), 1).into())
}

struct Page<'a, P> {
    /// Each with the row at which it starts.
    pictures: Vec<(&'a P, i32)>,
    /// The room for the widest y axis, so that the plots line up.
    left: i32,
    size: (u32, u32),
}

impl<'a, P: Picture> Page<'a, P> {
    fn new(pictures: &'a [P]) -> Self {
        let (mut left, mut rest, mut height) = (0, 0, 0);
        let pictures = Vec::from_iter(pictures.iter().map(|picture| {
            let (figure, top) = (picture.figure(), height);
            (left, rest) = (left.max(figure.left()), rest.max(figure.size().0));
            height += figure.size().1;
            (picture, top)
        }));
        Self {
            pictures,
            left,
            size: ((left + rest) as u32, height as u32),
        }
    }

    /// Each with its corner and its size.
    fn backdrops(&self) -> impl Iterator<Item = (&RgbImage, (i32, i32), (u32, u32))> {
        self.pictures.iter().filter_map(|&(picture, top)| {
            let size = [picture.figure().x, picture.figure().y].map(|axis| axis.pixels as u32);
            Some((picture.backdrop()?, (self.left, top + MARGIN), size.into()))
        })
    }

    fn draw(&self, backend: impl DrawingBackend) -> io::Result<()> {
        let font = register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT);
        assert!(font.is_ok(), "the built-in font is sound");
        let page = backend.into_drawing_area();
        let drawn = self.pictures.iter().try_for_each(|&(picture, top)| {
            let (width, height) = picture.figure().size();
            let area = page.clone().shrink((0, top), (self.left + width, height));
            picture.figure().draw(&area, self.left, picture)
        });
        (drawn.and_then(|()| page.present())).map_err(|error| io::Error::other(error.to_string()))
    }
}
