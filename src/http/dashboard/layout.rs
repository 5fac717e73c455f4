//! The frame around every page.

use maud::{DOCTYPE, Markup, html};

use super::links;
use crate::service::Caller;

/// An entry of a project's navigation bar.
#[derive(Clone, Copy, PartialEq)]
pub struct Section {
    name: &'static str,
    /// What follows the project's own address.
    path: &'static str,
}

impl Section {
    pub const OVERVIEW: Self = Self { name: "Overview", path: "" };
    pub const REVIEWS: Self = Self { name: "Reviews", path: "/reviews" };
    pub const FINDINGS: Self = Self { name: "Findings", path: "/findings" };
    pub const AGENTS: Self = Self { name: "Agents", path: "/agents" };
    pub const HOTSPOTS: Self = Self { name: "Hotspots", path: "/hotspots" };
    pub const MEMORY: Self = Self { name: "Memory", path: "/memory" };

    const ALL: [Self; 6] =
        [Self::OVERVIEW, Self::REVIEWS, Self::FINDINGS, Self::AGENTS, Self::HOTSPOTS, Self::MEMORY];

    pub fn link(self, project: &str) -> String {
        links::project(project) + self.path
    }
}

/// A whole HTML document. `bar` follows the name at the top of the page.
pub fn frame(title: &str, bar: Markup, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · reviewdb" }
                link rel="stylesheet" href="/style.css";
                link rel="icon" href="/icon.svg";
            }
            body {
                a.skip href="#content" { "Skip to content" }
                header.bar {
                    div { a.brand href="/" { "reviewdb" } (bar) }
                }
                main #content { (content) }
            }
        }
    }
}

pub fn navigation(project: &str, current: Section) -> Markup {
    html! {
        span.project { (project) }
        nav aria-label="Project" {
            @for section in Section::ALL {
                @if section == current {
                    a href=(section.link(project)) aria-current="page" { (section.name) }
                } @else {
                    a href=(section.link(project)) { (section.name) }
                }
            }
        }
    }
}

pub fn account(caller: &Caller) -> Markup {
    html! {
        span.account {
            a href="/docs/" { "API" }
            @if caller.has_token {
                form method="post" action="/signout" {
                    button.quiet { "Sign out " (caller.name) }
                }
            }
        }
    }
}

pub fn demo_notice() -> Markup {
    html! {
        p.notice {
            strong { "Demo data." }
            " These reviews are made up, and are deleted when the server stops."
        }
    }
}
