// The HTML report. html.rs writes the data that these types describe.
//
// The address says what is shown: nothing for the overview, `#12` for a function, `#12/40` for one
// of its lines. So links and the Back button work. The list and the code make elements only for what
// is in sight or unfolded, which keeps thousands of functions quick.

/**
 * @typedef {object} Item
 * @property {string} name
 * @property {string} symbol
 * @property {string} fullName
 * @property {string | null} oldName
 * @property {string} file
 * @property {string} trend
 * @property {string} description
 * @property {string | null} remark
 * @property {[number, number]} lines  Removed and added.
 * @property {(number | null)[][]} figures  For each side, in the order of the totals.
 *
 * @typedef {object} Total
 * @property {string} name
 * @property {string[]} cells
 * @property {boolean} hasMoved
 * @property {number} harm  Positive if the total got worse.
 * @property {number} weight  Positive if more is worse.
 * @property {[number, string] | null} worst  An item and its change.
 *
 * @typedef {object} Report
 * @property {string} verdict
 * @property {[string, string] | null} sides
 * @property {string} command
 * @property {[string, string, [number, string][]][]} conditions  Outcome, condition, items that meet it.
 * @property {Total[]} totals
 * @property {Item[]} items  The worst first.
 * @property {{heading: string, groups: number[][], length: number}[]} lists
 * @property {[string, string[]][]} messages
 *
 * Text, whether it has changed, the number of what it names, and its role: use, definition or branch.
 * @typedef {string | [string, number, number?, ("u" | "d" | "b")?]} Piece
 *
 * The line numbers; one text that both sides have, or one for each; the line of source.
 * @typedef {[(number | null)[], Piece[][], string | null]} Line
 *
 * @typedef {object} Code
 * @property {number} item
 * @property {Line[]} lines
 * @property {Uint8Array} unfolded
 * @property {Map<number, number[]>} definitions  The lines that define each name.
 * @property {HTMLElement} element
 */

