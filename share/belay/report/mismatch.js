// A map of each output that differs: its wrong elements, over the cores and the copies that wrote it.

const MAP_WIDTH = 1024;
const WRONG = "#d4001a";

function mismatchMap({ tensor, grid, wrong }, pictures) {
  const split = pictures?.splits.find((each) => each.tensor === tensor && each.grid.rows === grid.rows);
  const across = grid.grid_columns;
  const width = MAP_WIDTH / across;
  const height = Math.min(Math.max(384 / grid.grid_rows, 3), 32);
  const canvas = html("canvas", { class: "mismatch", width: MAP_WIDTH, height: Math.ceil(height * grid.grid_rows) });
  const pen = canvas.getContext("2d");
  const corner = (cell) => [Math.round((cell % across) * width), Math.round(Math.floor(cell / across) * height)];
  const paint = (cell, colour, dx = 0, dy = 0, w = Math.ceil(width), h = Math.ceil(height)) => {
    pen.fillStyle = colour;
    pen.fillRect(corner(cell)[0] + dx, corner(cell)[1] + dy, w, h);
  };

  // No core gets a red of its own, and the copies of one core take turns in two shades.
  const shade = (cell) => `hsl(${70 + ((split.writers[cell] * 83) % 210)} 45% ${split.tiles[cell] % 2 ? 82 : 72}%)`;
  wrong.forEach((count, cell) => paint(cell, count ? WRONG : split?.writers[cell] >= 0 ? shade(cell) : "#8883"));
  split?.writers.forEach((core, cell) => {
    const edge = (other) => (split.writers[other] !== core ? "#222" : split.tiles[other] !== split.tiles[cell] ? "#fff9" : null);
    if (cell % across && edge(cell - 1)) paint(cell, edge(cell - 1), 0, 0, 1);
    if (cell >= across && edge(cell - across)) paint(cell, edge(cell - across), 0, 0, Math.ceil(width), 1);
  });

  const writer = (cell) => {
    const core = split?.writers[cell];
    return core >= 0 ? `${pictures.cores[core]}, copy ${split.tiles[cell]}` : core === -2 ? "several cores" : "no copy";
  };
  canvas.onmousemove = ({ offsetX, offsetY }) => {
    const [down, right] = [offsetY / canvas.clientHeight, offsetX / canvas.clientWidth];
    const cell = Math.floor(down * grid.grid_rows) * across + Math.floor(right * across);
    canvas.title = `row ${Math.floor(down * grid.rows)}, column ${Math.floor(right * grid.columns)}: ${wrong[cell]} wrong` +
      (split ? `; written by ${writer(cell)}` : "");
  };

  const byWriter = new Map();
  wrong.forEach((count, cell) => count && split && byWriter.set(writer(cell), (byWriter.get(writer(cell)) ?? 0) + count));
  const worst = [...byWriter].sort((a, b) => b[1] - a[1]).slice(0, 6).map(([name]) => name);
  const total = wrong.reduce((sum, count) => sum + count);
  return [
    html("h3", {}, `${tensor}, as ${grid.rows} rows of ${grid.columns}: ${total} wrong`),
    canvas,
    worst.length > 0 && faint(`Most are in the cells of: ${worst.join("; ")}${byWriter.size > 6 ? "; and more" : ""}.`),
  ];
}

const mismatchMaps = (maps, pictures) => section("Where the values are wrong", maps.map((map) => mismatchMap(map, pictures)),
  faint("A red cell has a wrong element. ", pictures &&
    "Each other colour is a core, with dark lines between cores. Two shades and light lines part its tiles, one for each copy. Grey is written by no copy, or by several cores."));

