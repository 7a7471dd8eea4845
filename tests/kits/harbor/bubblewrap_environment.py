"""Lets Harbor run with no Docker: `harbor run -e bubblewrap_environment:Bubblewrap`.

A container is a folder, over which bubblewrap shows this machine's /usr. Of a Dockerfile it follows the lines that
`petri bench export` writes, and refuses any other. It shares no code with Petri's reader.
"""

import asyncio
import json
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

NODE = Path(shutil.which("node")).resolve().parents[1]


class Bubblewrap(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(disable_internet=True)

    def _validate_definition(self) -> None:
        (self.environment_dir / "Dockerfile").stat()

    def _at(self, path: str) -> Path:
        return self._root / os.path.join(self._workdir, path).lstrip("/")

    async def start(self, force_build: bool) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="container-"))
        self._workdir = "/"
        self._variables = {"PATH": "/node/bin:/usr/local/bin:/usr/bin:/bin", "HOME": "/root"}
        for folder in ("/tmp", "/root", "/logs/agent", "/logs/verifier", "/logs/artifacts"):
            self._at(folder).mkdir(parents=True)
        for line in (self.environment_dir / "Dockerfile").read_text().splitlines():
            name, _, rest = line.partition(" ")
            if name == "WORKDIR":
                self._workdir = rest
                self._at(rest).mkdir(parents=True, exist_ok=True)
            elif name == "ENV":
                self._variables.update(word.split("=", 1) for word in shlex.split(rest))
            elif name == "COPY":
                source, target = rest.split()
                await self.upload_dir(self.environment_dir / source, target)
            elif name == "RUN":
                done = await self.exec(shlex.join(json.loads(rest)))
                if done.return_code != 0:
                    raise RuntimeError(f"{line} failed: {done.stderr}")
            elif name not in ("FROM", "#", ""):
                raise NotImplementedError(line)

    async def stop(self, delete: bool) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        self._at(target_path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source_path, self._at(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        shutil.copytree(source_dir, self._at(target_dir), symlinks=True, dirs_exist_ok=True)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        shutil.copy(self._at(source_path), target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        shutil.copytree(self._at(source_dir), target_dir, symlinks=True, dirs_exist_ok=True)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        system = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives")
        process = await asyncio.create_subprocess_exec(
            shutil.which("bwrap"),
            *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--bind", self._root, "/"),
            *(word for path in system for word in ("--ro-bind-try", path, path)),
            *("--ro-bind", NODE, "/node", "--proc", "/proc", "--dev", "/dev"),
            *("--chdir", cwd or self._workdir, "bash", "-c", command),
            env={**self._variables, **(self._merge_env(env) or {})},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            stdout, stderr = await process.communicate()
        finally:
            # Harbor cancels this call when an agent's time is up.
            if process.returncode is None:
                process.kill()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
