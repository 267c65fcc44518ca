"""The Python of the manual runs as it is printed, after the commands that stand above it."""

import re
import shlex
import shutil

import pytest
from conftest import REPOSITORY

PAGES = [
    page
    for page in [
        *REPOSITORY.glob("docs/*.md"),
        *REPOSITORY.glob("crates/*/README.md"),
        REPOSITORY / "README.md",
    ]
    # The tests of the command run that page's example, between the commands that it needs.
    if "```python" in page.read_text() and page.name != "commands.md"
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_a_page_can_be_followed(page, tmp_path, command, monkeypatch):
    for folder in ["docs/data", "crates/xigua-io/data"]:
        shutil.copytree(REPOSITORY / folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(), {}
    for folder in re.findall(r'xigua\.load\("(\w+)/', text):
        command(
            *shlex.split(
                re.search(rf"^xigua (experiment .* --out {folder})$", text, re.MULTILINE)[1]
            )
        )
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)  # noqa: S102
    assert "xigua" in names
