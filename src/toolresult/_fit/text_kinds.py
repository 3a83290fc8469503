"""Tell a log from code, a diff or prose, in which a line that speaks of an error reports none."""

import re

_SAMPLES = 20
_SAMPLE_LENGTH = 2000
_LONGEST_LINE = 200
_LEAST_SHARE_OF_CODE = 0.25
_LEAST_SHARE_OF_DIFF = 0.75
_LEAST_SHARE_OF_PROSE = 0.5

# Test runners and compilers quote much code. These lines of theirs show that it is a log all the same.
_REPORT = re.compile(
    r"^(?:Traceback \(most recent call last\):|E {3}\S|(?:--- )?(?:FAIL|FAILED|ERROR|FATAL):? (?!=)|error(?:\[\w+\])?: "
    r"|[\w./\\-]{1,200}+[:(]\d[\d:,)]{0,20}+ (?:- )?(?:fatal )?error\b)",
    re.MULTILINE,
)
_TIME = re.compile(r"(?![-+\s]).{0,30}\d\d:\d\d:\d\d")
_HUNK = re.compile(r"^@@ -\d", re.MULTILINE)
_LINE_NUMBER = re.compile(r"\A(?:\s*\d+[\t:|\u2192]|[\w./-]+:\d+:)")  # As `cat -n` and `grep -n` write it.
_CODE = re.compile(
    r"""
    ^\s*(?: (?:def|class|import|from|return|raise|throw|if|elif|else|for|while|try|except|catch|with|assert|end|fi
              |function|func|fn|const|let|var|pub|public|private|static|export|package)\b
          | [\w.\[\]]+\ [-+:|]?=\ | [\w.]+\(.*[(),]$ | [)\]}]+[,;]?$ | //|/\*|\#\ ?[a-zA-Z] | </?[a-z] )
    | ^\s+(?:-\ )?"?[\w-]+"?:(?:\ |$)
    | (?:[{;]|\):)$
    | \bfunction\(
    """,
    re.VERBOSE,
)
_PROSE = re.compile(r"(?<!\S)(?:[^\s\d]++ {1,2}){8}|^(?:```|\| .* \|$)")  # Many words, or Markdown.


def is_log(text: str) -> bool:
    """Any program's output may be one, so a text is a log unless it looks like something else."""
    lines = _sample_of_lines(text)
    in_diff = code = prose = 0
    for line in lines:
        if _TIME.match(line):
            continue
        in_diff += line.startswith(("+", "-", " ", "@@", "diff ", "index ", "rename ", "similarity "))
        code += bool(_CODE.search(_LINE_NUMBER.sub("", line)))
        prose += bool(_PROSE.search(line))
    is_diff = in_diff >= _LEAST_SHARE_OF_DIFF * len(lines) and _HUNK.search(text) is not None
    is_code = code >= _LEAST_SHARE_OF_CODE * len(lines)
    is_prose = code + prose >= _LEAST_SHARE_OF_PROSE * len(lines)
    if is_diff or is_code or is_prose:
        return _REPORT.search(text) is not None
    return True


def _sample_of_lines(text: str) -> list[str]:
    lines = []
    for start in range(0, len(text), max(_SAMPLE_LENGTH, len(text) // _SAMPLES)):
        for line in text[start : start + _SAMPLE_LENGTH].splitlines():
            if line.strip():
                lines.append(line[:_LONGEST_LINE].rstrip())
    return lines
