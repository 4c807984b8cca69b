//! A chart as plain data, and its drawing. No other Rust file draws.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::Axis;

/// The library places everything on whole units, which must be finer than pixels for a line to be smooth.
const UNITS_PER_PIXEL: u32 = 4;
/// The library sets text 1.24 times smaller than asked, so this gives 12 pixels.
const FONT_SIZE: u32 = 15;
const CHARACTER_WIDTH: u32 = 7;
const TEXT: RGBColor = RGBColor(0x47, 0x51, 0x5e);
const GRID: RGBColor = RGBColor(0xe8, 0xeb, 0xef);

/// Series on two axes.
///
/// ```
/// use ofr_report::{Axis, Chart, Ink, Mark, Series};
///
/// let series = Series::new(Mark::Line, Ink::Blue, [(20.0, 6.1), (40.0, 5.4), (60.0, 5.2)]).named("search");
/// let (x, y) = (Axis::linear("candidates", [0.0, 60.0]), Axis::linear("RMSE", [5.2, 6.1]));
/// assert!(Chart { size: (640, 400), x, y, series: vec![series] }.svg().starts_with("<svg"));
/// ```
#[derive(Clone, Debug)]
pub struct Chart {
    /// Width and height, in pixels.
    pub size: (u32, u32),
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn, from back to front.
    pub series: Vec<Series>,
}

/// Points that are drawn alike.
#[derive(Clone, Debug)]
pub struct Series {
    mark: Mark,
    ink: Ink,
    points: Vec<(f64, f64)>,
    name: Option<String>,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// Small translucent dots, for many points.
    Cloud,
    /// Solid dots.
    Dots,
    /// A line through the points.
    Line,
    /// A thin dashed line, for a reference.
    Dashes,
    /// Horizontal bars that start from this value, on [`Axis::rows`].
    Bars(f64),
    /// A thin line from the first point to the second, from the third to the fourth, and so on.
    Ranges,
    /// Dots that are numbered from 1.
    Numbers,
}

/// Colours that stay distinct to colour-blind readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// For the main series.
    Blue,
    /// For a second one.
    Orange,
    /// For a third one.
    Green,
    /// For references.
    Grey,
    /// For marks on top of another colour.
    Black,
}

impl Series {
    /// Points that are not finite are left out.
    pub fn new(mark: Mark, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { mark, ink, points, name: None }
    }

    /// The same with an entry in the legend.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }
}

impl Ink {
    /// As a style sheet writes it.
    pub(crate) fn css(self) -> String {
        let RGBColor(red, green, blue) = self.colour();
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    fn colour(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0x1f, 0x66, 0xb0),
            Self::Orange => RGBColor(0xd9, 0x73, 0x0d),
            Self::Green => RGBColor(0x00, 0x8f, 0x6b),
            Self::Grey => RGBColor(0x6b, 0x75, 0x82),
            Self::Black => RGBColor(0x1b, 0x24, 0x30),
        }
    }
}

impl Chart {
    /// An SVG document, which can also stand inside a page. All text in it is escaped.
    pub fn svg(&self) -> String {
        let (mut svg, (width, height)) = (String::new(), self.size);
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        let size = |width, height| format!(r#"width="{width}" height="{height}""#);
        svg.replacen(&size(px(width), px(height)), &size(width, height), 1)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let canvas = SVGBackend::with_string(svg, (px(self.size.0), px(self.size.1))).into_drawing_area();
        canvas.fill(&WHITE)?;
        let for_title = |axis: &Axis| if axis.title.is_empty() { 0 } else { 20 };
        let left = CHARACTER_WIDTH * self.y.label_width() as u32 + 12 + for_title(&self.y);
        let x = self.x.fitted_to((self.size.0.saturating_sub(left) / CHARACTER_WIDTH) as usize);
        let mut chart = ChartBuilder::on(&canvas)
            .margin_top(px(8))
            .margin_left(px(4))
            .margin_right(px(4 + CHARACTER_WIDTH * x.label_width() as u32 / 2))
            .margin_bottom(px(3))
            .x_label_area_size(px(20 + for_title(&x)))
            .y_label_area_size(px(left))
            .build_cartesian_2d(x, self.y.clone())?;
        let font = ("sans-serif", px(FONT_SIZE)).into_font().color(&TEXT);
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(px(1)))
            .axis_style(GRID.stroke_width(px(1)))
            .set_all_tick_mark_size(px(3))
            .label_style(font.clone())
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .draw()?;

        for Series { mark, ink, points, name } in &self.series {
            let (mark, colour, points) = (*mark, ink.colour(), points.iter().copied());
            let (thick, thin) = (colour.stroke_width(px(2)), colour.stroke_width(px(1)));
            let dot = |radius, style| move |point| Circle::new(point, px(radius), style);
            let bar = |from: f64| move |(x, y)| Rectangle::new([(from, y - 0.3), (x, y + 0.3)], colour.filled());
            let drawn = match mark {
                Mark::Cloud if points.len() < 200 => chart.draw_series(points.map(dot(3, colour.mix(0.6).filled())))?,
                Mark::Cloud => chart.draw_series(points.map(dot(2, colour.mix(0.45).filled())))?,
                Mark::Dots => chart.draw_series(points.map(dot(4, colour.filled())))?,
                Mark::Line => chart.draw_series(LineSeries::new(points, thick))?,
                Mark::Dashes => chart.draw_series(DashedLineSeries::new(points, px(5), px(4), thin))?,
                Mark::Bars(from) => chart.draw_series(points.map(bar(from)))?,
                Mark::Ranges => {
                    let ends: Vec<_> = points.collect();
                    chart.draw_series(ends.chunks_exact(2).map(|ends| PathElement::new(ends, thin)))?
                }
                Mark::Numbers => {
                    let style = font.color(&WHITE).pos(Pos::new(HPos::Center, VPos::Center));
                    chart.draw_series(points.clone().map(dot(9, colour.filled())))?;
                    chart.draw_series(points.zip(1..).map(|(at, number)| Text::new(format!("{number}"), at, &style)))?
                }
            };
            let Some(name) = name else { continue };
            let stroke = |(x, y): (i32, i32)| [(x, y), (x + px(23) as i32, y)];
            match mark {
                Mark::Line => drawn.legend(move |at| PathElement::new(stroke(at), thick)),
                Mark::Dashes => drawn.legend(move |at| DashedPathElement::new(stroke(at), px(5), px(4), thin)),
                _ => drawn.legend(move |(x, y)| Circle::new((x + px(12) as i32, y), px(4), colour.filled())),
            }
            .label(name);
        }
        if self.series.iter().any(|series| series.name.is_some()) {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .margin(px(10))
                .legend_area_size(px(30))
                .background_style(WHITE.mix(0.85))
                .label_font(font)
                .draw()?;
        }
        canvas.present()
    }
}

fn px(pixels: u32) -> u32 {
    pixels * UNITS_PER_PIXEL
}
