import { readFileSync, statSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { diagnosisMarkdown } from '../src/output/text/markdown.js';
import { describeInChromium, PHONE } from './support/chromium.js';
import { bundled, fixturePath, playshark, scratch } from './support/run.js';

const file = scratch();
const PAGE = file('playshark.html');
const FAULT = fixturePath('captures/shadnet-fault-wrong-password');
const RELAY = fixturePath('captures/psp-relay-enet-loss');

const json = (...args) => JSON.parse(playshark(...args, '-T', 'json').stdout);
const records = (...args) =>
  playshark(...args, '-T', 'ndjson')
    .stdout.split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const press = (page, name) => page.getByRole('button', { name }).click();
const choose = (page, ...paths) => page.locator('input[type=file]').setInputFiles(paths);
const headline = (page) => page.locator('.headline').textContent();
const waitForText = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

beforeAll(() => {
  expect(playshark('page', '-o', PAGE).status).toBe(0);
});

describe('playshark page', () => {
  it('writes at most 1,500 KB', () => {
    expect(statSync(PAGE).size).toBeLessThanOrEqual(1_500_000);
  });

  it.skipIf(process.platform === 'win32')('lets a web server read it', () => {
    expect(statSync(PAGE).mode & 0o777).toBe(0o644);
  });

  it('has a policy that names no host', () => {
    const [, policy] = readFileSync(PAGE, 'utf8').match(/Content-Security-Policy" content="(.*?)"/);
    expect(policy.replace(/'sha256-.*?'/g, 'HASH')).toBe(
      "default-src 'none'; script-src HASH 'unsafe-eval'; style-src HASH; worker-src blob:; form-action 'none'; base-uri 'none'",
    );
  });

  it('keeps captured text inside the code block of the Markdown', () => {
    const markdown = diagnosisMarkdown({ headline: '```` @all', steps: [], findings: [], view: '' }, false);
    expect(markdown).toContain('\n`````text\n```` @all\n`````\n');
  });
});

describeInChromium('the page', (open) => {
  it('says how to capture, fits a phone, and offers a sample', async () => {
    const page = await open(PAGE, PHONE);
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect(await page.locator('main').textContent()).toMatch(/never leaves this machine.*pktmon start.*PCAPdroid/);
    expect(await overflow()).toBe(0);
    await press(page, 'Try a sample');
    expect(await headline(page)).toBe(json('diagnose', fixturePath('captures/ppsspp-fault-port-offset')).headline);
    expect(await overflow()).toBe(0);
    await press(page, 'Open another');
    await waitForText(page, 'h2', 'Drop a capture');
  });

  it("gives the command's diagnosis of each dropped capture", async () => {
    const page = await open(PAGE);
    for (const name of ['shadnet-fault-room-full', 'http-fault-search-word', 'psp-fault-shared-ip']) {
      await page.evaluate(
        ([name, bytes]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
          document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        },
        [name, [...bundled(name)]],
      );
      const expected = json('diagnose', bundled(name));
      expect(await headline(page)).toBe(expected.headline);
      const answer = await page.locator('#answer').textContent();
      expect(expected.findings).not.toEqual([]);
      for (const { id, message, advice } of expected.findings)
        for (const text of [id, message, advice]) expect(answer).toContain(text);
      for (const { title } of expected.steps) expect(answer).toContain(title);
    }
  });

  it('adds what compare finds for a second capture', async () => {
    const [bad, good] = ['shadnet-fault-room-full', 'shadnet-coop-lossy'].map((name) =>
      fixturePath(`captures/${name}`),
    );
    const page = await open(PAGE);
    await choose(page, bad);
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, "Add the other player's")]);
    await chooser.setFiles(good);
    expect(await page.locator('#comparison').textContent()).toContain(json('compare', bad, good).headline);
    expect(await headline(page)).toBe(json('diagnose', bad, good).headline);
  });

  it("gives the command's message for a wrong, empty, oversized or cut file", async () => {
    const whole = bundled('shadnet-fault-room-full');
    const oversized = Buffer.from(whole);
    oversized.writeUInt32LE(0x7fffffff, 32);
    const page = await open(PAGE);
    const refused = { 'notes.txt': 'not a capture at all', 'empty.pcap': '', 'oversized.pcap': oversized };
    for (const [name, content] of Object.entries(refused)) {
      await choose(page, file(name, content));
      const shown = await page.getByRole('alert').filter({ hasText: name }).textContent();
      expect(playshark('diagnose', file(name)).stderr).toBe(`playshark: ${file(shown)}\n`);
    }
    await choose(page, FAULT, file('notes.txt'));
    await waitForText(page, '[role=alert]', 'notes.txt');
    await choose(page, file('cut.pcap', whole.subarray(0, -9)));
    const [, reason] = playshark('diagnose', file('cut.pcap')).stderr.trim().split('cut.pcap: ');
    expect(await page.locator('#answer').textContent()).toContain(`read only in part: ${reason}`);
  });

  it('shows progress, and can be cancelled and used again', async () => {
    const capture = bundled('psp-relay-enet-loss');
    const page = await open(PAGE);
    await page.evaluate(
      (bytes) => {
        const [header, packets] = [bytes.slice(0, 24), bytes.slice(24)].map(
          (part) => new Blob([Uint8Array.from(part)]),
        );
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([header, ...Array(5000).fill(packets)], 'long.pcap'));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      [...capture],
    );
    await page.waitForFunction(() => document.querySelector('.drop progress').value > 0);
    const ended = page.workers()[0].waitForEvent('close');
    await press(page, 'Cancel');
    await ended;
    await choose(page, FAULT);
    expect(await headline(page)).toBe(json('diagnose', FAULT).headline);
  });

  it('filters as the command does, and reaches the last message and the first again', async () => {
    const page = await open(PAGE);
    await choose(page, RELAY);
    const all = records(RELAY);
    const count = (number) => number.toLocaleString('en');
    await waitForText(page, '#count', `${count(all.length)} messages`);
    for (const [key, { frame }] of [
      ['End', all.at(-1)],
      ['Home', all[0]],
    ]) {
      await page.locator('#rows').press(key);
      await waitForText(page, '#rows [aria-selected=true]', frame.time_relative.toFixed(3));
    }
    const filter = 'relay && frame.number > 300';
    await page.locator('#filter').fill(filter);
    await page.locator('#filter').press('Enter');
    await waitForText(page, '#count', `${count(records(RELAY, '-Y', filter).length)} of`);
    await page.locator('#filter').fill('relay.nonsense');
    await page.locator('#filter').press('Enter');
    await waitForText(page, '#messages', 'relay.nonsense');
  });

  it("downloads what the command's scrub writes, and copies its diagnosis", async () => {
    const original = fixturePath('captures/shadnet-fault-room-full');
    const page = await open(PAGE, { permissions: ['clipboard-read', 'clipboard-write'] });
    await choose(page, original);
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download a scrubbed copy')]);
    const [copy, commands] = [file(download.suggestedFilename()), file('command.pcapng')];
    await download.saveAs(copy);

    // Addresses are drawn by chance, so two copies agree in all but those.
    const [, ...changes] = playshark('scrub', original, '-w', commands).stdout.trimEnd().split('\n');
    const story = (path) =>
      records(path).map(({ frame, shadnet }) => [frame.number, frame.time_relative, shadnet?.type]);
    expect(statSync(copy).size).toBe(statSync(commands).size);
    expect(story(copy)).toEqual(story(commands));
    expect(json('diagnose', copy).headline).toBe(json('diagnose', commands).headline);
    expect(await page.locator('.changes li').allTextContents()).toEqual(
      changes.map((line) => line.split('; --')[0].trimStart()),
    );
    await waitForText(page, '.sharing', 'What stays');

    await press(page, 'Copy the diagnosis as Markdown');
    await waitForText(page, '.sharing', 'Copied');
    const markdown = await page.evaluate(() => navigator.clipboard.readText());
    expect(markdown).toBe(diagnosisMarkdown(json('diagnose', copy), false));
    const { players } = json('summary', original);
    expect(players).toHaveLength(3);
    const shared = markdown + readFileSync(copy, 'latin1');
    expect(players.filter(({ name }) => shared.includes(name))).toEqual([]);
  });
});
