import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ANN, BOB, chat, gather } from './support/psp.js';
import { bundled, playshark, scratch } from './support/run.js';
import { EVE, logIn } from './support/shadnet.js';
import { Wire } from './support/wire.js';

const file = scratch();
const viewOf = (page) => JSON.parse(/<script id="data"[^>]*>([^<]*)/.exec(page)[1]).view;

function report(capture, ...options) {
  expect(playshark('report', capture, '-o', file('report.html'), ...options).status).toBe(0);
  return readFileSync(file('report.html'), 'utf8');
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

  test('with --scrub holds no name, address, chat or file name, and gives the same answer', () => {
    const wire = new Wire();
    gather(wire, [{ ...ANN, name: 'Annabel' }, BOB])
      .get(BOB)
      .client.send(chat('meet at the mill'));
    const capture = file('annabels-game.pcap', wire.udp(`${BOB.ip}:10001`, `${ANN.ip}:0`, 'game state').pcap());
    const [plain, safe] = [report(capture), report(capture, '--scrub')];
    const asHex = (text) => Buffer.from(text).toString('hex');
    for (const personal of [
      'Annabel',
      asHex('Annabel'),
      'the mill',
      asHex('game state'),
      BOB.ip,
      BOB.mac,
      'annabels',
    ]) {
      expect(plain).toContain(personal);
      expect(safe).not.toContain(personal);
    }
    const ids = (page) => viewOf(page).answers[0].findings.map(({ id }) => id);
    expect(ids(safe)).toEqual(ids(plain));
    expect(ids(safe)).not.toEqual([]);
    expect(playshark('report', capture, '-o', '-', '--scrub', '--show-secrets').status).toBe(1);
  });

  test('gives a protocol one colour in every report, and its neighbours others', () => {
    const [one, other] = ['psp-p2p', 'psp-relay-enet-loss'].map((name) => viewOf(report(bundled(name))).hues);
    expect(one.adhocctl).toBe(other.adhocctl);
    expect(one.matching).toBe(other.matching);
    for (const hues of [one, other]) expect(new Set(Object.values(hues)).size).toBe(Object.keys(hues).length);
  });
});
