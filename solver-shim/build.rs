//! Compiles the Boolector sources that ship inside `boolector-sys`, with CaDiCaL as their SAT solver.
//! That crate's own vendored build downloads at build time, and distributions' Boolector is too old.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let metadata = cargo_metadata::MetadataCommand::new()
        .other_options(["--filter-platform".to_owned(), env::var("TARGET")?])
        .exec()?;
    let home = |name: &str| {
        let package = metadata.packages.iter().find(|package| package.name == name);
        package.map(|package| package.manifest_path.with_file_name("")).ok_or(format!("{name} is not a dependency"))
    };
    let sources = home("boolector-sys")?.join("boolector/src");

    let mut config = String::from("#define BTOR_VERSION \"3.2.2\"\n");
    for name in ["CC", "CXX", "CFLAGS", "CXXFLAGS", "OS", "COMPILED", "RELEASED", "GIT_ID"] {
        config += &format!("#define BTOR_{name} \"\"\n");
    }
    fs::write(out.join("btorconfig.h"), config)?;
    // The BTOR2 parser needs another library, and no file is ever parsed.
    fs::write(out.join("no_btor2.c"), "const void *btor_parsebtor2_parser_api(void) { return 0; }\n")?;

    let listing = fs::read_to_string(sources.join("CMakeLists.txt"))?;
    let files = listing
        .split_whitespace()
        .skip_while(|word| *word != "set(libboolector_src_files")
        .take_while(|word| *word != ")")
        .filter(|word| word.ends_with(".c") && *word != "parser/btorbtor2.c");
    cc::Build::new()
        .files(files.map(|file| sources.join(file)))
        .file(out.join("no_btor2.c"))
        .include(&sources)
        .include(&out)
        .include(home("cadical")?.join("cadical/src"))
        .define("NDEBUG", None)
        .define("NBTORLOG", None)
        .define("BTOR_USE_CADICAL", None)
        .std("gnu99")
        .flag("-w")
        .opt_level(2)
        .try_compile("boolector")?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
