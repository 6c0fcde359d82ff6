//! What LLVM calls: the plugin's entry point, and the registration of its passes.

use std::io::Write;
use std::pin::Pin;
use std::sync::Once;

use crate::driver::run_pass;
use crate::export;
use crate::llvm::bridge;

#[cxx::bridge(namespace = "stack")]
mod ffi {
    #[namespace = "llvm"]
    unsafe extern "C++" {
        include!("stack/cpp/bridge.h");

        type Module = crate::llvm::bridge::Module;
        type PassBuilder = crate::llvm::bridge::PassBuilder;
    }

    extern "Rust" {
        fn register_passes(builder: Pin<&mut PassBuilder>);
        /// Returns whether the module was changed.
        fn run_pass(module: Pin<&mut Module>, name: &str, level: &str) -> bool;
        fn warn_of_version(built_for: u32, host: u32);
    }
}

unsafe extern "C" {
    fn stack_plugin_info();
}

/// The size of the result depends on the host's version, which only C++ can express, and a Rust
/// library exports only Rust's symbols.
// SAFETY: a tail call leaves the registers and stack as the host set them up for the C++ function.
#[unsafe(naked)]
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() {
    #[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
    std::arch::naked_asm!("jmp {}", sym stack_plugin_info);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "x86")))]
    std::arch::naked_asm!("b {}", sym stack_plugin_info);
}

fn warn_of_version(built_for: u32, host: u32) {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| {
        let host = if host == 0 { "an older one".to_owned() } else { format!("LLVM {host}") };
        // A closed standard error must not fail the compile.
        let _ = writeln!(
            std::io::stderr(),
            "warning: libstack.so was built for LLVM {built_for}, but is loaded into {host}; nothing is checked"
        );
    });
}

#[cfg(not(any(feature = "llvm16", feature = "llvm17", feature = "llvm18")))]
fn register_passes(builder: Pin<&mut bridge::PassBuilder>) {
    bridge::register_natively(builder, export::will_isolate());
}

#[cfg(any(feature = "llvm16", feature = "llvm17", feature = "llvm18"))]
fn register_passes(builder: Pin<&mut bridge::PassBuilder>) {
    use llvm_plugin::{
        LlvmModulePass, ModuleAnalysisManager, OptimizationLevel, PassBuilder, PipelineParsing, PreservedAnalyses,
    };

    struct Pass {
        name: String,
        level: &'static str,
    }

    impl LlvmModulePass for Pass {
        fn run_pass(
            &self,
            module: &mut llvm_plugin::inkwell::module::Module,
            _: &ModuleAnalysisManager,
        ) -> PreservedAnalyses {
            // SAFETY: a module's handle is its address; a module pass has it to itself, and never moves it.
            let module = unsafe { Pin::new_unchecked(&mut *module.as_mut_ptr().cast::<bridge::Module>()) };
            if run_pass(module, &self.name, self.level) { PreservedAnalyses::None } else { PreservedAnalyses::All }
        }
    }

    // SAFETY: this is the host's builder, which outlives the wrapper and is not moved.
    let mut builder = unsafe { PassBuilder::from_raw(std::ptr::from_mut(builder.get_unchecked_mut()).cast()) };
    builder.add_pipeline_start_ep_callback(|passes, level| {
        let level = match level {
            OptimizationLevel::O0 => "O0",
            OptimizationLevel::O1 => "O1",
            OptimizationLevel::O2 => "O2",
            OptimizationLevel::O3 => "O3",
            OptimizationLevel::Os => "Os",
            OptimizationLevel::Oz => "Oz",
        };
        passes.add_pass(Pass { name: "stack".into(), level });
    });
    if export::will_isolate() {
        builder.add_optimizer_last_ep_callback(|passes, _| {
            passes.add_pass(Pass { name: "stack-keep-tables".into(), level: "" });
        });
    }
    builder.add_module_pipeline_parsing_callback(|name, passes| {
        if !matches!(name, "stack" | "stack-annotate") {
            return PipelineParsing::NotParsed;
        }
        passes.add_pass(Pass { name: name.into(), level: "O2" });
        PipelineParsing::Parsed
    });
}
