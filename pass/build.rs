//! Compiles the C++ side against the chosen LLVM's headers. Nothing links to LLVM: the host supplies it.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const BRIDGES: [&str; 2] = ["src/llvm/bridge.rs", "src/entry.rs"];

fn main() -> Result<(), Box<dyn Error>> {
    let features = env::var("CARGO_CFG_FEATURE")?;
    let chosen: Vec<u32> = features.split(',').filter_map(|name| name.strip_prefix("llvm")?.parse().ok()).collect();
    let &[version] = chosen.as_slice() else {
        return Err("choose exactly one of the features llvmN, or build with ./x".into());
    };
    let variable = format!("STACK_LLVM_CONFIG_{version}");
    let llvm_config = env::var(&variable).unwrap_or(format!("llvm-config-{version}"));
    let ask = |question: &str| {
        let output =
            Command::new(&llvm_config).arg(question).output().map_err(|error| format!("{llvm_config}: {error}"))?;
        Ok::<_, Box<dyn Error>>(String::from_utf8(output.stdout)?.trim().to_owned())
    };

    let mut build = cxx_build::bridges(BRIDGES);
    let sources = [
        "bitcode",
        "contracts",
        "exact",
        "facts",
        "initialisers",
        "isolate",
        "output",
        "plugin",
        "promises",
        "shapes",
        "signatures",
        "verdict",
    ];
    build.files(sources.map(|name| format!("cpp/{name}.cpp"))).std("c++17");
    build.flag("-isystem").flag(ask("--includedir")?).flag("-fno-rtti").flag("-Wno-maybe-uninitialized");
    build.define("LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING", "1").define("NDEBUG", None).opt_level(2);
    build.define("STACK_VERSION", format!("\"{}\"", env::var("CARGO_PKG_VERSION")?).as_str());
    build.try_compile("stack-bridge")?;

    // In another version of LLVM some symbols are missing. The plugin must still load there, to say so.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let weaken =
        ["_ZN4llvm*", "_ZNK4llvm*", "_ZT?N4llvm*", "LLVM*"].map(|pattern| format!("--weaken-symbol={pattern}"));
    if !Command::new("objcopy").arg("--wildcard").args(weaken).arg(out.join("libstack-bridge.a")).status()?.success() {
        return Err("objcopy failed".into());
    }
    println!("cargo::rustc-link-arg=-Wl,-z,lazy");
    // llvm-plugin asks for -lLLVM, which would load a second LLVM into such a host. It finds this empty one first.
    fs::write(out.join("libLLVM.so"), "/* An empty linker script. */\n")?;

    fs::write(out.join("sys.rs"), format!("pub use llvm{version}::*;\n"))?;
    println!("cargo::rustc-env=STACK_LLVM_VERSION={version}");
    println!("cargo::rerun-if-env-changed={variable}");
    println!("cargo::rerun-if-changed=cpp");
    for bridge in BRIDGES {
        println!("cargo::rerun-if-changed={bridge}");
    }
    Ok(())
}
