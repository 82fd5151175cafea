//! The plain form: `lang=tgsi&dialect=mesa&text=PERCENT_ENCODED`. Any other key is a setting.

use super::{Link, LinkError};
use crate::{analysis::Settings, languages::LanguageId};
use alloc::{format, string::String, vec::Vec};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub fn write(link: &Link) -> String {
    let settings = link.settings.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    let pairs = [("lang", link.language.name())].into_iter().chain(settings).chain([("text", link.text.as_str())]);
    let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
    pairs.map(|(key, value)| format!("{}={}", encode(key), encode(value))).collect::<Vec<_>>().join("&")
}

pub fn read(fragment: &str) -> Result<Link, LinkError> {
    // Form encoders write every space as `+` and never as `%20`; for all others `+` is itself.
    let fragment = if fragment.contains("%20") { fragment.into() } else { fragment.replace('+', "%20") };
    let mut settings = Settings::new();
    for pair in fragment.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').ok_or(LinkError::Damaged)?;
        settings.insert(decode(key)?, decode(value)?);
    }
    let text = settings.remove("text").ok_or(LinkError::Cut)?;
    let language = match settings.remove("lang") {
        Some(name) => LanguageId::from_name(&name).ok_or(LinkError::UnknownLanguage(name))?,
        None => LanguageId::default(),
    };
    Ok(Link { language, settings, text, files: Default::default() })
}

fn decode(encoded: &str) -> Result<String, LinkError> {
    let mut escapes = encoded.split('%').skip(1);
    if !escapes.all(|rest| rest.len() >= 2 && rest.as_bytes()[..2].iter().all(u8::is_ascii_hexdigit)) {
        return Err(LinkError::Damaged);
    }
    percent_decode_str(encoded).decode_utf8().map(String::from).map_err(|_| LinkError::Damaged)
}
