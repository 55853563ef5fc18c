// The page of `belay profile --html`.

const { estimate, pictures, pipe_names: pipeNames } = data;
const PIPE_COLOURS = ["#8a93a3", "#2f9e6e", "#7b5cd6", "#c9a227", "#2f7fd9", "#e07b39", "#d6558e"];
const pipeColour = (name) => PIPE_COLOURS[pipeNames?.indexOf(name)];

function summary() {
  return section("Estimate",
    html("div", { class: "figures" },
      figure(time(estimate.total_us), `likely ${time(estimate.low_us)} to ${time(estimate.high_us)}`),
      figure(estimate.bottleneck, "bottleneck"),
      figure(percent(estimate.hbm_share), "HBM busy"),
      figure(percent(estimate.balance), `balance over ${estimate.cores.length} cores`),
      figure(time(estimate.launch_us), "launch")),
    faint("Modelled, not measured on a chip. ", estimate.caveat && `Uncalibrated: ${estimate.caveat}.`),
    estimate.stalls.map((stall) => html("div", { class: "item" },
      html("b", {}, `For ${time(stall.us)}, `), stall.message, sourceLine(stall))),
    estimate.advice.map((advice) => html("div", { class: "item" },
      html("b", {}, `About ${time(advice.total_us)}, ${percent(1 - advice.total_us / estimate.total_us)} less: `),
      advice.message, sourceLine(advice))));
}

// One core's pipes in detail, above a strip for every core.
class Timeline {
  static LEFT = 150;
  static ROW = 22;

  constructor() {
    this.core = estimate.slowest_core;
    this.from = 0;
    this.to = estimate.total_us;
    this.detail = html("canvas", { id: "timeline", style: "width:100%;cursor:grab" });
    this.overview = html("canvas", { style: "width:100%;cursor:pointer;margin-top:8px" });
    this.stripHeight = Math.max(2, Math.min(12, Math.floor(150 / estimate.cores.length)));
    this.node = section("Pipes over time", this.detail, this.overview,
      faint("Scroll to zoom, drag to pan, and double-click to see it all. Below, a strip for each core has the colour of its busiest pipe; click one."));

    this.detail.onwheel = (event) => {
      event.preventDefault();
      const at = this.timeAt(event.offsetX);
      const factor = event.deltaY > 0 ? 1.3 : 1 / 1.3;
      this.show(at - (at - this.from) * factor, at + (this.to - at) * factor);
    };
    this.detail.onmousemove = (event) => {
      const shift = this.timeAt(0) - this.timeAt(event.movementX);
      if (event.buttons === 1) this.show(this.from + shift, this.to + shift);
      this.detail.title = this.describe(event.offsetX, event.offsetY);
    };
    this.detail.ondblclick = () => this.show(0, estimate.total_us);
    this.overview.onclick = (event) => {
      this.core = Math.min(Math.floor(event.offsetY / this.stripHeight), estimate.cores.length - 1);
      this.draw();
    };
    window.onresize = () => this.draw();
  }

  // A cube core is shown with its vector cores.
  tracks() {
    const cubeCores = estimate.cores.filter((core) => core.name.startsWith("cube")).length;
    const group = (core) => Math.floor(core / (cubeCores ? estimate.cores.length / cubeCores : 1));
    return pictures.tracks.filter((track) => group(track.core) === group(this.core));
  }

  plotWidth() { return this.detail.clientWidth - Timeline.LEFT; }
  timeAt(x) { return this.from + ((x - Timeline.LEFT) / this.plotWidth()) * (this.to - this.from); }
  xOf(us) { return Math.max(Timeline.LEFT, Timeline.LEFT + ((us - this.from) / (this.to - this.from)) * this.plotWidth()); }

  show(from, to) {
    const length = Math.min(Math.max(to - from, 0.02), estimate.total_us);
    this.from = Math.min(Math.max(from, 0), estimate.total_us - length);
    this.to = this.from + length;
    this.draw();
  }

