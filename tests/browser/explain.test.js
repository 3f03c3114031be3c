// Every number adds up, and every term leads to its meaning.

import assert from "node:assert/strict";
import { test } from "node:test";
import { act, go, sample, settled, visit } from "./support/stage.js";

const sum = (/** @type {number[]} */ numbers) => numbers.reduce((total, number) => total + number, 0);

test("each provider's controls add up to the total, and the total gives the score, in the history too", async (t) => {
  const { page } = await visit(t, sample.url);
  for (const { id, score } of sample.rows) {
    await go(page, `#/provider/${id}`);
    const controls = (await page.locator("#checks .control > summary .amount").allInnerTexts()).filter((it) => it !== "excluded");
    const [earned, applicable] = [0, 1].map((side) => Math.round(1000 * sum(controls.map((it) => Number(it.split(" / ")[side])))) / 1000);
    const words = await page.locator(".total strong").innerText();
    const exact = (100 * earned) / applicable;
    const share = applicable === 100 ? "" : `. 100 × ${earned} ÷ ${applicable} = ${Math.floor(exact * 100 + 1e-6) / 100}`;
    assert.equal(words, `${earned} of ${applicable} points${share}${Math.abs(exact - score) < 0.001 ? "" : `, which rounds to ${score}`}.`, id);
    assert.equal(Math.round(exact), score, id);
    assert.ok((await page.locator(".timeline > li").first().innerText()).includes(words), id);
    if (id === "vaultsparrow") assert.deepEqual([earned, score], [86, 95]);
  }
});

test("each control has an address, and each mention links to it", async (t) => {
  const { page } = await visit(t, sample.url);
  for (const fragment of ["#/", "#/provider/keystile", "#/what-if", "#/compare?ids=keystile,tillwren", "#/changes", "#/method"]) {
    await go(page, fragment);
    const unlinked = await page.locator("main").evaluate((main) => {
      const [walker, found] = [document.createTreeWalker(main, NodeFilter.SHOW_TEXT), []];
      while (walker.nextNode()) {
        const id = walker.currentNode.textContent?.match(/MCP-[A-Z]+-\d{3}/)?.[0];
        const around = walker.currentNode.parentElement?.closest("p, tr, .control, .defined, li:not(.defined li), dd");
        if (id && !around?.querySelector(`a[href$="section=${id}"]`)) found.push(id);
      }
      return found;
    });
    assert.deepEqual(unlinked, [], fragment);
  }
  for (const { id } of sample.method.controls) assert.equal(await page.locator(`#method-${id}`).count(), 1, id);
  await go(page, "#/what-if");
  await page.getByRole("link", { name: "MCP-MNT-002" }).click();
  await page.locator("#method-MCP-MNT-002:focus").waitFor();
});

test("terms and tags say what they mean where they stand", async (t) => {
  const { page } = await visit(t, sample.url);
  await settled(page);
  assert.equal(await page.locator(".rankings .tag:not([popovertarget])").count(), 0);
  for (const [term, meaning] of /** @type {const} */ ([["Ceiling", /every check that is unknown/], ["operator-asserted", /word of this index's operator/]])) {
    await act(page, term);
    assert.match(await page.locator(":popover-open").innerText(), meaning);
    await page.keyboard.press("Escape");
  }
});

test("an unranked provider names the step or control that it lacks", async (t) => {
  const { page } = await visit(t, sample.url);
  const lacking = sample.rows.find((row) => row.unranked?.includes("missing_required_evidence"));
  const known = Object.keys(sample.records[lacking.id].claims.checks);
  const missing = sample.method.cohorts[lacking.cohort].required_controls.filter((/** @type {string} */ id) => !known.some((it) => it.startsWith(id)));
  const incomplete = sample.rows.find((row) => row.unranked?.includes("assessment_incomplete"));
  for (const place of ["#/?q=", "#/provider/"]) {
    await go(page, place + lacking.id);
    const links = await page.locator(".reasons").first().locator("a").evaluateAll((all) => all.map((link) => link.getAttribute("href")?.split("=")[1]));
    assert.deepEqual([links, links.length > 0], [missing, true]);
    await go(page, place + incomplete.id);
    assert.match(await page.locator(".reasons").first().innerText(), /It was not shown that \w+/);
  }
  assert.match(await page.locator(".timeline .reasons").first().innerText(), /It was not shown that \w+/);
  await go(page, "#/changes");
  assert.doesNotMatch(await page.locator("main").innerText(), /[Aa] required (step|control)/);
});

test("a comparison shows findings", async (t) => {
  const { page } = await visit(t, `${sample.url}#/compare?ids=crierly,${sample.rows[0].id}`);
  const cell = page.getByRole("row", { name: /^Findings/ }).locator("td").first();
  assert.match(await cell.innerText(), new RegExp(`^${sample.records.crierly.claims.findings.length} findings`));
  assert.equal(await cell.locator(".tag").count(), sample.rows.find((row) => row.id === "crierly").findings.length);
});

test("Inspect credits a plain statement, and blames a miss on its rules", async (t) => {
  const { page } = await visit(t, `${sample.url}#/inspect`);
  await page.getByRole("textbox", { name: "Page" }).fill("The connection reaches one workspace.\n\nApproval requests do not expire.");
  await act(page, "Inspect the page");
  assert.match(await page.locator("#page li", { hasText: "reaches one workspace" }).first().innerText(), /Documented/);
  assert.doesNotMatch(await page.locator("#page").innerText(), /It does not say/);
});
