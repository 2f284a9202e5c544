"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const parts = document.querySelectorAll("template");

// The zoom below which the text of a task is hard to read.
const legible = 0.75;

// Users' text enters the page only through append and attributes, never as markup.
function element(tag, className, ...children) {
  const e = document.createElement(tag);
  if (className) e.className = className;
  e.append(...children);
  return e;
}

function shape(tag, attributes, ...children) {
  const e = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) e.setAttribute(name, value);
  e.append(...children);
  return e;
}

const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// listed returns the first few names as code, and how many more there are.
function listed(names) {
  const shown = names.slice(0, 8).flatMap((name) => [", ", element("code", "", name)]).slice(1);
  return names.length > 8 ? [...shown, ` and ${names.length - 8} more`] : shown;
}

// trace follows tasks through passes, forwards or backwards. It returns the tasks
// at the other end, the rules met on the way in the order in which they ran, and
// whether a rule or an edit has changed anything.
function trace(passes, tasks, forwards) {
  const [near, far] = forwards ? ["from", "to"] : ["to", "from"];
  const rules = [];
  let edited = false;
  for (const pass of forwards ? passes : passes.toReversed()) {
    pass.byTask ??= {};
    pass.byTask[near] ??= new Map(data.pairings[pass.pairing].flatMap((piece) => piece[near].map((task) => [task, piece])));
    const pieces = [...new Set(tasks.map((task) => pass.byTask[near].get(task)))].filter(Boolean);
    tasks = pieces.flatMap((piece) => piece[far]);
    edited ||= pieces.some((piece) => piece.edited);
    rules[forwards ? "push" : "unshift"](...new Set(pieces.map((piece) => piece.rule).filter(Boolean)));
  }
  return { tasks: tasks.sort((a, b) => a - b), rules: [...new Set(rules)], changed: edited || rules.length > 0 };
}

// codeCells returns the cells for a line of a text, or for a gap where it has none.
function codeCells(text, number, className) {
  if (!number) return [element("th", "gap"), element("td", "gap")];
  const line = data.values[text.lines[number - 1]];
  const cell = element("td", className, line);
  cell.style.setProperty("--hang", `${Math.min(line.search(/[^ ]|$/), 16) + 2}ch`); // a wrapped line stays within its block
  return [element("th", "", number), cell];
}

// quotation returns some lines of a file, under its path.
function quotation({ text, First, Last }) {
  const table = element("table", "code", element("caption", "muted", data.texts[text].path));
  for (let n = First; n <= Last; n++) table.append(element("tr", "", ...codeCells(data.texts[text], n)));
  return table;
}

// describe returns a task's code and arguments. They are laid out when they are first opened.
function describe({ id, at, code, facts }, open) {
  const details = element("details", "", element("summary", "", id));
  const fill = () => {
    details.ontoggle = null;
    const terms = facts.flatMap(([name, value]) => [element("dt", "", data.values[name]), element("dd", "", data.values[value])]);
    details.append(...(code?.map(quotation) ?? [element("code", "muted", at ?? "")]), element("dl", "", ...terms));
  };
  details.open = open;
  if (open) fill();
  else details.ontoggle = fill;
  return details;
}

