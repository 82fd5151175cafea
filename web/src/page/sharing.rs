//! What the page says when a link is made, or cannot be opened.

use opscope_core::{
    analysis::Tone,
    share::{Link, LinkError, SAFE_LINK_LENGTH},
};
use opscope_web::ui::{browser, notice::Notice};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

/// Puts the link in the address bar and on the clipboard, and offers its other forms.
pub async fn share(link: Link, notify: Callback<Notice>) -> Notice {
    let fragment = match link.to_fragment() {
        Ok(fragment) => fragment,
        Err(error) => return Notice::error(format!("This cannot be shared: {error}.")),
    };
    let address = format!("{}#{fragment}", browser::site());
    browser::show_address(&address);
    let mut notice = Notice::of_copying("the link", address.clone()).await;
    if address.len() > SAFE_LINK_LENGTH {
        notice.text += &format!(" It has {} characters, and chat programs may cut it.", address.len());
    }
    let copier = |title: &'static str, what: &'static str, text: String| {
        let notify = notify.clone();
        let onclick = move |_| {
            let (notify, text) = (notify.clone(), text.clone());
            spawn_local(async move { notify.emit(Notice::of_copying(what, text).await) });
        };
        html! { <button {onclick}>{title}</button> }
    };
    let extra = html! {
        <>
            if notice.tone == Tone::Marked {
                <input readonly=true aria-label="Link" data-testid="link" value={address} />
            }
            {notice.extra.clone()}
            if link.files.is_empty() {
                {copier("Copy plain link", "the plain link", format!("{}#{}", browser::site(), link.to_plain_fragment()))}
            }
            {copier("Copy embed tag", "the `<iframe>` tag", embed_tag(&browser::site(), &fragment))}
            <a href={format!("learn.html#{fragment}")}>{"Make an exercise"}</a>
        </>
    };
    notice.with(extra)
}

pub fn unopened(error: &LinkError) -> Notice {
    Notice::error(format!("Nothing was opened, because {error}."))
}

/// A URL holds no `"`, so it needs no escaping here.
fn embed_tag(site: &str, fragment: &str) -> String {
    format!(
        r#"<iframe src="{site}?embed#{fragment}" title="opscope" width="100%" height="560" allow="clipboard-write"></iframe>"#
    )
}
