// A graph to drag, zoom and click, with a panel beside it. The places of its nodes come with the report.
// A node is {x, y, label, size, colour}, an edge {a, b, width, alpha}; either may be `hidden`.

class Network {
  constructor(host, nodes, edges, { onNode, onEdge, onNothing }) {
    Object.assign(this, { nodes, edges, lit: null, litEdges: [] });
    this.tip = el("div", { className: "tip", hidden: true });
    const button = (text, ariaLabel, onclick) => el("button", { ariaLabel, onclick }, text);
    const buttons = [
      button("+", "Zoom in", () => this.zoom(1 / 1.6)),
      button("−", "Zoom out", () => this.zoom(1.6)),
      button("Fit", "Fit", () => this.fit()),
    ];
    this.canvas = el("div", { className: "canvas" }, el("div", { className: "zoom" }, ...buttons), this.tip);
    this.canvas.onmouseleave = () => (this.tip.hidden = true);
    this.canvas.network = this;
    this.panel = el("aside", { ariaLive: "polite" });
    host.append(el("div", { className: "network" }, this.canvas, this.panel));

    const [pan, wheel] = [new Bokeh.PanTool(), new Bokeh.WheelZoomTool()];
    this.plot = figure({
      sizing_mode: "stretch_both",
      x_range: [-1, 1],
      y_range: [-1, 1],
      x_axis_type: null,
      y_axis_type: null,
      min_border: 0,
      tools: [pan, wheel],
    });
    this.plot.toolbar.active_scroll = wheel;
    this.addGlyphs();
    this.fit();
    this.plot.on_event("rangesupdate", () => this.label());
    this.plot.on_event("mousemove", (event) => this.hover(event));
    this.plot.on_event("tap", ({ x, y }) => {
      const node = this.nodeAt(x, y), edge = node || !onEdge ? null : this.edgeAt(x, y);
      node ? onNode(node) : edge ? onEdge(edge) : onNothing();
    });
    this.shown = Bokeh.Plotting.show(this.plot, this.canvas);
    let width = this.canvas.clientWidth;
    new ResizeObserver(() => {
      if (width !== this.canvas.clientWidth) this.zoom(1);
      width = this.canvas.clientWidth;
    }).observe(this.canvas);
  }

  addGlyphs() {
    const empty = (...names) => new Bokeh.ColumnDataSource({ data: Object.fromEntries(names.map((name) => [name, []])) });
    const field = (name) => ({ field: name });
    const [x, y] = [field("x"), field("y")];
    this.lines = empty("x", "y", "x1", "y1", "width", "alpha", "colour");
    this.dots = empty("x", "y", "size", "alpha", "colour");
    this.names = empty("x", "y", "text", "lift");
    this.plot.segment({
      x0: x, y0: y, x1: field("x1"), y1: field("y1"), source: this.lines,
      line_width: field("width"), line_alpha: field("alpha"), line_color: field("colour"),
    });
    this.plot.scatter({
      x, y, source: this.dots, size: field("size"), fill_color: field("colour"), fill_alpha: field("alpha"),
      line_color: colour("card"), line_alpha: field("alpha"), line_width: 0.8,
    });
    this.plot.text({
      x, y, source: this.names, text: field("text"), y_offset: field("lift"), text_align: "center",
      text_baseline: "bottom", text_font: FONT, text_font_size: "11px", text_color: colour("ink"),
      background_fill_color: colour("card"), background_fill_alpha: 0.7, padding: 1, border_radius: 3,
    });
  }

  // Units of the layout in a pixel.
  get scale() {
    return (this.plot.y_range.end - this.plot.y_range.start) / this.canvas.clientHeight;
  }

  look(x, y, scale) {
    const [width, height] = [(this.canvas.clientWidth * scale) / 2, (this.canvas.clientHeight * scale) / 2];
    this.plot.x_range.setv({ start: x - width, end: x + width });
    this.plot.y_range.setv({ start: y - height, end: y + height });
    this.label();
  }

  zoom(factor) {
    const middle = ({ start, end }) => (start + end) / 2;
    this.look(middle(this.plot.x_range), middle(this.plot.y_range), this.scale * factor);
  }

  fit(nodes = this.nodes) {
    const span = (values) => [Math.min(...values), Math.max(...values)];
    const [[left, right], [bottom, top]] = [span(nodes.map((n) => n.x)), span(nodes.map((n) => n.y))];
    const across = Math.max(right - left, 200) / (this.canvas.clientWidth - 110);
    this.look((left + right) / 2, (bottom + top) / 2, Math.max(across, (top - bottom) / (this.canvas.clientHeight - 70)));
  }

