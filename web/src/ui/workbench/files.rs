//! Opens dropped and picked files: one as the text, or a folder's as a text and its includes.

use super::{Live, Message, session::Session};
use crate::analysis::{Answer, Question};
use crate::ui::notice::Notice;
use js_sys::{Array, Promise, Uint8Array};
use opscope_core::{
    analysis::{Files, Settings},
    languages::LanguageId,
    share::Link,
    source::MAX_SOURCE_BYTES,
};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, HtmlInputElement};

/// The setting that holds the path of the text in the editor, when there are several files.
pub const PATH_KEY: &str = "path";

#[wasm_bindgen(raw_module = "./glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = droppedFiles)]
    pub fn dropped(transfer: &DataTransfer) -> Promise;
    #[wasm_bindgen(js_name = pickedFiles)]
    pub fn picked(input: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(js_name = readText)]
    fn read_text(file: &File) -> Promise;
}

pub async fn open(found: Promise, live: Live, session: Rc<Session>) -> Message {
    read(found, live, session).await.map_or_else(|why| Message::Notify(Some(Notice::error(why))), Message::Open)
}

/// Puts another of the files in the editor, and the editor's text back among them.
pub fn switch(mut link: Link, path: String) -> Link {
    let text = link.files.remove(&path).unwrap_or_default().to_string();
    let old_text = std::mem::replace(&mut link.text, text);
    if let Some(old_path) = link.settings.insert(PATH_KEY.into(), path) {
        link.files.insert(old_path, old_text.into());
    }
    link
}

async fn read(found: Promise, live: Live, session: Rc<Session>) -> Result<Link, String> {
    let entry = |pair: JsValue| {
        let pair = Array::from(&pair);
        (pair.get(0).as_string().unwrap_or_default(), pair.get(1).unchecked_into::<File>())
    };
    let mut found: Vec<_> = Array::from(&finish(found).await?).iter().map(entry).collect();
    if found.len() != 1 {
        found.retain(|(path, _)| LanguageId::from_file_name(path) == Some(LanguageId::Tablegen));
    }
    if found.iter().map(|(_, file)| file.size()).sum::<f64>() > MAX_SOURCE_BYTES as f64 {
        return Err(format!("That is over the limit of {} MiB.", MAX_SOURCE_BYTES >> 20));
    }
    match &found[..] {
        [] => Err("Open one file, or a folder that holds `.td` files.".into()),
        [(path, file)] => {
            let language = LanguageId::from_file_name(path).unwrap_or(live.language);
            let bytes = Uint8Array::new(&finish(file.array_buffer()).await?).to_vec();
            let text = match session.ask(Question::Import(bytes)).await {
                Ok(Answer::Imported(text)) => text,
                _ => text_of(file).await?,
            };
            let mut settings = Settings::new();
            if let Some((key, dialect)) = live.settings.get_key_value("dialect").filter(|_| language == live.language) {
                settings.insert(key.clone(), dialect.clone());
            }
            Ok(Link { language, settings, text, files: Files::new() })
        }
        _ => {
            let mut files = Files::new();
            for (path, file) in &found {
                files.insert(path.clone(), text_of(file).await?.into());
            }
            let main = main_path(&files).to_owned();
            Ok(switch(
                Link { language: LanguageId::Tablegen, settings: Settings::new(), text: String::new(), files },
                main,
            ))
        }
    }
}

/// The likeliest entry file: `X86/X86.td`, or else the shortest path.
fn main_path(files: &Files) -> &str {
    let is_named_as_folder = |path: &str| {
        let mut names = path.trim_end_matches(".td").rsplit('/');
        names.next() == names.next()
    };
    files.keys().min_by_key(|path| (!is_named_as_folder(path), path.len())).map_or("", String::as_str)
}

async fn text_of(file: &File) -> Result<String, String> {
    Ok(finish(read_text(file)).await?.as_string().unwrap_or_default())
}

async fn finish(reading: Promise) -> Result<JsValue, String> {
    JsFuture::from(reading).await.map_err(|_| "The browser could not read that.".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switching_files_keeps_the_edits_to_each() {
        let files: Files = ["Sparc/A.td", "Sparc/Sparc.td"].map(|path| (path.into(), path.into())).into();
        assert_eq!(main_path(&files), "Sparc/Sparc.td");
        let mut link = switch(Link { files, ..Link::default() }, "Sparc/Sparc.td".into());
        link.text += " edited";
        let link = switch(link, "Sparc/A.td".into());
        assert_eq!(link.text, "Sparc/A.td");
        assert_eq!(link.files, [("Sparc/Sparc.td".into(), "Sparc/Sparc.td edited".into())].into());
    }
}
