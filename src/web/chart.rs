//! Stacked bars, as SVG, with their numbers in a table below.

use chrono::NaiveDate;
use maud::{Markup, html};

const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 160.0;
const MOST_BARS: usize = 160;

pub struct Layer {
    pub name: String,
    /// The class that colours it.
    pub tone: String,
    pub values: Vec<i64>,
}

/// Layers stack from the bottom up. With `side_by_side` they stand next to each other.
pub fn bars(title: &str, starts: &[NaiveDate], layers: &[Layer], side_by_side: bool) -> Markup {
    let shown = starts.len().saturating_sub(MOST_BARS)..starts.len();
    let height_at = |at: usize| {
        layers
            .iter()
            .map(|layer| layer.values[at])
            .reduce(|a, b| if side_by_side { a.max(b) } else { a + b })
    };
    let top = round_up(shown.clone().filter_map(height_at).max().unwrap_or(0));
    let (slot, unit) = (WIDTH / shown.len().max(8) as f64, HEIGHT / top as f64);
    let width = slot * 0.8 / if side_by_side { layers.len() as f64 } else { 1.0 };
    let mut shapes = Vec::new();
    for (column, at) in shown.clone().enumerate() {
        let (mut x, mut floor) = (slot * (column as f64 + 0.1), HEIGHT);
        for layer in layers {
            let height = layer.values[at] as f64 * unit;
            shapes.extend((height > 0.0).then(|| html! {
                rect.(layer.tone) x=(format!("{x:.1}")) y=(format!("{:.1}", floor - height)) width=(format!("{width:.1}")) height=(format!("{height:.1}")) {
                    title { (starts[at]) ": " (layer.values[at]) " " (layer.name) }
                }
            }));
            if side_by_side { x += width } else { floor -= height }
        }
    }
    html! {
        figure.card.chart {
            figcaption {
                h2 { (title) }
                ul.legend { @for layer in layers { li { span.swatch.(layer.tone) {} (layer.name) } } }
            }
            div.plot {
                div.scale aria-hidden="true" { span { (top) } span { (top / 2) } span { "0" } }
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } preserveAspectRatio="none" role="img" aria-label=(title) {
                    @for y in [0.5, HEIGHT / 2.0, HEIGHT - 0.5] { line x1="0" x2=(WIDTH) y1=(y) y2=(y) {} }
                    @for shape in shapes { (shape) }
                }
                div.dates aria-hidden="true" { @for at in [shown.start, shown.end - 1].into_iter().take(if shown.len() < 8 { 1 } else { 2 }) { span { (starts[at]) } } }
            }
            details {
                summary { "Numbers" }
                div.scroll { table {
                    thead { tr { th { "From" } @for layer in layers { th.number { (layer.name) } } } }
                    tbody { @for at in shown.rev() { tr { td { (starts[at]) } @for layer in layers { td.number { (layer.values[at]) } } } } }
                } }
            }
        }
    }
}

/// The next round number whose half is whole.
fn round_up(highest: i64) -> i64 {
    let step = (10_i64.pow(highest.max(1).ilog10()) / 5).max(2);
    (highest.max(1) + step - 1) / step * step
}
