//! What is around every picture: a title, axes, a legend and a scale bar.

use image::RgbImage;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::axis::{Axis, round_lengths, written};

/// All is drawn so many times too large and then shrunk, since plotters does not smooth its edges.
pub(crate) const ZOOM: i32 = 2;

pub(crate) const INK: RGBColor = RGBColor(20, 20, 20);
pub(crate) const GROUND: RGBColor = RGBColor(222, 200, 160);
pub(crate) const SURFACE: RGBColor = RGBColor(92, 62, 28);

/// An SVG file only names its font, so this has one to fall back on.
pub(crate) const FONT: &str = "Ubuntu, sans-serif";
const FONT_SIZE: i32 = 19 * ZOOM;
const TITLE_SIZE: i32 = 24 * ZOOM;
const DIGIT_WIDTH: i32 = 10 * ZOOM;
const LINE: i32 = 28 * ZOOM;
pub(crate) const MARGIN: i32 = 2 * LINE;
const LEGEND_WIDTH: i32 = 250 * ZOOM;
const LONGEST_BAR: i32 = 180 * ZOOM;

pub(crate) type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// The part between the axes.
pub(crate) type Plot<B> = DrawingArea<B, Cartesian2d<Axis, Axis>>;

pub(crate) trait Picture {
    fn figure(&self) -> &Figure;

    /// What fills the plot, under its grid.
    fn backdrop(&self) -> Option<&RgbImage> {
        None
    }

    fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B>;
}

pub(crate) struct Figure {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) legend: Vec<(Symbol, String)>,
    /// The length in the world of a unit of x.
    pub(crate) unit_length: f64,
    /// What such lengths are in.
    pub(crate) unit: &'static str,
    /// Lines to go under the scale bar.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Patch(RGBColor),
    Hatch(RGBColor),
    Observer,
    /// With its width in pixels.
    Line(RGBColor, i32),
    Dot,
}

impl Figure {
    /// Of heights over distances, with a note of how much they are stretched.
    /// `height_unit` is the length of a unit of y in units of x.
    pub(crate) fn of_heights(
        title: String,
        x: Axis,
        y: Axis,
        height_unit: f64,
        legend: Vec<(Symbol, String)>,
    ) -> Self {
        let stretch = (x.span / f64::from(x.pixels)) / (y.span * height_unit / f64::from(y.pixels));
        let notes = match written(stretch, stretch / 10.0) {
            stretch if stretch.parse() == Ok(1.0) => Vec::new(),
            stretch => vec!["vertical exaggeration".into(), format!("× {stretch}")],
        };
        Self {
            title,
            x,
            y,
            legend,
            unit_length: 1.0,
            unit: "scene units",
            notes,
        }
    }

    /// Without the room for the y axis.
    pub(crate) fn size(&self) -> (i32, i32) {
        let beside = (self.legend.len() + self.notes.len() + 1) as i32 * LINE;
        (
            self.x.pixels + LEGEND_WIDTH,
            self.y.pixels.max(beside) + 2 * MARGIN + LINE,
        )
    }

    /// The room for the y axis.
    pub(crate) fn left(&self) -> i32 {
        MARGIN + DIGIT_WIDTH * self.y.label_len() as i32
    }

