//! Agents' Markdown as HTML: no raw HTML, no images, and links only to the web.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::text::printable;

/// An agent's headings rank below the page's own.
const HEADING_LEVEL: HeadingLevel = HeadingLevel::H4;

pub fn render(text: &str) -> Markup {
    let text = printable(text);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = SafeEvents { parser: Parser::new_ext(&text, options), open_links: Vec::new() };
    let mut safe_html = String::new();
    pulldown_cmark::html::push_html(&mut safe_html, events);
    html! { div.prose { (PreEscaped(safe_html)) } }
}

/// The parser's events, without those that a page must not show.
struct SafeEvents<'a> {
    parser: Parser<'a>,
    /// For each link that has started and not yet ended, whether it was kept.
    open_links: Vec<bool>,
}

impl<'a> Iterator for SafeEvents<'a> {
    type Item = Event<'a>;

    fn next(&mut self) -> Option<Event<'a>> {
        loop {
            let event = self.parser.next()?;
            if self.is_kept(&event) {
                return Some(make_safe(event));
            }
        }
    }
}

impl SafeEvents<'_> {
    /// Only the tags of an image or a link are dropped, so the words between them stay.
    fn is_kept(&mut self, event: &Event) -> bool {
        match event {
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => false,
            Event::Start(Tag::Link { dest_url, .. }) => {
                let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
                self.open_links.push(is_web);
                is_web
            }
            Event::End(TagEnd::Link) => self.open_links.pop().unwrap_or(false),
            _ => true,
        }
    }
}

fn make_safe(event: Event<'_>) -> Event<'_> {
    match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Heading { .. }) => Event::Start(Tag::Heading {
            level: HEADING_LEVEL,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        }),
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HEADING_LEVEL)),
        // Alignment would be written as inline styles, which the page's policy forbids.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
        }
        other => other,
    }
}