  // Bring these nodes and edges forward, and fade the rest. With no nodes, show all alike.
  light(nodes = null, edges = []) {
    this.lit = nodes && new Set(nodes);
    this.litEdges = edges;
    this.paint();
  }

  paint() {
    const isLit = (node) => !this.lit || this.lit.has(node);
    const bright = new Set(this.litEdges), grey = colour("edge"), ink = colour("accent");
    const edges = [...this.edges.filter((edge) => !edge.hidden && !bright.has(edge)), ...bright];
    const nodes = this.nodes.filter((node) => !node.hidden).sort((a, b) => isLit(a) - isLit(b) || a.size - b.size);
    this.lines.data = {
      x: edges.map((edge) => edge.a.x),
      y: edges.map((edge) => edge.a.y),
      x1: edges.map((edge) => edge.b.x),
      y1: edges.map((edge) => edge.b.y),
      width: edges.map((edge) => edge.width + (bright.has(edge) ? 0.6 : 0)),
      alpha: edges.map((edge) => (bright.has(edge) ? 0.85 : edge.alpha * (this.lit ? 0.2 : 1))),
      colour: edges.map((edge) => edge.colour ?? (bright.has(edge) ? ink : grey)),
    };
    this.dots.data = {
      x: nodes.map((node) => node.x),
      y: nodes.map((node) => node.y),
      size: nodes.map((node) => node.size),
      alpha: nodes.map((node) => (isLit(node) ? 1 : 0.15)),
      colour: nodes.map((node) => node.colour),
    };
    this.label();
  }

  // Name the largest nodes in view, as many as fit without touching.
  label() {
    const { x_range: xs, y_range: ys } = this.plot, scale = this.scale, placed = [];
    const inView = ({ x, y }) => xs.start < x && x < xs.end && ys.start < y && y < ys.end;
    const candidates = [...(this.lit ?? this.nodes)].filter((node) => !node.hidden && inView(node));
    for (const node of candidates.sort((a, b) => b.size - a.size)) {
      const text = node.label.length > 28 ? `${node.label.slice(0, 27)}…` : node.label;
      const room = (other) => 3.4 * (text.length + other.text.length) + 8;
      const touches = (other) => Math.abs(other.x - node.x) < room(other) * scale && Math.abs(other.y - node.y) < 24 * scale;
      if (!placed.some(touches)) placed.push({ x: node.x, y: node.y, text, lift: -node.size / 2 - 1 });
      if (placed.length === 32) break;
    }
    this.names.data = Object.fromEntries(["x", "y", "text", "lift"].map((key) => [key, placed.map((each) => each[key])]));
  }

  nearest(things, distance) {
    let best = null, least = 5;
    for (const thing of things) {
      const pixels = thing.hidden ? Infinity : distance(thing);
      if (pixels < least) [best, least] = [thing, pixels];
    }
    return best;
  }

  nodeAt(x, y) {
    const scale = this.scale;
    return this.nearest(this.nodes, (node) => Math.hypot(node.x - x, node.y - y) / scale - node.size / 2 + 2);
  }

  edgeAt(x, y) {
    const scale = this.scale;
    const distance = ({ a, b }) => {
      const [dx, dy] = [b.x - a.x, b.y - a.y];
      const along = Math.max(0, Math.min(1, ((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy || 1)));
      return Math.hypot(a.x + along * dx - x, a.y + along * dy - y) / scale;
    };
    return this.nearest(this.litEdges, distance) ?? this.nearest(this.edges, distance);
  }

  hover({ x, y }) {
    const node = this.nodeAt(x, y);
    this.tip.hidden = !node;
    this.tip.textContent = node?.label ?? "";
  }

  // Fill the panel. A long list grows as it is asked for.
  tell(title, notes, things = [], entry = null) {
    const list = el("ol"), more = el("button", { onclick: () => extend() }, "More");
    const extend = () => {
      const from = list.childElementCount;
      list.append(...things.slice(from, from + 100).map((thing) => el("li", {}, ...entry(thing))));
      more.hidden = list.childElementCount === things.length;
    };
    extend();
    this.panel.replaceChildren(el("h4", {}, ...title), ...notes.filter(Boolean).map((note) => el("small", {}, note)), list, more);
    this.panel.scrollTop = 0;
  }

  choice(node, onclick, text = node.label) {
    const dot = el("span", { className: "dot" });
    dot.style.background = node.colour;
    return el("button", { className: "plain", onclick }, dot, text);
  }
}
