//! NVIDIA's PTX.
