"use strict";
// Crawled text reaches the page only as text nodes and canvas text, never as markup.

const draw = {};
const FONT = "system-ui, sans-serif";

function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function link(text, url) {
  return /^https?:\/\//.test(url) ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, text) : text;
}

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const grouped = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => fold(text).split(/\s+/).filter(Boolean);

function addControls(host, ...controls) {
  host.closest(".card").querySelector("header").append(...controls);
}

function searchBox(placeholder, changed) {
  return el("input", { type: "search", placeholder, ariaLabel: placeholder, oninput: (event) => changed(event.target.value) });
}

function figure(options) {
  return Bokeh.Plotting.figure({
    tools: [],
    toolbar_location: null,
    outline_line_color: null,
    background_fill_color: colour("card"),
    border_fill_color: colour("card"),
    ...options,
  });
}
