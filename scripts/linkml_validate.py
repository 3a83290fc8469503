"""Run linkml-validate on files and folders, with toolresult's loader and plugin: linkml_validate.py SCHEMA PATH..."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main(schema: str, *paths: str) -> int:
    config = {
        "schema": schema,
        "plugins": {"toolresult.linkml.LintPlugin": {"infer_class": True}},
        "data_sources": [{"toolresult.linkml.RecordLoader": {"source": path}} for path in paths],
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "config.yaml")
        file.write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
        # Without a file as an argument, linkml-validate skips data_sources and reports no issues.
        return subprocess.call([Path(sys.executable).with_name("linkml-validate"), "--config", file, file])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        print("name what to check, as in: make validate FILES=result.json", file=sys.stderr)
        sys.exit(2)
    sys.exit(main(*sys.argv[1:]))