  describe(x, y) {
    const track = this.tracks()[Math.floor(y / Timeline.ROW)];
    const at = this.timeAt(x);
    const index = track?.begin_us.findLastIndex((begin) => begin <= at) ?? -1;
    if (index < 0 || at > track.begin_us[index] + track.length_us[index]) return "";
    const site = pictures.sites[track.sites[index]];
    return `${site.api}, ${time(track.length_us[index])}\n${place(site)}\n${site.source}`;
  }

  static pen(canvas, height) {
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.ink = getComputedStyle(canvas).color;
    pen.write = (text, x, y, colour = pen.ink) => {
      pen.globalAlpha = 1;
      pen.fillStyle = colour;
      pen.fillText(text, x, y);
    };
    pen.box = (colour, alpha, ...sides) => {
      pen.globalAlpha = alpha;
      pen.fillStyle = colour;
      pen.fillRect(...sides);
    };
    return pen;
  }

  drawTrack(pen, track, top) {
    const colour = PIPE_COLOURS[track.pipe];
    const height = Timeline.ROW - 4;
    pen.write(`${estimate.cores[track.core].name.replace(" core", "")}: ${pipeNames[track.pipe]}`, 0, top + height / 2);
    pen.box(pen.ink, 0.05, Timeline.LEFT, top, this.plotWidth(), height);
    let end = 0;
    track.begin_us.forEach((begin, index) => {
      end = begin + track.length_us[index];
      if (end < this.from || begin > this.to) return;
      const width = this.xOf(end) - this.xOf(begin);
      pen.box(colour, 1, this.xOf(begin), top, width > 3 ? width - 1 : width, height);
      const name = pictures.sites[track.sites[index]].api;
      if (width > 30 && width > pen.measureText(name).width + 8) pen.write(name, this.xOf(begin) + 4, top + height / 2, "#fff");
    });
    // Past the spans that were kept, only the busy share is known.
    const step = estimate.total_us / track.busy_percent.length;
    for (let index = Math.floor(end / step); track.is_cut_short && index < track.busy_percent.length; ++index) {
      const left = this.xOf(Math.max(end, index * step));
      pen.box(colour, track.busy_percent[index] / 100, left, top, this.xOf((index + 1) * step) - left, height);
    }
  }

  drawAxis(pen, top) {
    const rough = (this.to - this.from) / 8;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
    pen.write("µs", 0, top + 9);
    for (let us = Math.ceil(this.from / step) * step; us < this.to - step / 3; us += step) {
      pen.box(pen.ink, 0.5, this.xOf(us), top - 2, 1, 14);
      pen.write(`${+us.toPrecision(9)}`, this.xOf(us) + 4, top + 9);
    }
  }

  drawOverview() {
    const height = this.stripHeight;
    const pen = Timeline.pen(this.overview, Math.max(14, height * estimate.cores.length));
    pen.write(`all ${estimate.cores.length} cores`, 0, 7);
    estimate.cores.forEach((_, core) => {
      const tracks = pictures.tracks.filter((track) => track.core === core);
      const width = this.plotWidth() / (tracks[0]?.busy_percent.length ?? 1);
      tracks[0]?.busy_percent.forEach((_, index) => {
        const busiest = tracks.reduce((a, b) => (b.busy_percent[index] > a.busy_percent[index] ? b : a));
        const left = Math.round(Timeline.LEFT + index * width);
        pen.box(PIPE_COLOURS[busiest.pipe], busiest.busy_percent[index] / 100, left, core * height,
          Math.round(Timeline.LEFT + (index + 1) * width) - left, height - 1);
      });
    });
    pen.box(pen.ink, 1, Timeline.LEFT - 8, this.core * height, 6, height);
  }

  draw() {
    const tracks = this.tracks();
    const pen = Timeline.pen(this.detail, tracks.length * Timeline.ROW + 18);
    tracks.forEach((track, row) => this.drawTrack(pen, track, row * Timeline.ROW));
    this.drawAxis(pen, tracks.length * Timeline.ROW);
    this.drawOverview();
  }
}

