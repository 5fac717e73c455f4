//! Bar charts as SVG, with their numbers in a table below.

use std::ops::Range;

use chrono::NaiveDate;
use maud::{Markup, html};

const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 160.0;
/// A column is no wider than this share of the chart, so that few bars stay slim.
const MAX_COLUMN_SHARE: f64 = 0.125;
/// The share of a column that its bars fill. The rest is a margin on each side.
const BAR_SHARE: f64 = 0.8;
const MARGIN_SHARE: f64 = 0.1;

/// One colour of bar.
pub struct Layer {
    pub name: String,
    /// The CSS class that colours it.
    pub class: String,
    /// One for each bucket.
    pub values: Vec<i64>,
}

/// The day that each bucket is drawn under.
pub struct Dates {
    /// What those days are, such as "From".
    pub meaning: &'static str,
    pub days: Vec<NaiveDate>,
}

#[derive(Clone, Copy)]
pub enum Arrangement {
    /// The first layer is at the bottom.
    Stacked,
    SideBySide,
}

struct Chart<'a> {
    dates: &'a Dates,
    layers: &'a [Layer],
    arrangement: Arrangement,
}

/// A rectangle in SVG's coordinates, where `y` grows downwards.
struct Bar {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

pub fn bars(title: &str, dates: &Dates, layers: &[Layer], arrangement: Arrangement) -> Markup {
    let chart = Chart { dates, layers, arrangement };
    html! {
        figure.card.chart {
            figcaption {
                h2 { (title) }
                (chart.legend())
            }
            (chart.plot(title))
            details {
                summary { "Numbers" }
                div.scroll tabindex="0" { (chart.table()) }
            }
        }
    }
}

impl Chart<'_> {
    fn buckets(&self) -> Range<usize> {
        0..self.dates.days.len()
    }

    fn column_value(&self, bucket: usize) -> i64 {
        let values = self.layers.iter().map(|layer| layer.values[bucket]);
        match self.arrangement {
            Arrangement::Stacked => values.sum(),
            Arrangement::SideBySide => values.max().unwrap_or(0),
        }
    }

    fn legend(&self) -> Markup {
        html! {
            ul.legend {
                @for layer in self.layers {
                    li { span.swatch.(layer.class) {} (layer.name) }
                }
            }
        }
    }

    fn plot(&self, title: &str) -> Markup {
        let shown = self.buckets();
        let highest = shown.clone().map(|bucket| self.column_value(bucket)).max();
        let scale_top = round_up(highest.unwrap_or(0));
        let view_box = format!("0 0 {WIDTH} {HEIGHT}");
        html! {
            div.plot {
                div.scale aria-hidden="true" {
                    span { (scale_top) }
                    span { (scale_top / 2) }
                    span { "0" }
                }
                svg viewBox=(view_box) preserveAspectRatio="none" role="img" aria-label=(title) {
                    @for y in [0.5, HEIGHT / 2.0, HEIGHT - 0.5] {
                        line x1="0" x2=(WIDTH) y1=(y) y2=(y) {}
                    }
                    @for rectangle in self.rectangles(scale_top) { (rectangle) }
                }
                div.dates aria-hidden="true" {
                    span { (self.dates.days[shown.start]) }
                    @if shown.len() > 1 { span { (self.dates.days[shown.end - 1]) } }
                }
            }
        }
    }

    fn rectangles(&self, scale_top: i64) -> Vec<Markup> {
        let shown = self.buckets();
        let column_width = (WIDTH / shown.len() as f64).min(WIDTH * MAX_COLUMN_SHARE);
        // The first and the last column stand above the two dates of the axis.
        let step = (WIDTH - column_width) / (shown.len() - 1).max(1) as f64;
        let unit_height = HEIGHT / scale_top as f64;
        let width = match self.arrangement {
            Arrangement::Stacked => column_width * BAR_SHARE,
            Arrangement::SideBySide => column_width * BAR_SHARE / self.layers.len() as f64,
        };
        let mut rectangles = Vec::new();
        for (column, bucket) in shown.enumerate() {
            let mut x = step * column as f64 + column_width * MARGIN_SHARE;
            let mut floor = HEIGHT;
            for layer in self.layers {
                let height = layer.values[bucket] as f64 * unit_height;
                if height > 0.0 {
                    let bar = Bar { x, y: floor - height, width, height };
                    rectangles.push(self.rectangle(&bar, layer, bucket));
                }
                match self.arrangement {
                    Arrangement::Stacked => floor -= height,
                    Arrangement::SideBySide => x += width,
                }
            }
        }
        rectangles
    }

    fn rectangle(&self, bar: &Bar, layer: &Layer, bucket: usize) -> Markup {
        html! {
            rect.(layer.class)
                x=(coordinate(bar.x))
                y=(coordinate(bar.y))
                width=(coordinate(bar.width))
                height=(coordinate(bar.height))
            {
                title { (self.dates.days[bucket]) ": " (layer.values[bucket]) " " (layer.name) }
            }
        }
    }

    fn table(&self) -> Markup {
        html! {
            table {
                thead {
                    tr {
                        th { (self.dates.meaning) }
                        @for layer in self.layers { th.number { (layer.name) } }
                    }
                }
                tbody {
                    @for bucket in self.buckets().rev() {
                        tr {
                            td { (self.dates.days[bucket]) }
                            @for layer in self.layers { td.number { (layer.values[bucket]) } }
                        }
                    }
                }
            }
        }
    }
}

fn coordinate(value: f64) -> String {
    format!("{value:.1}")
}

/// The next round number whose half is whole, as the scale is also labelled halfway up.
fn round_up(highest: i64) -> i64 {
    let highest = highest.max(1);
    let magnitude = 10_i64.pow(highest.ilog10());
    let step = (magnitude / 5).max(2);
    (highest + step - 1) / step * step
}
