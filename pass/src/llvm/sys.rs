//! The bindings for the chosen version of LLVM's C API.

#[cfg(feature = "llvm16")]
pub use llvm_sys_16::*;
#[cfg(feature = "llvm17")]
pub use llvm_sys_17::*;
#[cfg(feature = "llvm18")]
pub use llvm_sys_18::*;
#[cfg(feature = "llvm19")]
pub use llvm_sys_19::*;
#[cfg(feature = "llvm20")]
pub use llvm_sys_20::*;
#[cfg(feature = "llvm21")]
pub use llvm_sys_21::*;
#[cfg(feature = "llvm22")]
pub use llvm_sys_22::*;
