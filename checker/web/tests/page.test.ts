// The page, used as a person uses it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { deflateRawSync } from "node:zlib";

import type { BrowserContextOptions, Page } from "playwright-core";

import { encode } from "../page/link.js";
import type { Request } from "../page/protocol.js";
import { follow, settled, start, tv } from "./site.js";

/** Wrong for `%x` = 77 alone. */
const WRONG = `define i1 @src(i8 noundef %x) {
  %r = icmp ult i8 %x, 77
  ret i1 %r
}
define i1 @tgt(i8 noundef %x) {
  %r = icmp ule i8 %x, 77
  ret i1 %r
}`;
const RIGHT = WRONG.replace("ule i8 %x, 77", "ule i8 %x, 76");
/** Right, because the constant is the prime 2^255 - 19, which no solver shows in a moment. */
const HARD = `define i1 @src_hard(i128 noundef %x, i128 noundef %y) {
  %a = zext i128 %x to i256
  %b = zext i128 %y to i256
  %p = mul i256 %a, %b
  %r = icmp eq i256 %p, ${2n ** 255n - 19n}
  ret i1 %r
}
define i1 @tgt_hard(i128 noundef %x, i128 noundef %y) {
  ret i1 false
}
`;

const site = await start();
const pages: Page[] = [];
after(() => site.close());
afterEach(async () => {
  await Promise.all(pages.splice(0).map((page) => page.close()));
  assert.deepEqual(site.faults.splice(0), []);
  const strays = site.requests
    .splice(0)
    .filter((it) => !/^([\w.]+\.(js|css|wasm|svg))?$/.test(it.replace(site.address, "")));
  assert.deepEqual(strays, [], "nothing is sent anywhere");
});

async function linkTo(text: string, ...flags: string[]): Promise<string> {
  return `${site.address}#${await encode({ texts: [text], flags })}`;
}

async function visit(link = site.address, options?: BrowserContextOptions): Promise<Page> {
  const page = await site.open(options);
  pages.push(page);
  await page.goto(link);
  return page;
}

