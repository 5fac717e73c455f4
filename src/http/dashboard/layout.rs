//! The frame around every page.

use maud::{DOCTYPE, Markup, html};

use super::links;
use super::visit::Visit;
use crate::service::Caller;

/// An entry of the navigation bar.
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
    pub const MERGES: Self = Self { name: "Merges", path: "/merges" };
    pub const AGENTS: Self = Self { name: "Agents", path: "/agents" };
    pub const HOTSPOTS: Self = Self { name: "Hotspots", path: "/hotspots" };
    pub const RECURRING: Self = Self { name: "Recurring", path: "/recurring" };
    pub const MEMORY: Self = Self { name: "Memory", path: "/memory" };
    pub const SETTINGS: Self = Self { name: "Settings", path: "/settings" };
    pub const PROJECTS: Self = Self { name: "Projects", path: "/" };

    const OF_ALL_PROJECTS: &[Self] = &[Self::PROJECTS, Self::REVIEWS, Self::MERGES];
    const OF_A_PROJECT: &[Self] = &[
        Self::OVERVIEW,
        Self::REVIEWS,
        Self::FINDINGS,
        Self::MERGES,
        Self::AGENTS,
        Self::HOTSPOTS,
        Self::RECURRING,
        Self::MEMORY,
        Self::SETTINGS,
    ];

    /// With no project, it is the section for all of them.
    pub fn path(self, project: Option<&str>) -> String {
        project.map(links::project).unwrap_or_default() + self.path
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

pub fn navigation(visit: &Visit, project: Option<&str>, current: Section) -> Markup {
    let sections = if project.is_some() { Section::OF_A_PROJECT } else { Section::OF_ALL_PROJECTS };
    html! {
        @if let Some(project) = project { span.project { (project) } }
        nav aria-label="Sections" {
            @for &section in sections {
                a href=(visit.link(&section.path(project), &[]))
                    aria-current=[(section == current).then_some("page")] { (section.name) }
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
