"""The HTML report in a real browser: the filters work, and source text stays text."""
# REQUIRES: chromium
# RUN: %python %s %t

import html
import json
import os
import re

from project import LATENT, NULL, WRAP, Project

ATTACK = "</pre><script>document.title = 'hacked'</script><img src=x onerror=alert(1)>"
DRIVER = """<script>
const visible = () => [...document.querySelectorAll("article")].filter((item) => item.offsetHeight > 0).length;
const choose = (id, value) => {
  Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("change"));
  return visible();
};
const counts = [visible(), choose("verdict", "removed"), choose("kind", "null-deref"), choose("verdict", "latent")];
const marked = [...document.querySelectorAll(".here")].map((line) => line.textContent);
document.body.dataset.seen = JSON.stringify({ counts, marked, title: document.title, images: document.images.length });
</script>"""

project = Project("project", {"<b>.c": NULL.replace("(!p)", f"(!p) // {ATTACK}") + WRAP + LATENT}).compile_all()
project.scan("-o", "report.html")
page = (project.root / "report.html").read_text()
assert not re.search(r"<[^>]*\b(src|href)=", page), "the page refers to something outside itself"
project.write({"driven.html": page.replace("</body>", DRIVER + "</body>")})
flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --dump-dom"
sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
dom = project.run(
    "chromium", *flags.split(), *sandbox, f"--user-data-dir={project.cache}", (project.root / "driven.html").as_uri()
)
seen = json.loads(html.unescape(re.search('data-seen="(.*?)"', dom)[1]))
assert seen["counts"] == [3, 2, 1, 0], seen
assert seen["marked"][:2] == [f"    if (!p) // {ATTACK}", "    int v = *p;"]
assert seen["title"] == "Stack: project" and seen["images"] == 0
