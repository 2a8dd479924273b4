//! The page of `ttnn compare`.

use maud::{Markup, html};

use super::errors::{address, chart, place, rank};
use super::table::{Kind, MOST_ROWS, Table};
use super::units::{self, counted};
use super::{Page, file_name, key_figure};
use crate::divergence::{Cause, Divergence, Pairing};

impl Page {
    pub(crate) fn of_divergence(divergence: &Divergence) -> Self {
        let reference = divergence.reference_file.as_deref().unwrap_or("the reference");
        let program = divergence.file.as_deref().unwrap_or("the program");
        let pairings = &divergence.pairings;
        let body = html! {
            (header(reference, program))
            (figures(divergence))
            @if !divergence.agrees { (suspects(divergence)) }
            @if !pairings.is_empty() {
                section #errors { h2 { "The error along the program" } (chart(pairings)) }
                (pair(pairings))
            }
            section { h2 { "The outputs" } pre { (divergence.outputs) } }
            section { h2 { "Tensors in the order of their ops" } (table(pairings)) }
            footer {
                "Errors are relative, in the L2 norm. Inside the program they are estimates, from a sample of each "
                "tensor. The outputs are compared whole. The error before an op is the part of its inputs' error that "
                "rounding explains."
            }
        };
        Self::new(&title(reference, program, finding(divergence)), body)
    }
}

/// A figure of two dry runs.
#[cfg(feature = "cli")]
pub(crate) struct SideBySide {
    pub title: String,
    /// That of the reference, and that of the program.
    pub figures: [String; 2],
}

#[cfg(feature = "cli")]
impl Page {
    pub(crate) fn of_figures(reference: &str, program: &str, rows: &[SideBySide]) -> Self {
        let body = html! {
            (header(reference, program))
            section.side-by-side {
                h2 { "The figures of a dry run, and the ops whose counts differ" }
                table {
                    thead { tr { th {} th { "Reference" } th { "Program" } } }
                    tbody { @for SideBySide { title, figures } in rows {
                        tr.marked[figures[0] != figures[1]] { td.text { (title) } td { (figures[0]) } td { (figures[1]) } }
                    } }
                }
            }
        };
        Self::new(&title(reference, program, "Dry run"), body)
    }
}

fn title(reference: &str, program: &str, finding: &str) -> String {
    format!("{} against {} · {finding}", file_name(program), file_name(reference))
}

fn header(reference: &str, program: &str) -> Markup {
    html! { header { h1 { (file_name(program)) } p { (program) " against " (reference) } } }
}

fn finding(divergence: &Divergence) -> &'static str {
    match divergence.cause {
        None => "They agree",
        Some(Cause::Rounding) => "Rounding",
        Some(Cause::WrongOp) if divergence.suspects.is_empty() => "They differ",
        Some(Cause::WrongOp) => "A wrong op",
    }
}

fn figures(divergence: &Divergence) -> Markup {
    let outputs = &divergence.outputs.tensors;
    let differing = outputs.iter().filter(|output| output.passed == Some(false)).count();
    let errors = outputs.iter().filter_map(|output| Some((output.relative_error?, &output.name)));
    let suspects = match divergence.suspects.len() {
        0 => "no op is suspected".to_owned(),
        count => counted(count, "suspect"),
    };
    html! {
        dl.figures {
            (key_figure("Finding", finding(divergence), suspects))
            (key_figure("Outputs that differ", differing, format!("of {}", outputs.len())))
            @if let Some((error, name)) = errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
                (key_figure("Largest error of an output", units::error(error), format!("in {name}")))
            }
            (key_figure("Tensors that pair", divergence.paired, format!("of {}, with the arguments", divergence.tensors)))
        }
    }
}

