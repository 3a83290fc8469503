from pathlib import Path

from toolresult_codegen._datasets.key_rules import KEY_RULES

PAGE = Path(__file__).parents[3] / "docs" / "keys.md"


def test_manual_has_the_table_of_rules():
    rows = [line for line in PAGE.read_text(encoding="utf-8").splitlines() if line.startswith("| `")]
    assert rows == [f"| `{rule.id}` | {rule.severity} | {rule.summary} |" for rule in KEY_RULES]