const ENTRY_HEIGHT = 42;
const CONTEXT_LINES = 6;
/** At most this many lines are unfolded at once. */
const UNFOLD_LINES = 2000;
const WORD = /((?<![\w$.%])[%.$]?[A-Za-z_][\w$.@#']*)/;
/** A longer text, such as a table on one line, is not cut into words. */
const MAX_PIECE_LENGTH = 2000;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings among the children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @type {Report} */
const report = JSON.parse(byId("report").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const withSame = /** @type {HTMLInputElement} */ (byId("with-same"));
const figure = /** @type {HTMLSelectElement} */ (byId("figure"));
const haystacks = report.items.map((it) => [it.name, it.fullName, it.symbol, it.file].join("\n").toLowerCase());
const groupOf = new Map(report.lists.flatMap((it) => it.groups).flatMap((group) => group.map((at) => [at, group])));

let sorting = { key: "rank", direction: 1 };
/** @type {number[]} */
let listed = [];
/** @type {Code | null} */
let code = null;

// The list of functions

/** @param {Item} item @param {number} index  Of the figure. */
function change(item, index) {
  const [before, after] = item.figures.map((side) => side[index] ?? null);
  const isLone = item.trend === "added" || item.trend === "removed";
  return isLone || (before !== null && after !== null) ? (after ?? 0) - (before ?? 0) : 0;
}

/** @param {number} value */
function signed(value) {
  return value.toLocaleString("en", { signDisplay: "exceptZero" });
}

/** @param {number} harm */
function trendOf(harm) {
  return harm > 0 ? "worse" : harm < 0 ? "better" : "faint";
}

function chooseEntries() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const { items, totals } = report;
  const collator = new Intl.Collator("en", { numeric: true });
  const harm = (/** @type {Item} */ item) => change(item, figure.selectedIndex) * (totals[figure.selectedIndex]?.weight ?? 0);
  /** @type {Record<string, (a: Item, b: Item) => number>} */
  const orders = {
    rank: () => 0,
    name: (a, b) => collator.compare(a.name, b.name),
    file: (a, b) => collator.compare(a.file, b.file),
    figure: (a, b) => harm(b) - harm(a),
    lines: (a, b) => b.lines[0] + b.lines[1] - a.lines[0] - a.lines[1],
  };
  // A search also finds what has not changed, since that is an answer too.
  const isWanted = (/** @type {number} */ at) =>
    words.length ? words.every((word) => haystacks[at].includes(word)) : withSame.checked || items[at].trend !== "same";
  listed = [...items.keys()].filter(isWanted);
  listed.sort((a, b) => sorting.direction * (orders[sorting.key](items[a], items[b]) || a - b));
  for (const button of byId("sorters").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset.sort === sorting.key));
  }
  byId("count").textContent = `${listed.length.toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
  byId("entries").style.height = `${listed.length * ENTRY_HEIGHT}px`;
  byId("list").scrollTop = 0;
  drawEntries();
}

function drawEntries() {
  const { scrollTop, clientHeight } = byId("list");
  const first = Math.max(0, Math.floor(scrollTop / ENTRY_HEIGHT) - 10);
  const visible = listed.slice(first, first + Math.ceil(clientHeight / ENTRY_HEIGHT) + 20);
  const entries = visible.map((index, offset) => {
    const item = report.items[index];
    const moved = change(item, figure.selectedIndex);
    const isPaired = item.trend !== "added" && item.trend !== "removed";
    const colour = trendOf(isPaired ? moved * (report.totals[figure.selectedIndex]?.weight ?? 0) : 0);
    const kind = ["added", "removed", "same"].includes(item.trend) ? item.trend : "";
    const entry = make(
      "a",
      { class: "entry", href: `#${index}`, title: item.fullName, "data-trend": item.trend, "aria-current": String(index === code?.item) },
      make("span", { class: "name" }, item.name),
      make("span", { class: colour }, moved ? signed(moved) : ""),
      make("span", { class: "faint" }, [item.file, kind].filter(Boolean).join(" · ")),
      make("span", { class: "faint" }, item.lines[0] + item.lines[1] ? `−${item.lines[0]} +${item.lines[1]}` : ""),
    );
    Object.assign(entry.style, { top: `${(first + offset) * ENTRY_HEIGHT}px`, height: `${ENTRY_HEIGHT}px` });
    return entry;
  });
  byId("entries").replaceChildren(...entries);
}

// The overview

/** @param {number} index */
function linkTo(index) {
  const { name, fullName } = report.items[index];
  return make("a", { class: "name", href: `#${index}`, title: fullName }, name);
}

/** @param {[number, string][]} entries  Items, each with what to say of it. @param {number} rest */
function listing(entries, rest) {
  const rows = entries.map(([index, text]) => {
    const file = make("span", { class: "faint" }, `  ${report.items[index].file}`);
    return make("tr", {}, make("td", {}, linkTo(index), file), make("td", {}, text.replaceAll("->", "→")));
  });
  const more = rest > 0 ? [make("p", { class: "faint" }, `and ${rest.toLocaleString("en")} more`)] : [];
  return [make("table", { class: "listing" }, ...rows), ...more];
}

function totalsTable() {
  const headings = ["", "before", "after", "change", "", "worse", "better", "worst"];
  const rows = report.totals.map(({ cells: [heading, ...numbers], harm, hasMoved, worst }, index) => {
    const sorter = make("button", { type: "button", title: "Sort the list by this figure" }, heading);
    sorter.addEventListener("click", () => {
      figure.selectedIndex = index;
      sorting = { key: "figure", direction: 1 };
      chooseEntries();
    });
    const cells = numbers.map((text, at) => make("td", at === 2 || at === 3 ? { class: trendOf(harm) } : {}, text));
    const last = make("td", {}, ...(worst ? [linkTo(worst[0]), ` ${worst[1]}`] : []));
    return make("tr", hasMoved ? {} : { class: "faint" }, make("td", {}, sorter), ...cells, last);
  });
  return make("table", { class: "totals" }, make("tr", {}, ...headings.map((it) => make("th", {}, it))), ...rows);
}

