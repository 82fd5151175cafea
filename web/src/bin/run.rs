//! The worker that runs and debugs shaders and kernels.

fn main() {
    opscope_web::run::serve();
}
