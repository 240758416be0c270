// Line icons on a grid of 24. Those for events are named after their types.

const SVG = "http://www.w3.org/2000/svg";
const RING = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0z";

/** @type {Record<string, string>} */
const PATHS = {
  navigate: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  click: "M5 4l6 16 2.5-6.5L20 11zM14 14l5 5",
  type: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8",
  scroll: "M12 4v16M8 8l4-4 4 4M8 16l4 4 4-4",
  read: "M6 3h8l4 4v14H6zM10 12h4M10 16h4",
  tab: "M3 5h18v14H3zM3 10h18M10 5v5",
  script: "M8 7l-5 5 5 5M16 7l5 5-5 5M13 5l-2 14",
  cookie: "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
  wait: `${RING}M12 7v5l3 2`,
  screenshot: "M3 8h4l2-3h6l2 3h4v11H3zM15 13a3 3 0 1 1-6 0 3 3 0 0 1 6 0z",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  debugger:
    "M8 9a4 4 0 0 1 8 0v7a4 4 0 0 1-8 0zM3 13h5M16 13h5M4 7l4 2M20 7l-4 2M4 19l4-2M20 19l-4-2",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  unknown: `${RING}M8 12h.01M12 12h.01M16 12h.01`,

  pause: "M9 5v14M15 5v14",
  resume: "M7 5l12 7-12 7z",
  stop: "M6 6h12v12H6z",
  back: "M14 5l-7 7 7 7",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  settings:
    "M4 7h9M19 7h1M4 17h1M11 17h9M19 7a3 3 0 1 1-6 0 3 3 0 0 1 6 0zM11 17a3 3 0 1 1-6 0 3 3 0 0 1 6 0z",
  warning: "M12 4l9 16H3zM12 10v4M12 17h.01",
  shield: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM12 8v5M12 16h.01",
  person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM4 21c1-8 15-8 16 0",
  fish: "M22 12C19 6 11 6 7 11L2 8l2 4-2 4 5-3c4 5 12 5 15-1zM11 8.5v7M15 7.5v9M18.5 11.5h.01",
};

/** @param {string} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
