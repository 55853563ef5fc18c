// The page of `belay tile matmul --html` and its like.

// C with its shares, beside A and under B. The first share shows its base blocks, and A and B what L1 holds at a time.
function matrices(t) {
  const longest = Math.max(t.M, t.N);
  const side = (length, most) => Math.min(Math.max((380 * length) / longest, 70), most);
  const [m, n, k] = [side(t.M, 380), side(t.N, 380), side(t.Ka, 200)];
  const area = (x, y, width, height, rows, columnCount) => (row, column, down, across, attributes, title) =>
    svg("rect", {
      x: x + (width * column) / columnCount,
      y: y + (height * row) / rows,
      width: (width * Math.min(across, columnCount - column)) / columnCount,
      height: (height * Math.min(down, rows - row)) / rows,
      ...attributes,
    }, title && svg("title", {}, title));
  const inA = area(0, k + 36, k, m, t.M, t.Ka);
  const inB = area(k + 16, 20, n, k, t.Ka, t.N);
  const inC = area(k + 16, k + 36, n, m, t.M, t.N);
  // No more lines than can be told apart.
  const starts = (length, step) => (length / step > 96 ? [] : Array.from({ length: Math.ceil(length / step) }, (_, i) => i * step));

  const rowStarts = starts(t.M, t.singleCoreM);
  const shares = starts(t.N, t.singleCoreN).flatMap((column, j) => rowStarts.map((row, i) =>
    inC(row, column, t.singleCoreM, t.singleCoreN, { fill: colourOf(j * rowStarts.length + i, 70), stroke: "#fff" },
      `a share, from row ${row} and column ${column}`)));
  const bases = starts(t.singleCoreN, t.baseN).flatMap((column) => starts(t.singleCoreM, t.baseM).map((row) =>
    inC(row, column, Math.min(t.baseM, t.singleCoreM - row), Math.min(t.baseN, t.singleCoreN - column), { fill: "none", stroke: "#0005" })));
  const [whole, share, held] = [{ fill: "#8883" }, { fill: colourOf(0, 78) }, { fill: colourOf(0, 40) }];
  return svg("svg", { viewBox: `0 0 ${Math.max(k + n + 18, 420)} ${k + m + 56}`, width: 600 },
    svg("text", { x: 0, y: k + 30 }, `A ${t.M} × ${t.Ka}`),
    svg("text", { x: k + 16, y: 14 }, `B ${t.Ka} × ${t.N}`),
    svg("text", { x: k + 16, y: k + m + 52 }, `C ${t.M} × ${t.N}`),
    inA(0, 0, t.M, t.Ka, whole), inA(0, 0, t.singleCoreM, t.singleCoreK, share), inA(0, 0, t.stepM * t.baseM, t.stepKa * t.baseK, held),
    inB(0, 0, t.Ka, t.N, whole), inB(0, 0, t.singleCoreK, t.singleCoreN, share), inB(0, 0, t.stepKb * t.baseK, t.stepN * t.baseN, held),
    shares, bases, inC(0, 0, t.baseM, t.baseN, held));
}

function drawing(t) {
  return section("How the work is cut", matrices(t),
    faint(`A colour for each share of ${t.singleCoreM} × ${t.singleCoreN} × ${t.singleCoreK}. Dark: one base block of `,
      `${t.baseM} × ${t.baseN} in L0C, and one step of A and of B in L1.`));
}

function plan({ estimate, tiling, buffers, runners_up: others }) {
  const stages = Object.entries(estimate).filter(([name]) => name.endsWith("_us") && name !== "total_us");
  return [
    section("Estimate", html("div", { class: "figures" },
      figure(time(estimate.total_us), "modelled, not measured on a chip"), figure(estimate.bottleneck, "bottleneck"), figure(tiling.block_dim, "blocks"))),
    columns("singleCoreM" in tiling.fields && "Ka" in tiling.fields && drawing(tiling.fields), html("div", {},
      section("Stages of the slowest core", bars(stages.map(([name, us], index) => ({
        label: name.slice(0, -3).replaceAll("_", " "), pieces: [{ share: us / estimate.total_us, colour: colourOf(index) }], note: time(us),
      })))),
      section("Buffers", bars(Object.entries(buffers).filter(([, use]) => use.used_bytes > 0).map(([name, use]) => ({
        label: name.replace("_", " "),
        pieces: [{ share: use.used_bytes / use.capacity_bytes, colour: colourOf(0) }],
        note: `${size(use.used_bytes)} of ${size(use.capacity_bytes)}`,
      })))),
      others.length > 0 && section("Runners-up", table(["Time ", "Tiling", "Why not"],
        others.map((other) => [time(other.estimate.total_us), other.description, other.lost_because]))))),
    section(tiling.struct, fieldList(tiling.fields)),
  ];
}

fill(document.body, {}, [heading(`${data.tiler} on ${data.soc}`), data.tiling ? plan(data) : findings()]);
