"""Opens an HTML report in headless chromium."""

import html
import json
import os
import re

MARKUP = "</pre><script>document.title = 'hacked'</script><img src=x onerror=alert(1)>"
DRIVER = """<script>
const visible = () => [...document.querySelectorAll("article")].filter((item) => item.offsetHeight > 0).length;
const choose = ([id, value]) => {
  const event = new Event(id === "path" ? "input" : "change");
  if (id === "index") [...document.querySelectorAll("details button")].find((it) => it.textContent === value).click();
  else Object.assign(document.getElementById(id), { value }).dispatchEvent(event);
  return visible();
};
const counts = [visible(), ...CHOICES.map(choose)];
const texts = (selector) => [...document.querySelectorAll(selector)].map((part) => part.textContent);
const [marked, underlined, added] = [".here", ".check mark", "ins"].map(texts);
const [title, images, text] = [document.title, document.images.length, document.body.textContent];
document.body.dataset.seen = JSON.stringify({ counts, marked, underlined, added, title, images, text });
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
