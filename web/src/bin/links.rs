//! The worker that makes and opens links.

fn main() {
    opscope_web::links::serve();
}
