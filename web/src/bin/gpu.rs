//! The worker that runs kernels on WebGPU. The `run` worker starts it.

use opscope_gpu::{Arithmetic, Error, Gpu};
use opscope_web::run::gpu::{Delivery, Order, failure};

fn main() {
    let mut gpu = Gpu::new();
    opscope_web::worker::serve(async move |Order { kernel, launch, is_picture }| -> Delivery {
        let arithmetic = if is_picture { Arithmetic::Device } else { Arithmetic::Exact };
        let delivery = async {
            let name = gpu.adapter_name().await?;
            Ok((gpu.run(&kernel, &launch, arithmetic).await?, name))
        };
        delivery.await.map_err(|error| match error {
            Error::Refused(diagnostic) => diagnostic,
            other => failure(other.to_string()),
        })
    });
}
