"use strict";
// Filters and keyboard moves. It writes no markup, so a repository's text cannot become any.

const MOST_OPENED = 300; // more matches than this stay folded, so that typing stays quick
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

function setUpFindings() {
  const repos = all(".repo").map((node) => ({
    node,
    name: node.querySelector("h3").textContent,
    items: all(".item", node).map((item) => ({ node: item, text: null })),
  }));
  const total = repos.reduce((sum, repo) => sum + repo.items.length, 0);
  const fields = ["text", "level", "dimension", "repo"];
  const unshared = byId("unshared");

  function matches(item, repo, wanted) {
    const data = item.node.dataset;
    if (wanted.level && data.level !== wanted.level) return false;
    if (wanted.dimension && !data.dimensions.split(" ").includes(wanted.dimension)) return false;
    if (wanted.unshared && "shared" in data) return false;
    return wanted.words.every((word) => {
      item.text ??= `${repo.name} ${item.node.textContent}`.toLowerCase();
      return item.text.includes(word);
    });
  }

  function filter() {
    const wanted = Object.fromEntries(fields.map((id) => [id, byId(id).value.trim()]));
    wanted.words = wanted.text.toLowerCase().split(/\s+/).filter(Boolean);
    wanted.unshared = unshared?.checked;
    const narrowed = wanted.text || wanted.level || wanted.dimension || wanted.unshared;
    let shown = 0;
    for (const repo of repos) {
      const chosen = !wanted.repo || wanted.repo === repo.node.id;
      let count = 0;
      for (const item of chosen ? repo.items : []) {
        const match = matches(item, repo, wanted);
        item.node.hidden = !match;
        count += match;
      }
      repo.node.hidden = !chosen || Boolean(narrowed && !count);
      shown += count;
    }
    const open = repos.length === 1 || Boolean(wanted.repo || (narrowed && shown <= MOST_OPENED));
    for (const repo of repos) repo.node.open = open && !repo.node.hidden;
    byId("shown").value = `${shown} of ${total}`;
    byId("nothing").hidden = repos.some((repo) => !repo.node.hidden);
  }

  function filterBy(values) {
    for (const id of fields) byId(id).value = values[id] ?? "";
    if (unshared) unshared.checked = false;
    filter();
  }

  byId("filters").addEventListener("input", filter);
  byId("clear").addEventListener("click", () => filterBy({}));
  byId("matrix").addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link) filterBy({ repo: link.closest("tr").dataset.repo, dimension: link.dataset.dimension });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("#text, select")) return;
    event.preventDefault();
    byId("text").focus();
  });
  filter();
}

// The matrix is one stop for Tab, and the arrow keys move within it.
function setUpMatrix() {
  const body = document.querySelector("#matrix tbody");
  const rows = Array.from(body.rows);
  const links = all("a", body);
  let current = links[0];
  for (const link of links) link.tabIndex = link === current ? 0 : -1;

  function firstLink(start, step, cellOf) {
    for (let node = start[step]; node; node = node[step]) {
      const link = cellOf(node).querySelector("a");
      if (link) return link;
    }
    return null;
  }

  body.addEventListener("focusin", (event) => {
    current.tabIndex = -1;
    current = event.target;
    current.tabIndex = 0;
  });
  body.addEventListener("keydown", (event) => {
    const cell = event.target.closest("td, th");
    const row = cell.parentElement;
    const inColumn = (other) => other.cells[cell.cellIndex];
    const move = {
      ArrowLeft: () => firstLink(cell, "previousElementSibling", (other) => other),
      ArrowRight: () => firstLink(cell, "nextElementSibling", (other) => other),
      ArrowUp: () => firstLink(row, "previousElementSibling", inColumn),
      ArrowDown: () => firstLink(row, "nextElementSibling", inColumn),
      Home: () => row.querySelector("a"),
      End: () => all("a", row).pop(),
    }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move()?.focus();
  });
  byId("order")?.addEventListener("change", (event) => {
    const more = (a, b, column) => b.cells[column].textContent - a.cells[column].textContent;
    const worstFirst = (a, b) => more(a, b, 1) || more(a, b, 2);
    body.append(...(event.target.value ? rows.toSorted(worstFirst) : rows));
  });
}

// Opens what a link leads to, and takes the focus there.
function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target?.matches(".repo, .item, .question")) return;
  if (target.closest("[hidden]")) byId("clear").click();
  for (let node = target.closest("details"); node; node = node.parentElement.closest("details")) node.open = true;
  target.scrollIntoView();
  target.firstElementChild.focus({ preventScroll: true });
}

for (const node of all("[data-scripted]")) node.hidden = false;
byId("theme").addEventListener("change", (event) => {
  document.documentElement.dataset.theme = event.target.value;
});
if (byId("matrix")) {
  setUpFindings();
  setUpMatrix();
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) setTimeout(reveal, 0, link.hash); // after the browser's own jump, which drops the focus
});
reveal(location.hash);
