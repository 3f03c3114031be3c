// One redaction, on the site's pages and on the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BINARY, run } from "../interop/support/recount.js";
import { drop, sample, scratch, visit, written } from "./support/stage.js";
import { answer, item, kept, startBlank } from "./support/worksheet.js";

const KEY = "q7Zx2Lm9Rt4Vb8Nc";

for (const [place, secret] of [["/mcp/token/§/sse", "correct-horse-battery"], ["/s/§/mcp", KEY], ["/mcp?k=§", KEY], ["/api-key/§", "hunter2-hunter2"]]) {
  test(`a secret at ${place} is neither shown nor stored`, async (t) => {
    const url = `https://mcp.tides.example${place.replace("§", secret)}`;
    const [config, review] = [written("mcp.json", JSON.stringify({ mcpServers: { tides: { url } } })), path.join(scratch, `${encodeURIComponent(place)}.toml`)];
    const { page } = await visit(t, `${sample.url}#/audit`);
    await drop(page, "Or drop the file", config);
    const outputs = [await page.content()];
    await startBlank(page, url);
    outputs.push(await page.content(), await kept(page));
    for (const command of [["audit", config, "--format", "json"], ["review", "new", url, "--owner", "Ann", "--reach", "public", "--offline", "--out", review]]) {
      const { stdout, stderr } = await run(BINARY, command);
      outputs.push(stdout + stderr);
    }
    for (const output of [...outputs, readFileSync(review, "utf8")]) {
      assert.ok(output.includes("mcp.tides.example") && !output.includes(secret), output.slice(0, 500));
    }
  });
}

test("a token in the default of a VS Code input is found", async (t) => {
  const inputs = [{ id: "tides-token", type: "promptString", password: true, default: KEY }];
  const servers = { tides: { url: "https://mcp.tides.example/mcp", headers: { Authorization: "Bearer ${input:tides-token}" } } };
  const { page } = await visit(t, `${sample.url}#/audit`);
  await drop(page, "Or drop the file", written("mcp.json", JSON.stringify({ inputs, servers })));
  assert.match(await page.locator("#findings").innerText(), /A secret is written in the config/);
  assert.ok(!(await page.content()).includes(KEY));
});

test("a ticket's link is evidence, and a key's is refused", async (t) => {
  const { page } = await visit(t, sample.url);
  await startBlank(page);
  await answer(page, "Kill path", "pass", "https://tickets.tides.example/browse?key=SECURITY-1234");
  assert.match(await item(page, "Kill path").innerText(), /Pass[^]*key=SECURITY-1234/);
  await answer(page, "Pinned", "pass", `https://tickets.tides.example/browse?key=${KEY}`);
  assert.match(await item(page, "Pinned").getByRole("alert").innerText(), /secret/);
  assert.ok(!(await kept(page)).includes(KEY));
});
