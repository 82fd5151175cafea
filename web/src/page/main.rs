//! The playground page. It draws what the workers answer and knows no language's rules.

mod app;
mod drafts;
mod embed;
mod examples;
mod header;
mod keeper;
mod sharing;

use opscope_web::ui::browser;

fn main() {
    if embed::is_wanted() { browser::mount::<embed::Embed>() } else { browser::mount::<app::App>() }
}
