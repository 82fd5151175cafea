//! The course: lessons written in Markdown, and exercises that the languages' own workers judge.

mod course;
mod exercise;
mod lesson;
#[cfg(test)]
mod lesson_tests;
mod markdown;
mod progress;
mod route;
mod snippet;

fn main() {
    opscope_web::ui::browser::mount::<course::Course>();
}
