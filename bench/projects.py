"""Downloads the pinned projects, and gives each a compilation database."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Crate:
    """C or C++ sources that a Rust crate carries. They need no configuring."""

    crate: str
    version: str
    folder: str
    patterns: str
    command: str

    def unpack(self, root: Path, scratch: Path) -> None:
        run(["cargo", "init", "--lib", "--vcs", "none", "--name", "download"], scratch)
        run(["cargo", "add", f"{self.crate}@={self.version}"], scratch)
        run(["cargo", "vendor"], scratch)
        shutil.copytree(scratch / "vendor" / self.crate / self.folder, root)
        sources = sorted(str(path.relative_to(root)) for glob in self.patterns.split() for path in root.glob(glob))
        entries = [
            {"directory": str(root), "file": source, "arguments": [*self.command.split(), "-O2", "-c", source]}
            for source in sources
        ]
        (root / DATABASE).write_text(json.dumps(entries))


@dataclass(frozen=True)
class DebianSource:
    """An upstream tarball in Debian's pool. It is built once with GCC, under Bear."""

    path: str
    sha256: str
    configure: str

    def unpack(self, root: Path, scratch: Path) -> None:
        mirrors = run(["apt-get", "indextargets", "--format", "$(REPO_URI)"], scratch).split()
        mirror = next((uri for uri in mirrors if uri.endswith("/debian/")), None)
        if mirror is None:
            raise SystemExit(f"{root.name} comes from a Debian mirror, and apt knows none; choose other projects")
        download = ["/usr/lib/apt/apt-helper", "download-file", f"{mirror}pool/main/{self.path}"]
        run([*download, str(scratch / "source"), f"SHA256:{self.sha256}"], scratch)
        root.mkdir()
        run(["tar", "--extract", "--strip-components=1", "--file", str(scratch / "source")], root)
        script, *flags = self.configure.split()
        top = (root / script).parent
        # Building is only for the database and the generated sources, so it need not optimise.
        run(["./configure", *flags, "CC=gcc", "CFLAGS=-O0"], top)
        run(["bear", "--output", str(scratch / DATABASE), "--", "make", f"-j{os.cpu_count()}"], top)
        entries = json.loads((scratch / DATABASE).read_text().replace('"-O0"', '"-O2"'))
        (root / DATABASE).write_text(json.dumps([entry for entry in entries if Path(entry["file"]).exists()]))


DATABASE = "compile_commands.json"
ZSTD_SOURCES = "common/*.c compress/*.c decompress/*.c dictBuilder/*.c"
PROJECTS: dict[str, Crate | DebianSource] = {
    "zlib": Crate("libz-sys", "1.1.33", "src/zlib", "*.c", "cc -DHAVE_UNISTD_H"),
    "lua": Crate("lua-src", "551.1.1", "lua-5.4.9", "*.c", "cc -DLUA_USE_LINUX"),
    "sqlite": Crate("libsqlite3-sys", "0.41.0", "sqlite3", "sqlite3.c", "cc"),
    "zstd": Crate("zstd-sys", "2.2.1", "zstd/lib", ZSTD_SOURCES, "cc"),
    "cadical": Crate("cadical", "0.1.16", "cadical/src", "*.cpp", "c++ -std=c++17 -DNBUILD -DNDEBUG"),
    "krb5": DebianSource(
        "k/krb5/krb5_1.20.1.orig.tar.gz",
        "704aed49b19eb5a7178b34b2873620ec299db08752d6a8574f95d41879ab8851",
        "src/configure",
    ),
    "postgres": DebianSource(
        "p/postgresql-15/postgresql-15_15.18.orig.tar.bz2",
        "11df0df97fe3ea4ba9a791faaf39cee1d2fe571e78885b5b55d8517d27c323b4",
        "configure --without-readline --without-zlib",
    ),
}


def run(command: list[str], directory: Path) -> str:
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def fetch(name: str, work: Path) -> Path:
    """The project's folder. The database is written last, so a download that was cut short starts again."""
    root = work / name
    if not (root / DATABASE).exists():
        print(f"fetching {name}", flush=True)
        shutil.rmtree(root, ignore_errors=True)
        work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            PROJECTS[name].unpack(root, Path(scratch))
    return root
