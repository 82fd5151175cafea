//! The course's page: its header, and the lesson, drill or exercise that the address names.

use crate::{
    exercise::{self, Exercise, Kind},
    lesson::{self, EXERCISE_KEY, Entry},
    markdown::{self, Drawers},
    progress,
    route::{self, INDEX, Route},
    snippet::Snippet,
};
use gloo::{events::EventListener, utils};
use opscope_core::{analysis::Tone, share::Link};
use opscope_web::{
    fetch,
    ui::{browser, menu::Menu, notice::Notice},
};
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

#[component]
pub fn Course() -> Html {
    let fragment = use_state_eq(browser::fragment);
    let moved = fragment.setter();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&utils::window(), "hashchange", move |_| moved.set(browser::fragment()));
        move || drop(listener)
    });
    let main = use_node_ref();
    use_effect_with((main.clone(), (*fragment).clone()), |(main, _)| {
        let _ = main.cast::<HtmlElement>().map(|main| main.focus());
    });
    let contents = use_markdown(INDEX).flatten().map(|index| lesson::contents(&index)).unwrap_or_default();
    let redraw = use_force_update();
    let entry = |entry: &Entry| {
        html! { <a class="quiet" href={route::lesson_href(&entry.name)}>{&entry.title}{tick(&entry.name)}</a> }
    };
    let content = match Route::from_fragment(fragment.as_deref()) {
        Route::Lesson(name) => html! { <Lesson {name} contents={contents.clone()} /> },
        Route::Drill(seed) => drill(&seed),
        Route::Exercise(link) => linked_exercise(link),
        Route::Damaged(error) => Notice::error(format!("Nothing was opened, because {error}.")).view(None),
    };
    html! {
        <>
            <header>
                <a class="brand" href="learn.html"><img src={fetch::url("icon.svg")} alt="" width="22" height="22" />{"opscope course"}</a>
                <nav class="actions">
                    <Menu title="Lessons" on_open={move |()| redraw.force_update()}>{for contents.iter().map(entry)}</Menu>
                    <a class="quiet" href="./">{"Playground"}</a>
                </nav>
            </header>
            <main key={fragment.as_deref().unwrap_or_default()} ref={main} class="course" tabindex="-1">
                <article>{content}</article>
            </main>
        </>
    }
}

/// A lesson's text: none while it is on its way, and none within if it did not come.
#[hook]
fn use_markdown(name: &str) -> Option<Option<Rc<str>>> {
    let text = use_state(|| None);
    let found = text.setter();
    use_effect_with(format!("lessons/{name}.md"), |path| {
        let path = path.clone();
        spawn_local(async move { found.set(Some(fetch::text(&path).await.map(Rc::from))) });
    });
    (*text).clone()
}

fn tick(lesson: &str) -> Html {
    html! { if progress::is_solved(lesson) { <span class="tick" role="img" aria-label="solved">{"✓"}</span> } }
}

#[derive(Properties, PartialEq)]
struct LessonProps {
    name: String,
    contents: Vec<Entry>,
}

#[component]
fn Lesson(LessonProps { name, contents }: &LessonProps) -> Html {
    let text = use_markdown(name);
    // A lesson is solved once all its exercises are.
    let exercises = use_mut_ref(Vec::<String>::new);
    let (all, lesson) = (exercises.clone(), name.clone());
    let on_solved = use_callback((), move |(), ()| {
        if all.borrow().iter().all(|exercise| progress::is_solved(exercise)) {
            progress::solve(&lesson);
        }
    });
    let Some(text) = text else { return Html::default() };
    let Some(text) = text else {
        return Notice::error(format!("The lesson `{name}` could not be downloaded.")).view(None);
    };
    exercises.borrow_mut().clear();
    let mut snippet = |link: Link| {
        if !link.settings.contains_key(EXERCISE_KEY) {
            return html! { <Snippet start={Rc::new(link)} /> };
        }
        exercises.borrow_mut().push(exercise::name(&link));
        html! { <Exercise link={Rc::new(link)} on_solved={&on_solved} /> }
    };
    let body = markdown::view(&text, &mut Drawers { snippet: &mut snippet, after_link: &tick });
    let position = contents.iter().position(|entry| entry.name == *name);
    let neighbour = |step: isize, label: &str| {
        let entry = contents.get(position?.checked_add_signed(step)?)?;
        Some(html! { <a href={route::lesson_href(&entry.name)}><small>{label}</small>{&entry.title}</a> })
    };
    html! { <>{body}<div class="neighbours">{for neighbour(-1, "Back")}{for neighbour(1, "Next")}</div></> }
}

fn drill(seed: &str) -> Html {
    let another = format!("#drill={}", (js_sys::Math::random() * 1e6) as u32);
    html! {
        <>
            <h1>{"Drill "}{seed}</h1>
            <p>{"Everyone who opens this address gets the same questions. "}<a href={another}>{"Make another drill."}</a></p>
            <Exercise link={Rc::new(exercise::drill(seed))} />
        </>
    }
}

/// The exercise that a link names, or else the kinds that a teacher can make of its text.
fn linked_exercise(link: Rc<Link>) -> Html {
    if link.settings.contains_key(EXERCISE_KEY) {
        return html! { <><h1>{"Exercise"}</h1><Exercise {link} /></> };
    }
    let offer = |kind: Kind| {
        let mut link = (*link).clone();
        link.settings.insert(EXERCISE_KEY.into(), kind.name().into());
        Some(html! { <li><a href={format!("#{}", link.to_fragment().ok()?)}>{kind.title()}</a></li> })
    };
    let hint =
        "Pick a kind, try it, and send its address to your class. A curious student can read the answers out of it.";
    html! {
        <>
            <h1>{"Make an exercise"}</h1>
            {Notice::new(Tone::Plain, hint).view(None)}
            <ul>{for Kind::offered_for(link.language).iter().copied().filter_map(offer)}</ul>
            <div class="code"><pre tabindex="0">{&link.text}</pre></div>
        </>
    }
}
