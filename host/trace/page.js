"use strict";

/** @type {HTMLElement[]} */
const steps = Array.from(document.querySelectorAll("li[role=option]"));
const list = document.querySelector("ol");
let current = 0;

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
  }
  document.getElementById("detail").replaceChildren(detail);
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
    if (index !== undefined && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      show(index);
    }
  });
  show(nextFailure(-1));
  list.focus({ preventScroll: true });
}
