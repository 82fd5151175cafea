//! The list of problems, each with its place and its fixes.

use crate::analysis::Report;
use crate::ui::blocks::{Intent, Wiring, prose};
use opscope_core::source::{Action, Diagnostic, FileId, Severity, Span};
use std::rc::Rc;
use yew::prelude::*;

/// How many are drawn at first, and added by each click. Drawing a thousand would hold up typing.
const BATCH: usize = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Rc<Report>,
    pub on_intent: Callback<Intent>,
}

#[component]
pub fn Problems(Props { report, on_intent }: &Props) -> Html {
    let shown = use_state_eq(|| BATCH);
    let wiring = Wiring { lit: None, on_intent: on_intent.clone() };
    let diagnostics = &report.summary.diagnostics;
    let items = diagnostics.iter().zip(&report.places).take(*shown).map(|(problem, at)| item(problem, at, &wiring));
    let hidden = diagnostics.len().saturating_sub(*shown);
    let errors = diagnostics.error_count() as usize;
    let count = match (diagnostics.len() + diagnostics.omitted() as usize, errors) {
        (0, _) => "No problems".into(),
        (1, _) => "1 problem".into(),
        (all, _) if all == errors => format!("{all} errors"),
        (all, 0) => format!("{all} problems, no errors"),
        (all, 1) => format!("{all} problems, 1 error"),
        (all, _) => format!("{all} problems, {errors} errors"),
    };
    html! {
        <section class="problems" data-testid="problems" aria-label="Problems">
            <h2 aria-live="polite" class={diagnostics.is_empty().then_some("clean")}>{count}</h2>
            <ul onmouseleave={wiring.light(None)}>
                {for items}
                if hidden > 0 {
                    <li><button onclick={move |_| shown.set(*shown + BATCH)}>{"Show more"}</button></li>
                }
            </ul>
        </section>
    }
}

fn item(problem: &Diagnostic, places: &[String], wiring: &Wiring) -> Html {
    let severity = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let place = |file, span: Span, name: &str| {
        html! { <button class="link place" onclick={wiring.act(&Action::Reveal(file, span))}>{name}</button> }
    };
    let label = |(label, name): (&opscope_core::source::Label, &String)| {
        html! { <p>{place(label.file, label.span, name)}{" "}{prose(&label.message)}</p> }
    };
    html! {
        <li class={severity} onmouseenter={wiring.light((problem.file == FileId::MAIN).then_some(problem.span))}>
            <span class="severity">{severity}</span>
            {place(problem.file, problem.span, &places[0])}
            <div>
                <p class="message">{prose(&problem.message)}</p>
                {for problem.labels.iter().zip(&places[1..]).map(label)}
                {for problem.notes.iter().map(|note| html! { <p>{prose(note)}</p> })}
                {for problem.fixes.iter().map(|fix| html! {
                    <button class="fix" onclick={wiring.act(&fix.action)}>{prose(&fix.title)}</button>
                })}
            </div>
        </li>
    }
}
