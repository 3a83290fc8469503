"""Migrate the files of real projects from one release of their schema to the next."""

import re
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from support import DATA, ROOT
from toolresult.validation import validate_files
from toolresult_codegen._cli import migrate

DATASETS = ROOT.parent / "shared" / "datasets"
NMDC = DATASETS / "nmdc"

pytestmark = pytest.mark.skipif(not DATASETS.is_dir(), reason="the schemas are not in ../shared/datasets")


def valid_files(folder, schema):
    findings = validate_files([folder], schema=schema, class_name="Database")
    faulty = {Path(finding.file).name for finding in findings if finding.severity == "error"}
    return {file.name for file in folder.iterdir()} - faulty


def comments_in(file):
    return re.findall(r"(?m)(?:^|\s)(#.*)", file.read_text(encoding="utf-8"))


def test_nmdc_examples_are_migrated_by_a_short_script(tmp_path):
    old, new, examples = NMDC / "11.9.1" / "nmdc.yaml", NMDC / "11.10.0" / "nmdc.yaml", NMDC / "examples"
    script = DATA / "migration" / "nmdc.py"
    assert len(script.read_text(encoding="utf-8").splitlines()) <= 60
    arguments = [old, new, examples, "-d", tmp_path, "--script", script]
    done = CliRunner().invoke(migrate, list(map(str, arguments)), catch_exceptions=False)
    # Three of the files have a key twice, so they were not valid before either.
    assert "57 files: 18 migrated, 36 needed no change, 3 left for errors" in done.stderr, done.output
    names = valid_files(examples, old)
    assert (len(names), valid_files(tmp_path, new)) == (54, names)
    for name in names:
        assert comments_in(tmp_path / name) == comments_in(examples / name), name
    migrated = yaml.safe_load((tmp_path / "Database-ProcessedSample-sampled_portion.yaml").read_text(encoding="utf-8"))
    assert migrated["material_processing_set"][2]["temperature"]["has_unit"] == "Cel"
