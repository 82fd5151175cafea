//! The worker for vector function ABI names.

fn main() {
    opscope_web::analysis::serve(opscope_core::vfabi::LANGUAGE);
}
