//! One question on the page, and the student's answer to it.

use super::{
    judge,
    question::{Question, Task},
    study, verdict,
};
use opscope_core::{
    analysis::{ControlKind, Named},
    bits::{Bit, Diagram},
    share::Link,
};
use opscope_web::ui::blocks::{DiagramView, Input, Intent, Wiring};
use std::{collections::BTreeSet, rc::Rc};
use web_sys::HtmlElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub link: Rc<Link>,
    pub question: Question,
    /// A later question takes the focus from the button that brought it.
    pub is_first: bool,
    pub on_right: Callback<()>,
    pub next: Option<Callback<()>>,
}

pub struct Answering {
    prompt: NodeRef,
    words: Vec<u64>,
    text: String,
    roles: Vec<String>,
    /// What was wrong with the answer, once it has been checked.
    faults: Option<Vec<String>>,
}

pub enum Message {
    SetWord(usize, u64),
    Type(String),
    SetRole(usize, String),
    Check,
    Judged(Vec<String>),
}

impl Component for Answering {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let Question { task, statement, .. } = &context.props().question;
        let known = |word: &Diagram| Bit::value(&word.bits).filter(|_| *task != Task::Encode).unwrap_or(0);
        let mut words: Vec<_> = statement.words.iter().map(known).collect();
        if let Task::FindFlip(word, bit) = *task {
            words[word] ^= 1 << bit;
        }
        let roles = vec![String::new(); statement.parts.len()];
        Self { prompt: NodeRef::default(), words, text: String::new(), roles, faults: None }
    }

    fn rendered(&mut self, context: &Context<Self>, first_render: bool) {
        if first_render && !context.props().is_first {
            let _ = self.prompt.cast::<HtmlElement>().map(|prompt| prompt.focus());
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Props { link, question, on_right, .. } = context.props();
        let statement = &question.statement;
        let faults = match (message, question.task) {
            (Message::SetWord(index, word), Task::FindFlip(flipped, bit)) => {
                let picked = (index, (word ^ self.words[index]).trailing_zeros());
                judge::flip(&statement.words, (flipped, bit), picked)
            }
            (Message::SetWord(index, word), _) => return std::mem::replace(&mut self.words[index], word) != word,
            (Message::Type(text), _) => return std::mem::replace(&mut self.text, text) != self.text,
            (Message::SetRole(index, role), _) => {
                return std::mem::replace(&mut self.roles[index], role) != self.roles[index];
            }
            (Message::Check, Task::Decode) => {
                context.link().send_future(judge_text(link.clone(), question.clone(), self.text.clone()));
                return false;
            }
            (Message::Check, Task::NameParts) => judge::roles(&statement.parts, &self.roles),
            (Message::Check, _) => judge::encoding(&statement.words, &self.words),
            (Message::Judged(faults), _) => faults,
        };
        if faults.is_empty() {
            on_right.emit(());
        }
        self.faults = Some(faults);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { link, question, next, .. } = context.props();
        let prompt = match question.task {
            Task::Encode => "Click bits until the words say this:",
            Task::Decode => "Write the line of text that these words encode.",
            Task::FindFlip(..) => "These words should say the line below, but one bit has flipped. Click it.",
            Task::NameParts => "Give each part its role:",
        };
        let onsubmit = context.link().callback(|event: SubmitEvent| {
            event.prevent_default();
            Message::Check
        });
        let next = next.as_ref().filter(|_| self.faults.as_ref().is_some_and(Vec::is_empty));
        html! {
            <>
                <p ref={&self.prompt} tabindex="-1">{prompt}</p>
                if question.task != Task::Decode {
                    <div class="code"><pre tabindex="0">{source(link, question)}</pre></div>
                }
                if question.task != Task::NameParts {
                    {for (0..self.words.len()).map(|index| self.word(context, index))}
                    {names_of_values(&question.statement.words)}
                }
                <form class="form" {onsubmit}>
                    {self.inputs(context)}
                    if !matches!(question.task, Task::FindFlip(..)) { <button class="primary">{"Check"}</button> }
                </form>
                {verdict(self.faults.as_deref())}
                if let Some(next) = next { <button onclick={next.reform(drop)}>{"Next question"}</button> }
            </>
        }
    }
}

impl Answering {
    fn word(&self, context: &Context<Self>, index: usize) -> Html {
        let question = &context.props().question;
        let mut diagram = judge::with_bits(&question.statement.words[index], self.words[index]);
        (diagram.title, diagram.editable) = (format!("Word {}", index + 1), question.task != Task::Decode);
        let on_intent = context.link().batch_callback(move |intent| match intent {
            Intent::SetWord(word) => Some(Message::SetWord(index, word)),
            _ => None,
        });
        html! { <DiagramView {diagram} wiring={Wiring { lit: None, on_intent }} bits_only=true /> }
    }

    fn inputs(&self, context: &Context<Self>) -> Html {
        let Question { task, statement, .. } = &context.props().question;
        let input = |label: Html, kind, value: &String, on_value| {
            html! { <label>{label}<Input name="answer" {kind} value={value.clone()} {on_value} /></label> }
        };
        match task {
            Task::Decode => {
                let (kind, on_value) = (ControlKind::Text(String::new()), context.link().callback(Message::Type));
                input(html! { <span>{"Your answer"}</span> }, kind, &self.text, on_value)
            }
            Task::NameParts => {
                let roles: BTreeSet<_> = statement.parts.iter().map(|part| part.label.as_str()).chain([""]).collect();
                let kind = ControlKind::Select(roles.into_iter().map(|role| Named::new(role, role)).collect());
                let part = |index: usize| {
                    let on_value = context.link().callback(move |role| Message::SetRole(index, role));
                    input(
                        html! { <code>{&statement.parts[index].text}</code> },
                        kind.clone(),
                        &self.roles[index],
                        on_value,
                    )
                };
                (0..self.roles.len()).map(part).collect()
            }
            Task::Encode | Task::FindFlip(..) => Html::default(),
        }
    }
}

/// A statement whose bits are only partly fixed is a definition, which takes the whole text to understand.
fn source(link: &Link, Question { statement, span, .. }: &Question) -> String {
    match !statement.parts.is_empty() || statement.words.iter().all(|word| word.editable) {
        true => link.text[span.range()].into(),
        false => format!("{}\n// Set the fixed bits of {}.", link.text, statement.name),
    }
}

/// The tables to look numbers up in.
fn names_of_values(words: &[Diagram]) -> Option<Html> {
    let mut tables: Vec<(Vec<&str>, &[_])> = Vec::new();
    for field in words.iter().flat_map(|word| &word.fields).filter(|field| !field.choices.is_empty()) {
        match tables.iter_mut().find(|(_, choices)| *choices == field.choices) {
            Some((names, _)) if names.contains(&field.name.as_str()) => {}
            Some((names, _)) => names.push(&field.name),
            None => tables.push((vec![&field.name], &field.choices)),
        }
    }
    let tables = tables.iter().map(|(names, choices)| {
        let values = choices.iter().map(|choice| html! { <li><small>{choice.raw}</small>{" "}{&choice.name}</li> });
        html! { <><strong>{names.join(", ")}</strong><ul class="mono">{for values}</ul></> }
    });
    (tables.len() > 0).then(|| html! { <details><summary>{"Look up the numbers"}</summary>{for tables}</details> })
}

async fn judge_text(link: Rc<Link>, question: Question, typed: String) -> Message {
    let (link, span) = question.answered(&link, typed);
    Message::Judged(study(&link).await.map_or_else(|why| vec![why], |study| judge::decoding(&question, span, &study)))
}
