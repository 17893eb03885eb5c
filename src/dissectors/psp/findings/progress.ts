import type { Frame } from '../../../core/flow.js';
import type { Player } from '../model/entities.js';
import type { Setup } from './setup.js';

/** Marks the steps up to the group and the relay's sockets. Neither server confirms them, so the evidence is indirect. */
export function followProgress({ model, steps }: Setup): void {
  const loggedIn = (player: Player, frame: Frame): void => {
    for (const id of ['reach_server', 'log_in'] as const) {
      const step = steps.of(player).at(id);
      if (step.state !== 'worked') step.worked(frame);
    }
  };

  model.on('adhocctl', (m, client, frame) => {
    if (m.type === 'LOGIN') steps.of(model.playerOf(client)).at('reach_server').worked(frame);
    // The server says nothing to a client that has not logged in.
    else if (m.direction === 's2c' && m.type !== 'CONNECT') loggedIn(model.playerOf(client), frame);
  });

  model.on('announced', (member, _, client, frame) => {
    const told = model.playerOf(client, member.mac);
    if (told === member) return;
    for (const player of [told, member]) {
      loggedIn(player, frame);
      steps.of(player).at('join_group').worked(frame);
    }
  });

  model.on('left', ({ player, connection }, { hadCompany, isConfirmed }) => {
    if (player && isConfirmed && !hadCompany && !connection.hasGap)
      steps.of(player).at('join_group').notReached('met nobody in their group');
  });

  // A datagram that the relay hands over has come from one open socket and reached another.
  model.on('linkEnded', ({ from, to, fromRelay }) => {
    if (fromRelay) for (const player of [from, to]) steps.of(player).at('open_sockets').worked(fromRelay.first);
  });
}