// listing returns a file beside what was written for it. Long stretches that are alike are folded.
function listing({ texts, changes }) {
  const [before, after] = texts.map((i) => data.texts[i]);
  const title = changes ? "After" : "After: the same";
  const heads = [element("th", "", "Before: ", element("code", "", before.path)), element("th", "", title)];
  for (const head of heads) head.colSpan = 2;
  const columns = element("colgroup", "", ...["number", "", "number", ""].map((name) => element("col", name)));
  const table = element("table", "code listing", columns, element("thead", "", element("tr", "", ...heads)));
  let [left, right] = [1, 1];
  const context = 3;
  const addAlike = (length) => {
    const rows = Array.from({ length }, () => element("tr", "", ...codeCells(before, left++), ...codeCells(after, right++)));
    const folded = changes && length > 4 * context ? rows.slice(context, -context) : [];
    for (const row of rows) table.append(row);
    if (!folded.length) return;
    const button = element("button", "", `Show ${count(folded.length, "unchanged line")}`);
    const fold = element("tr", "fold", Object.assign(element("td", "", button), { colSpan: 4 }));
    folded[0].before(fold);
    for (const row of folded) row.hidden = true;
    button.onclick = () => {
      for (const row of folded) row.hidden = false;
      fold.remove();
    };
  };
  for (const { Before, After } of changes ?? []) {
    addAlike(Before.First - left);
    while (left <= Before.Last || right <= After.Last) {
      const removed = codeCells(before, left <= Before.Last && left++, "removed");
      const added = codeCells(after, right <= After.Last && right++, "added");
      table.append(element("tr", "", ...removed, ...added));
    }
  }
  addAlike(before.lines.length + 1 - left);
  return element("div", "card", table);
}

