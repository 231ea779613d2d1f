"""Pages as headless Chromium lays them out."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

WIDTHS = (1280, 360)
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
# A report allows no script, so it is looked at from a page that holds it in frames.
LOOK = """<pre></pre><script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page, contentWindow: frame}) => ({
    text: page.body.textContent,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: frame.performance.getEntriesByType("resource").length,
    elements: [...page.querySelectorAll("*")].map(element => ({
      tag: element.localName,
      attributes: element.getAttributeNames(),
      classes: [...element.classList],
      section: element.closest("section")?.id ?? null,
      width: element.getBoundingClientRect().width,
      background: frame.getComputedStyle(element).backgroundColor,
    })),
  })));
</script>"""


def look_at(page, folder):
    """What the browser makes of the page, at a wide and at a narrow width."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("POTKA_TEST_DATA") else pytest.skip)("no chromium on PATH")
    frames = (f'<iframe width={width} srcdoc="{html.escape(page)}"></iframe>' for width in WIDTHS)
    holder = folder / "holder.html"
    holder.write_text(f"<meta charset=utf-8>{LOOK}{''.join(frames)}", encoding="utf-8")
    command = [chromium, *FLAGS, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    done = subprocess.run([*command, holder.as_uri()], capture_output=True, text=True, check=True)
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", done.stdout, re.DOTALL)[1]))


def having(seen, name, section=None):
    return [
        element
        for element in seen["elements"]
        if name in (element["tag"], *element["classes"]) and section in (None, element["section"])
    ]
