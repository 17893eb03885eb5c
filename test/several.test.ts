import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../src/core/limits.js';
import { compare, diagnose, readRecords, report, summarize } from '../src/index.js';
import { fixture, fixturePath, playshark, scratch } from './support/run.js';
import { Wire } from './support/wire.js';

const file = scratch();
const named = (name) => ({ name, source: fixture(`cases/sides/${name}`) });
const faultsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'note');
const kindsOf = ({ files }) => files.map(({ read_as }) => read_as);

/** A classic pcap's packets `from` to `to`, counted from 0, with their clock moved by whole seconds. */
function cut(pcap, from, to = Number.POSITIVE_INFINITY, seconds = 0) {
  const records = [];
  for (let at = 24; at < pcap.length; at += records.at(-1).length)
    records.push(Buffer.from(pcap.subarray(at, at + 16 + pcap.readUInt32LE(at + 8))));
  for (const record of records) record.writeUInt32LE(record.readUInt32LE(0) + seconds);
  return Buffer.concat([pcap.subarray(0, 24), ...records.slice(from, to)]);
}

async function recordsOf(source) {
  const records = [];
  for await (const record of readRecords(source)) records.push(record);
  return records;
}

describe('pieces', () => {
  const whole = fixture('cases/sides/nat-host');
  const pieces = [
    { name: 'c', source: cut(whole, 200) },
    { name: 'a', source: gzipSync(cut(whole, 0, 10)) },
    { name: 'b', source: cut(whole, 10, 200) },
  ];

  test('give the records of the whole, in any order and format', async () => {
    expect(await recordsOf(pieces)).toEqual(await recordsOf(whole));
  });

  test('give the diagnosis of the whole, with each frame in its own file', async () => {
    const [joined, single] = [await diagnose(pieces), await diagnose(whole)];
    expect(kindsOf(joined)).toEqual(['piece', 'piece', 'piece']);
    expect(joined.headline).toBe(single.headline);
    const before = { a: 0, b: 10, c: 200 };
    expect(joined.steps.map(({ evidence }) => evidence.map(({ file, frame }) => before[file] + frame))).toEqual(
      single.steps.map(({ frames }) => frames),
    );
    for (const { frames, evidence } of joined.steps) expect(frames).toEqual(evidence.map(({ frame }) => frame));
  });

  test('name one that was left out', async () => {
    expect((await diagnose(pieces.slice(0, 2))).read_as).toMatch(/missing before c/);
  });

  test('are all read although one is cut short', () => {
    const { status, stdout, stderr } = playshark(
      ...['summary', '-r', file('1.pcap', cut(whole, 0, 200).subarray(0, -5)), '-r', file('2.pcap', cut(whole, 200))],
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(/1\.pcap: the file is cut short/)]);
    expect(stdout).toMatch(/in 2\.pcap/);
  });

  test('count a copy once, and name an empty file', async () => {
    const summary = await summarize([whole, gzipSync(whole), cut(whole, 0, 0)]);
    expect(kindsOf(summary)).toEqual(['separate', 'duplicate', 'empty']);
    expect(summary.capture).toEqual((await summarize(whole)).capture);
  });

  test('that overlap count each packet once', async () => {
    const summary = await summarize([cut(whole, 0, 300), cut(whole, 200)]);
    expect(summary.capture.packets).toBe((await summarize(whole)).capture.packets);
  });
});