// A Pane shows one picture, with a button for each task.
class Pane {
  constructor(root, details, onChoose) {
    Object.assign(this, { root, details, onChoose });
    this.viewport = root.querySelector(".viewport");
    this.canvas = root.querySelector(".canvas");
    root.querySelector(".out").onclick = () => this.zoomTo(this.zoom / 1.3);
    root.querySelector(".in").onclick = () => this.zoomTo(this.zoom * 1.3);
    root.querySelector(".fit").onclick = () => this.zoomTo(this.fittingZoom());
    this.viewport.onpointermove = (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse" && this.dragging) {
        this.viewport.scrollBy(-event.movementX, -event.movementY);
      }
    };
    this.viewport.onpointerdown = ({ target, offsetX, offsetY }) => {
      const onScrollBar = target === this.viewport && (offsetX >= target.clientWidth || offsetY >= target.clientHeight);
      this.dragging = !onScrollBar;
    };
  }

  show(picture, caption, isChanged) {
    this.picture = picture;
    this.root.querySelector("header .muted").textContent = `${caption} · ${count(picture.tasks.length, "task")}`;
    this.paths = picture.edges.map((edge) => shape("path", { d: edge.path, "marker-end": "url(#arrow)" }));
    this.buttons = picture.tasks.map((task, i) => this.button(task, i, isChanged(i)));
    const lines = shape("svg", { width: picture.width, height: picture.height, "aria-hidden": true }, ...this.paths);
    for (const { label, x, y } of picture.edges) if (label) lines.append(shape("text", { x, y }, label));
    this.canvas.replaceChildren(lines, ...this.buttons);
    Object.assign(this.canvas.style, { width: `${picture.width}px`, height: `${picture.height}px` });
    // Text stays legible, even if the picture then has to scroll.
    this.zoomTo(Math.max(this.fittingZoom(), legible));
    if (this.buttons.length) {
      this.enterAt(0);
      this.reveal([0]);
    }
  }

  button(task, i, changed) {
    const id = element("b", "", ...(task.lines ?? [task.id]).map((line) => element("span", "", line)));
    const button = element("button", `task ${task.kind}`, id, element("small", "", task.class));
    if (task.trigger) button.append(element("i", "", task.trigger));
    button.classList.toggle("changed", changed);
    Object.assign(button, { title: task.id, tabIndex: -1, ariaPressed: false, ariaDescription: changed ? "rewritten" : "unchanged" });
    Object.assign(button.style, { left: `${task.x}px`, top: `${task.y}px`, width: `${task.width}px`, height: `${task.height}px` });
    button.onclick = () => this.onChoose(i);
    button.onkeydown = (event) => {
      const next = this.neighbour(i, event.key);
      if (next === undefined) return;
      event.preventDefault();
      this.buttons[next].focus({ preventScroll: true });
      this.onChoose(next);
    };
    return button;
  }

  // neighbour returns the task that a key leads to from task i. Up and down
  // follow edges; left and right go in reading order, and so reach every task.
  neighbour(i, key) {
    const { tasks, edges } = this.picture;
    const distance = (j) => Math.abs(tasks[j].y - tasks[i].y) * 1e6 + Math.abs(tasks[j].x - tasks[i].x);
    const along = (near, far) => edges.filter((e) => e[near] === i).map((e) => e[far]).sort((a, b) => distance(a) - distance(b))[0];
    const order = [...tasks.keys()].sort((a, b) => tasks[a].y - tasks[b].y || tasks[a].x - tasks[b].x);
    switch (key) {
      case "ArrowUp": return along("to", "from") ?? i;
      case "ArrowDown": return along("from", "to") ?? i;
      case "ArrowLeft": return order[order.indexOf(i) - 1] ?? i;
      case "ArrowRight": return order[order.indexOf(i) + 1] ?? i;
      case "Home": return order[0];
      case "End": return order.at(-1);
    }
  }

  // enterAt makes task i the pane's one stop for the Tab key.
  enterAt(i) {
    this.buttons.forEach((button, j) => (button.tabIndex = i === j ? 0 : -1));
  }

  fittingZoom() {
    return Math.min(1, (this.viewport.offsetWidth - 2) / this.picture.width, (this.viewport.offsetHeight - 2) / this.picture.height);
  }

  zoomTo(zoom) {
    const view = this.viewport;
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    this.canvas.style.zoom = this.zoom = Math.min(Math.max(zoom, this.fittingZoom()), 2);
    this.canvas.style.setProperty("--thicken", Math.max(1, 0.4 / this.zoom)); // edges stay visible from afar
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  }

  // reveal scrolls the pane, and not the page, so that the tasks are in view, or
  // at least the first of them.
  reveal(tasks) {
    const view = this.viewport.getBoundingClientRect();
    const boxes = tasks.map((i) => this.buttons[i].getBoundingClientRect());
    const shift = (low, high) => {
      let [from, to] = [Math.min(...boxes.map((box) => box[low])), Math.max(...boxes.map((box) => box[high]))];
      if (to - from > view[high] - view[low]) [from, to] = [boxes[0][low], boxes[0][high]];
      return from >= view[low] && to <= view[high] - 16 ? 0 : (from + to - view[low] - view[high]) / 2;
    };
    this.viewport.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }

  light(tasks, chosen) {
    const lit = new Set(tasks);
    this.buttons.forEach((button, i) => {
      button.classList.toggle("lit", lit.has(i));
      button.ariaPressed = i === chosen;
    });
    this.paths.forEach((path, i) => path.classList.toggle("lit", lit.has(this.picture.edges[i].from) || lit.has(this.picture.edges[i].to)));
    this.details.hidden = !tasks.length;
    this.details.replaceChildren(...tasks.map((i, place) => describe(this.picture.tasks[i], tasks.length <= 5 || i === chosen || place === 0)));
    this.details.scrollTop = 0;
    if (tasks.length) {
      this.enterAt(chosen ?? tasks[0]);
      this.reveal(chosen === undefined ? tasks : [chosen]);
    }
  }

  ids(tasks) {
    return tasks.map((i) => this.picture.tasks[i].id);
  }
}

// A Comparison shows one DAG before and after all of its passes, or one of them.
class Comparison {
  constructor(entry, comparison) {
    Object.assign(this, comparison);
    const details = entry.querySelectorAll(".details");
    this.panes = [...entry.querySelectorAll(".pane")].map((root, side) => new Pane(root, details[side], (i) => this.choose(side, i)));
    this.story = entry.querySelector(".story");
    this.steps = [...entry.querySelectorAll(".steps button")];
    for (const step of this.steps) step.onclick = () => this.show(step);
    this.search = entry.querySelector(".find");
    this.search.oninput = () => this.find(0);
    this.search.onkeydown = (event) => {
      if (event.key === "Enter") this.find(this.found + (event.shiftKey ? -1 : 1));
    };
    entry.onkeydown = (event) => {
      if (event.key === "Escape") this.clear();
    };
    const heights = [this.source, ...this.passes.map((pass) => pass.after)].map((i) => data.pictures[i].height);
    entry.style.setProperty("--tallest", `${Math.max(...heights) + 20}px`);
    this.show(this.steps[0]);
  }

