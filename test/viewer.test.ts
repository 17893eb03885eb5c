import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeInChromium, PHONE } from './support/chromium.js';
import { ANN, BOB, chat, gather } from './support/psp.js';
import { fixturePath, hasShared, playshark, recordsOf, SHARED, scratch } from './support/run.js';
import { Wire } from './support/wire.js';

const file = scratch();
const [COOP, RELAY, KICK, LOTR2] = [
  'captures/shadnet-coop-three-players',
  'recordings/psp/relay-tcp',
  'recordings/ppsspp/kick',
  'captures/lotr2-constructed',
];
const reports = new Map();

function reportOf(capture) {
  if (!reports.has(capture)) {
    reports.set(capture, file(`${reports.size}.html`));
    const input = typeof capture === 'string' && !capture.endsWith('.pcapng') ? fixturePath(capture) : capture;
    expect(playshark('report', input, '-o', reports.get(capture)).status).toBe(0);
  }
  return reports.get(capture);
}

const textOf = (page, selector) => page.locator(selector).first().textContent();
const eventually = (page, selector) => expect.poll(() => textOf(page, selector), { timeout: 10_000 });

/** Returns the count above the list. */
async function ask(page, field, text) {
  await page.fill(field, text);
  await page.press(field, 'Enter');
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 5)));
  return textOf(page, '#count');
}

