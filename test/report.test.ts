import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ANN, BOB, chat, gather } from './support/psp.js';
import { bundled, playshark, scratch } from './support/run.js';
import { EVE, logIn } from './support/shadnet.js';
import { Wire } from './support/wire.js';

const file = scratch();
const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

function report(capture, ...options) {
  expect(playshark('report', capture, '-o', file('report.html'), ...options).status).toBe(0);
  return readFileSync(file('report.html'), 'utf8');
}

/** Ordinary traffic for a long while, and then a fault. */
function longSession() {
  const wire = new Wire();
  const ann = gather(wire, [ANN, BOB]).get(ANN);
  for (let line = 0; line < 8000; line++) ann.client.send(chat(`line ${line}`));
  return wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'game state');
}

describe('the report file', () => {
  test('holds no secret, as text or as hex, unless asked', () => {
    const { wire } = logIn(new Wire(), EVE);
    for (const form of ['correct-horse', Buffer.from('correct-horse').toString('hex')]) {
      expect(report(wire)).not.toContain(form);
      expect(report(wire, '--show-secrets')).toContain(form);
    }
  });

  test('is never written over its capture, nor for a file that is no capture', () => {
    const capture = file('game.pcap', bundled('psp-p2p'));
    expect(playshark('report', capture, '-o', capture).status).toBe(1);
    expect(playshark('report', file('text.pcap', 'not a capture at all, but text'), '-o', file('no.html')).status).toBe(
      2,
    );
    expect(existsSync(file('no.html'))).toBe(false);
  });
});

describe.skipIf(!executablePath)('the report in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  }, 60_000);
  afterAll(() => browser?.close());

  async function open(capture, options) {
    report(capture);
    const page = await browser.newPage(options);
    const surprises = [];
    for (const event of ['console', 'pageerror', 'dialog']) page.on(event, (what) => surprises.push(String(what)));
    page.on('request', (request) => request.isNavigationRequest() || surprises.push(request.url()));
    await page.goto(pathToFileURL(file('report.html')).href);
    return { page, surprises };
  }

  test('a nickname that is markup stays text, and nothing is loaded', async () => {
    const name = `</script></svg><img src=x onerror=alert(1)>"'<!--`;
    const wire = new Wire();
    gather(wire, [{ ...ANN, name }, BOB]);
    const { page, surprises } = await open(wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'game state'));
    for (const part of ['#findings', '#summary', '#sequence', '#rows', '#tree'])
      expect(await page.locator(part).textContent()).toContain(name);
    expect(await page.locator('img').count()).toBe(0);
    expect(surprises).toEqual([]);
  });

  test("search finds a field's value, and a field lights its bytes", async () => {
    const { page } = await open(bundled('lotr2-constructed'));
    await page.fill('#search', 'TAXES begin');
    expect(await page.locator('#rows tr:visible').count()).toBe(3);
    await page.locator('#rows tr:visible').first().click();
    await page.locator('.field', { hasText: /^text:/ }).hover();
    expect((await page.locator('.character.lit').allTextContents()).join('')).toBe(
      'then let the taxes begin'.padEnd(65, '.'),
    );
    await page.locator('.byte').nth(28).hover();
    expect(await page.locator('.field.lit').textContent()).toBe('opcode: CHAT (6)');
  });

  test('a large capture gives a bounded page, whose findings still reach their frames', async () => {
    const wire = longSession();
    const { page } = await open(wire);
    expect(await page.locator('#rows tr').count()).toBeLessThan(3300);
    expect(await page.locator('#messages').textContent()).toMatch(/Left out: [45],\d+ messages/);
    await page.locator('.finding a').first().click();
    expect(await page.locator('#tree h4').textContent()).toContain(`Frame ${wire.packets.length}:`);
  });

  test('follows the light or dark setting', async () => {
    const background = async (colorScheme) =>
      (await open(bundled('psp-p2p'), { colorScheme })).page.evaluate(
        () => getComputedStyle(document.body).backgroundColor,
      );
    expect([await background('light'), await background('dark')]).toEqual(['rgb(245, 247, 250)', 'rgb(15, 20, 27)']);
  });
});