  show(step) {
    for (const other of this.steps) other.ariaPressed = other === step;
    const only = step.dataset.pass;
    this.shown = only ? [this.passes[only]] : this.passes;
    const ends = [this.shown[0]?.before ?? this.source, this.shown.at(-1)?.after ?? this.source];
    this.panes.forEach((pane, side) => {
      const caption = only ? step.textContent : ["source", this.caption][side];
      pane.show(data.pictures[ends[side]], caption, (i) => trace(this.shown, [i], side === 0).changed);
    });
    this.clear();
  }

  clear() {
    for (const pane of this.panes) pane.light([]);
    const purpose = this.panes.length > 1 ? ", on either side, to see what it became or where it came from." : " to see its code and its arguments.";
    this.tell(element("span", "muted", "Choose a task", purpose));
  }

  tell(...words) {
    this.story.replaceChildren(element("p", "", ...words));
  }

  choose(side, task, prefix = "") {
    const [here, there] = [this.panes[side], this.panes[1 - side]];
    if (!there) {
      here.light([task], task);
      return this.tell(prefix, ...listed(here.ids([task])));
    }
    const { tasks: images, rules, changed } = trace(this.shown, [task], side === 0);
    const together = trace(this.shown, images, side !== 0).tasks;
    here.light(together.length ? together : [task], task);
    there.light(images);

    const words = [prefix, ...listed(here.ids([task]))];
    const others = together.filter((i) => i !== task);
    if (others.length) words.push(", with ", ...listed(here.ids(others)), ",");
    if (!rules.length && images.length) return this.tell(...words, changed ? " is edited: its code or its arguments differ." : " is unchanged.");
    words.push(images.length ? [" became ", " came from "][side] : [" was removed", " was added"][side], ...listed(there.ids(images)));
    if (rules.length) words.push(rules.length > 1 ? " by the rules " : " by the rule ", ...listed(rules));
    this.tell(...words, ".");
  }

  // find chooses the nth task, on either side, whose id or class holds the search text.
  // One with just that id comes first.
  find(n) {
    const text = this.search.value.trim().toLowerCase();
    if (!text) return this.clear();
    const hits = this.panes.flatMap((pane, side) =>
      pane.picture.tasks.flatMap((task, i) => (`${task.id}\n${task.class}`.toLowerCase().includes(text) ? [[side, i]] : [])));
    if (!hits.length) {
      this.clear();
      return this.tell("No task has that id or class.");
    }
    const isExact = ([side, i]) => this.panes[side].picture.tasks[i].id.toLowerCase() === text;
    hits.sort((a, b) => isExact(b) - isExact(a));
    for (const pane of this.panes) pane.zoomTo(Math.max(pane.zoom, legible));
    this.found = (n + hits.length) % hits.length;
    this.choose(...hits[this.found], `${this.found + 1} of ${hits.length}: `);
  }

  // locate chooses the task that a diagnostic names, in the first step that shows it.
  locate(id) {
    for (const step of this.steps) {
      this.show(step);
      for (const [side, pane] of this.panes.entries()) {
        const i = pane.picture.tasks.findIndex((task) => task.id === id);
        if (i < 0) continue;
        this.choose(side, i);
        return pane.buttons[i].focus();
      }
    }
    this.show(this.steps[0]);
  }
}

