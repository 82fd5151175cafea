//! "Make this shader draw this picture."

use super::{Props, judge, question, study, verdict};
use crate::snippet::Snippet;
use opscope_core::{
    analysis::{Image, Settings},
    share::Link,
};
use opscope_web::{
    run::{Answer, Request},
    ui::{blocks::ImageView, notice::Notice, workbench::Live},
    worker::Client,
};
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

#[component]
pub fn PictureExercise(Props { link, on_solved }: &Props) -> Html {
    let task = use_state(|| None);
    let found = task.setter();
    use_effect_with(link.clone(), |link| {
        let link = link.clone();
        spawn_local(async move { found.set(Some(set_task(&link).await)) });
    });
    let (live, faults) = (use_mut_ref(|| None::<Live>), use_state(|| None));
    let (goal, start) = match &*task {
        Some(Ok(task)) => task.clone(),
        Some(Err(why)) => return Notice::error(why).view(None),
        None => return Html::default(),
    };
    let current = live.clone();
    let on_change = move |live| drop(current.replace(Some(live)));
    let (wanted, judged, on_solved) = (goal.clone(), faults.setter(), on_solved.clone());
    let check = move |_| {
        let Some(answer) = live.borrow().as_ref().map(Live::to_link) else { return };
        let (wanted, judged, on_solved) = (wanted.clone(), judged.clone(), on_solved.clone());
        spawn_local(async move {
            let faults = render(&answer).await.map_or_else(|why| vec![why], |drawn| judge::picture(&wanted, &drawn));
            if faults.is_empty() {
                on_solved.emit(());
            }
            judged.set(Some(faults));
        });
    };
    html! {
        <div class="blocks">
            <div class="goal">
                <ImageView image={(*goal).clone()} />
                <div>
                    <p>{"Complete the shader below until it draws this picture."}</p>
                    <button class="primary" onclick={check}>{"Check"}</button>
                    {verdict(faults.as_deref())}
                </div>
            </div>
            <Snippet {start} {on_change} />
        </div>
    }
}

/// The picture to draw, and the text to start from.
async fn set_task(link: &Link) -> Result<(Rc<Image>, Rc<Link>), String> {
    let goal = Image { label: "The picture to draw".into(), key: None, picked: None, ..render(link).await? };
    let text = question::unfinished_text(link, &study(link).await?);
    let mut settings: Settings = link.settings.clone();
    settings.retain(|key, _| !question::KEYS.contains(&key.as_str()));
    settings.insert("view".into(), "run".into());
    Ok((Rc::new(goal), Rc::new(Link { text, settings, ..link.clone() })))
}

async fn render(link: &Link) -> Result<Image, String> {
    let worker = Client::<Request, Answer>::spawn("run");
    match worker.call(&Request::Render(link.text.clone(), link.settings.clone())).await {
        Ok(Answer::Rendered(picture)) => picture,
        _ => Err("The CPU engine could not be downloaded or stopped. Reload to try again.".into()),
    }
}
