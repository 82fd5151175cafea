//! The one-line message under the header.

use crate::ui::{
    blocks::{prose, tone_class},
    browser,
};
use opscope_core::analysis::Tone;
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub tone: Tone,
    pub text: String,
    /// Buttons and fields that follow the text.
    pub extra: Html,
}

impl Notice {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { tone, text: text.into(), extra: Html::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self::new(Tone::Error, text)
    }

    pub fn with(self, extra: Html) -> Self {
        Self { extra, ..self }
    }

    /// Copies `text`, and says so. Where the browser refuses, the text is shown to be copied by hand.
    pub async fn of_copying(what: &str, text: String) -> Self {
        if browser::copy(&text).await {
            return Self::new(Tone::Marked, format!("Copied {what}."));
        }
        let field = html! { <textarea readonly=true rows="2" aria-label="Text to copy" value={text} /> };
        Self::new(Tone::Warning, format!("The browser refused the clipboard. Copy {what} from here:")).with(field)
    }

    pub fn view(&self, on_close: Option<Callback<MouseEvent>>) -> Html {
        html! {
            <div class={classes!("notice", tone_class(self.tone))} data-testid="notice">
                <span>{prose(&self.text)}</span>
                {self.extra.clone()}
                if let Some(onclick) = on_close {
                    <button class="quiet close" aria-label="Dismiss" {onclick}>{"×"}</button>
                }
            </div>
        }
    }
}
