// Draws each chart from the specification beside it, and lets the page's legend hide a series.
(() => {
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(name).trim();
  const axis = {
    gridcolor: colour("--grid"),
    linecolor: colour("--border"),
    zeroline: false,
    automargin: true,
    exponentformat: "e",
    ticklabelstandoff: 3,
    title: { standoff: 6, font: { size: 12 } },
  };
  const template = {
    layout: {
      font: { family: style.fontFamily, size: 12, color: colour("--muted") },
      margin: { l: 36, r: 14, t: 10, b: 36 },
      xaxis: { ...axis, showgrid: false, showline: true, ticks: "outside", tickcolor: colour("--border") },
      yaxis: { ...axis, nticks: 6 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", tracegroupgap: 0 },
      hovermode: "closest",
    },
  };
  const config = {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { format: "svg" },
  };
  const hidden = new Set();

  function draw(chart) {
    const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
    const shown = data.filter((trace) => !hidden.has(trace.legendgroup));
    return Plotly.react(chart, shown, { ...layout, template }, config);
  }

  // One chart per task, from the top, so that a page of many charts answers at once.
  async function drawAll() {
    document.body.ariaBusy = "true";
    for (const chart of document.querySelectorAll(".chart")) {
      await draw(chart);
      await new Promise((resume) => setTimeout(resume));
    }
    document.body.ariaBusy = "false";
  }

  for (const button of document.querySelectorAll("[data-toggles]")) {
    button.addEventListener("click", () => {
      const series = button.dataset.toggles;
      const show = hidden.delete(series);
      if (!show) hidden.add(series);
      button.ariaPressed = String(show);
      for (const part of document.querySelectorAll(`[data-series="${series}"]`)) part.hidden = !show;
      drawAll();
    });
  }
  drawAll();
})();