function busyShares() {
  return section("Busy share of each pipe", Object.entries(estimate.pipes).map(([kind, shares]) => [
    html("h3", {}, `The slowest ${kind.replace("_", " ")}`),
    bars(Object.entries(shares).map(([name, share]) => ({ label: name, pieces: [{ share, colour: pipeColour(name) }], note: percent(share) }))),
  ]));
}

function bufferMap() {
  const rows = [];
  for (const memory of new Set(pictures.buffers.map((buffer) => buffer.memory))) {
    // Buffers that share bytes, at different times, go on rows of their own.
    const layers = [];
    for (const buffer of pictures.buffers.filter((each) => each.memory === memory)) {
      const layer = layers.find((each) => each.at(-1).address + each.at(-1).bytes <= buffer.address);
      layer ? layer.push(buffer) : layers.push([buffer]);
    }
    rows.push(...layers.slice(0, 8).map((layer, index) => ({
      label: index === 0 ? memory.replace("the ", "") : "",
      note: `${size(layer.reduce((sum, buffer) => sum + buffer.bytes, 0))} of ${size(layer[0].capacity_bytes)}`,
      pieces: layer.flatMap((buffer) => [[buffer.bytes, 84], [buffer.used_bytes, 58]].map(([bytes, lightness]) => ({
        start: buffer.address / buffer.capacity_bytes,
        share: bytes / buffer.capacity_bytes,
        colour: colourOf(buffer.line, lightness),
        title: `${buffer.bytes} bytes at ${buffer.address}, of which ${buffer.used_bytes} are used\n${place(buffer)}\n${buffer.source}`,
      }))),
    })));
  }
  return section("Buffers", bars(rows), faint("A colour for each line that makes buffers; the pale part is never used."));
}

function splitOverCores() {
  return section("Which core writes what", pictures.splits.map((split) => {
    const { grid } = split;
    const height = Math.ceil(split.writers.length / grid.grid_columns);
    const aspect = Math.min(Math.max(grid.columns / grid.rows, 2), 5);
    const canvas = html("canvas", { class: "split", width: grid.grid_columns, height, style: `aspect-ratio:${aspect}` });
    const pen = canvas.getContext("2d");
    split.writers.forEach((core, cell) => {
      pen.fillStyle = core >= 0 ? colourOf(core) : core === -1 ? "#8882" : "#555";
      pen.fillRect(cell % grid.grid_columns, Math.floor(cell / grid.grid_columns), 1, 1);
    });
    canvas.onmousemove = ({ offsetX, offsetY }) => {
      const row = Math.floor((offsetY / canvas.clientHeight) * height);
      const core = split.writers[row * grid.grid_columns + Math.floor((offsetX / canvas.clientWidth) * grid.grid_columns)];
      canvas.title = core >= 0 ? estimate.cores[core].name : core === -2 ? "several cores" : "no copy writes this";
    };
    return [html("h3", {}, `${split.tensor}, as ${grid.rows} rows of ${grid.columns}`), canvas];
  }), faint("A colour for each core. Dark grey is written by several, and pale grey by no copy."));
}

const costliestLines = () => section("Costliest lines, on an average core", table(["Busy ", "Pipe", "Line"],
  estimate.lines.slice(0, 8).map((line) => [time(line.busy_us), line.pipe, sourceLine(line) || line.api])));

const tiling = ({ key, block_dim, workspace_bytes, fields }) =>
  section("Tiling", faint(`Key ${key}, ${block_dim} blocks, ${workspace_bytes} bytes of workspace`), fieldList(fields));

const timeline = estimate && pictures && new Timeline();
fill(document.body, {}, [
  heading(`${data.op ?? "The operator"} on ${data.soc}`),
  data.findings.length > 0 && findings(),
  data.mismatch_maps && mismatchMaps(data.mismatch_maps, pictures),
  timeline && [summary(), timeline.node, columns(html("div", {}, busyShares(), bufferMap()), splitOverCores()), costliestLines()],
  data.tiling && tiling(data.tiling),
  data.findings.length === 0 && findings(),
  faint(html("code", {}, data.command)),
]);
timeline?.draw();
