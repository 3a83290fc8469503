"""A copy of the project to edit, which borrows the environment that runs the tests."""

import os
import shutil

from support import BIN, ROOT, output_of, run


class Checkout:
    def __init__(self, path):
        self.path = path
        for folder in ("schema", "templates", "scripts", "examples", "generated"):
            shutil.copytree(ROOT / folder, path / folder, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("Makefile", "pyproject.toml", "requirements-dev.txt", "constraints.txt"):
            shutil.copy2(ROOT / name, path)
        (path / ".venv").mkdir()
        for name in ("bin", "lib", "pyvenv.cfg"):
            (path / ".venv" / name).symlink_to(BIN.parent / name)
        for stamp in (".ready", ".tools"):
            (path / ".venv" / stamp).touch()
        (path / "generated" / ".generated-files").touch()
        # The environment may have been installed from another working tree than the one under test.
        python_path = [path / "generated" / "python", ROOT / "src", ROOT / "scripts"]
        self.env = {"PYTHONPATH": os.pathsep.join(map(str, python_path)), "VENV": ".venv"}
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        for arguments in (["init"], ["add", "schema"], [*identity, "commit", "--no-verify", "-m", "Start"]):
            output_of("git", *arguments, cwd=path)

    def run(self, *command):
        return run(*command, cwd=self.path, env=self.env)

    def make(self, *arguments):
        return self.run("make", *arguments)

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert self.read(name).count(old) == 1
        (self.path / name).write_text(self.read(name).replace(old, new), encoding="utf-8")