// An Entry is the screen of a DAG or a file, with a tab for its tasks and one for its code.
class Entry {
  constructor(root) {
    for (const slot of root.querySelectorAll("slot")) slot.replaceWith(parts[slot.name].content.cloneNode(true));
    const { comparison, listings = [] } = JSON.parse(root.querySelector("script").textContent);
    Object.assign(this, { root, listings });
    for (const tab of root.querySelectorAll("[data-tab]")) tab.onclick = () => this.show(tab.dataset.tab);
    this.show(comparison ? "tasks" : "files");
    if (comparison) this.comparison = new Comparison(root, comparison);
    for (const link of root.querySelectorAll(".locate")) {
      link.onclick = () => {
        this.show("tasks");
        this.comparison.locate(link.textContent);
      };
    }
  }

  show(name) {
    const files = this.root.querySelector(".files");
    if (name === "files" && !files.hasChildNodes()) files.append(...this.listings.map((i) => listing(data.listings[i])));
    for (const part of this.root.querySelectorAll(".tasks, .files")) part.hidden = !part.classList.contains(name);
    for (const tab of this.root.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === name;
  }
}

// The filter of the list of DAGs holds for every target.
const filter = { text: "", state: "" };

// applyFilter lists the DAGs that fit, and first one whose id is just the text.
function applyFilter(view) {
  const list = view.querySelector(".list");
  if (!list) return;
  if (!view.querySelector(`button[data-state="${CSS.escape(filter.state)}"]`)) filter.state = "";
  for (const button of view.querySelectorAll("button[data-state]")) button.ariaPressed = button.dataset.state === filter.state;
  view.querySelector(".search").value = filter.text;
  const text = filter.text.trim().toLowerCase();
  const isExact = (link) => link.querySelector("b").textContent.toLowerCase() === text;
  view.links ??= [...list.children];
  const fitting = view.links.filter(({ dataset }) => dataset.words.toLowerCase().includes(text) && ["", dataset.state].includes(filter.state));
  list.replaceChildren(...fitting.sort((a, b) => isExact(b) - isExact(a)));
  view.querySelector(".nothing").hidden = fitting.length > 0;
}

function setUpFilter(view) {
  const change = (update) => {
    Object.assign(filter, update);
    applyFilter(view);
  };
  for (const button of view.querySelectorAll("button[data-state]")) button.onclick = () => change({ state: button.dataset.state });
  const search = view.querySelector(".search");
  search?.addEventListener("input", () => change({ text: search.value }));
  search?.addEventListener("keydown", (event) => {
    if (event.key === "Enter") view.querySelector(".list a")?.click();
  });
}

// The address is "#VIEW/SCREEN". An entry's pictures are made when it is first opened.
function openScreen() {
  const screens = [...document.querySelectorAll(".screen")];
  const address = location.hash.replace(/^#\//, "#0/");
  const current = screens.find((screen) => screen.dataset.address === address) ?? screens[0];
  if (!current) return;
  const view = current.closest(".view");
  for (const screen of screens) screen.hidden = screen !== current;
  for (const other of views) other.hidden = other !== view;
  applyFilter(view);
  for (const link of [...view.querySelectorAll(".home"), ...(view.links ?? [])]) link.ariaCurrent = link.hash === current.dataset.address ? "page" : null;
  const isListed = view.links?.some((link) => link.ariaCurrent);
  document.querySelectorAll(".targets a").forEach((link, i) => {
    link.hash = isListed ? current.dataset.address.replace(/\d+/, i) : `#${i}/`;
    link.ariaCurrent = views[i] === view ? "page" : null;
  });
  if (current.matches(".entry")) current.entry ??= new Entry(current);
  view.querySelector("main").scrollTop = 0;
  view.querySelector(".list [aria-current]")?.scrollIntoView({ block: "nearest" });
}

const views = [...document.querySelectorAll(".view")];
views.forEach(setUpFilter);
addEventListener("hashchange", openScreen);
openScreen();