fn suspects(divergence: &Divergence) -> Markup {
    let mut suspects: Vec<_> = divergence.pairings.iter().enumerate().filter(|(_, it)| it.suspect.is_some()).collect();
    suspects.sort_by_key(|(_, pairing)| pairing.suspect);
    let heading = match suspects.len() {
        0 => "They return different values, and no op is to blame",
        _ if divergence.cause == Some(Cause::Rounding) => "No op is wrong, but rounding adds up. These add the most",
        1 => "They part at this op",
        _ => "They part at one of these ops, the likeliest first",
    };
    html! {
        section #suspects .alarm {
            h2 { (heading) }
            ol { @for (row, pairing) in suspects {
                li {
                    a href=[address(row)] { (place(&pairing.ops.site)) } ": "
                    @match pairing.ops.error_added {
                        Some(added) => { "adds " (units::error(added)) ", in " (pairing.ops.dtype) }
                        None => {
                            "error " (units::error(pairing.ops.error_before)) " before it, "
                            @match pairing.ops.error_after {
                                Some(error) => { (units::error(error)) " after it" }
                                None => "and its result has no pair",
                            }
                        }
                    }
                }
            } }
        }
    }
}

/// `page.js` fills each field from the table's column of that title. It starts with the tensor of the highest rank.
fn pair(pairings: &[Pairing]) -> Markup {
    let rows = pairings.iter().take(MOST_ROWS).enumerate().rev();
    let first = rows.max_by(|a, b| rank(a.1).total_cmp(&rank(b.1))).map(|(row, _)| row);
    let side = |heading: &str, [op, line, name, text]: [&str; 4]| {
        html! {
            div {
                h3 { (heading) }
                p { b data-field=(op) {} span.line data-field=(line) {} span.name data-field=(name) {} }
                pre data-field=(text) {}
            }
        }
    };
    html! {
        section #pair data-first=[first.and_then(address)] {
            h2 { "The pair of ops at step " span data-field="Step" {} }
            nav { a.previous { "‹ previous" } a.next { "next ›" } }
            p.note {
                "Error before it: " b data-field="Error before" {} " · after it: " b data-field="Error after" {}
                " · " span data-field="Finding" {} " · in " span data-field="Type" {}
            }
            .sides {
                (side("The program", ["Op", "Line", "Name", "Text"]))
                (side("The reference", ["Reference op", "Reference line", "Reference name", "Reference text"]))
            }
        }
    }
}

fn table(pairings: &[Pairing]) -> Markup {
    let ops = |row: usize| &pairings[row].ops;
    let reference = |row: usize| ops(row).reference.as_ref();
    let mut table = Table::new(pairings.len());
    table.numbers("Step", Kind::Pair, |row| Some(ops(row).site.step as u64));
    table.texts("Op", Kind::Text, |row| Some(ops(row).site.op.clone()));
    table.numbers("Line", Kind::Count, |row| ops(row).site.line.map(u64::from));
    table.errors("Error before", |row| Some(ops(row).error_before));
    table.errors("Error after", |row| ops(row).error_after);
    table.texts("Finding", Kind::Text, |row| Some(judgement(&pairings[row])));
    table.texts("Reference op", Kind::Text, |row| match reference(row) {
        Some(site) => Some(site.op.clone()),
        None => ops(row).error_after.map(|_| "an argument".to_owned()),
    });
    table.numbers("Reference line", Kind::Count, |row| reference(row)?.line.map(u64::from));
    table.texts("Type", Kind::Text, |row| Some(ops(row).dtype.clone()));
    table.texts("Name", Kind::Text, |row| ops(row).site.name.clone());
    table.texts("Text", Kind::Detail, |row| ops(row).site.text.clone());
    table.texts("Reference name", Kind::Detail, |row| reference(row)?.name.clone());
    table.texts("Reference text", Kind::Detail, |row| reference(row)?.text.clone());
    table.render("pairs", 50, None)
}

fn judgement(pairing: &Pairing) -> String {
    match (pairing.suspect, pairing.ops.error_after) {
        (Some(place), _) => format!("suspect {}", place + 1),
        (None, None) => "no pair".to_owned(),
        (None, Some(_)) if pairing.is_explained => "explained".to_owned(),
        (None, Some(_)) => "further off".to_owned(),
    }
}
