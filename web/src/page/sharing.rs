//! What the page says when a link is made, or cannot be opened.

use opscope_core::{
    analysis::Tone,
    share::{Link, SAFE_LINK_LENGTH},
};
use opscope_web::{
    links,
    ui::{browser, notice::Notice},
};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

/// Puts the link in the address bar and on the clipboard, and offers its other forms.
pub async fn share(link: Link, notify: Callback<Notice>) -> Notice {
    let fragment = match links::pack(link.clone()).await {
        Ok(fragment) => fragment,
        Err(why) => return unshared(why),
    };
    let address = format!("{}#{fragment}", browser::site());
    browser::show_address(&address);
    let mut notice = Notice::of_copying("the link", address.clone()).await;
    if address.len() > SAFE_LINK_LENGTH {
        notice.text += &format!(" It has {} characters, and chat programs may cut it.", address.len());
    }
    let (has_plain_form, tag) = (link.files.is_empty(), embed_tag(&browser::site(), &fragment));
    let copy = Callback::from(move |is_plain| {
        let (link, tag, notify) = (link.clone(), tag.clone(), notify.clone());
        spawn_local(async move {
            notify.emit(if is_plain { copy_plain(link).await } else { Notice::of_copying("the tag", tag).await });
        });
    });
    let extra = html! {
        <>
            if notice.tone == Tone::Marked {
                <input readonly=true aria-label="Link" data-testid="link" value={address} />
            }
            {notice.extra.clone()}
            if has_plain_form { <button onclick={copy.reform(|_| true)}>{"Copy plain link"}</button> }
            <button onclick={copy.reform(|_| false)}>{"Copy embed tag"}</button>
            <a href={format!("learn.html#{fragment}")}>{"Make an exercise"}</a>
        </>
    };
    notice.with(extra)
}

pub fn unopened(why: &str) -> Notice {
    Notice::error(format!("Nothing was opened, because {why}."))
}

fn unshared(why: String) -> Notice {
    Notice::error(format!("This cannot be shared: {why}."))
}

async fn copy_plain(link: Link) -> Notice {
    match links::write_plain(link).await {
        Ok(fragment) => Notice::of_copying("the plain link", format!("{}#{fragment}", browser::site())).await,
        Err(why) => unshared(why),
    }
}

/// A URL holds no `"`, so it needs no escaping here.
fn embed_tag(site: &str, fragment: &str) -> String {
    let size = r#"width="100%" height="560""#;
    format!(r#"<iframe src="{site}?embed#{fragment}" title="opscope" {size} allow="clipboard-write"></iframe>"#)
}
