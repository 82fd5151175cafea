//! Makes and opens links in a worker: a long text takes a while to compress, and a first visit needs none of this code.

use crate::worker::Client;
use opscope_core::{
    analysis::{Files, Settings},
    languages::LanguageId,
    share::Link,
};
use serde::{Deserialize, Serialize};

/// A [`Link`]'s fields. Its own serialised form leaves out empty ones, which only a format with keys can do.
type Fields = (LanguageId, Settings, String, Files);

#[derive(Serialize, Deserialize)]
enum Request {
    Pack(Fields),
    WritePlain(Fields),
    Open(String),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Fragment(String),
    Opened(Fields),
}

/// The compressed fragment. Here and below, an error is a clause such as "the link is damaged".
pub async fn pack(link: Link) -> Result<String, String> {
    ask(Request::Pack(fields(link))).await.map(fragment)
}

pub async fn write_plain(link: Link) -> Result<String, String> {
    ask(Request::WritePlain(fields(link))).await.map(fragment)
}

pub async fn open(fragment: String) -> Result<Link, String> {
    let Answer::Opened(fields) = ask(Request::Open(fragment)).await? else { unreachable!("it answers in kind") };
    Ok(link(fields))
}

/// The whole of the `links` worker.
pub fn serve() {
    crate::worker::serve(async |request| {
        let answer = match request {
            Request::Pack(fields) => link(fields).to_fragment().map(Answer::Fragment),
            Request::WritePlain(fields) => Ok(Answer::Fragment(link(fields).to_plain_fragment())),
            Request::Open(fragment) => Link::from_fragment(&fragment).map(fields).map(Answer::Opened),
        };
        answer.map_err(|error| error.to_string())
    });
}

async fn ask(request: Request) -> Result<Answer, String> {
    let worker = Client::spawn("links");
    worker.call(&request).await.map_err(|_| "the code for links could not be downloaded")?
}

fn fragment(answer: Answer) -> String {
    let Answer::Fragment(fragment) = answer else { unreachable!("it answers in kind") };
    fragment
}

fn fields(Link { language, settings, text, files }: Link) -> Fields {
    (language, settings, text, files)
}

fn link((language, settings, text, files): Fields) -> Link {
    Link { language, settings, text, files }
}