/** Replaces the text of an editor, and waits for the result. */
async function enter(page: Page, text: string, label = "Source and target"): Promise<string> {
  await page.getByRole("textbox", { name: label, exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(text);
  return settled(page);
}

function texts(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).allTextContents();
}

async function copied(page: Page, button: string, notice: string): Promise<string> {
  await page.getByRole("button", { name: button }).click();
  await page.getByText(notice).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

test("typing gives a refutation, and its link gives the same in a fresh page", async () => {
  const page = await visit();
  await settled(page);
  assert.equal(await enter(page, RIGHT), "proved");
  for (const key of ["ArrowUp", "ArrowUp", "End", "Backspace", "7"]) await page.keyboard.press(key);
  await page.getByText("Options").click();
  await page.getByLabel("No argument is poison").check();
  assert.equal(await settled(page), "refuted");
  assert.deepEqual(await texts(page, ".remark-value"), ["%x = 77", "= false", "%x = 77", "= true"]);
  assert.deepEqual(await texts(page, ".cm-lintRange-error"), ["ret i1 %r"]);

  const link = await copied(page, "Copy link", "Link copied.");
  assert.equal(link, page.url());
  const fresh = await visit(link);
  assert.equal(await settled(fresh), "refuted");
  for (const part of ["#pair .cm-line", "#results"])
    assert.deepEqual(await texts(fresh, part), await texts(page, part));
  assert.ok(await fresh.getByLabel("No argument is poison").isChecked());

  assert.equal(
    await copied(page, "Copy as Markdown", "Markdown copied."),
    `[tv: **refuted**](${link})\n\n\`\`\`\n$ tv pair.ll --no-poison-input\n` +
      "@src => @tgt: refuted (the target returns true where the source returns false)\n  i8 %x = 77\n```\n",
  );
});

test("a syntax error is marked in its own file, until it is mended", async () => {
  const page = await visit();
  await page.getByText("Two files", { exact: true }).click();
  const text = "define i8 @f(i8 %x) {\n  %r = add i8 %x, 0\n  ret i8 %r\n}";
  assert.equal(await enter(page, text, "Source"), "no input");
  assert.equal(await enter(page, text.replace("add", "ad"), "Target"), "error");
  assert.deepEqual(await texts(page, "#after .cm-lintRange-error"), ["ad"]);
  assert.deepEqual(await texts(page, "#before .cm-lintRange"), []);
  assert.match(await page.innerText(".failure"), /after\.ll:2:8/);
  assert.equal(await enter(page, text, "Target"), "proved");
  assert.deepEqual(await texts(page, ".cm-lintRange, .remark"), []);
});

test("a timeout costs one pair, and says that the command can go further", async () => {
  const page = await visit(await linkTo(HARD + WRONG, "--timeout=2"));
  assert.equal(await settled(page), "refuted");
  assert.deepEqual(await texts(page, ".verdict"), ["refuted", "unknown"]);
  assert.match((await texts(page, ".reason")).join(), /^timeout/);
  assert.match((await texts(page, ".further")).join(), /no Z3.*command.*further/);
  assert.equal(await enter(page, RIGHT), "proved");
});

test("a worker that overruns its time is replaced", async () => {
  const page = await visit();
  await page.clock.install();
  await page.goto(await linkTo(HARD + RIGHT, "--timeout=1000"));
  await page.getByText("1 of 2").waitFor();
  await page.clock.fastForward(2_000_000);
  assert.equal(await settled(page), "unknown");
  assert.deepEqual(await texts(page, ".verdict"), ["unknown", "proved"]);
  assert.equal((await texts(page, ".reason"))[0], "timeout");
});

test("a query that needs Z3 is unknown", async () => {
  const page = await visit(await linkTo(RIGHT, "--no-shortcuts"));
  assert.equal(await settled(page), "unknown");
  assert.match(await page.innerText(".card"), /needs Z3[^]*command.*further/);
});

test("a lack of memory costs one pair", async () => {
  const page = await visit(await linkTo(HARD + RIGHT, "--max-memory=2M", "--timeout=60"));
  assert.equal(await settled(page), "unknown");
  assert.deepEqual(await texts(page, ".verdict"), ["unknown", "proved"]);
  assert.equal((await texts(page, ".reason"))[0], "out of memory");
  assert.equal(await enter(page, WRONG), "refuted");
});

test("a check can be stopped, and typing takes its place", async () => {
  const page = await visit(await linkTo(`${RIGHT}\n${HARD}`, "--timeout=1000"));
  await page.getByText("2 of 2").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  assert.equal(await settled(page), "stopped");
  assert.match(await page.innerText("#status"), /1 proved, 1 not checked/);
  await page.keyboard.press("ControlOrMeta+Enter");
  await page.getByText("2 of 2").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await settled(page), "stopped");
  await page.getByRole("button", { name: "Check", exact: true }).click();
  await page.getByText("2 of 2").waitFor();
  assert.equal(await enter(page, WRONG), "refuted");
});

test("names that look like HTML or Markdown stay text", async () => {
  const name = "<img src=x onerror=alert(1)></td><b id=x>&amp;```";
  const side = (value: number) => `@"${name}g" = global i8 0
define i8 @"${name}"(i8 %"${name}a") {
  br label %"${name}b"
"${name}b":
  store i8 ${value}, ptr @"${name}g"
  ret i8 %"${name}a"
}`;
  const request: Request = { texts: [side(1), side(2)], flags: [`--function=${name}`] };
  const page = await visit(`${site.address}#${await encode(request)}`);
  assert.equal(await settled(page), "refuted");
  for (const part of [".title", ".inputs", ".listing", ".grid", ".remark-value", "#command"]) {
    assert.ok((await texts(page, part))[0]?.includes(name), part);
  }
  assert.match(
    await page
      .locator("svg")
      .first()
      .evaluate((svg) => svg.textContent),
    /<img src=x/,
  );
  assert.match(await copied(page, "Copy as Markdown", "Markdown copied."), /\n\n````\n[^]*\n````\n$/);
  const planted = page.locator("img:not(.cm-widgetBuffer), #x");
  assert.equal(await planted.count(), 0);

  for (const link of [await linkTo(name), await linkTo(WRONG, `--${name}`)]) {
    assert.equal(await follow(page, link), "error");
    assert.ok((await page.innerText(".failure")).includes("<img src"));
    assert.equal(await planted.count(), 0);
  }
});

test("a link of format 1 opens whole", async () => {
  const fragment = readFileSync(new URL("link-v1.txt", import.meta.url), "utf8").trim();
  const page = await visit(`${site.address}#${fragment}`);
  assert.equal(await settled(page), "refuted");
  assert.equal((await texts(page, "#before .cm-line"))[0], "; Größe ≤ 2⁸ 🦀");
  assert.equal(
    await page.innerText("#command"),
    "tv infer precondition before.ll after.ll --no-undef-input --timeout=60 --sync-fn=wait",
  );
  assert.match(await page.innerText(".answer"), /%y is a power of two/);
});

test("the command's links open", async () => {
  const files = ["src", "tgt"].map((side) => `examples/cases/machine/folded_volatile_load_wrong.${side}.mir`);
  const page = await visit(await tv(["share", ...files, "--effects-only", "--base", site.address]));
  assert.equal(await settled(page), "refuted");
  assert.ok(await page.getByLabel("memory effects only").isChecked());
  assert.match((await texts(page, "#after .line-fault")).join(), /volatile load/);
});

test("a bad link is named, and leaves the page usable", async () => {
  const packed = (json: string) => `${site.address}#v1=${deflateRawSync(json).toString("base64url")}`;
  const page = await visit();
  await settled(page);
  for (const [link, words] of [
    [(await linkTo(WRONG)).slice(0, -9), /cut short/],
    [`${site.address}#v2=AAAA`, /format 2.*reads format 1/],
    [`${site.address}#top`, /damaged/],
    [packed("null"), /damaged/],
    [packed('{"texts":[1],"flags":[]}'), /damaged/],
    [packed(`{"texts":["${" ".repeat(5 << 20)}"],"flags":[]}`), /more than 4 MiB/],
  ] as const) {
    assert.equal(await follow(page, link), "bad link");
    assert.match(await page.innerText("#results"), words);
  }
  assert.equal(await enter(page, WRONG), "refuted");
});

test("each example has its answer, and Back leads to the text that it replaced", async () => {
  const page = await visit(await linkTo(RIGHT, "--timeout=60"));
  await settled(page);
  const menu = page.getByLabel("Examples");
  const results = new Map<string, string>();
  for (const label of await texts(page, "#examples optgroup option")) {
    await menu.selectOption({ label });
    results.set(label, `${await settled(page)}\n${await page.innerText("#results")}`);
    if (results.size > 1) continue;
    await page.waitForFunction(() => history.length === 3);
    await page.goBack();
    await page.getByText("tv pair.ll --timeout=60").waitFor();
    assert.deepEqual(await texts(page, "#pair .cm-line"), RIGHT.split("\n"));
  }
  const right = ["A right fold", "With which flags?", "A loop's product becomes a counter"];
  for (const [label, result] of results) assert.match(result, right.includes(label) ? /^proved/ : /^refuted/, label);
  assert.match(results.get("At which widths?") ?? "", /refuted at i1; proved at i2-i16, i32, i64/);
  assert.match(results.get("With which flags?") ?? "", /gains nuw, nsw/);
  assert.match(results.get("Under which condition?") ?? "", /power of two/);
  assert.match(results.get("A node is published too early") ?? "", /thread/i);
  assert.match(results.get("A convergent call is reused (GPU)") ?? "", /lane 1/i);
  assert.match(results.get("A split load moves above a store") ?? "", /control flow/);
  assert.match(results.get("Two stores are swapped") ?? "", /after source/);
});

test("a lit test is marked at its CHECK line, and what it leaves unchecked is no proof", async () => {
  const lit = (constant: number) => `; NOTE: Assertions have been autogenerated by utils/update_test_checks.py
; RUN: opt < %s -passes=instcombine -S | FileCheck %s
define i8 @f(i8 noundef %x) {
; CHECK-LABEL: define i8 @f(
; CHECK-SAME: i8 noundef [[X:%.*]]) {
; CHECK-NEXT:    [[R:%.*]] = shl i8 [[X]], ${constant}
; CHECK-NEXT:    ret i8 [[R]]
;
  %r = mul i8 %x, 4
  ret i8 %r
}
`;
  const page = await visit(await linkTo(lit(3)));
  assert.equal(await settled(page), "refuted");
  assert.deepEqual(await texts(page, ".cm-lintRange-error"), ["; CHECK-NEXT:    ret i8 [[R]]"]);
  assert.equal(await enter(page, lit(2)), "proved");
  assert.equal(await enter(page, `${lit(2)}define void @g() {\n  ret void\n}`), "incomplete");
});

test("a button grants the assumption that a pair needs", async () => {
  const files = ["src", "tgt"].map((side) => `examples/cases/assumptions/no-undef.${side}.ll`);
  const page = await visit(await tv(["share", ...files, "--base", site.address]));
  assert.notEqual(await settled(page), "proved");
  await page.getByRole("button", { name: /^Assume/ }).click();
  assert.equal(await settled(page), "proved");
  assert.match(await page.innerText("#results"), /--assume=no-undef[^]*Assuming no-undef/);
});

test("Tab reaches every control, and leaves the editor", async () => {
  const page = await visit(await linkTo(WRONG));
  await settled(page);
  const stops: string[] = [];
  while (stops.length < 20 && !stops.at(-1)?.startsWith("Go to")) {
    await page.keyboard.press("Tab");
    stops.push(await page.locator(":focus").evaluate((it) => it.id || (it.ariaLabel ?? it.textContent)));
  }
  const controls = ["copy-link", "copy-markdown", "examples", "one-file", "question", "Options"];
  assert.deepEqual(stops.slice(0, 9), [...controls, "Source and target", "run", "results"]);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Delete");
  assert.equal(await settled(page), "error");
  assert.match(await page.innerText(".failure"), /pair\.ll:7:3/);
});

test("it fits a narrow screen, in light and in dark", async () => {
  const page = await visit(site.address, { viewport: { width: 340, height: 640 } });
  await settled(page);
  await page.getByText("Options").click();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  for (const [colorScheme, expected] of [
    ["light", /\(255, 255, 255\)/],
    ["dark", /\(\d\d, \d\d, \d\d\)/],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    assert.match(
      await page.locator("#pair .cm-editor").evaluate((it) => getComputedStyle(it).backgroundColor),
      expected,
    );
  }
});
