"""A private Ollama with SmolLM2, for the checks and benchmarks that need a real model."""

import os
import re
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import CACHE, ISSUE_FILES, Study, read_jsonl, require, scratch

HOME = CACHE / "ollama"
PROGRAM = HOME / "env" / "bin" / "ollama"
SMALL = "smollm2-135m"
MODELS = {
    SMALL: "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
}
WEIGHTS = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
# The issues that people wrote, with their logs at full length.
REAL_FILES = [path for path in ISSUE_FILES if path.stem != "on-device-cases"]


@dataclass
class Ollama:
    host: str
    context: int
    process: "subprocess.Popen[bytes]"

    def serve(self, study: Study, models: Sequence[str], settings: str = "") -> None:
        """Makes `models` of this server the study's only ones."""
        path = study.root / "study.toml"
        text = re.sub(r"(?ms)^\[+llm\b.*?(?=^\[(?!\[?llm\b)|\Z)", "", path.read_text("utf-8"))
        entries = "".join(
            f'[[llm.models]]\nname = "{name}"\ndeveloper = "Hugging Face"\n'
            f'endpoint = "http://{self.host}/v1"\ncontext_tokens = {self.context}\n'
            for name in models
        )
        path.write_text(f"{text}\n[llm]\ntimeout_seconds = 3600\n{settings}\n{entries}", "utf-8")

    def cpu_seconds(self) -> float:
        """Of the server and the runners of its loaded models."""
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = stat.read_text().rpartition(")")[2].split()
            except OSError:
                continue
            if int(fields[3]) == self.process.pid:
                ticks += int(fields[11]) + int(fields[12])
        return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def ollama(models: Sequence[str], context: int = 4096, threads: int = 1) -> Iterator[Ollama]:
    """Installs what is missing, and serves `models` on a free loopback port."""
    if not PROGRAM.exists():
        install = ["micromamba", "create", "-yq", "-p", str(HOME / "env"), "-c", "conda-forge"]
        subprocess.run([*install, "ollama=0.24.0=cpu*"], check=True)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = {
        **os.environ,
        "HOME": str(HOME),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(HOME / "models"),
        "OLLAMA_CONTEXT_LENGTH": str(context),
        "OLLAMA_KEEP_ALIVE": "2h",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
    }
    with (HOME / "serve.log").open("ab") as log:
        process = subprocess.Popen(
            [PROGRAM, "serve"], env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_for(host, process)
        for name in models:
            create(name, threads, env)
        yield Ollama(host, context, process)
    finally:
        process.terminate()
        process.wait()


def replies(study: Study, round_name: str, model: str) -> list[dict[str, Any]]:
    return read_jsonl(study.root / "rounds" / round_name / "models" / f"{model}.jsonl")


def wait_for(host: str, process: "subprocess.Popen[bytes]") -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        require(process.poll() is None, f"Ollama stopped; see {HOME / 'serve.log'}")
        try:
            direct.open(f"http://{host}/api/version", timeout=60).close()
            return
        except urllib.error.URLError:
            time.sleep(0.1)


def create(name: str, threads: int, env: dict[str, str]) -> None:
    """Imports the model at 8 bits once, and sets its threads."""

    def run(*arguments: str | Path) -> bool:
        done = subprocess.run([PROGRAM, *arguments], env=env, capture_output=True, check=False)
        return done.returncode == 0

    with scratch() as folder:
        modelfile = folder / "Modelfile"
        if not run("show", f"{name}:q8"):
            from huggingface_hub import snapshot_download  # noqa: PLC0415 - only for the first run

            snapshot_download(MODELS[name], allow_patterns=WEIGHTS, local_dir=folder / "weights")
            modelfile.write_text("FROM ./weights\n")
            imported = run("create", f"{name}:q8", "-f", modelfile, "-q", "q8_0")
            require(imported, f"Ollama cannot import {name}")
        modelfile.write_text(f"FROM {name}:q8\nPARAMETER num_thread {threads}\n")
        require(run("create", name, "-f", modelfile), f"Ollama cannot create {name}")
