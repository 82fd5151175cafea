//! Draws a lesson. HTML in it stays text.

use crate::{lesson, route};
use opscope_core::share::Link;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use yew::{prelude::*, virtual_dom::VTag};

/// Draws the parts of a lesson that are more than prose.
pub struct Drawers<'a> {
    pub snippet: &'a mut dyn FnMut(Link) -> Html,
    /// What follows a link to the lesson of this name.
    pub after_link: &'a dyn Fn(&str) -> Html,
}

pub fn view(markdown: &str, drawers: &mut Drawers) -> Html {
    children(&mut lesson::events(markdown), drawers, "td")
}

/// Draws events up to the end of the element that they are in.
fn children<'a>(events: &mut impl Iterator<Item = Event<'a>>, drawers: &mut Drawers, cell: &'static str) -> Html {
    let mut drawn = Vec::new();
    while let Some(event) = events.next() {
        drawn.push(match event {
            Event::End(_) => break,
            Event::Start(Tag::CodeBlock(kind)) => code_block(&kind, events, drawers),
            Event::Start(tag) => {
                let inside = children(events, drawers, if tag == Tag::TableHead { "th" } else { cell });
                element(tag, inside, drawers, cell)
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Html::from(&*text),
            Event::Code(code) => html! { <code>{&*code}</code> },
            Event::HardBreak => html! { <br /> },
            Event::Rule => html! { <hr /> },
            _ => Html::from(" "),
        });
    }
    drawn.into_iter().collect()
}

fn code_block<'a>(kind: &CodeBlockKind, events: &mut impl Iterator<Item = Event<'a>>, drawers: &mut Drawers) -> Html {
    let lines = events.take_while(|event| *event != Event::End(TagEnd::CodeBlock));
    let text: String =
        lines.filter_map(|event| if let Event::Text(line) = event { Some(line.into_string()) } else { None }).collect();
    let CodeBlockKind::Fenced(info) = kind else { return plain_code(&text) };
    lesson::snippet(info, &text).map_or_else(|| plain_code(&text), &mut drawers.snippet)
}

fn plain_code(text: &str) -> Html {
    html! { <div class="code"><pre tabindex="0">{text}</pre></div> }
}

fn element(tag: Tag, inside: Html, drawers: &Drawers, cell: &'static str) -> Html {
    let name = match tag {
        Tag::Heading { level, .. } => ["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1],
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::TableRow => "tr",
        Tag::TableCell => cell,
        Tag::TableHead => return html! { <thead><tr>{inside}</tr></thead> },
        Tag::Table(_) => return html! { <div class="table" tabindex="0"><table>{inside}</table></div> },
        Tag::Link { dest_url, .. } => return link(&dest_url, inside, drawers),
        _ => "span",
    };
    let mut element = VTag::new(name);
    element.add_child(inside);
    element.into()
}

fn link(destination: &str, text: Html, drawers: &Drawers) -> Html {
    if let Some(name) = lesson::linked_lesson(destination) {
        return html! { <><a href={route::lesson_href(name)}>{text}</a>{(drawers.after_link)(name)}</> };
    }
    let is_address = ["https://", "http://", "./", "#drill="].iter().any(|start| destination.starts_with(start));
    // Any other destination is a claim, which only the tests read.
    if is_address {
        html! { <a href={destination.to_owned()}>{text}</a> }
    } else {
        text
    }
}