describe('separate sessions', () => {
  const sources = [named('nat-host'), named('one-way-blocked-host')];

  test('are each told on their own, and the worst decides', async () => {
    const diagnosis = await diagnose(sources);
    expect(kindsOf(diagnosis)).toEqual(['separate', 'separate']);
    expect(diagnosis.outcome).toBe('failed');
    for (const { files, headline } of diagnosis.captures)
      expect(headline).toBe((await diagnose(named(files[0]).source)).headline);
  });

  test('stay apart when the second try was captured right after the first', async () => {
    const [first, second] = sources.map(({ source }) => source);
    const { start, duration } = (await summarize(first)).capture;
    const shift = Math.ceil(start + duration) + 2 - (await summarize(second)).capture.start;
    expect(kindsOf(await diagnose([first, cut(second, 0, undefined, shift)]))).toEqual(['separate', 'separate']);
  });

  test('are narrowed to those that have the player', async () => {
    const summary = await summarize([named('nat-host'), named('bulk-lost-sender')], { player: 'Bob' });
    expect(summary.players.map(({ name }) => name)).toContain('Bob');
    expect(summary.read_as).toMatch(/bulk-lost-sender does not have/);
  });

  test('are not claimed where a file was too large to pair whole', async () => {
    const wire = new Wire();
    for (let port = 1; port <= LIMITS.comparedFlows + 1; port++) wire.udp(`192.0.2.1:${port}`, '192.0.2.2:9', 'x');
    const large = { name: 'large', source: wire.pcap() };
    const { read_as } = await diagnose([sources[0], large]);
    expect(read_as).toMatch(/may be of one: shared traffic was looked for only in large up to frame 50001\./);
    expect((await diagnose(sources)).read_as).toMatch(/share no traffic/);
    expect((await compare(sources[0].source, large.source)).notes[0]).toMatch(/^B is too large to pair whole/);
  });

  test('stop at a file that is no capture', () => {
    const { status, stdout, stderr } = playshark('diagnose', fixturePath('cases/sides/nat-host'), 'package.json');
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining('package.json')]);
  });
});

describe('views', () => {
  test('prove what one only suggests, in either order', async () => {
    const views = [named('one-way-blocked-host'), named('one-way-blocked-guest')];
    expect(faultsOf(await diagnose(views[0].source))[0].certainty).toBe('suggested');
    for (const order of [views, views.toReversed()]) {
      const diagnosis = await diagnose(order);
      expect(diagnosis.outcome).toBe('failed');
      expect(faultsOf(diagnosis)).toMatchObject([
        { id: 'path.blocked', certainty: 'proved', players: ['Bob', 'Alice'] },
      ]);
      expect(diagnosis.findings[0].evidence[0].file).toBe('one-way-blocked-guest');
    }
  });

  test('say where each file was made', async () => {
    const [host, guest] = [named('nat-host'), named('nat-guest')];
    const { view } = await diagnose([
      { ...host, name: 'B' },
      { ...guest, name: 'A' },
    ]);
    expect(view).toMatch(/B was made at Alice's machine \([\d.]+\)\. /);
    expect(view).toMatch(/A was made at 10\.0\.5\.23\. /);
  });

  test('across a NAT have each player once, and no fault', async () => {
    const views = [named('nat-host'), named('nat-guest')];
    expect((await summarize(views)).players.map(({ name }) => name).sort()).toEqual(['Alice', 'Bob']);
    expect(await diagnose(views)).toMatchObject({ outcome: 'played', findings: [] });
  });

  test('fill in for each other across a NAT', async () => {
    const whole = await summarize(named('nat-host').source);
    const joined = await summarize([cut(named('nat-host').source, 0, 400), cut(named('nat-guest').source, 250)]);
    expect(kindsOf(joined)).toEqual(['view', 'view']);
    expect(joined.players).toEqual(whole.players);
    expect(joined.conversations.length).toBe(whole.conversations.length);
    // One machine's network card cuts TCP into other segments.
    const datagrams = ({ conversations }) =>
      conversations.filter(({ transport }) => transport === 'udp').map(({ messages }) => messages);
    expect(datagrams(joined)).toEqual(datagrams(whole));
  });

  test('are not taken for pieces when one clock is just a capture ahead', async () => {
    const { source } = named('lossy-guest');
    const { duration } = (await summarize(source)).capture;
    const diagnosis = await diagnose([named('lossy-host'), cut(source, 0, undefined, Math.round(duration) - 2)]);
    expect(kindsOf(diagnosis)).toEqual(['view', 'view']);
    const { lost } = (await compare(named('lossy-host').source, source)).paths[0];
    expect(faultsOf(diagnosis)).toMatchObject([{ id: 'path.loss', certainty: 'proved', count: lost }]);
  });

  test("name each file once in a report's evidence", async () => {
    const parts = [];
    const views = [named('big-datagrams-lost-host'), named('big-datagrams-lost-guest')];
    await report(views, { write: (bytes) => parts.push(bytes) });
    expect(Buffer.concat(parts).toString()).toMatch(
      /fragments.*Evidence:","links":\[\{"label":"\d+",[^}]*"lead":"big-datagrams-lost-host frames"\},\{"label":"\d+"(,"frame":\d+)?\}/,
    );
  });
});
