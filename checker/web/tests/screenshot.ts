// Takes the picture that the README shows.

import path from "node:path";

import { ROOT, settled, start } from "./site.js";

const site = await start();
try {
  const page = await site.open({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.5 });
  await page.goto(site.address);
  await settled(page);
  await page.getByLabel("Examples").selectOption({ label: "A volatile load is repeated" });
  await page.getByLabel("Examples").selectOption("");
  await settled(page);
  await page.screenshot({ path: path.join(ROOT, "docs/web.png") });
} finally {
  await site.close();
}
