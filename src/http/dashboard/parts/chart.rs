//! Bar charts as SVG, with their numbers in a table below.

use std::ops::Range;

use chrono::NaiveDate;
use maud::{Markup, html};

const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 160.0;
/// Only the latest buckets are shown where there are more.
const MAX_COLUMNS: usize = 160;
/// With fewer buckets, the right of the chart stays empty so that the bars stay slim.
const MIN_COLUMNS: usize = 8;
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

#[derive(Clone, Copy)]
pub enum Arrangement {
    /// The first layer is at the bottom.
    Stacked,
    SideBySide,
}

struct Chart<'a> {
    bucket_starts: &'a [NaiveDate],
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

pub fn bars(
    title: &str,
    bucket_starts: &[NaiveDate],
    layers: &[Layer],
    arrangement: Arrangement,
) -> Markup {
    let chart = Chart { bucket_starts, layers, arrangement };
    html! {
        figure.card.chart {
            figcaption {
                h2 { (title) }
                (chart.legend())
            }
            (chart.plot(title))
            details {
                summary { "Numbers" }
                div.scroll { (chart.table()) }
            }
        }
    }
}

impl Chart<'_> {
    fn shown_buckets(&self) -> Range<usize> {
        let buckets = self.bucket_starts.len();
        buckets.saturating_sub(MAX_COLUMNS)..buckets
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
        let shown = self.shown_buckets();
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
                    span { (self.bucket_starts[shown.start]) }
                    @if shown.len() >= MIN_COLUMNS { span { (self.bucket_starts[shown.end - 1]) } }
                }
            }
        }
    }

    fn rectangles(&self, scale_top: i64) -> Vec<Markup> {
        let shown = self.shown_buckets();
        let column_width = WIDTH / shown.len().max(MIN_COLUMNS) as f64;
        let unit_height = HEIGHT / scale_top as f64;
        let width = match self.arrangement {
            Arrangement::Stacked => column_width * BAR_SHARE,
            Arrangement::SideBySide => column_width * BAR_SHARE / self.layers.len() as f64,
        };
        let mut rectangles = Vec::new();
        for (column, bucket) in shown.enumerate() {
            let mut x = column_width * (column as f64 + MARGIN_SHARE);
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
                title { (self.bucket_starts[bucket]) ": " (layer.values[bucket]) " " (layer.name) }
            }
        }
    }

    fn table(&self) -> Markup {
        html! {
            table {
                thead {
                    tr {
                        th { "From" }
                        @for layer in self.layers { th.number { (layer.name) } }
                    }
                }
                tbody {
                    @for bucket in self.shown_buckets().rev() {
                        tr {
                            td { (self.bucket_starts[bucket]) }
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
