//! LLVM's TableGen.
