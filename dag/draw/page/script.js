"use strict";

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
// at the other end, and the rules met on the way in the order in which they ran.
function trace(passes, tasks, forwards) {
  const [near, far] = forwards ? ["from", "to"] : ["to", "from"];
  const rules = [];
  for (const pass of forwards ? passes : passes.toReversed()) {
    pass.byTask ??= {};
    pass.byTask[near] ??= new Map(pass.pieces.flatMap((piece) => piece[near].map((task) => [task, piece])));
    const pieces = [...new Set(tasks.map((task) => pass.byTask[near].get(task)))].filter(Boolean);
    tasks = pieces.flatMap((piece) => piece[far]);
    rules[forwards ? "push" : "unshift"](...new Set(pieces.map((piece) => piece.rule).filter(Boolean)));
  }
  return { tasks: tasks.sort((a, b) => a - b), rules: [...new Set(rules)] };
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
    this.zoomTo(Math.max(this.fittingZoom(), 0.75));
    if (this.buttons.length) {
      this.enterAt(0);
      this.reveal([0]);
    }
  }

  button(task, i, changed) {
    const button = element("button", `task ${task.kind}`, element("b", "", task.id), element("small", "", task.class));
    if (task.trigger) button.append(element("i", "", task.trigger));
    button.classList.toggle("changed", changed);
    Object.assign(button, { title: task.id, tabIndex: -1, ariaPressed: false, ariaDescription: changed ? "rewritten" : "unchanged" });
    Object.assign(button.style, { left: `${task.x}px`, top: `${task.y}px`, width: `${task.width}px`, height: `${this.picture.taskHeight}px` });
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
    this.details.replaceChildren(...tasks.slice(0, 50).flatMap((i) => {
      const { id, facts } = this.picture.tasks[i];
      return [element("h4", "", id), element("dl", "", ...facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]))];
    }));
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
  constructor(entry) {
    Object.assign(this, JSON.parse(entry.querySelector("script").textContent));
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
    entry.style.setProperty("--tallest", `${Math.max(...this.pictures.map((picture) => picture.height)) + 20}px`);
    for (const link of entry.querySelectorAll("td button")) link.onclick = () => this.locate(link.textContent);
    this.show(this.steps[0]);
  }

  show(step) {
    for (const other of this.steps) other.ariaPressed = other === step;
    const only = step.dataset.pass;
    this.shown = only ? [this.passes[only]] : this.passes;
    const ends = [this.shown[0]?.before ?? 0, this.shown.at(-1)?.after ?? 0];
    this.panes.forEach((pane, side) => {
      const caption = only ? step.textContent : ["source", "result"][side];
      pane.show(this.pictures[ends[side]], caption, (i) => trace(this.shown, [i], side === 0).rules.length > 0);
    });
    this.clear();
  }

  clear() {
    for (const pane of this.panes) pane.light([]);
    this.tell(element("span", "muted", "Choose a task, on either side, to see what it became or where it came from."));
  }

  tell(...words) {
    this.story.replaceChildren(element("p", "", ...words));
  }

  choose(side, task, prefix = "") {
    const [here, there] = [this.panes[side], this.panes[1 - side]];
    const { tasks: images, rules } = trace(this.shown, [task], side === 0);
    const together = trace(this.shown, images, side !== 0).tasks;
    here.light(together.length ? together : [task], task);
    there.light(images);

    const words = [prefix, ...listed(here.ids([task]))];
    const others = together.filter((i) => i !== task);
    if (others.length) words.push(", with ", ...listed(here.ids(others)), ",");
    if (!rules.length && images.length) return this.tell(...words, " is unchanged.");
    words.push(images.length ? [" became ", " came from "][side] : [" was removed", " was added"][side], ...listed(there.ids(images)));
    if (rules.length) words.push(rules.length > 1 ? " by the rules " : " by the rule ", ...listed(rules));
    this.tell(...words, ".");
  }

  // find chooses the nth task, on either side, whose id or class holds the search text.
  find(n) {
    const text = this.search.value.trim().toLowerCase();
    if (!text) return this.clear();
    const hits = this.panes.flatMap((pane, side) =>
      pane.picture.tasks.flatMap((task, i) => (`${task.id}\n${task.class}`.toLowerCase().includes(text) ? [[side, i]] : [])));
    if (!hits.length) {
      this.clear();
      return this.tell("No task has that id or class.");
    }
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
  }
}

// The address names the entry that is shown. Its pictures are made when it is first opened.
function openEntry() {
  const entries = [...document.querySelectorAll(".entry")];
  const current = entries.find((entry) => location.hash === `#/${entry.id}`) ?? entries[0];
  for (const entry of entries) entry.hidden = entry !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${current.id}` ? "page" : null;
  if (current?.querySelector("script")) current.comparison ??= new Comparison(current);
}

addEventListener("hashchange", openEntry);
openEntry();
