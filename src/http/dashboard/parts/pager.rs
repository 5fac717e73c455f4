//! The links between the pages of a list.

use maud::{Markup, html};

use crate::http::dashboard::visit::Visit;

/// A cursor leads only forward, so the address carries those of the pages before. It holds no more
/// than these, to stay short.
const MAX_EARLIER_CURSORS: usize = 12;

pub fn render(visit: &Visit, next_cursor: Option<&str>) -> Markup {
    let cursor = visit.parameter("cursor");
    let earlier = visit.parameter("earlier").unwrap_or_default();
    let earlier: Vec<&str> = earlier.split('.').filter(|cursor| !cursor.is_empty()).collect();
    let link = |cursor: &str, earlier: &[&str]| {
        let kept = &earlier[earlier.len().saturating_sub(MAX_EARLIER_CURSORS)..];
        visit.link_with(&[("cursor", cursor), ("earlier", &kept.join("."))])
    };
    let up_to_here = [earlier.as_slice(), Vec::from_iter(cursor.as_deref()).as_slice()].concat();
    html! {
        p.filters {
            @if cursor.is_some() { a.button href=(link("", &[])) rel="first" { "First page" } }
            @if let Some((previous, before)) = earlier.split_last() {
                a.button href=(link(previous, before)) rel="prev" { "Previous page" }
            }
            @if let Some(next) = next_cursor {
                a.button href=(link(next, &up_to_here)) rel="next" { "Next page" }
            }
        }
    }
}
