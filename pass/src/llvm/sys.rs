//! The bindings for the chosen version of LLVM's C API.

include!(concat!(env!("OUT_DIR"), "/sys.rs"));