function overview() {
  const [, headline, details] = report.verdict.match(/^([^:;]*)[:;]? ?(.*)$/) ?? [];
  const page = make("div", { class: "overview" }, make("h1", {}, headline), make("p", {}, details));
  if (report.sides) page.append(make("p", { class: "faint" }, report.sides.join("  →  ")));
  for (const [outcome, condition, met] of report.conditions) {
    page.append(make("h2", { class: met.length ? "worse" : "better" }, `${outcome} ${condition}`));
    page.append(...listing(met.slice(0, 100), met.length - 100));
  }
  if (report.totals.length) page.append(totalsTable());
  for (const [heading, messages] of report.messages) {
    page.append(make("h2", {}, heading), make("pre", {}, messages.join("\n")));
  }
  for (const { heading, groups, length } of report.lists) {
    /** @type {[number, string][]} */
    const entries = groups.slice(0, length).map(([first, ...others]) => {
      const alike = others.length ? `; a like change in ${others.length} more` : "";
      return [first, report.items[first].description + alike];
    });
    page.append(make("h2", {}, heading), ...listing(entries, groups.slice(length).flat().length));
  }
  page.append(make("h2", {}, "To repeat this"), make("pre", {}, report.command));
  return page;
}

// The code of one function

/** @param {number} index */
function heading(index) {
  const item = report.items[index];
  const head = make("div", { class: "head" }, make("h1", {}, item.name));
  const fullName = item.fullName === item.name ? null : item.fullName;
  const facts = [fullName, item.oldName && `was ${item.oldName}`].filter(Boolean);
  head.append(...facts.map((fact) => make("p", { class: "name faint" }, String(fact))));
  const hasMoved = report.totals.some((_, at) => change(item, at));
  head.append(make("p", { class: "faint" }, [item.file, hasMoved ? "" : item.description, item.remark].filter(Boolean).join(" · ")));
  const others = (groupOf.get(index) ?? []).filter((other) => other !== index);
  if (others.length) {
    const links = others.slice(0, 20).flatMap((other) => [linkTo(other), "   "]);
    head.append(make("p", {}, "A like change in:  ", ...links, others.length > 20 ? `and ${others.length - 20} more` : ""));
  }
  const chips = report.totals.flatMap(({ name, weight }, at) => {
    const [before, after] = item.figures.map((side) => side[at] ?? null);
    if (!before && !after) return [];
    if (before === null || after === null || before === after) {
      return [make("span", { class: "faint" }, `${name} ${after ?? before}`)];
    }
    return [make("span", { class: trendOf((after - before) * weight) }, `${name} ${before} → ${after}`)];
  });
  head.append(make("div", { class: "chips" }, ...chips));
  return head;
}

/** @param {number} item @returns {Code} */
function load(item) {
  /** @type {Line[]} */
  const lines = JSON.parse(document.getElementById(`code-${item}`)?.textContent ?? "[]");
  const unfolded = new Uint8Array(lines.length);
  /** @type {Code["definitions"]} */
  const definitions = new Map();
  let changes = 0;
  lines.forEach(([, texts], at) => {
    if (texts.length === 2 && changes++ < UNFOLD_LINES) unfolded.fill(1, Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1);
    for (const piece of texts.flat()) {
      if (typeof piece === "string" || piece[3] !== "d" || piece[2] === undefined) continue;
      const found = definitions.get(piece[2]) ?? [];
      if (found.at(-1) !== at) found.push(at);
      definitions.set(piece[2], found);
    }
  });
  const kind = lines.some(([, , source]) => source) ? "code with-source" : "code";
  return { item, lines, unfolded, definitions, element: make("div", { class: kind }) };
}

/**
 * The definition to show for a name on a line: the nearest above it on that side, or else the first.
 * @param {Code} code @param {number} name @param {number} at @param {number} side
 */
