// The core journeys in Firefox and WebKit, under the headers of netlify.toml. The other tests use Chromium.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startServer } from "../harness.js";
import { serveHostPage } from "../host-page.js";
import { SEOUL, SEOUL_KEYS } from "../page-helpers.js";
import { createTemporaryDirectory } from "../temporary-directory.js";
import { BROWSERS } from "./drivers.js";

const DAG_SOURCE = `import pendulum
from airflow import DAG

with DAG("orders", schedule="30 2 * * 1", start_date=pendulum.datetime(2024, 3, 1, tz="Europe/Berlin")):
    pass
`;

const formatQuery = (selector) => `document.querySelector(${JSON.stringify(selector)})`;

for (const { name, path, launch } of BROWSERS) {
  // CI installs both, so a missing one fails there.
  test(name, { skip: !path && !process.env.CI && `${name} is not installed` }, async (t) => {
    const site = await startServer(t);
    const driver = await launch(path);
    t.after(driver.close);

    /** Waits until `expression` matches `pattern`, and returns its value. */
    const waitForMatch = (expression, pattern) =>
      t.waitFor(
        async () => {
          const value = String(await driver.evaluate(expression));
          assert.match(value, pattern);
          return value;
        },
        { timeout: 60_000 },
      );
    const waitForText = (selector, pattern) => waitForMatch(`${formatQuery(selector)}?.textContent`, pattern);
    const waitForValue = (selector, pattern) => waitForMatch(`${formatQuery(selector)}?.value`, pattern);

    async function openMountedPage(url) {
      await driver.open(url);
      await waitForMatch("document.documentElement.dataset.mounted", /true/);
      await waitForMatch(`${formatQuery(".findings-list")}.ariaBusy`, /false/);
    }

    await t.test("typing a schedule updates the headline, the timeline and the findings", async () => {
      await openMountedPage(`${site.url}${SEOUL}`);
      await waitForText(".headline", /3 runs/);
      await waitForText('[data-finding="ds-not-local-date"]', /Seoul/);
      await driver.type("#schedule", "0 12 * * *");
      await waitForText(".headline", /2 runs/);
      await waitForText(".timeline-drawing", /ds 2023-08-01.*12:00|12:00.*ds 2023-08-01/s);
      await waitForMatch(formatQuery('[data-finding="ds-not-local-date"]'), /^null$/);
    });

    await t.test("a shared link opens the same answer", async () => {
      await openMountedPage(`${site.url}${SEOUL}`);
      await driver.type("#start_date", "2023-07-30");
      await waitForText(".headline", /5 runs/);
      await driver.click("#actions .primary");
      await driver.open(await waitForValue(".share-line", /start_date=2023-07-30/));
      await waitForText(".headline", /5 runs/);
    });

    await t.test("an imported DAG file fills the form", async (t) => {
      const filePath = join(createTemporaryDirectory(t), "orders.py");
      writeFileSync(filePath, DAG_SOURCE);
      await openMountedPage(`${site.url}${SEOUL}`);
      await driver.click(".dagfile-open");
      await driver.chooseFile('.dagfile input[accept*=".py"]', filePath);
      await waitForText(".dagfile-review", /Europe\/Berlin/);
      await driver.click(".dagfile-foot .primary");
      await waitForValue("#schedule", /^30 2 \* \* 1$/);
      await waitForText(".headline", /Mon/);
    });

    await t.test("an embed starts in a frame sandboxed with only allow-scripts", async (t) => {
      const markup = `<iframe sandbox="allow-scripts" width="720" height="720" src="${site.url}#embed=1&${SEOUL_KEYS}"></iframe>`;
      await driver.open(await serveHostPage(t, markup));
      await driver.enterFrame("iframe");
      await waitForText(".headline", /3 runs/);
      await waitForText(".timeline-drawing", /ds 2023-08-01/);
    });
  });
}
