import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

export const PHONE = { viewport: { width: 390, height: 800 } };

/**
 * A suite with one browser, skipped without Chromium. It is given `open(path, pageOptions)`, which returns a page.
 * A test fails if its pages log, throw, open a dialog or ask the network for anything.
 */
export function describeInChromium(name, suite) {
  describe.skipIf(!executablePath)(name, { timeout: 60_000 }, () => {
    let browser;
    const [pages, surprises] = [[], []];
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath });
    }, 60_000);
    afterEach(async () => {
      for (const page of pages.splice(0)) await page.close();
      expect(surprises.splice(0)).toEqual([]);
    });
    afterAll(() => browser?.close());

    suite(async (path, options) => {
      const page = await browser.newPage(options);
      pages.push(page);
      page.setDefaultTimeout(20_000);
      for (const event of ['console', 'pageerror', 'dialog'])
        page.on(event, (what) => surprises.push(String(what.text?.() ?? what)));
      page.on('request', (request) => {
        if (!request.isNavigationRequest() && !/^(blob|data):/.test(request.url())) surprises.push(request.url());
      });
      await page.goto(pathToFileURL(path).href);
      return page;
    });
  });
}
