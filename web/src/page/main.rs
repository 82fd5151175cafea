//! The playground page. It draws what the workers answer and knows no language's rules.

mod app;
mod drafts;
mod examples;
mod header;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<app::App>::with_root(root).render();
}
