// What both kinds of report are made of. Users' text enters the page only as text nodes and attribute values.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const columns = (...children) => html("div", { class: "columns" }, children);
const faint = (...text) => html("p", { class: "faint" }, text);
const figure = (value, label) => html("div", {}, html("b", {}, value), html("span", { class: "faint" }, label));

const time = (us) => `${us.toFixed(us < 10 ? 2 : us < 1000 ? 1 : 0)} µs`;
const percent = (share) => `${Math.round(100 * share)}%`;
const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${+(bytes / 1024).toFixed(1)} KiB`);
const place = ({ file, line }) => (file ? `${file}:${line}` : "");

// The golden angle keeps neighbours apart.
const colourOf = (index, lightness = 60) => `hsl(${(210 + index * 137.5) % 360} 58% ${lightness}%)`;

function heading(title) {
  document.title = `Belay: ${title}`;
  return html("h1", {}, `${title} `, html("span", { class: data.status }, data.status));
}

function table(titles, rows) { // a title that ends in a space heads a column of numbers
  const cell = (tag) => (value, column) => html(tag, titles[column].endsWith(" ") ? { class: "number" } : {}, value);
  return html("table", {}, html("tr", {}, titles.map(cell("th"))), rows.map((row) => html("tr", {}, row.map(cell("td")))));
}

// Each row has a label, a note, and pieces that run from `start` for `share` of the width.
function bars(rows) {
  const piece = ({ start = 0, share, colour, title = "" }) =>
    html("div", { title, style: `left:${100 * start}%;width:${100 * share}%;background:${colour}` });
  return html("div", { class: "bars" }, rows.map(({ label, pieces, note }) => [
    html("span", {}, label),
    html("div", { class: "bar" }, pieces.map(piece)),
    html("span", { class: "number faint" }, note),
  ]));
}

function flatten(fields, prefix = "") {
  return Object.entries(fields).flatMap(([name, value]) =>
    value !== null && typeof value === "object" && !Array.isArray(value)
      ? flatten(value, `${prefix}${name}.`)
      : [[prefix + name, Array.isArray(value) ? `[${value.slice(0, 64).join(", ")}${value.length > 64 ? ", …" : ""}]` : `${value}`]]);
}

const fieldList = (fields) =>
  html("div", { class: "fields" }, flatten(fields).map(([name, value]) => html("div", {}, html("code", {}, name), html("code", {}, value))));

const sourceLine = (item) => item.file && html("div", {}, html("code", { class: "faint" }, place(item), "  "), html("code", {}, item.source));

function findings() {
  return section("Findings", data.findings.length === 0 && faint("None."), data.findings.map((finding) =>
    html("div", { class: "item" },
      html("b", { class: finding.severity }, `${finding.severity} [${finding.rule}] `), finding.message,
      sourceLine(finding),
      (finding.notes ?? []).map((note) => [faint(note.message), sourceLine(note)]),
      finding.hint && faint(`Hint: ${finding.hint}`))));
}
