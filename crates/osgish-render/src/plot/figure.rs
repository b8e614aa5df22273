//! Draws the parts that every chart has: a title, axes, a legend and a scale bar.
//!
//! Sizes throughout `plot/` are in canvas pixels, unless stated otherwise. The canvas is
//! [`SUPERSAMPLING`] times as wide and as high as the output image.

use image::RgbImage;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::axis::{Axis, format_to_precision, round_numbers_near};

/// The number of canvas pixels across one output pixel. The `plotters` crate does not antialias, so
/// a plot is drawn too large and then scaled down.
pub(crate) const SUPERSAMPLING: i32 = 2;

/// The colour of axes, outlines and markers.
pub(crate) const INK_COLOR: RGBColor = RGBColor(20, 20, 20);
/// The colour that fills solid ground in a cross section.
pub(crate) const GROUND_COLOR: RGBColor = RGBColor(222, 200, 160);
/// The colour of a surface's outline in a cross section.
pub(crate) const SURFACE_COLOR: RGBColor = RGBColor(92, 62, 28);

/// The font family. An SVG file does not embed its font, so the name includes a fallback.
pub(crate) const FONT: &str = "Ubuntu, sans-serif";
const FONT_SIZE: i32 = 19 * SUPERSAMPLING;
const TITLE_FONT_SIZE: i32 = 24 * SUPERSAMPLING;
const DIGIT_WIDTH: i32 = 10 * SUPERSAMPLING;
const LINE_HEIGHT: i32 = 28 * SUPERSAMPLING;
/// The space above the plot area. Each axis also gets this much space for its name and ticks.
pub(crate) const MARGIN: i32 = 2 * LINE_HEIGHT;
const LEGEND_WIDTH: i32 = 250 * SUPERSAMPLING;
const MAX_SCALE_BAR_WIDTH: i32 = 180 * SUPERSAMPLING;
const SCALE_BAR_HEIGHT: i32 = 7 * SUPERSAMPLING;

/// The result of drawing with the plotters backend `B`.
pub(crate) type DrawResult<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// The rectangle that the axes enclose, addressed in data coordinates.
pub(crate) type PlotArea<B> = DrawingArea<B, Cartesian2d<Axis, Axis>>;

/// A [`Figure`] together with the data that it shows.
pub(crate) trait Chart {
    /// Returns the chart's title, axes and legend.
    fn figure(&self) -> &Figure;

    /// Returns an image that fills the plot area, behind the grid lines.
    fn backdrop(&self) -> Option<&RgbImage> {
        None
    }

    /// Draws the data in the plot area.
    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B>;
}

/// The title, axes, legend and scale bar around a chart's data.
pub(crate) struct Figure {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    /// The legend's entries, each a symbol and its label.
    pub(crate) legend: Vec<(Symbol, String)>,
    /// The distance in the world that one unit on the x axis stands for. The scale bar uses it.
    pub(crate) x_unit_length: f64,
    /// The name of the scale bar's unit.
    pub(crate) unit_name: &'static str,
    /// Lines of text to write under the scale bar.
    pub(crate) notes: Vec<String>,
}

/// A symbol for the legend.
#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    /// A filled square.
    Patch(RGBColor),
    /// A hatched square.
    Hatch(RGBColor),
    /// Concentric circles, which mark an observer or the start of a path.
    Bullseye,
    /// A line with the given width in output pixels.
    Line(RGBColor, i32),
    /// A small filled circle.
    Dot,
}

impl Figure {
    /// Creates a figure of height against distance, with a note of any vertical exaggeration.
    ///
    /// `height_unit` is the length of one unit on the y axis, measured in the x axis's units. For
    /// example, it is 0.3048 for heights in feet and distances in metres.
    pub(crate) fn cross_section(
        title: String,
        x: Axis,
        y: Axis,
        height_unit: f64,
        legend: Vec<(Symbol, String)>,
    ) -> Self {
        let exaggeration = x.units_per_pixel() / (y.span * height_unit / f64::from(y.pixels));
        let label = format_to_precision(exaggeration, exaggeration / 10.0);
        let notes = if label.parse() == Ok(1.0) {
            Vec::new()
        } else {
            vec!["vertical exaggeration".into(), format!("× {label}")]
        };
        Self {
            title,
            x,
            y,
            legend,
            x_unit_length: 1.0,
            unit_name: "scene units",
            notes,
        }
    }

    /// Returns the combined width of the plot area and the legend, without the left margin.
    pub(crate) fn width(&self) -> i32 {
        self.x.pixels + LEGEND_WIDTH
    }

    /// Returns the height of the whole figure.
    pub(crate) fn height(&self) -> i32 {
        let legend_height = (self.legend.len() + self.notes.len() + 1) as i32 * LINE_HEIGHT;
        self.y.pixels.max(legend_height) + 2 * MARGIN + LINE_HEIGHT
    }

    /// Returns the width that the y axis's name and labels need, to the left of the plot area.
    pub(crate) fn min_left_margin(&self) -> i32 {
        MARGIN + DIGIT_WIDTH * self.y.max_label_len() as i32
    }

