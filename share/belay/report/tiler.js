// The page of `belay tile matmul --html` and its like.

// C with its shares, beside A and under B. The first share shows its base blocks, and A and B what L1 holds at a time.
function matrices({ names, whole: [M, N, K], share: [shareM, shareN, shareK], base: [baseM, baseN], a_in_l1: a, b_in_l1: b }) {
  const longest = Math.max(M, N);
  const side = (length, most) => Math.min(Math.max((380 * length) / longest, 70), most);
  const [m, n, k] = [side(M, 380), side(N, 380), side(K, 200)];
  const area = (x, y, width, height, rows, columnCount) => (row, column, down, across, attributes, title) =>
    svg("rect", {
      x: x + (width * column) / columnCount,
      y: y + (height * row) / rows,
      width: (width * Math.min(across, columnCount - column)) / columnCount,
      height: (height * Math.min(down, rows - row)) / rows,
      ...attributes,
    }, title && svg("title", {}, title));
  const inA = area(0, k + 36, k, m, M, K);
  const inB = area(k + 16, 20, n, k, K, N);
  const inC = area(k + 16, k + 36, n, m, M, N);
  // No more lines than can be told apart.
  const starts = (length, step) => (length / step > 96 ? [] : Array.from({ length: Math.ceil(length / step) }, (_, i) => i * step));

  const rowStarts = starts(M, shareM);
  const shares = starts(N, shareN).flatMap((column, j) => rowStarts.map((row, i) =>
    inC(row, column, shareM, shareN, { fill: colourOf(j * rowStarts.length + i, 70), stroke: "#fff" },
      `a share, from row ${row} and column ${column}`)));
  const bases = starts(shareN, baseN).flatMap((column) => starts(shareM, baseM).map((row) =>
    inC(row, column, Math.min(baseM, shareM - row), Math.min(baseN, shareN - column), { fill: "none", stroke: "#0005" })));
  const [whole, share, held] = [{ fill: "#8883" }, { fill: colourOf(0, 78) }, { fill: colourOf(0, 40) }];
  return svg("svg", { viewBox: `0 0 ${Math.max(k + n + 18, 420)} ${k + m + 56}`, width: 600 },
    svg("text", { x: 0, y: k + 30 }, `${names[0]} ${M} × ${K}`),
    svg("text", { x: k + 16, y: 14 }, `${names[1]} ${K} × ${N}`),
    svg("text", { x: k + 16, y: k + m + 52 }, `${names[2]} ${M} × ${N}`),
    inA(0, 0, M, K, whole), inA(0, 0, shareM, shareK, share), inA(0, 0, a[0], a[2], held),
    inB(0, 0, K, N, whole), inB(0, 0, shareK, shareN, share), inB(0, 0, b[2], b[1], held),
    shares, bases, inC(0, 0, baseM, baseN, held));
}

function drawing(product) {
  return section("How the work is cut", matrices(product),
    faint(`A colour for each share of ${product.share.join(" × ")}. Dark: one base block of `,
      `${product.base[0]} × ${product.base[1]} in L0C, and one step of each operand in L1.`));
}

function plan({ estimate, tiling, product, buffers, runners_up: others }) {
  const stages = Object.entries(estimate).filter(([name]) => name.endsWith("_us") && name !== "total_us");
  return [
    section("Estimate", html("div", { class: "figures" },
      figure(time(estimate.total_us), "modelled, not measured on a chip"), figure(estimate.bottleneck, "bottleneck"), figure(tiling.block_dim, "blocks"))),
    columns(drawing(product), html("div", {},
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
