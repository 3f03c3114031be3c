// Starting Chromium with its own network use turned off, and waiting for the site.

import { chromium } from "playwright-core";
import { findProgram } from "./nginx.js";

export const chromiumOptions = () => ({
  executablePath: process.env.RECOUNT_CHROMIUM ?? findProgram("chromium", "chromium-browser"),
  // Visitors' browsers ignore a page that writes its history too often.
  ignoreDefaultArgs: ["--disable-ipc-flooding-protection"],
  args: [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
  ],
});

export const launchChromium = () => chromium.launch(chromiumOptions());

/** @param {import("playwright-core").Page} page */
export async function settled(page) {
  // Quiet for three frames running, since one load may start another.
  for (let quiet = 0; quiet < 3; ) {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const busy = page.locator("#splash, [aria-busy=true]");
    quiet = (await busy.count()) ? 0 : quiet + 1;
    if (quiet === 0) await busy.first().waitFor({ state: "detached" });
  }
}
