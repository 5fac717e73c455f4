//! What agents wrote, as HTML that shows it unchanged.
//!
//! Agents write `__init__.py`, `\d+` and `# comments` without quoting them, and Markdown would eat
//! those. So only what cannot be taken for code is set: code that is marked as such, and bold words.

use maud::{Markup, html};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::text::printable;

pub fn render(text: &str) -> Markup {
    let text = printable(text);
    let text = text.trim_matches('\n');
    let mut pieces = Vec::new();
    let mut shown_until = 0;
    let mut events = Parser::new(text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if range.start < shown_until {
            continue;
        }
        let mut before = &text[shown_until..range.start];
        let mut end = range.end;
        let piece = match event {
            Event::Code(code) => html! { code { (&*code) } },
            Event::Start(Tag::Strong) if is_bold(before, &text[range.clone()], &text[end..]) => {
                html! { strong { (text[range.start + 2..range.end - 2]) } }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if is_fence(&text[range.clone()], &language) =>
            {
                let mut code = String::new();
                for (event, _) in events.by_ref() {
                    match event {
                        Event::Text(line) => code += &line,
                        Event::End(TagEnd::CodeBlock) => break,
                        _ => {}
                    }
                }
                // The block brings its own line breaks.
                before = before.trim_end();
                end = text.len() - text[end..].trim_start_matches('\n').len();
                html! { pre tabindex="0" { code { (code) } } }
            }
            _ => continue,
        };
        pieces.push(html! { (before) (piece) });
        shown_until = end;
    }
    html! { div.prose { @for piece in pieces { (piece) } (text[shown_until..]) } }
}

/// Python underlines a traceback with tildes, and words after the backticks would be lost.
fn is_fence(source: &str, language: &str) -> bool {
    source.trim_start().starts_with("```") && !language.contains(char::is_whitespace)
}

/// Whether `**…**` is bold text, and not code such as `x**2 + y**2` or `**/*.py, src/**`.
fn is_bold(before: &str, source: &str, after: &str) -> bool {
    let is_at_word_end =
        after.chars().next().is_none_or(|it| it.is_whitespace() || ".,:;!?".contains(it));
    let is_at_word_start = before.chars().next_back().is_none_or(char::is_whitespace);
    let words = source.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    is_at_word_start
        && is_at_word_end
        && words.is_some_and(|words| {
            words.starts_with(char::is_alphanumeric) && !words.contains(['*', '`'])
        })
}
