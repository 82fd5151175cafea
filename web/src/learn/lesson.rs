//! What a lesson's Markdown means beyond its prose. `docs/teaching.md` describes the format.

use opscope_core::{languages::LanguageId, share::Link};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The setting that makes a snippet an exercise, and names its kind.
pub const EXERCISE_KEY: &str = "exercise";

pub fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

/// The snippet in a code fence, if the fence names a language: `tgsi dialect=virgl`.
pub fn snippet(info: &str, text: &str) -> Option<Link> {
    let mut words = info.split_whitespace();
    let language = LanguageId::from_name(words.next()?)?;
    let settings = words.filter_map(|word| word.split_once('=')).map(|(key, value)| (key.into(), value.into()));
    Some(Link { language, settings: settings.collect(), text: text.into(), ..Link::default() })
}

/// The lesson that a link's destination names.
pub fn linked_lesson(destination: &str) -> Option<&str> {
    destination.strip_suffix(".md").filter(|name| !name.contains('/'))
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub name: String,
    pub title: String,
}

/// The lessons that the index links to, in its order.
pub fn contents(index: &str) -> Vec<Entry> {
    let (mut entries, mut open) = (Vec::new(), None);
    for event in events(index) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                open = linked_lesson(&dest_url).map(|name| Entry { name: name.into(), title: String::new() });
            }
            Event::Text(text) | Event::Code(text) => open.iter_mut().for_each(|entry| entry.title += &text),
            Event::End(TagEnd::Link) => entries.extend(open.take()),
            _ => {}
        }
    }
    entries
}
