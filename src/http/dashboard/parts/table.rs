//! A table of figures, each row of which begins with a name.

use maud::{Markup, html};

/// The names have no entry in `columns`.
pub fn render(title: &str, columns: &[&str], rows: Markup) -> Markup {
    html! {
        div.scroll tabindex="0" role="region" aria-label=(title) {
            table {
                thead {
                    tr {
                        td {}
                        @for column in columns { th.number scope="col" { (column) } }
                    }
                }
                tbody { (rows) }
            }
        }
    }
}

pub fn card(title: &str, note: Option<&str>, columns: &[&str], rows: Markup) -> Markup {
    html! {
        section.card {
            h2 { (title) }
            @if let Some(note) = note { p.muted.small { (note) } }
            (render(title, columns, rows))
        }
    }
}
