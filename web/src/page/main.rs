//! The playground page. It draws what the workers answer and knows no language's rules.

mod app;
mod blocks;
mod browser;
mod drafts;
mod editor;
mod examples;
mod header;
mod menu;
mod notice;
mod workbench;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<app::App>::with_root(root).render();
}