/** The lowest ratio of contrast of any text that shows. */
function worstContrast() {
  const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll('body div *')]
    .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()))
    .map((each) => luminance(getComputedStyle(each).color) / luminance(behind(each)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}

describeInChromium('the viewer', (openFile) => {
  const open = (capture, options) => openFile(reportOf(capture), options);

  test("opens on the command's headline, steps and advice", async () => {
    const { headline, findings } = JSON.parse(playshark('diagnose', fixturePath(COOP), '-T', 'json').stdout);
    const page = await open(COOP);
    expect(await textOf(page, '.headline')).toBe(headline);
    expect(await textOf(page, '.advice')).toContain(findings[0].advice);
    expect(await textOf(page, '.steps .failed')).toContain('keep playing');
    expect((await page.locator('.advice').first().boundingBox()).y).toBeLessThan(500);
  });

  test('a nickname that is markup stays text', async () => {
    const name = `</script></svg><img src=x onerror=alert(1)>"'<!--`;
    const wire = new Wire();
    gather(wire, [{ ...ANN, name }, BOB]);
    const page = await open(wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'game state'));
    for (const part of ['#answer', '#people', '#diagram', '#rows', '#tree'])
      await eventually(page, part).toContain(name);
    expect(await page.locator('img').count()).toBe(0);
  });

  test("search finds a field's value, and a field and its bytes light each other", async () => {
    const page = await open(LOTR2);
    expect(await ask(page, '#search', 'TAXES begin')).toMatch(/^3 of/);
    await page.locator('#rows .row').first().click();
    await page.locator('.field', { hasText: /^text:/ }).hover();
    const lit = await page.locator('.character.lit').allTextContents();
    expect(lit.join('')).toBe('then let the taxes begin'.padEnd(65, '.'));
    await page.locator('.byte').nth(28).hover();
    expect(await textOf(page, '.field.lit')).toBe('opcode: CHAT (6)');
  });

  test.each([
    [COOP, ['shadnet.command == LOGIN', 'udp && ip.addr == 127.0.0.16/28 && frame.time_relative > 9', 'data.data']],
    [RELAY, ['relay', 'info matches "zo.*77"', 'adhocctl contains "Marlowe"', 'len(relay.data) > 100 || expert']],
    [LOTR2, ['lotr2.opcode in {6, 7}', 'lotr2[0:1] != 00', 'tcp.stream == 0 && !dplay']],
  ])("display filters pass what the command's do, in %s", async (capture, filters) => {
    const page = await open(capture);
    for (const filter of filters) {
      const { length } = await recordsOf(capture, { filter });
      expect(await ask(page, '#filter', filter), filter).toMatch(new RegExp(`^${length} `));
      expect(await textOf(page, '#mistake')).toBe('');
    }
  });

  test('a filter is completed, and its mistake is shown in place', async () => {
    const page = await open(COOP);
    await page.fill('#filter', 'shadnet.comm');
    await eventually(page, '#completions code').toBe('shadnet.command');
    for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
    expect(await page.inputValue('#filter')).toBe('shadnet.command');
    await ask(page, '#filter', 'shadnet.comand == 1');
    expect(await textOf(page, '#mistake')).toMatch(/did you mean shadnet.command\?[\s\S]*\^~~~/);
    await ask(page, '#filter', 'tcp.flags.reset == 1');
    expect(await textOf(page, '#mistake')).toContain('a report holds only messages');
  });

  test("a player is picked with a click, even at the server's address", async () => {
    const page = await open(KICK);
    await page.locator('.player', { hasText: 'Alice' }).click();
    await eventually(page, '#count').toMatch(/ of 128/);
    expect(await ask(page, '#search', '"Alice leaves the group"')).toMatch(/^1 of/);
    expect(await ask(page, '#search', '"Bob leaves the group"')).toMatch(/^0 of/);
  });

  test('Back returns to the place and the search, and Forward to the frame', async () => {
    const page = await open(COOP);
    const count = await ask(page, '#search', 'logs in');
    const link = page.locator('.finding a').last();
    await link.scrollIntoViewIfNeeded();
    const before = await page.evaluate(() => scrollY);
    await link.click();
    await eventually(page, '#tree h4').toContain('Frame 503:');
    await page.goBack();
    await eventually(page, '#count').toBe(count);
    expect([await page.inputValue('#search'), await page.evaluate(() => scrollY)]).toEqual(['logs in', before]);
    await page.goForward();
    await eventually(page, '#tree h4').toContain('Frame 503:');
  });

  test('an arrow leads to its own message, not to the first of its frame', async () => {
    const page = await open(RELAY);
    await page.locator('.arrow', { hasText: 'Zoë_77 is in the group' }).click();
    await eventually(page, '#tree h4').toContain('Frame 37: Zoë_77 is in the group');
  });

  test("a protocol's count is the summary's, and a filter's explains itself", async () => {
    const page = await open(RELAY);
    expect(await ask(page, '#filter', 'relay')).toBe('312 of 366 messages: 215 matching and 97 relay.');
    await page.locator('.pick', { hasText: 'relay' }).click();
    await eventually(page, '#count').toBe('97 of 366 messages.');
  });

  test('the plot marks a drop when it happened', async () => {
    const page = await open(COOP);
    expect(await page.getAttribute('.marker', 'title')).toBe('shadnet.dropped_in_room at 16.2 s');
  });

  test('the diagram reaches the kick and the leaves, and a span opens', async () => {
    const page = await open(COOP);
    await eventually(page, '.arrows').toMatch(
      /kick.*Djura-Kegs leaves.*Eileen_Crow has left.*resets.*Djura-Kegs leaves/,
    );
    const before = await page.locator('.arrow').count();
    const span = page.locator('.span').first();
    const hidden = Number((await span.textContent()).slice(1));
    await span.click();
    await expect.poll(() => page.locator('.arrow').count()).toBe(before + hidden);
  });

  test("each player's leaving is their own, and header and list give one count", async () => {
    const page = await open(KICK);
    await eventually(page, '.arrows').toMatch(/Bob leaves the group.*Carol leaves the group/);
    expect(await textOf(page, 'header')).toContain('128 messages');
    expect(await textOf(page, '#count')).toMatch(/^128 messages\./);
  });

  test('a large capture gives a bounded page: the commonest messages go first, and findings reach their frames', async () => {
    const wire = new Wire();
    const { client } = gather(wire, [ANN, BOB]).get(ANN);
    for (let ping = 1; ping <= 8000; ping++) client.send(ping % 400 ? Buffer.from([0]) : chat(`line ${ping}`));
    const page = await open(wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'game state'));
    await eventually(page, '.status').toMatch(/^3,0\d\d messages.*Left out: [45],\d+ messages.*adhocctl PING/);
    expect(await page.locator('#rows .row').count()).toBeLessThan(60);
    expect(await ask(page, '#filter', 'adhocctl.type == CHAT')).toMatch(/^20 of/);
    await page.locator('.finding a').first().click();
    await eventually(page, '#tree h4').toContain(`Frame ${wire.packets.length}:`);
  });

  test.skipIf(!hasShared)('every end of a turn is in the report of a real game', async () => {
    const page = await open(join(SHARED, 'captures/public/lotr2/lotr2.pcapng'));
    expect(await ask(page, '#search', 'ends the turn')).toMatch(/^24 of/);
  });

  test('keys move the selection, and it stays in view', async () => {
    const page = await open(COOP);
    await page.locator('#rows .row').first().click();
    const places = [];
    for (const key of ['PageDown', 'End', 'PageUp', 'PageUp', 'ArrowUp', 'ArrowUp', 'Home', 'ArrowUp']) {
      await page.keyboard.press(key);
      const selected = page.locator('#rows [aria-selected=true]');
      const [row, list] = [await selected.boundingBox(), await page.locator('#rows').boundingBox()];
      expect(row.y, key).toBeGreaterThan(list.y - 1);
      expect(row.y + row.height, key).toBeLessThan(list.y + list.height + 1);
      places.push(Number((await selected.getAttribute('id')).slice('row-'.length)));
    }
    const [paged, last] = places;
    expect(paged).toBeGreaterThan(5);
    expect(last).toBeGreaterThanOrEqual(689);
    const up = last - 2 * paged;
    expect(places).toEqual([paged, last, last - paged, up, up - 1, up - 2, 0, 0]);
  });

  test('Enter on a link puts the focus in the list, and Tab goes on from there', async () => {
    const page = await open(COOP);
    await page.locator('.finding a').first().press('Enter');
    await eventually(page, '#tree h4').toContain('Frame 532:');
    expect(await page.evaluate(() => document.activeElement.id)).toBe('rows');
    await page.keyboard.press('Tab');
    expect(await page.evaluate(() => document.activeElement.closest('section').id)).toBe('messages');
  });

  test('a search that hides the selected message takes its detail too', async () => {
    const page = await open(COOP);
    await eventually(page, '#tree').toContain('the server greets');
    await ask(page, '#search', 'kick');
    expect([await page.locator('.field').count(), await textOf(page, '#bytes')]).toEqual([0, '']);
  });

  test('on a phone only the bytes scroll sideways, and labels and info can be read', async () => {
    const page = await open(COOP, PHONE);
    await page.waitForSelector('.arrow');
    const overflowing = await page.evaluate(() => {
      for (const each of document.querySelectorAll('details')) each.open = true;
      return [...document.querySelectorAll('body div *:not(#bytes *)')]
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => each.className);
    });
    expect(overflowing).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect((await page.locator('#rows .info').first().boundingBox()).width).toBeGreaterThan(280);
    expect((await page.locator('.label span').first().boundingBox()).height).toBeGreaterThan(14);
  });

  test.each([
    ['light', 'rgb(245, 247, 250)'],
    ['dark', 'rgb(15, 20, 27)'],
  ])('in %s mode all text has a contrast of 4.5 to 1, a lit field too', async (colorScheme, paper) => {
    const page = await open(COOP, { colorScheme });
    await page.locator('.field', { hasText: /^version/ }).hover();
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(paper);
    expect(await page.evaluate(worstContrast)).toBeGreaterThan(4.5);
  });
});