function definitionOf({ definitions, lines }, name, at, side) {
  const all = definitions.get(name) ?? [];
  const defines = (/** @type {Piece} */ piece) => typeof piece !== "string" && piece[2] === name && piece[3] === "d";
  const isOwn = (/** @type {number} */ line) => (lines[line][1][side] ?? lines[line][1][0]).some(defines);
  return all.findLast((line) => line < at && isOwn(line)) ?? all.find(isOwn);
}

/** @param {Piece} piece @returns {(Node | string)[]} */
function drawPiece(piece) {
  const [text, isChanged, name, role] = typeof piece === "string" ? [piece] : piece;
  /** @type {Record<string, string>} */
  const look = isChanged ? { class: "edit" } : {};
  if (name !== undefined) return [make("a", { ...look, href: "#", "data-name": String(name), "data-role": String(role) }, text)];
  // A register that keeps its name, or a symbol, is marked by its spelling.
  const words = (text.length > MAX_PIECE_LENGTH ? [text] : text.split(WORD)).map((word, at) => (at % 2 ? make("span", { "data-word": word }, word) : word));
  return isChanged ? [make("span", look, ...words)] : words;
}

/** @param {Code} code @param {number} at @param {string | null} source */
function drawLine({ lines, element }, at, source) {
  const [numbers, texts] = lines[at];
  const cells = [0, 1].flatMap((side) => {
    const kind = texts.length === 1 ? "" : numbers[side] === null ? "absent" : ["removed", "added"][side];
    const pieces = (texts[side] ?? texts[0]).flatMap(drawPiece);
    return [make("span", { class: `number ${kind}` }, String(numbers[side] ?? "")), make("span", { class: kind, "data-side": String(side) }, ...pieces)];
  });
  if (element.classList.contains("with-source")) cells.push(make("span", { class: "source", title: source ?? "" }, source ?? ""));
  return make("div", { class: "line", "data-line": String(at) }, ...cells);
}

/** @param {Code} code */
function drawCode(code) {
  const { lines, unfolded, element } = code;
  const [before, after] = report.sides ?? ["before", "after"];
  const titles = ["", before, "", after, ...(element.classList.contains("with-source") ? ["source"] : [])];
  element.replaceChildren(make("div", { class: "line titles" }, ...titles.map((it) => make("span", {}, it))));
  /** @type {string | null} */
  let lastSource = null;
  for (let at = 0; at < lines.length; at++) {
    let end = at;
    while (end < lines.length && !unfolded[end]) end++;
    // A fold of one or two lines would save no room.
    if (end - at <= 2) {
      const source = lines[at][2];
      element.append(drawLine(code, at, source === lastSource ? null : source));
      lastSource = source ?? lastSource;
      continue;
    }
    const start = at;
    const changed = lines.slice(start, end).filter(([, texts]) => texts.length === 2).length;
    const label = changed ? `${end - start} more lines, ${changed} of them changed` : `${end - start} unchanged lines`;
    const fold = make("button", { type: "button", class: "fold" }, label);
    fold.addEventListener("click", () => {
      unfolded.fill(1, start, Math.min(end, start + UNFOLD_LINES));
      drawCode(code);
    });
    element.append(fold);
    [at, lastSource] = [end - 1, null];
  }
  element.hidden = lines.length === 0;
}

/**
 * The name that an event is on, with its line and its definition's.
 * @param {Event} event
 */
function nameAt({ target }) {
  const link = target instanceof HTMLElement ? target.closest("a[data-name]") : null;
  if (!code || !(link instanceof HTMLElement)) return null;
  const around = (/** @type {string} */ key) => Number(link.closest(`[data-${key}]`)?.getAttribute(`data-${key}`));
  const [name, line, side] = [around("name"), around("line"), around("side")];
  return { name, line, side, text: link.textContent, definition: definitionOf(code, name, line, side) };
}

