//! SVG plots. They have a white background, so that they are also readable on a dark page.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::backends;

const FONT: &str = "sans-serif";
const WIDTH: u32 = 860;
const LEGEND_WIDTH: u32 = 250;
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's colours, which most colour-blind readers can distinguish, and three more.
const COLOURS: [u32; 10] =
    [0xD55E00, 0xE69F00, 0x0072B2, 0x56B4E9, 0x999933, 0x000000, 0x888888, 0x009E73, 0xCC79A7, 0x882255];

pub fn colour(number: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[number % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// A backend has the same colour in every plot.
pub fn colour_of(backend: &str) -> RGBColor {
    colour(backends::names().iter().position(|name| *name == backend).unwrap_or(0))
}

pub struct Curve {
    pub name: String,
    pub colour: RGBColor,
    pub points: Vec<(f64, f64)>,
    /// Whether this is a reference line and not a measurement. It is drawn dashed, with no points.
    pub is_reference: bool,
}

pub struct Axis<'a> {
    pub name: &'a str,
    pub ticks: Vec<f64>,
    pub is_logarithmic: bool,
}

impl Axis<'_> {
    fn place(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.ln() } else { value }
    }

    /// Where the axis starts and ends, with a `margin` as a share of its length.
    fn range(&self, margin: f64) -> std::ops::Range<f64> {
        let (first, last) = (self.place(self.ticks[0]), self.place(self.ticks[self.ticks.len() - 1]));
        let margin = (last - first).max(1e-3) * margin;
        first - margin..last + margin
    }
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn text(area: &Area<'_>, words: &str, at: (i32, i32), anchor: HPos) -> Result<()> {
    Ok(area.draw_text(words, &TextStyle::from((FONT, 16)).pos(Pos::new(anchor, VPos::Center)), at)?)
}

/// A picture with a title, and a legend at its right if there are `keys`.
fn picture(
    title: &str,
    height: u32,
    keys: &[(&str, RGBColor)],
    draw: impl FnOnce(&Area<'_>) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    let whole = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    whole.fill(&WHITE)?;
    let below = whole.margin(10, 5, 5, 5).titled(title, (FONT, 20))?;
    let (plot, legend) = below.split_horizontally(WIDTH - if keys.is_empty() { 10 } else { LEGEND_WIDTH });
    for (&(name, colour), y) in keys.iter().zip((25..).step_by(24)) {
        legend.draw(&Rectangle::new([(5, y - 6), (17, y + 6)], colour.filled()))?;
        text(&legend, name, (24, y), HPos::Left)?;
    }
    draw(&plot)?;
    whole.present()?;
    drop((whole, below, plot, legend));
    Ok(svg)
}

pub fn lines(title: &str, x: &Axis<'_>, y: &Axis<'_>, curves: &[Curve]) -> Result<String> {
    let keys: Vec<_> = curves.iter().map(|curve| (&curve.name[..], curve.colour)).collect();
    picture(title, 440, &keys, |area| {
        let (across, up) = (x.range(0.04), y.range(0.0));
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .x_label_area_size(46)
            .y_label_area_size(64)
            .build_cartesian_2d(across.clone(), up.clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh().x_labels(0).y_labels(0).x_desc(x.name).y_desc(y.name).axis_desc_style((FONT, 16)).draw()?;
        let ticks = x.ticks.iter().map(|&tick| (tick, [(x.place(tick), up.start), (x.place(tick), up.end)], true));
        let levels =
            y.ticks.iter().map(|&tick| (tick, [(across.start, y.place(tick)), (across.end, y.place(tick))], false));
        for (tick, ends, is_below) in ticks.chain(levels) {
            chart.draw_series(LineSeries::new(ends, GRID))?;
            let ((left, top), base) = (chart.backend_coord(&ends[0]), area.get_base_pixel());
            let (shift, anchor) = if is_below { ((0, 14), HPos::Center) } else { ((-8, 0), HPos::Right) };
            text(area, &tick.to_string(), (left - base.0 + shift.0, top - base.1 + shift.1), anchor)?;
        }
        for curve in curves {
            let points: Vec<_> = curve.points.iter().map(|point| (x.place(point.0), y.place(point.1))).collect();
            if curve.is_reference {
                chart.draw_series(DashedLineSeries::new(points, 6, 5, curve.colour.stroke_width(1)))?;
            } else {
                chart.draw_series(LineSeries::new(points, curve.colour.filled().stroke_width(2)).point_size(3))?;
            }
        }
        Ok(())
    })
}

pub struct Bar {
    pub name: String,
    pub pieces: Vec<(f64, RGBColor)>,
    /// The text after the end of the bar.
    pub note: String,
}

pub fn bars(title: &str, keys: &[(&str, RGBColor)], bars: &[Bar]) -> Result<String> {
    const ROW: i32 = 28;
    let length = |bar: &Bar| bar.pieces.iter().map(|piece| piece.0).sum::<f64>();
    let longest = bars.iter().map(length).fold(f64::MIN_POSITIVE, f64::max);
    let left = 20 + 7 * bars.iter().map(|bar| bar.name.len()).max().unwrap_or(0) as i32;
    let note_width = 30 + 7 * bars.iter().map(|bar| bar.note.len()).max().unwrap_or(0) as i32;
    picture(title, 70 + ROW.cast_unsigned() * bars.len().max(keys.len()) as u32, keys, |area| {
        let scale = f64::from(area.dim_in_pixel().0.cast_signed() - left - note_width) / longest;
        for (bar, y) in bars.iter().zip((25..).step_by(ROW as usize)) {
            text(area, &bar.name, (left - 8, y), HPos::Right)?;
            let mut start = left;
            for &(size, colour) in &bar.pieces {
                let end = start + (size * scale).round() as i32;
                area.draw(&Rectangle::new([(start, y - 10), (end, y + 10)], colour.filled()))?;
                start = end;
            }
            text(area, &bar.note, (start + 8, y), HPos::Left)?;
        }
        Ok(())
    })
}
