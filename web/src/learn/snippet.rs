//! A live editor inside a lesson.

use opscope_core::share::Link;
use opscope_web::ui::{
    browser,
    workbench::{Live, Workbench, WorkbenchEvent},
};
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub start: Rc<Link>,
    /// Hears of the first text and of each change.
    #[prop_or_default]
    pub on_change: Callback<Live>,
}

#[component]
pub fn Snippet(Props { start, on_change }: &Props) -> Html {
    let work = use_state(|| start.clone());
    let live = use_mut_ref(|| None);
    let (current, open, on_change) = (live.clone(), work.setter(), on_change.clone());
    let on_event = Callback::from(move |event| match event {
        WorkbenchEvent::Loaded(live) | WorkbenchEvent::Changed(live) => {
            current.replace(Some(live.clone()));
            on_change.emit(live);
        }
        WorkbenchEvent::Open(link) => open.set(Rc::new(link)),
    });
    let (open, start) = (work.setter(), start.clone());
    let reset = move |_| open.set(Rc::new((*start).clone()));
    let leave = move |_| live.borrow().iter().for_each(|live: &Live| browser::open_in_playground(live.to_link()));
    html! {
        <div class="snippet compact">
            <Workbench work={(*work).clone()} {on_event} />
            <div class="form">
                <button class="link" onclick={reset}>{"Start again"}</button>
                <button class="link" onclick={leave}>{"Open in the playground"}</button>
            </div>
        </div>
    }
}
