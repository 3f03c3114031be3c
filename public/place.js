// Keeps the visitor's place while pages are drawn again: the scroll, the focus, and what a click was aimed at.

const QUIET_FRAMES = 10;
const RESTORE_MILLISECONDS = 20_000;
/** Browsers ignore a page that writes its history too often. */
const SAVE_MILLISECONDS = 300;

let [saving, restoring] = [0, 0];

function saveScroll() {
  clearTimeout(saving);
  if (!restoring && (history.state?.scrollY ?? 0) !== scrollY) history.replaceState({ scrollY }, "");
}

function stopRestoring() {
  cancelAnimationFrame(restoring);
  restoring = 0;
}

/** The browser's own attempt comes before the content does. */
function restoreScroll() {
  clearTimeout(saving);
  stopRestoring();
  const [wanted, deadline] = [history.state?.scrollY, performance.now() + RESTORE_MILLISECONDS];
  const step = (quiet = 0) => {
    scrollTo(0, wanted);
    const isBusy = document.querySelector("#splash, [aria-busy=true]");
    const goesOn = quiet < QUIET_FRAMES && performance.now() < deadline;
    restoring = goesOn ? requestAnimationFrame(() => step(isBusy ? 0 : quiet + 1)) : 0;
  };
  if (wanted !== undefined) step();
}

history.scrollRestoration = "manual";
restoreScroll();
addEventListener("hashchange", restoreScroll);
addEventListener("click", saveScroll, true);
addEventListener("scroll", () => {
  clearTimeout(saving);
  saving = setTimeout(saveScroll, SAVE_MILLISECONDS);
});
for (const own of ["wheel", "keydown", "pointerdown"]) addEventListener(own, stopRestoring, { passive: true });

/** @type {EventTarget[]} What had the focus last, and everything around it. */
let focused = [];
addEventListener("focusin", (event) => (focused = event.composedPath()));

// When the control in use is replaced, the keyboard goes on from the nearest thing that is left.
new MutationObserver(() => {
  const [own, ...around] = focused.filter((target) => target instanceof HTMLElement);
  if (!own || own.isConnected || document.activeElement !== document.body) return;
  const nearest = around.find((element) => element.isConnected && element.closest("main"));
  nearest?.setAttribute("tabindex", "-1");
  nearest?.focus({ preventScroll: true });
}).observe(document.body, { childList: true, subtree: true });

// The second half of a double click must not press whatever the first half put under the pointer.
let pressed = "";
addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element ? event.target.closest("a, button") : null;
    if (event.detail < 2) pressed = control?.textContent ?? "";
    else if (control && control.textContent !== pressed) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
