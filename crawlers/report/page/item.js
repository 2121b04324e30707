// Any item, opened in a panel. Its fields are shown by their shape, and a URL that is another item's leads to that one.
// `title` or `name`, `url`, `images` and `markdown` have a place of their own. A section may add `_note`, `_parent` (the
// page that led here), `_shown` (called when it is shown) and, to a row of a list, `_open` (what a cell does).

const PLACED = ["url", "_note", "_parent", "_shown", "_open"];
const finders = [];
let itemsByUrl = null;

function findItem(url) {
  itemsByUrl ??= new Map(report.cards.flatMap((data) => (data?.adds ? [] : [...(data?.items ?? []), ...(data?.more ?? [])])).map((item) => [item?.url, item]));
  return isWeb(url) ? (itemsByUrl.get(url) ?? finders.map((find) => find(url)).find(Boolean)) : undefined;
}

function reference(text, url) {
  return findItem(url) ? button(text, () => openItem(findItem(url)), "plain") : link(text, url);
}

function shownValue(name, value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number" && /price$/.test(name)) return money(value);
  if (typeof value === "string" && /^time_/.test(name)) return value.replace(/^([\d-]{10})T([\d:]{8})(\.\d+)?(Z|\+00:00)$/, "$1 $2 UTC");
  if (Array.isArray(value) && !value.some(isObject)) return value.join(", ");
  return isObject(value) ? JSON.stringify(value) : String(value ?? "");
}

function facts(pairs) {
  const entry = ([name, value]) => [el("dt", {}, name.replaceAll("_", " ")), el("dd", {}, isWeb(value) ? reference(value, value) : shownValue(name, value))];
  return el("dl", {}, ...pairs.flatMap(entry));
}

function part(name, ...content) {
  return el("section", {}, el("header", {}, el("h3", {}, name[0]?.toUpperCase() + name.slice(1).replaceAll("_", " "))), ...content);
}

// A list of objects is a table, whose first column joins a title to its URL.
function listPart(name, list) {
  const names = [...new Set(list.flatMap((each) => Object.keys(each).filter((key) => key !== "_open" && !isBlank(each[key]))))];
  const title = ["title", "name"].find((key) => names.includes(key)), hasLink = names.includes("url");
  const rest = names.filter((key) => !hasLink || (key !== "url" && key !== title));
  const kindOf = (key) => (list.every((each) => isBlank(each[key]) || isWeb(each[key])) ? "link" : "text");
  const columns = [...(hasLink ? [[title ?? "address", "link"]] : []), ...rest.map((key) => [key.replaceAll("_", " "), kindOf(key)])];
  const cell = (each, key, n) => {
    if (columns[n + hasLink][1] === "link") return ["", each[key] ?? ""];
    return each._open?.[key] ? { text: shownValue(key, each[key]), open: each._open[key] } : shownValue(key, each[key]);
  };
  const rows = list.map((each) => [...(hasLink ? [[shownValue("", each[title]), shownValue("", each.url)]] : []), ...rest.map((key, n) => cell(each, key, n))]);
  const host = el("div"), section = part(name, host);
  draw.table(host, { columns, rows, isInside: true });
  return section;
}

function pathPart(item) {
  const steps = [el("li", {}, item.title || item.url)], seen = new Set([item.url]);
  for (let url = item._parent; url && !seen.has(url); url = findItem(url)?._parent) {
    seen.add(url);
    steps.unshift(el("li", {}, reference(findItem(url)?.title || url, url)));
  }
  return part("How it was found", el("ol", { className: "steps" }, ...steps));
}

function viewOf(item) {
  const titled = ["title", "name"].find((name) => typeof item[name] === "string" && item[name]);
  const pictures = picturesOf(item), unplaced = new Map(pictures.map((image) => [image.url ?? image.path, image]));
  const pairs = [], parts = [], texts = [];
  for (const [name, value] of Object.entries(item)) {
    if (isBlank(value) || name === titled || (PLACED.includes(name) && (name !== "url" || isWeb(value))) || (name === "images" && pictures.length)) continue;
    if (name === "markdown" && typeof value === "string") texts.push(el("article", {}, ...markdown(value, unplaced)));
    else if (typeof value === "string" && value.length > 400 && !isWeb(value)) texts.push(part(name, el("p", { className: "long" }, value)));
    else if (!isObject(value) || (Array.isArray(value) && !value.some(isObject))) pairs.push([name, value]);
    else if (Array.isArray(value) && value.every((each) => isObject(each) && !Array.isArray(each))) parts.push(listPart(name, value));
    else if (!Object.values(value).some(isObject)) parts.push(part(name, facts(Object.entries(value))));
    else parts.push(part(name, el("pre", {}, JSON.stringify(value, null, 2))));
  }
  return el(
    "div", { className: "item" },
    el("h2", { tabIndex: -1, id: "opened" }, item[titled] ?? (isWeb(item.url) ? item.url : "Item")),
    isWeb(item.url) ? el("p", { className: "address" }, link(item.url, item.url)) : "",
    item._note ? el("p", { className: "note" }, String(item._note)) : "",
    el("div", { className: "pictures" }, ...[...unplaced.values()].map((image) => picture(image))),
    facts(pairs), item._parent ? pathPart(item) : "", ...parts, ...texts,
  );
}

// The panel keeps the views that led to the present one, so that Back returns to each as it was left.
const panel = document.querySelector("dialog"), trail = [];

function present({ item, view, focus, scroll }) {
  panel.querySelector(".view").replaceChildren(view);
  panel.querySelector(".back").hidden = trail.length < 2;
  if (!panel.open) panel.showModal();
  (view.contains(focus ?? null) ? focus : view.querySelector("h2")).focus({ preventScroll: true });
  panel.scrollTop = scroll ?? 0;
  if (typeof item._shown === "function") item._shown();
}

function openItem(item) {
  if (!panel.open) trail.length = 0;
  else Object.assign(trail.at(-1), { focus: document.activeElement, scroll: panel.scrollTop });
  trail.push({ item, view: viewOf(item) });
  present(trail.at(-1));
}

panel.querySelector(".back").onclick = () => (trail.pop(), present(trail.at(-1)));
panel.querySelector(".close").onclick = () => panel.close();
panel.onclick = (event) => event.target === panel && panel.close();
