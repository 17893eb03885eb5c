import { describe, expect, test } from 'vitest';
import psp from './findings/psp.js';
import { constructedGame } from './support/directplay.js';
import { ANN, gather } from './support/psp.js';
import { analyse, bundled, playshark } from './support/run.js';
import { Wire } from './support/wire.js';

describe('diagnose', () => {
  test('a player who is only seen to leave has got nowhere', async () => {
    const { diagnosis } = await analyse('recordings/ppsspp/gamemode-midstream');
    expect(diagnosis.headline).toMatch(/^This capture cannot tell whether anyone played.* 41000/);
  });

  test('silence seen from one side is only suggested, and says what to capture', async () => {
    const { diagnosis } = await analyse(psp['relay.member_silent'].raises());
    expect(diagnosis.findings[0]).toMatchObject({ certainty: 'suggested', to_be_sure: expect.stringContaining('Bob') });
    expect(diagnosis.view).toContain(`only the traffic between Ann's machine (${ANN.ip}) and the server`);
  });

  test.each(['psp-p2p', 'psp-relay-midstream', 'http-summon-cross-map', 'lotr2-constructed'])(
    '%s is healthy, and says what worked',
    async (name) => {
      const { faults, diagnosis } = await analyse(bundled(name));
      expect(faults).toEqual([]);
      expect(diagnosis.working.length).toBeGreaterThan(0);
    },
  );

  test('--check exits with 3 only on a fault', () => {
    expect(playshark('diagnose', bundled('psp-fault-port-offset'), '--check').status).toBe(3);
    expect(playshark('diagnose', bundled('psp-fault-port-offset')).status).toBe(0);
    expect(playshark('diagnose', bundled('psp-p2p'), '--check').status).toBe(0);
  });
});

describe('summary', () => {
  test('names the players and folds the repeats', async () => {
    const { summary } = await analyse(constructedGame().wire);
    expect(summary.players.map(({ name }) => name)).toEqual(['Aldous', 'Brynhild']);
    expect(summary.timeline.filter(({ text }) => text.includes('ready when you are'))).toHaveLength(1);
    expect(summary.timeline.find(({ text }) => text.includes('clocks')).count).toBe(88);
  });

  test('a server with a thousand players fits two screens, and JSON has them all', () => {
    const wire = new Wire();
    for (let pair = 0; pair < 500; pair++) {
      const player = (side) => ({
        name: `player${pair}${side}`,
        mac: `02:00:00:${(0x10000 + pair).toString(16).slice(1).replace(/../, '$&:')}:0${side}`,
        ip: `10.${side}.${pair >> 8}.${pair & 255}`,
      });
      gather(wire, [player(1), player(2)]);
    }
    const { stdout } = playshark('summary', wire);
    expect(stdout.split('\n').length).toBeLessThan(110);
    expect(stdout).toContain('… and 984 more');
    expect(JSON.parse(playshark('summary', wire, '-T', 'json').stdout).players).toHaveLength(1000);
  });
});
