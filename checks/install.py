"""`cargo install`, from git and from the packaged crate, gives a binary that runs `demo` anywhere."""

import subprocess
import tarfile
from pathlib import Path

from common import ROOT, Argument, require, scratch


def install_and_run_demo(folder: Path, *source: Argument) -> None:
    # The checkout's build folder spares compiling the dependencies again.
    options = ("--locked", "--debug", "--target-dir", ROOT / "target", "--root", folder)
    subprocess.run(["cargo", "install", "--quiet", *map(str, (*options, *source))], check=True)
    subprocess.run([folder / "bin" / "stargazer", "demo"], cwd=folder, check=True)
    require((folder / "stargazer-demo/site/index.html").exists(), f"no demo site from {source}")


def main() -> None:
    with scratch() as folder:
        install_and_run_demo(folder / "git", "--git", ROOT.as_uri(), "stargazer-msr")
        package = ["cargo", "package", "--quiet", "--no-verify", "--allow-dirty"]
        subprocess.run([*package, "--target-dir", str(folder)], cwd=ROOT, check=True)
        (crate,) = (folder / "package").glob("*.crate")
        with tarfile.open(crate) as archive:
            archive.extractall(folder, filter="data")
        # The archive's dates are old, and would let cargo take an earlier build for this one.
        for path in (folder / crate.stem).rglob("*"):
            path.touch()
        install_and_run_demo(folder / "crate", "--path", folder / crate.stem)
    print("Both installed binaries ran the demo")


if __name__ == "__main__":
    main()
