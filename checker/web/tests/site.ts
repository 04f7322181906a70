// The built page in headless Chromium, served from a folder of a loopback server, and the command beside it.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILT = path.join(ROOT, "target/web");
const TV = process.env.TV ?? path.join(ROOT, "target/debug/tv");

/** Like some hosts, the server knows no type for WebAssembly. */
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
/** A busy machine must not fail a test. */
const PATIENCE = 120_000;

export interface Site {
  address: string;
  /** A page that shares nothing with any other. What goes wrong in it is added to `faults`. */
  open(options?: BrowserContextOptions): Promise<Page>;
  faults: string[];
  /** The addresses that pages have asked for. */
  requests: string[];
  close(): Promise<void>;
}

export async function start(): Promise<Site> {
  const server = createServer((request, response) => {
    // The browser asks for this by itself on a document that names no icon.
    if (request.url === "/favicon.ico") {
      response.writeHead(204).end();
      return;
    }
    const name = /^\/tv\/([\w.]*)$/.exec(request.url ?? "")?.[1] ?? "absent";
    const file = path.join(BUILT, name || "index.html");
    readFile(file).then(
      (bytes) => response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const faults: string[] = [];
  const requests: string[] = [];
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/tv/`,
    faults,
    requests,
    async open(options) {
      const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options });
      page.setDefaultTimeout(PATIENCE);
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("request", (request) => requests.push(request.url()));
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.CHROMIUM ?? names.flatMap((name) => folders.map((it) => path.join(it, name))).find(existsSync);
  if (found === undefined) throw new Error("no Chromium on PATH; install it, or name it in CHROMIUM");
  return found;
}

/** Waits until nothing is being checked, and gives the word in the status line. */
export async function settled(page: Page): Promise<string> {
  return page.locator('#status[data-state]:not([data-state="running"]) .badge').innerText();
}

/** Follows a link within a page that is loaded, and waits for its result. */
export async function follow(page: Page, link: string): Promise<string> {
  await page.evaluate((hash) => {
    document.getElementById("status")?.removeAttribute("data-state");
    location.hash = hash;
  }, new URL(link).hash);
  return settled(page);
}

/** What the command prints. It fails only on bad input or usage. */
export function tv(words: string[], env: Record<string, string> = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(TV, words, { cwd: ROOT, env: { ...process.env, ...env }, maxBuffer: 1 << 28 }, (error, stdout) => {
      if (error && error.code !== 1 && error.code !== 3) reject(new Error(error.message));
      else resolve(stdout.trimEnd());
    });
  });
}
