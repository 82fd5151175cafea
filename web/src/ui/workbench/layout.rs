//! Where each part of a workbench goes.

use super::{Live, Message, Workbench, excerpt::ExcerptDialog, files, listing::Listing, problems::Problems};
use crate::ui::{
    blocks::{Input, Wiring, blocks, controls},
    editor::Editor,
    menu::Menu,
    notice::Notice,
    run::RunView,
};
use crate::worker::Stopped;
use opscope_core::{
    analysis::{ControlKind, Named, Tone},
    share::Link,
};
use web_sys::HtmlElement;
use yew::prelude::*;

impl Workbench {
    pub(super) fn layout(&self, context: &Context<Self>) -> Html {
        let has_files =
            |event: &DragEvent| event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0));
        let ondragover = move |event: DragEvent| has_files(&event).into_iter().for_each(|_| event.prevent_default());
        let ondrop = context.link().batch_callback(move |event: DragEvent| {
            let dropped = files::dropped(&has_files(&event)?);
            event.prevent_default();
            Some(Message::Dropped(dropped))
        });
        let live = self.live.as_ref();
        html! {
            <div class="workbench" data-language={live.map(|live| live.language.name())} {ondragover} {ondrop}>
                <section class="source" aria-label="Source">
                    <div class="bar">{for live.map(|live| self.source_bar(live))}</div>
                    <div role="status">{for live.and_then(|live| self.offer(live))}</div>
                    <div class={classes!("editor", live.is_some_and(Live::shows_run).then_some("takes-breakpoints"))}
                        data-testid="editor" ref={&self.editor_node} />
                </section>
                <Problems report={self.report.clone()} on_intent={&self.on_intent} />
                <section class="results" aria-label="Results">
                    {self.results_bar()}
                    <div role="status">{for self.status()}</div>
                    {self.results()}
                </section>
                if let Some(excerpt) = &self.excerpt {
                    <ExcerptDialog excerpt={excerpt.clone()} on_close={self.send(|| Message::CloseExcerpt)} />
                }
            </div>
        }
    }

    fn send<E>(&self, message: impl Fn() -> Message + 'static) -> Callback<E> {
        self.on_message.reform(move |_| message())
    }

    fn source_bar(&self, live: &Live) -> Html {
        let history = |step: fn(&Editor)| {
            let editor = live.editor.clone();
            move |_| step(&editor)
        };
        html! {
            <>
                {controls(&self.report.summary.controls, &self.on_intent)}
                {self.file_picker(live)}
                <button class="quiet push" onclick={history(Editor::undo)}>{"Undo"}</button>
                <button class="quiet" onclick={history(Editor::redo)}>{"Redo"}</button>
                <OpenMenu on_message={&self.on_message} />
            </>
        }
    }

    fn file_picker(&self, live: &Live) -> Option<Html> {
        let open = live.settings.get(files::PATH_KEY).filter(|_| !live.files.is_empty())?;
        let paths = [open].into_iter().chain(live.files.keys()).map(|path| Named::new(path, path));
        let (kind, value, live) = (ControlKind::Select(paths.collect()), open.clone(), live.clone());
        let on_value = self.on_message.reform(move |path| Message::Open(files::switch(live.to_link(), path)));
        Some(html! { <label><span>{"File"}</span><Input name="path" {kind} {value} {on_value} /></label> })
    }

    /// Offers the language that the text looks like, where the present one makes nothing good of it.
    fn offer(&self, live: &Live) -> Option<Html> {
        let summary = &self.report.summary;
        let is_lost = summary.diagnostics.has_errors() || summary.row_count == 0;
        let language = self.report.resembles.filter(|&language| language != live.language && is_lost)?;
        let editor = live.editor.clone();
        let onclick = self.send(move || Message::Open(Link { language, text: editor.text(), ..Link::default() }));
        let button = html! { <button {onclick}>{format!("Switch to {}", language.title())}</button> };
        Some(Notice::new(Tone::Marked, format!("This looks like {}.", language.title())).with(button).view(None))
    }

    fn status(&self) -> Option<Html> {
        let Some(why) = self.stopped else {
            return self.notice.as_ref().map(|notice| notice.view(Some(self.send(|| Message::Notify(None)))));
        };
        let text = match why {
            Stopped::NotLoaded => "This language could not be downloaded. Check your connection.",
            _ => "The analysis stopped on this text, which is kept. It starts again when you type.",
        };
        let button = html! { <button onclick={self.send(|| Message::Restart)}>{"Try again"}</button> };
        Some(Notice::error(text).with(button).view(None))
    }

    fn results_bar(&self) -> Html {
        let summary = &self.report.summary;
        let shows_run = self.live.as_ref().is_some_and(Live::shows_run);
        let tab = |id: Option<String>, title: &str| {
            let pressed = (id == self.view.tab && !shows_run).to_string();
            html! { <button aria-pressed={pressed} onclick={self.send(move || Message::ShowTab(id.clone()))}>{title}</button> }
        };
        let export = |Named { id, title }: &Named| {
            let button = |verb, copy| {
                let format = id.clone();
                let onclick = self.send(move || Message::Export { format: format.clone(), copy });
                html! { <button aria-label={format!("{verb} {title}")} {onclick}>{verb}</button> }
            };
            html! { <div class="export"><span>{title}</span>{button("Copy", true)}{button("Download", false)}</div> }
        };
        html! {
            <div class="bar">
                <div class="tabs" role="group" aria-label="View">
                    if !summary.listing_title.is_empty() { {tab(None, &summary.listing_title)} }
                    {for summary.tabs.iter().map(|named| tab(Some(named.id.clone()), &named.title))}
                    if self.live.as_ref().is_some_and(|live| live.language.runs()) {
                        <button class="run-tab" data-testid="run" aria-pressed={shows_run.to_string()}
                            onclick={self.send(|| Message::Run)}>{"Run"}</button>
                    }
                </div>
                <span class="facts push" data-testid="facts">
                    {if self.asked.overdue { "Working…".into() } else { summary.facts.join(" · ") }}
                </span>
                if !summary.exports.is_empty() {
                    <Menu title="Export">{for summary.exports.iter().map(export)}</Menu>
                }
            </div>
        }
    }

    fn results(&self) -> Html {
        let summary = &self.report.summary;
        let lit = self.lit.or(self.frame.inspected().map(|focus| focus.span));
        let wiring = Wiring { lit, on_intent: self.on_intent.clone() };
        if let Some(live) = self.live.clone().filter(Live::shows_run) {
            return html! { <RunView key={self.counts.loads} {live} counts={self.counts} {wiring} /> };
        }
        let content = blocks(&self.frame.blocks, &wiring);
        if let Some(tab) = &self.asked.shown_tab {
            return html! { <div key={tab.as_str()} class="blocks" data-testid="tab" tabindex="0">{content}</div> };
        }
        html! {
            <>
                if !summary.filters.is_empty() {
                    <div class="bar form">{controls(&summary.filters, &self.on_intent)}</div>
                }
                <Listing title={summary.listing_title.clone()} row_count={summary.row_count} frame={self.frame.clone()}
                    {wiring} on_message={&self.on_message} />
                <div class="blocks" data-testid="fields" tabindex="0">{content}</div>
            </>
        }
    }
}

#[derive(Properties, PartialEq)]
struct OpenProps {
    on_message: Callback<Message>,
}

#[component]
fn OpenMenu(OpenProps { on_message }: &OpenProps) -> Html {
    let (file, folder) = (use_node_ref(), use_node_ref());
    let pick = |input: &NodeRef| {
        let input = input.clone();
        move |_| input.cast().iter().for_each(HtmlElement::click)
    };
    let onchange = on_message.reform(|event: Event| Message::Dropped(files::picked(&event.target_unchecked_into())));
    html! {
        <>
            <Menu title="Open">
                <button onclick={pick(&file)}>{"A text or binary file…"}</button>
                <button onclick={pick(&folder)}>{"A folder of TableGen files…"}</button>
            </Menu>
            <input ref={file} type="file" hidden=true data-testid="open-file" onchange={&onchange} />
            <input ref={folder} type="file" hidden=true data-testid="open-folder" webkitdirectory=true {onchange} />
        </>
    }
}
