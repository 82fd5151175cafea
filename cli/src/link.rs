//! `opscope link`.

use crate::{
    failure::{Failure, Outcome},
    input::Source,
    output,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use opscope_core::{languages::LanguageId, share::Link};
use std::{num::NonZeroUsize, path::PathBuf};

#[derive(clap::Args)]
pub struct Command {
    /// The text to share, or - for standard input
    file: PathBuf,
    /// The language [default: by the file's extension or content]
    #[arg(long, value_parser = language_parser())]
    lang: Option<LanguageId>,
    /// The dialect to open it in
    #[arg(long)]
    dialect: Option<String>,
    /// Which of the file's TGSI shaders to show, from 1
    #[arg(long, value_name = "N")]
    shader: Option<NonZeroUsize>,
    /// Where the page is hosted
    #[arg(long, env = "OPSCOPE_URL", default_value = "http://127.0.0.1:8080/")]
    url: String,
    /// Write the plain form (#lang=...&text=...), which is not compressed
    #[arg(long)]
    plain: bool,
}

fn language_parser() -> impl TypedValueParser<Value = LanguageId> {
    PossibleValuesParser::new(LanguageId::ALL.map(LanguageId::name))
        .try_map(|name| LanguageId::from_name(&name).ok_or("no such language"))
}

impl Command {
    pub fn run(self) -> Outcome {
        let Source { name, text } = Source::read(&self.file)?;
        let language = self.lang.or_else(|| LanguageId::from_file_name(&name)).or_else(|| LanguageId::guess(&text));
        let settings = [("dialect", self.dialect), ("shader", self.shader.map(|number| number.to_string()))];
        let settings = settings.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
        let link = Link { language: language.unwrap_or_default(), settings, text, files: Default::default() };
        let fragment = if self.plain { Ok(link.to_plain_fragment()) } else { link.to_fragment() };
        let fragment = fragment.map_err(|error| Failure::Input(error.to_string()))?;
        let page = self.url.split('#').next().unwrap_or_default();
        output::write(None, |out| writeln!(out, "{page}#{fragment}"))
    }
}
