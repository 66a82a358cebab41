// Scrubs through the snapshots of all runs together. Model text enters the page as text nodes only.
(() => {
  const byId = (id) => document.getElementById(id);
  if (!byId("reel-data")) return;
  const reels = JSON.parse(byId("reel-data").textContent);
  const steps = [...new Set(reels.flatMap((reel) => reel.frames.map((frame) => frame.step)))];
  steps.sort((a, b) => a - b);
  const FRAME_MILLISECONDS = 450;

  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }
  const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  const picture = (rows, kind, shapes) =>
    svg("svg", { class: kind, viewBox: `0 0 ${rows[0].length} ${rows.length}` }, ...shapes);
  const squares = (rows) => rows.flatMap((row, y) => [...row].map((value, x) => ({ value, x, y })));
  const disc = (x, y, r) => `M${x + 0.5 - r} ${y + 0.5}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

  // In drawing order: a goal stays visible on top of a box or the player.
  const PIECES = [
    ["wall", "#", (x, y) => `M${x} ${y}h1v1h-1z`],
    ["box", "$*", (x, y) => `M${x + 0.2} ${y + 0.2}h.6v.6h-.6z`],
    ["player", "@+", (x, y) => disc(x, y, 0.38)],
    ["goal", ".*+", (x, y) => disc(x, y, 0.22)],
  ];

  function board(rows) {
    const all = squares(rows);
    const paths = PIECES.map(([piece, tiles, shape]) => {
      const outlines = all.filter(({ value }) => tiles.includes(value)).map(({ x, y }) => shape(x, y));
      return svg("path", { class: piece, d: outlines.join("") });
    });
    return picture(rows, "board", paths);
  }

  function sample({ rows, text, status, pushes }) {
    const verdict = status.replaceAll("_", " ");
    const caption = pushes === null ? verdict : `${pushes} pushes`;
    const drawn = rows ? board(rows) : html("pre", { class: "raw" }, text);
    return html("figure", { class: `sample ${status}`, title: verdict }, drawn, html("figcaption", {}, caption));
  }

  // The square root keeps an even spread visible on the same scale as a collapse.
  function heatMap(piece, counts, hits) {
    const cells = squares(counts).map(({ value, x, y }) => {
      const cell = { class: piece, x, y, width: 1, height: 1, "fill-opacity": Math.sqrt(value / hits) };
      return svg("rect", cell, svg("title", {}, `${value} of ${hits} hits`));
    });
    const caption = `where ${piece === "box" ? "boxes" : "goals"} stand in ${hits} hits`;
    return html("figure", {}, picture(counts, "heat", cells), html("figcaption", {}, caption));
  }

  function samples(frame) {
    if (frame.texts) return [html("div", { class: "texts" }, ...frame.texts.map((text) => html("pre", {}, text)))];
    const maps = frame.hits
      ? Object.entries(frame.heat).map(([piece, counts]) => heatMap(piece, counts, frame.hits))
      : [html("p", { class: "note" }, "No hits to map.")];
    return [html("div", { class: "boards" }, ...frame.boards.map(sample)), html("div", { class: "maps" }, ...maps)];
  }

  function show(reel, panel, step) {
    const frame = reel.frames.findLast((frame) => frame.step <= step) ?? reel.frames[0];
    const dot = html("i", { style: `background: ${reel.colour}` });
    const heading = html("h3", {}, html("span", { class: "series" }, dot, reel.name));
    if (frame.knee) heading.append(html("span", { class: "tag" }, "knee"));
    heading.append(html("small", {}, `step ${frame.step}`));
    const measures = frame.measures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
    const body = html("div", { class: "frame" }, ...samples(frame), html("dl", {}, ...measures));
    panel.replaceChildren(heading, body);
  }

  const panels = reels.map((reel) => html("div", { class: "card reel", "data-series": reel.number }));
  byId("reels").append(...panels);
  if (reels.some((reel) => reel.frames[0].boards)) {
    const pieces = PIECES.map(([piece, tiles]) => html("span", {}, board([tiles[0]]), piece));
    const scale = html("span", {}, "Maps: none", html("i", { class: "scale" }), "all of the hits, on a square-root scale");
    byId("key").append(...pieces, html("span", {}, "A faded board is no hit"), scale);
  }

  const scrub = byId("scrub");
  const play = byId("play");
  let timer = null;

  function seek(position) {
    scrub.value = position;
    byId("step").textContent = `step ${steps[position]}`;
    reels.forEach((reel, index) => show(reel, panels[index], steps[position]));
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  play.addEventListener("click", () => {
    if (timer) return pause();
    if (scrub.value === scrub.max) seek(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      seek(scrub.valueAsNumber + 1);
      if (scrub.value === scrub.max) pause();
    }, FRAME_MILLISECONDS);
  });
  scrub.addEventListener("input", () => {
    pause();
    seek(scrub.valueAsNumber);
  });
  scrub.max = steps.length - 1;
  scrub.disabled = play.disabled = steps.length === 1;
  seek(steps.length - 1);
})();
