//! The worker for PTX.

fn main() {
    opscope_web::analysis::serve(opscope_core::ptx::LANGUAGE);
}
