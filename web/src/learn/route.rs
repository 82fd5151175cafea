//! What the fragment of `learn.html` can name.

use opscope_core::share::{Link, LinkError};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// `#lesson=NAME`, for `lessons/NAME.md`. No fragment is the lesson `index`.
    Lesson(String),
    /// `#drill=SEED`.
    Drill(String),
    /// A link of the playground's. Its setting `exercise` names the kind.
    Exercise(Rc<Link>),
    Damaged(LinkError),
}

pub const INDEX: &str = "index";

impl Route {
    pub fn from_fragment(fragment: Option<&str>) -> Self {
        let Some(fragment) = fragment else { return Self::Lesson(INDEX.into()) };
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        match fragment.split_once('=') {
            Some(("lesson", name)) if is_name(name) => Self::Lesson(name.into()),
            Some(("drill", seed)) => Self::Drill(seed.into()),
            _ => Link::from_fragment(fragment).map_or_else(Self::Damaged, |link| Self::Exercise(Rc::new(link))),
        }
    }
}

pub fn lesson_href(name: &str) -> String {
    format!("#lesson={name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_addresses_still_open_and_a_lesson_name_is_no_path() {
        assert_eq!(Route::from_fragment(Some("lesson=02-header")), Route::Lesson("02-header".into()));
        assert_eq!(Route::from_fragment(Some("drill=week-3")), Route::Drill("week-3".into()));
        assert!(matches!(Route::from_fragment(Some("lesson=../../x")), Route::Damaged(_)));
    }
}