    pub(crate) fn draw<B: DrawingBackend>(
        &self,
        page: &DrawingArea<B, Shift>,
        left: i32,
        picture: &impl Picture,
    ) -> Drawn<B> {
        write(page, &self.title, TITLE_SIZE, (left, LINE))?;
        let mut chart = ChartBuilder::on(page)
            .margin_top(MARGIN)
            .margin_right(LEGEND_WIDTH)
            .margin_bottom(self.size().1 - self.y.pixels - 2 * MARGIN - LINE / 2)
            .margin_left(LINE / 2)
            .x_label_area_size(MARGIN + LINE / 2)
            .y_label_area_size(left - LINE / 2)
            .build_cartesian_2d(self.x, self.y)?;
        (chart.configure_mesh())
            .x_desc(self.x.name)
            .y_desc(self.y.name)
            .label_style((FONT, FONT_SIZE))
            .axis_style(INK.stroke_width(ZOOM as u32))
            .set_all_tick_mark_size(5 * ZOOM)
            .bold_line_style(INK.mix(0.15))
            .light_line_style(TRANSPARENT)
            .draw()?;
        picture.paint(chart.plotting_area())?;

        let left = left + self.x.pixels + LINE;
        let mut lines = (0..).map(|line| (left, MARGIN + LINE / 2 + line * LINE));
        for ((symbol, meaning), (x, y)) in self.legend.iter().zip(&mut lines) {
            symbol.draw(page, (x + LINE / 3, y))?;
            write(page, meaning, FONT_SIZE, (x + LINE, y))?;
        }
        self.draw_scale_bar(page, lines.nth(1).expect("there is no end of them"))?;
        let mut notes = self.notes.iter().zip(lines.skip(2));
        notes.try_for_each(|(note, at)| write(page, note, FONT_SIZE, at))
    }

    fn draw_scale_bar<B: DrawingBackend>(
        &self,
        page: &DrawingArea<B, Shift>,
        (x, y): (i32, i32),
    ) -> Drawn<B> {
        let per_pixel = self.unit_length * self.x.span / f64::from(self.x.pixels);
        let most = per_pixel * f64::from(LONGEST_BAR);
        let length = round_lengths(most).rfind(|&it| it <= most).unwrap_or(most);
        let pixels = (length / per_pixel).round() as i32;
        let to = |end| [(x, y), (x + end, y + 7 * ZOOM)];
        page.draw(&Rectangle::new(to(pixels), INK.stroke_width(ZOOM as u32)))?;
        page.draw(&Rectangle::new(to(pixels / 2), INK.filled()))?;
        let label = format!("{} {}", written(length, length), self.unit);
        write(page, &label, FONT_SIZE, (x, y + LINE))
    }
}

impl Symbol {
    pub(crate) fn draw<B: DrawingBackend>(
        self,
        area: &DrawingArea<B, Shift>,
        (x, y): (i32, i32),
    ) -> Drawn<B> {
        const REACH: i32 = LINE / 3;
        let corners = [(x - REACH, y - REACH), (x + REACH, y + REACH)];
        match self {
            Self::Hatch(color) => {
                let side = -REACH..REACH;
                let pixels = side
                    .clone()
                    .flat_map(|i| side.clone().map(move |j| (x + i, y + j)));
                let mut hatch = pixels.filter(|&pixel| is_hatched(pixel));
                hatch.try_for_each(|pixel| area.draw_pixel(pixel, &color))?;
                area.draw(&Rectangle::new(corners, INK))
            }
            Self::Patch(color) => {
                area.draw(&Rectangle::new(corners, color.filled()))?;
                area.draw(&Rectangle::new(corners, INK))
            }
            Self::Line(color, width) => {
                let half = width * ZOOM / 2;
                let corners = [(x - REACH, y - half), (x + REACH, y + half)];
                area.draw(&Rectangle::new(corners, color.filled()))
            }
            Self::Dot => area.draw(&Circle::new((x, y), 3 * ZOOM, INK.filled())),
            Self::Observer => {
                [(9, INK), (7, WHITE), (4, INK)]
                    .iter()
                    .try_for_each(|&(radius, color)| {
                        area.draw(&Circle::new((x, y), radius * ZOOM, color.filled()))
                    })
            }
        }
    }
}

pub(crate) fn is_hatched((x, y): (i32, i32)) -> bool {
    const SPACING: i32 = 8 * ZOOM;
    (x + y) % SPACING < SPACING / 4
}

/// From the middle of its left end.
fn write<B: DrawingBackend>(
    page: &DrawingArea<B, Shift>,
    text: &str,
    size: i32,
    (x, y): (i32, i32),
) -> Drawn<B> {
    // plotters' own centring puts a bitmap's text too high.
    page.draw_text(text, &(FONT, size).into(), (x, y - size / 4))
}
