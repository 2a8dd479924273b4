//! Reports as pages. Everything that comes from a program passes through `maud`, which escapes it.

mod card;
mod chart;
mod comparison;
mod errors;
mod failure;
mod headline;
mod links;
mod memory;
mod mesh;
mod run;
mod table;
mod tables;
mod units;

use std::fmt::Display;
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

#[cfg(feature = "cli")]
pub(crate) use self::comparison::SideBySide;
use self::table::MOST_ROWS;
use super::model::Model;
use crate::error::Result;

/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A document that needs no other file and no network.
pub(crate) struct Page(Markup);

impl Page {
    fn new(title: &str, body: Markup) -> Self {
        Self(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    noscript { p { "The tables need JavaScript. A report whose name ends in .json has the same figures." } }
                    (body)
                    #tooltip hidden {}
                    script { (PreEscaped(include_str!("table.js"))) }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        })
    }

    /// For the program in `file`, which has no figures.
    #[cfg(feature = "cli")]
    pub(crate) fn of_error(file: &str, heading: &str, error: &crate::error::Error) -> Self {
        let body = html! {
            header { h1 { (file_name(file)) } p { (file) } }
            section #failure .alarm { h2 { (heading) } pre { (error) } }
        };
        Self::new(&format!("{} · {heading}", file_name(file)), body)
    }

    pub(crate) fn into_string(self) -> String {
        self.0.0
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        super::write(path, |out| out.write_all(self.0.0.as_bytes()))
    }
}

/// A tab shows only the start of its title, so the folders are left out.
fn file_name(file: &str) -> &str {
    Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or(file)
}

/// One of the large figures at the top of a page.
fn key_figure(label: &str, value: impl Display, detail: impl Render) -> Markup {
    html! { div { dt { (label) } dd { b { (value) } (detail) } } }
}

/// Where a step's row is, if the table of ops has it. A hook can stop a run before the step is recorded.
fn step_address(model: &Model<'_>, step: usize) -> Option<String> {
    (step < model.steps.len().min(MOST_ROWS)).then(|| format!("#step-{step}"))
}

fn step_link(model: &Model<'_>, step: usize) -> Markup {
    html! {
        a href=[step_address(model, step)] {
            "step " (step)
            @if step < model.steps.len() { " (" (model.steps.at(step).op) ")" }
        }
    }
}
