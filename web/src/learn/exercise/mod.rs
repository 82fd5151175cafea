//! An exercise: a snippet, turned into questions that are asked in turn.

mod answering;
mod drill;
mod judge;
mod picture;
mod question;
mod random;
#[cfg(test)]
pub mod tests;

pub use drill::drill;

use crate::{lesson::EXERCISE_KEY, progress};
use answering::Answering;
use opscope_core::{analysis::Tone, languages::LanguageId, share::Link, source::Severity};
use opscope_web::{
    analysis::{self, Answer, Changes, Request, Study},
    ui::notice::Notice,
    worker::Client,
};
use question::Question;
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Encode,
    Decode,
    Flip,
    /// The three above, in turn.
    Mixed,
    Parts,
    Picture,
}

impl Kind {
    pub fn offered_for(language: LanguageId) -> &'static [Self] {
        match language {
            LanguageId::Tgsi => &[Self::Encode, Self::Decode, Self::Flip, Self::Mixed, Self::Picture],
            LanguageId::Tablegen => &[Self::Encode],
            LanguageId::Ptx | LanguageId::Vfabi => &[Self::Parts],
        }
    }

    fn of(link: &Link) -> Option<Self> {
        let name = link.settings.get(EXERCISE_KEY)?;
        Self::offered_for(link.language).iter().copied().find(|kind| kind.name() == name)
    }

    /// Its name in links and lessons.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Encode => ("encode", "Encode it by setting bits"),
            Self::Decode => ("decode", "Decode the words"),
            Self::Flip => ("flip", "Find the flipped bit"),
            Self::Mixed => ("mixed", "Find, decode and encode"),
            Self::Parts => ("parts", "Name the parts"),
            Self::Picture => ("picture", "Draw this picture"),
        }
    }
}

/// The name under which an exercise's progress is kept. It follows the content, so lessons can be reordered.
pub fn name(link: &Link) -> String {
    format!("{:016x}", random::Random::from_text(&link.to_plain_fragment()).next())
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub link: Rc<Link>,
    #[prop_or_default]
    pub on_solved: Callback<()>,
}

#[component]
pub fn Exercise(Props { link, on_solved }: &Props) -> Html {
    let solved = use_state_eq(|| progress::is_solved(&name(link)));
    let is_kept = use_state_eq(|| true);
    let Some(kind) = Kind::of(link) else {
        return Notice::error(format!("{} has no such kind of exercise.", link.language.title())).view(None);
    };
    let (name, mark, kept, on_solved) = (name(link), solved.setter(), is_kept.setter(), on_solved.clone());
    let on_solved = Callback::from(move |()| {
        kept.set(progress::solve(&name));
        mark.set(true);
        on_solved.emit(());
    });
    html! {
        <div class="exercise" data-testid="exercise" role="group" aria-label={kind.title()}>
            <div class="bar">
                <strong>{kind.title()}</strong>
                if *solved { <span class="tick push">{"✓ Solved"}</span> }
                if !*is_kept { <small>{"The browser's storage is full or forbidden, so this is not kept."}</small> }
            </div>
            if kind == Kind::Picture {
                <picture::PictureExercise {link} {on_solved} />
            } else {
                <Questions {link} {kind} {on_solved} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct QuestionsProps {
    link: Rc<Link>,
    kind: Kind,
    on_solved: Callback<()>,
}

#[component]
fn Questions(QuestionsProps { link, kind, on_solved }: &QuestionsProps) -> Html {
    let questions = use_state(|| Ok(Vec::new()));
    let (asked, found) = (use_state(|| 0), questions.setter());
    use_effect_with((link.clone(), *kind), |(link, kind)| {
        let (link, kind) = (link.clone(), *kind);
        spawn_local(async move { found.set(study(&link).await.and_then(|study| set_questions(&link, kind, &study))) });
    });
    let questions = match &*questions {
        Ok(questions) => questions,
        Err(why) => return Notice::error(why).view(None),
    };
    let Some(question) = questions.get(*asked) else { return Html::default() };
    let next = (*asked + 1 < questions.len()).then(|| {
        let asked = asked.clone();
        Callback::from(move |()| asked.set(*asked + 1))
    });
    let on_right = if next.is_some() { Callback::noop() } else { on_solved.clone() };
    html! {
        <div class="blocks">
            if questions.len() > 1 { <small>{format!("Question {} of {}", *asked + 1, questions.len())}</small> }
            <Answering key={*asked} {link} question={question.clone()} is_first={*asked == 0} {on_right} {next} />
        </div>
    }
}

fn set_questions(link: &Link, kind: Kind, study: &Study) -> Result<Vec<Question>, String> {
    if let Some(error) = study.diagnostics.iter().find(|problem| problem.severity == Severity::Error) {
        return Err(format!("The exercise's own text has an error: {}", error.message));
    }
    let questions = question::questions(link, kind, study);
    if questions.is_empty() { Err("This text has nothing to ask about in that way.".into()) } else { Ok(questions) }
}

/// Has the language's worker analyse a text.
async fn study(link: &Link) -> Result<Study, String> {
    let Link { language, settings, text, files } = link.clone();
    let changes = Changes { text: Some(text), steps: Vec::new(), settings: Some(settings), files: Some(files) };
    let worker = Client::<Request, Answer>::spawn(language.name());
    match worker.call(&Request { changes, question: analysis::Question::Study }).await {
        Ok(Answer::Study(study)) => Ok(study),
        _ => Err(format!("{} could not be downloaded or stopped. Reload to try again.", language.title())),
    }
}

/// Whether the last answer was right, and if not, why.
fn verdict(faults: Option<&[String]>) -> Html {
    let notices = match faults {
        None => Vec::new(),
        Some([]) => vec![Notice::new(Tone::Marked, "Right.")],
        Some(faults) => faults.iter().map(|fault| Notice::new(Tone::Warning, fault)).collect(),
    };
    html! { <div role="status" data-testid="verdict">{for notices.iter().map(|notice| notice.view(None))}</div> }
}
