"""MkDocs hooks that make a page of each project file that the manual links to outside docs/.

The manual's links then work both on a code host and in the site.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")
OUTSIDE = "source/"


def on_files(files, config):
    waiting = [(f"docs/{page.src_uri}", page) for page in files.documentation_pages()]
    for path, page in waiting:
        for link in LINK.findall(page.content_string):
            target = _resolve(path, link)
            if _is_outside(target) and _uri(target) not in files.src_uris:
                made = File.generated(
                    config, _uri(target), content=_page(target), inclusion=InclusionLevel.NOT_IN_NAV
                )
                files.append(made)
                waiting.append((target, made))
        page.content_string = _relink(page.content_string, path, page.src_uri)
    return files


def _resolve(path, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _is_outside(target):
    return not target.startswith(("docs/", "..", "/")) and (ROOT / target).exists()


def _uri(target):
    if target.startswith("docs/"):
        return target.removeprefix("docs/")
    return OUTSIDE + target.removesuffix(".md") + ".md"


def _page(target):
    file = ROOT / target
    if file.is_dir():
        names = sorted(each.name for each in file.iterdir() if each.suffix in (".py", ".md"))
        return f"# {target}\n\n" + "".join(f"- [{name}]({file.name}/{name})\n" for name in names)
    text = file.read_text(encoding="utf-8")
    return text if file.suffix == ".md" else f"# {target}\n\n````{file.suffix[1:]}\n{text}````\n"


def _relink(text, path, uri):
    """A link to a missing file stays as it is, for MkDocs to report."""

    def moved(match):
        target = _resolve(path, match[0])
        if not (ROOT / target).exists():
            return match[0]
        return posixpath.relpath(_uri(target), posixpath.dirname(uri) or ".")

    return LINK.sub(moved, text)
