// A count that grows.

draw.curve = (host, { x, y, points }) => {
  const source = new Bokeh.ColumnDataSource({ data: { x: points.map((p) => p[0]), y: points.map((p) => p[1]) } });
  const [right, top] = points.at(-1);
  const plot = figure({
    height: 290,
    sizing_mode: "stretch_width",
    x_axis_label: x,
    y_axis_label: y,
    x_range: [0, right || 1],
    y_range: [0, (top || 1) * 1.05],
  });
  const [xs, ys] = [{ field: "x" }, { field: "y" }];
  plot.varea({ x: xs, y1: 0, y2: ys, source, fill_color: colour("accent"), fill_alpha: 0.12 });
  const line = plot.line(xs, ys, { source, line_color: colour("accent"), line_width: 2.5 });
  const tooltips = [[x, "@x{0,0.[00]}"], [y, "@y{0,0}"]];
  plot.add_tools(new Bokeh.HoverTool({ renderers: [line], mode: "vline", tooltips }));
  for (const axis of [...plot.xaxes, ...plot.yaxes]) {
    axis.setv({
      formatter: new Bokeh.NumeralTickFormatter({ format: "0,0.[00]" }),
      axis_line_color: null,
      major_tick_line_color: null,
      minor_tick_line_color: null,
      major_label_text_color: colour("soft"),
      major_label_text_font: FONT,
      axis_label_text_color: colour("soft"),
      axis_label_text_font: FONT,
      axis_label_text_font_style: "normal",
    });
  }
  for (const axis of plot.yaxes) axis.ticker.min_interval = 1;
  for (const grid of plot.grids) grid.grid_line_color = colour("rule");
  return Bokeh.Plotting.show(plot, host);
};