    /// Draws the figure, with the data of `chart` in its plot area.
    pub(crate) fn draw<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        left_margin: i32,
        chart: &impl Chart,
    ) -> DrawResult<B> {
        draw_text(
            area,
            &self.title,
            TITLE_FONT_SIZE,
            (left_margin, LINE_HEIGHT),
        )?;

        let mut context = ChartBuilder::on(area)
            .margin_top(MARGIN)
            .margin_right(LEGEND_WIDTH)
            .margin_bottom(self.height() - self.y.pixels - 2 * MARGIN - LINE_HEIGHT / 2)
            .margin_left(LINE_HEIGHT / 2)
            .x_label_area_size(MARGIN + LINE_HEIGHT / 2)
            .y_label_area_size(left_margin - LINE_HEIGHT / 2)
            .build_cartesian_2d(self.x, self.y)?;
        context
            .configure_mesh()
            .x_desc(self.x.name)
            .y_desc(self.y.name)
            .label_style((FONT, FONT_SIZE))
            .axis_style(INK_COLOR.stroke_width(SUPERSAMPLING as u32))
            .set_all_tick_mark_size(5 * SUPERSAMPLING)
            .bold_line_style(INK_COLOR.mix(0.15))
            .light_line_style(TRANSPARENT)
            .draw()?;
        chart.draw_data(context.plotting_area())?;

        self.draw_legend(area, left_margin + self.x.pixels + LINE_HEIGHT)
    }

    /// Draws the legend, the scale bar and the notes, in a column whose left edge is at `left`.
    fn draw_legend<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        left: i32,
    ) -> DrawResult<B> {
        let mut y = MARGIN + LINE_HEIGHT / 2;
        for (symbol, label) in &self.legend {
            symbol.draw(area, (left + LINE_HEIGHT / 3, y))?;
            draw_text(area, label, FONT_SIZE, (left + LINE_HEIGHT, y))?;
            y += LINE_HEIGHT;
        }

        // The scale bar and its label take two lines, with a blank line above and below them.
        y += LINE_HEIGHT;
        self.draw_scale_bar(area, (left, y))?;
        y += 3 * LINE_HEIGHT;

        for note in &self.notes {
            draw_text(area, note, FONT_SIZE, (left, y))?;
            y += LINE_HEIGHT;
        }
        Ok(())
    }

    /// Draws the longest scale bar that fits and whose length is a round number. `(x, y)` is the
    /// bar's upper left corner.
    fn draw_scale_bar<B: DrawingBackend>(
        &self,
        area: &DrawingArea<B, Shift>,
        (x, y): (i32, i32),
    ) -> DrawResult<B> {
        let length_per_pixel = self.x_unit_length * self.x.span / f64::from(self.x.pixels);
        let max_length = length_per_pixel * f64::from(MAX_SCALE_BAR_WIDTH);
        let length = round_numbers_near(max_length)
            .rfind(|&length| length <= max_length)
            .unwrap_or(max_length);
        let width = (length / length_per_pixel).round() as i32;

        let corners = |width| [(x, y), (x + width, y + SCALE_BAR_HEIGHT)];
        let outline = INK_COLOR.stroke_width(SUPERSAMPLING as u32);
        area.draw(&Rectangle::new(corners(width), outline))?;
        area.draw(&Rectangle::new(corners(width / 2), INK_COLOR.filled()))?;

        let label = format!("{} {}", format_to_precision(length, length), self.unit_name);
        draw_text(area, &label, FONT_SIZE, (x, y + LINE_HEIGHT))
    }
}

impl Symbol {
    /// Draws the symbol with its centre at `(x, y)`.
    pub(crate) fn draw<B: DrawingBackend>(
        self,
        area: &DrawingArea<B, Shift>,
        (x, y): (i32, i32),
    ) -> DrawResult<B> {
        const HALF_SIZE: i32 = LINE_HEIGHT / 3;
        let left = x - HALF_SIZE;
        let right = x + HALF_SIZE;
        let top = y - HALF_SIZE;
        let bottom = y + HALF_SIZE;
        let square = [(left, top), (right, bottom)];

        match self {
            Self::Patch(color) => {
                area.draw(&Rectangle::new(square, color.filled()))?;
                area.draw(&Rectangle::new(square, INK_COLOR))
            }
            Self::Hatch(color) => {
                for column in left..right {
                    for row in top..bottom {
                        if is_on_hatch_line((column, row)) {
                            area.draw_pixel((column, row), &color)?;
                        }
                    }
                }
                area.draw(&Rectangle::new(square, INK_COLOR))
            }
            Self::Bullseye => {
                for (radius, color) in [(9, INK_COLOR), (7, WHITE), (4, INK_COLOR)] {
                    area.draw(&Circle::new((x, y), radius * SUPERSAMPLING, color.filled()))?;
                }
                Ok(())
            }
            Self::Line(color, width) => {
                let half_width = width * SUPERSAMPLING / 2;
                let corners = [(left, y - half_width), (right, y + half_width)];
                area.draw(&Rectangle::new(corners, color.filled()))
            }
            Self::Dot => area.draw(&Circle::new((x, y), 3 * SUPERSAMPLING, INK_COLOR.filled())),
        }
    }
}

/// Returns whether a canvas pixel lies on one of the diagonal lines of the hatch pattern.
pub(crate) fn is_on_hatch_line((x, y): (i32, i32)) -> bool {
    const SPACING: i32 = 8 * SUPERSAMPLING;
    (x + y) % SPACING < SPACING / 4
}

/// Draws text that starts at `x` and is centred vertically on `y`.
fn draw_text<B: DrawingBackend>(
    area: &DrawingArea<B, Shift>,
    text: &str,
    font_size: i32,
    (x, y): (i32, i32),
) -> DrawResult<B> {
    // Centre the text by hand, because `plotters` would put it too high in a bitmap.
    area.draw_text(text, &(FONT, font_size).into(), (x, y - font_size / 4))
}
