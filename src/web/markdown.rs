//! Agents' Markdown as HTML: no raw HTML, no images, and links only to the web.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::text::printable;

pub fn render(text: &str) -> Markup {
    let text = printable(text);
    // Whether each link that is open was kept.
    let mut links = Vec::new();
    let events = Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| {
            Some(match event {
                Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
                Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
                Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
                Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
                Event::Start(Tag::Link { ref dest_url, .. }) => {
                    let is_web =
                        dest_url.starts_with("https://") || dest_url.starts_with("http://");
                    links.push(is_web);
                    is_web.then_some(event)?
                }
                Event::End(TagEnd::Link) => links.pop()?.then_some(event)?,
                // An agent's headings rank below the page's own.
                Event::Start(Tag::Heading { .. }) => Event::Start(Tag::Heading {
                    level: HeadingLevel::H4,
                    id: None,
                    classes: vec![],
                    attrs: vec![],
                }),
                Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H4)),
                // Alignment would be written as inline styles, which the page's policy forbids.
                Event::Start(Tag::Table(columns)) => {
                    Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
                }
                event => event,
            })
        });
    let mut safe = String::new();
    pulldown_cmark::html::push_html(&mut safe, events);
    html! { div.prose { (PreEscaped(safe)) } }
}
