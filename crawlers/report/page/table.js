// A table to search, sort and page through. With `steps`, which start with the rows, each can show its path.

draw.table = (host, { columns, rows, steps }) => {
  if (!rows.length) return host.append(el("p", { className: "empty" }, "None."));
  const PAGE = 10;
  const all = rows.map((cells, number) => ({ cells, end: number }));
  const body = el("tbody");
  const position = el("span", { role: "status" });
  const back = el("button", { onclick: () => show(first - PAGE) }, "Previous");
  const next = el("button", { onclick: () => show(first + PAGE) }, "Next");
  let words = [], matching = all, first = 0;

  function cell(value, kind) {
    if (value === null) return [];
    if (kind === "link") return value[0] ? [link(...value), el("small", {}, value[1])] : [link(value[1], value[1])];
    if (kind === "money") return [value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 8 })];
    return [kind === "score" ? value.toFixed(2) : kind === "number" ? grouped(value) : value];
  }

  function pathTo(end) {
    const items = [];
    for (let at = end; at >= 0 && items.length <= steps.length; at = steps[at][2]) {
      const [title, url, parent] = steps[at];
      items.unshift(el("li", {}, link(title || url, url)));
      if (parent === -2) items.unshift(el("li", {}, "(earlier steps are left out)"));
    }
    return el("tr", {}, el("td", { colSpan: columns.length + 1 }, el("ol", { className: "steps" }, ...items)));
  }

  function line({ cells, end }) {
    const row = el("tr", {}, ...columns.map(([, kind], n) => el("td", { className: kind }, ...cell(cells[n], kind))));
    if (!steps) return row;
    let path = null;
    const toggle = (event) => {
      path ? path.remove() : row.after((path = pathTo(end)));
      if (!path.isConnected) path = null;
      event.target.ariaExpanded = String(Boolean(path));
    };
    row.append(el("td", { className: "path" }, el("button", { onclick: toggle, ariaExpanded: "false" }, "Path")));
    return row;
  }

  function show(from) {
    first = from;
    const last = Math.min(first + PAGE, matching.length);
    body.replaceChildren(...matching.slice(first, last).map(line));
    position.textContent = last ? `${grouped(first + 1)} to ${grouped(last)} of ${grouped(matching.length)}` : "No match.";
    back.disabled = !first;
    next.disabled = last === matching.length;
    back.hidden = next.hidden = matching.length <= PAGE;
  }

  function select() {
    const text = (row) => (row.text ??= fold(row.cells.flat().join(" ")));
    matching = all.filter((row) => words.every((word) => text(row).includes(word)));
    show(0);
  }

  function sort(n) {
    const isText = ["text", "link"].includes(columns[n][1]);
    const rising = heads[n].ariaSort ? heads[n].ariaSort === "descending" : isText;
    const key = ({ cells }) => (Array.isArray(cells[n]) ? cells[n][0] || cells[n][1] : cells[n]);
    const isBlank = (row) => key(row) === null || key(row) === "";
    const compare = isText ? new Intl.Collator(undefined, { numeric: true }).compare : (a, b) => a - b;
    all.sort((a, b) => isBlank(a) - isBlank(b) || (rising ? 1 : -1) * compare(key(a), key(b)));
    heads.forEach((head, m) => (head.ariaSort = m !== n ? null : rising ? "ascending" : "descending"));
    select();
  }

  const heads = columns.map(([name, kind], n) => el("th", { className: kind }, el("button", { onclick: () => sort(n) }, name)));
  const head = el("thead", {}, el("tr", {}, ...heads, ...(steps ? [el("th")] : [])));
  addControls(host, searchBox("Search", (text) => ((words = wordsOf(text)), select())));
  host.append(
    el("div", { className: "scroll" }, el("table", { className: "rows" }, head, body)),
    el("div", { className: "pager" }, position, back, next),
  );
  show(0);
};
