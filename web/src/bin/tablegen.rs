//! The worker for TableGen.

fn main() {
    opscope_web::analysis::serve(opscope_core::tablegen::LANGUAGE);
}
