//! The compact page for an `<iframe>`. It neither reads nor writes the visitor's saved text.

use crate::{examples, sharing};
use opscope_web::links;
use opscope_web::ui::{
    browser,
    workbench::{Workbench, WorkbenchEvent},
};
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

/// Whether the address asks for it, or the page is inside another.
pub fn is_wanted() -> bool {
    let window = gloo::utils::window();
    window.location().search().is_ok_and(|search| search.contains("embed")) || window.parent() != Ok(Some(window))
}

#[component]
pub fn Embed() -> Html {
    let work = use_state(|| None);
    let open = work.setter();
    use_effect_with((), |()| {
        spawn_local(async move {
            let link = match browser::fragment() {
                Some(fragment) => links::open(fragment).await,
                None => Ok(examples::first(Default::default()).await),
            };
            open.set(Some(link.map(Rc::new)));
        });
    });
    let live = use_mut_ref(|| None);
    let (current, open) = (live.clone(), work.setter());
    let on_event = Callback::from(move |event| match event {
        WorkbenchEvent::Loaded(live) | WorkbenchEvent::Changed(live) => *current.borrow_mut() = Some(live),
        WorkbenchEvent::Open(link) => open.set(Some(Ok(Rc::new(link)))),
    });
    let work = match &*work {
        Some(Ok(work)) => work.clone(),
        Some(Err(error)) => return sharing::unopened(error).view(None),
        None => return Html::default(),
    };
    let onclick = move |_| live.borrow().iter().for_each(|live| browser::open_in_playground(live.to_link()));
    html! {
        <main class="compact">
            <h1 class="spoken">{"opscope"}</h1>
            <Workbench {work} {on_event} />
            <button class="link" {onclick}>{"Open in opscope"}</button>
        </main>
    }
}
