//! The worker for TGSI.

fn main() {
    opscope_web::analysis::serve(opscope_core::tgsi::LANGUAGE);
}
