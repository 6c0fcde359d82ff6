"""Opens an HTML report in headless chromium."""

import html
import json
import os
import re

MARKUP = "</pre><script>document.title = 'hacked'</script><img src=x onerror=alert(1)>"
DRIVER = """<script>
const visible = () => [...document.querySelectorAll("article")].filter((item) => item.offsetHeight > 0).length;
const choose = ([id, value]) => {
  Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("change"));
  return visible();
};
const counts = [visible(), ...CHOICES.map(choose)];
const marked = [...document.querySelectorAll(".here")].map((line) => line.textContent);
const [title, images, text] = [document.title, document.images.length, document.body.textContent];
document.body.dataset.seen = JSON.stringify({ counts, marked, title, images, text });
</script>"""
FLAGS = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --dump-dom"


def look(project, name, choices):
    """What the page shows. `counts` has how many articles are visible at first, and after each (menu, value)."""
    page = (project.root / name).read_text()
    assert not re.search(r"<[^>]*\b(src|href)=", page), "the page refers to something outside itself"
    project.write({"driven.html": page.replace("</body>", DRIVER.replace("CHOICES", json.dumps(choices)) + "</body>")})
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    address = (project.root / "driven.html").as_uri()
    dom = project.run("chromium", *FLAGS.split(), *sandbox, f"--user-data-dir={project.cache}", address)
    return json.loads(html.unescape(re.search('data-seen="(.*?)"', dom)[1]))