/** @param {Event} event */
function mark(event) {
  const found = nameAt(event);
  for (const marked of document.querySelectorAll(".marked")) marked.classList.remove("marked");
  const word = event.target instanceof HTMLElement ? event.target.dataset.word : undefined;
  for (const use of word ? document.querySelectorAll(`[data-word="${CSS.escape(word)}"]`) : []) use.classList.add("marked");
  if (!code || !found) return showHint();
  for (const use of document.querySelectorAll(`[data-name="${found.name}"]`)) use.classList.add("marked");
  if (found.definition === undefined) return showHint();
  const [numbers, texts] = code.lines[found.definition];
  const text = (texts[found.side] ?? texts[0]).map((piece) => (typeof piece === "string" ? piece : piece[0])).join("");
  byId("status").textContent = `${found.text} is defined on line ${numbers[found.side]}:   ${text.trim()}`;
}

function showHint() {
  byId("status").textContent = code
    ? "Point at a value to mark it on both sides. Click a branch or a value to go to its target. j, k: next and previous function."
    : "Click a figure to sort the list by it. j, k: next and previous function.";
}

/** @param {Event} event */
function follow(event) {
  const found = nameAt(event);
  if (!code || !found) return;
  event.preventDefault();
  if (found.definition === undefined) return;
  history.replaceState(null, "", `#${code.item}/${found.line}`);
  location.hash = `#${code.item}/${found.definition}`;
}

// Navigation

function route() {
  const [item, line] = location.hash.slice(1).split("/").map((it) => parseInt(it, 10));
  const view = byId("view");
  if (!report.items[item]) {
    code = null;
    view.replaceChildren(overview());
    view.scrollTop = 0;
  } else if (code?.item !== item) {
    code = load(item);
    drawCode(code);
    view.replaceChildren(heading(item), code.element);
    view.scrollTop = 0;
  }
  if (code?.lines[line]) {
    const selector = `[data-line="${line}"]`;
    if (!view.querySelector(selector)) {
      code.unfolded.fill(1, Math.max(0, line - CONTEXT_LINES), line + CONTEXT_LINES + 1);
      drawCode(code);
    }
    view.querySelector(".target")?.classList.remove("target");
    view.querySelector(selector)?.classList.add("target");
    view.querySelector(selector)?.scrollIntoView({ block: "center" });
  }
  byId("verdict").textContent = code ? report.verdict : "";
  showHint();
  scrollToEntry();
}

function scrollToEntry() {
  const list = byId("list");
  const top = listed.indexOf(code?.item ?? -1) * ENTRY_HEIGHT;
  const isInSight = top >= list.scrollTop && top + ENTRY_HEIGHT <= list.scrollTop + list.clientHeight;
  if (top >= 0 && !isInSight) list.scrollTop = top - list.clientHeight / 2;
  drawEntries();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  }
  const next = listed.indexOf(code?.item ?? -1) + (event.key === "j" ? 1 : event.key === "k" ? -1 : NaN);
  if (listed[next] !== undefined) location.hash = `#${listed[next]}`;
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

for (const button of byId("sorters").querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const key = button.dataset.sort ?? "rank";
    sorting = { key, direction: key === sorting.key ? -sorting.direction : 1 };
    chooseEntries();
  });
}
figure.append(...report.totals.map((total) => make("option", {}, total.name)));
for (const control of [search, withSame, figure]) control.addEventListener("input", chooseEntries);
byId("list").addEventListener("scroll", drawEntries);
byId("view").addEventListener("mouseover", mark);
byId("view").addEventListener("focusin", mark);
byId("view").addEventListener("click", follow);
byId("theme").addEventListener("click", switchTheme);
addEventListener("resize", drawEntries);
addEventListener("hashchange", route);
addEventListener("keydown", onKey);

document.title = `asmcanon: ${report.verdict}`;
byId("page").hidden = false;
withSame.checked = report.lists.length === 0;
chooseEntries();
route();
