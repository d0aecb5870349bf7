"use strict";

/** @type {HTMLElement[]} */
const steps = Array.from(document.querySelectorAll("li[role=option]"));
const list = document.querySelector("ol");
const pane = document.querySelector("main");
const zoomButton = document.getElementById("zoom");
/** "auto" shrinks a screen only as far as it stays legible. */
const zooms = ["auto", "full", "fit"];
let current = 0;
let zoom = 0;

/**
 * Shows a step, or the nearest that there is.
 * @param {number} index
 */
function show(index) {
  steps[current].removeAttribute("aria-selected");
  current = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[current];
  step.setAttribute("aria-selected", "true");
  step.scrollIntoView({ block: "nearest" });
  list.setAttribute("aria-activedescendant", step.id);
  const detail = step.querySelector("template").content.cloneNode(true);
  for (const place of detail.querySelectorAll("[data-screen]")) {
    place.append(document.getElementById(place.dataset.screen).content.cloneNode(true));
    const picture = place.querySelector("svg");
    picture.style.setProperty("--width", picture.getAttribute("width") + "px");
  }
  document.getElementById("detail").replaceChildren(detail);
  try {
    history.replaceState(null, "", "#" + step.id.replace("step-", ""));
  } catch {
    // A viewer's sandbox may forbid that, and then a reload opens at the failure.
  }
}

/** @returns {number} the step that the address names, or else the first failure */
function addressed() {
  const index = steps.findIndex((step) => step.id === "step-" + location.hash.slice(1));
  return index < 0 ? nextFailure(-1) : index;
}

function nextZoom() {
  zoom = (zoom + 1) % zooms.length;
  pane.className = zooms[zoom];
  zoomButton.textContent = "zoom: " + zooms[zoom];
}

/**
 * @param {number} after
 * @returns {number} the first failure after that step, going round; or -1
 */
function nextFailure(after) {
  const failures = steps.flatMap((step, i) => (step.classList.contains("fatal") ? [i] : []));
  return failures.find((i) => i > after) ?? failures[0] ?? -1;
}

/**
 * @param {string} key
 * @returns {number | undefined} the step that it leads to
 */
function target(key) {
  switch (key) {
    case "ArrowDown": case "ArrowRight": case "j": return current + 1;
    case "ArrowUp": case "ArrowLeft": case "k": return current - 1;
    case "PageDown": return current + 10;
    case "PageUp": return current - 10;
    case "Home": return 0;
    case "End": return steps.length;
    case "f": return nextFailure(current) < 0 ? current : nextFailure(current);
    default: return undefined;
  }
}

if (steps.length > 0) {
  steps.forEach((step, i) => step.addEventListener("click", () => show(i)));
  document.addEventListener("keydown", (event) => {
    const index = target(event.key);
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (event.shiftKey && event.key.startsWith("Arrow")) {
      const [left, top] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      pane.scrollBy(0, 80 * top);
      pane.querySelectorAll("[data-screen], pre").forEach((wide) => wide.scrollBy(80 * left, 0));
    } else if (index !== undefined) {
      show(index);
    } else if (event.key === " ") {
      pane.scrollBy(0, (event.shiftKey ? -0.8 : 0.8) * pane.clientHeight);
    } else if (event.key === "z") {
      nextZoom();
    } else {
      return;
    }
    event.preventDefault();
  });
  zoomButton.addEventListener("click", nextZoom);
  window.addEventListener("hashchange", () => show(addressed()));
  show(addressed());
  list.focus({ preventScroll: true });
}
