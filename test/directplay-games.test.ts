import { describe, expect, test } from 'vitest';
import { Analysis } from '../src/analysis/analysis.js';
import { PROVED } from '../src/analysis/to-be-sure.js';
import { layerKind } from '../src/core/layer-kind.js';
import { directPlayFamily } from '../src/dissectors/directplay/family.js';
import { defineGame } from '../src/dissectors/directplay/game.js';
import { GAMES } from '../src/dissectors/directplay/games/index.js';
import { Engine } from '../src/engine/engine.js';
import { record } from '../src/schema/layout.js';
import { u8 } from '../src/schema/scalars.js';
import { Reading } from '../src/tasks/reading.js';
import {
  constructedGame,
  description,
  envelope,
  frame,
  GUEST,
  HOST,
  IDS,
  join,
  OTHER_GUID,
  system,
  wide,
} from './support/directplay.js';
import { hex, u24, u32, Wire } from './support/wire.js';

const DICE = layerKind()('dice', {});
const roll = record({ pips: u8 });
const DICE_GUID = hex('11111111 2222 3333 4444 555555555555');

const DICE_GAME = defineGame({
  guid: '11111111-2222-3333-4444-555555555555',
  title: 'Dice',
  textForm: 'utf16',
  protocol: { ...DICE, title: 'Dice', holdsSecrets: false, layouts: () => [roll], meanings: { pips: 'the throw' } },
  createDecoder: () => ({
    decode(message, cursor, session, from) {
      message.info = `${session.nameOf(from)} rolls ${message.readLayer(DICE, cursor, roll).pips}`;
    },
  }),
  findings: { 'dice.loaded': { rank: 'play', meaning: 'A die shows more than six' } },
  questions: [],
  createModel: (directPlay) => directPlay,
  narrate: (model, story) =>
    model.on('message', ({ message, frame }) => message.fieldsOf(DICE) && story.tell(frame, message.info)),
  examine: (model, findings) =>
    model.on('message', ({ message, sender, frame }) => {
      if (message.fieldsOf(DICE)?.pips > 6)
        findings.raise({
          id: 'dice.loaded',
          players: [sender.label],
          fails: [],
          toBeSure: PROVED,
          message: '',
          advice: '',
          frames: [frame],
        });
    }),
});

async function analyse(wire, options = {}) {
  const family = directPlayFamily([...GAMES, DICE_GAME], []);
  const [analysis, messages] = [new Analysis([family]), []];
  const listener = { ...analysis, message: (each) => messages.push(each) && analysis.message(each) };
  async function* chunks() {
    yield wire.pcap();
  }
  const setup = { engine: (plan, heard) => new Engine(family.protocols, plan, heard) };
  const { totals } = await new Reading({ setup }, { chunks }, options, listener).read();
  const { summary, diagnosis } = analysis.finish(totals);
  const infoOf = (key) => messages.filter(({ protocol }) => protocol === key).map(({ info }) => info);
  return { infoOf, summary, findings: diagnosis.findings.map(({ id, players }) => [id, ...players]) };
}

const throwOf = (pips) => envelope(u32(IDS.guest), u32(0), pips);
const diceSession = { session: { guid: DICE_GUID }, name: wide('Table'), playerName: wide('Ada') };

describe('a second game, added as one value', () => {
  test('is named and decoded by its GUID, with its story and its finding', async () => {
    const wire = new Wire();
    join(wire, diceSession).guest.end.send(throwOf(7));
    const { infoOf, summary, findings } = await analyse(wire);
    expect(infoOf('dplay')).toContain('looks for sessions of Dice');
    expect(infoOf('dice')).toEqual(['Ada rolls 7']);
    expect(summary.sessions).toMatchObject([{ name: 'Table', game: 'Dice' }]);
    expect(summary.timeline.map(({ text }) => text)).toContain('Ada rolls 7');
    expect(findings).toEqual([['dice.loaded', 'Ada']]);
  });

  test('is decoded without the join only when -d names it', async () => {
    const wire = new Wire();
    wire.connect(`${GUEST}:1033`, `${HOST}:2300`).client.send(throwOf(9));
    expect((await analyse(wire)).infoOf('dice')).toEqual([]);
    const { infoOf, findings } = await analyse(wire, {
      decodeAs: [{ transport: 'tcp', firstPort: 2300, lastPort: 2300, protocol: 'dice' }],
    });
    expect(infoOf('dice')).toEqual([`player ${IDS.guest} rolls 9`]);
    expect(findings).toEqual([['dice.loaded', GUEST]]);
  });

  test("has DirectPlay's finding for a join that stalls", async () => {
    const wire = new Wire();
    join(wire, { ...diceSession, steps: 1 });
    wire.wait(10).udp('192.0.2.9:9', '192.0.2.10:9', u32(0));
    expect((await analyse(wire)).findings).toEqual([['dplay.join_stalled', GUEST, HOST]]);
  });

  test('leaves the first game as it was', async () => {
    const { infoOf, findings } = await analyse(constructedGame({ guestHash: '6a22173200000001003b' }).wire);
    expect(infoOf('dice')).toEqual([]);
    expect(findings).toEqual([['lotr2.desync', 'Aldous', 'Brynhild']]);
  });
});

describe('sessions', () => {
  test("another host's offer does not change the game of a session that was never described", async () => {
    const wire = new Wire();
    const { client } = wire.connect(`${GUEST}:1033`, `${HOST}:2300`);
    const tick = (seq) => client.send(envelope(u32(IDS.guest), u32(0), frame(10, seq, [u24(10 * seq), 2])));
    tick(1);
    wire
      .connect('192.0.2.9:1040', `${GUEST}:2300`)
      .client.send(system(1, description({ guid: OTHER_GUID }), u32(92), wide('Other')));
    tick(2);
    const { infoOf, summary } = await analyse(wire);
    expect(infoOf('lotr2')).toHaveLength(2);
    expect(summary.sessions.map(({ name }) => name)).toEqual(['session 1', 'Other']);
  });

  test("a player's new name is the same in the messages and in the diagnosis", async () => {
    const wire = new Wire();
    const { end } = join(wire, diceSession).guest;
    end.send(system(16, [0, IDS.guest, 24, 0].map(u32), wide('Grace')));
    end.send(throwOf(8));
    const { infoOf, findings } = await analyse(wire);
    expect(infoOf('dice')).toEqual(['Grace rolls 8']);
    expect(findings).toEqual([['dice.loaded', 'Grace']]);
  });
});
