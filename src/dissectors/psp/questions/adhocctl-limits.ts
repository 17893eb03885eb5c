// The limits whose value depends on the server. They are judged at the capture's end, when its signs are in.

import type { Connection } from '../../../analysis/connections.js';
import type { Evidence } from '../../../analysis/questions/evidence.js';
import { checkTimeout, latestFor } from '../../../analysis/questions/measures.js';
import { nothingMissed } from '../../../analysis/questions/premises.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration } from '../../../core/text.js';
import type { Client } from '../model/entities.js';
import type { PspModel } from '../model/model.js';
import { BUILT_IN, POSTOFFICE, serversOf } from './servers.js';

/** A client pings every 2 s, so one that is quiet for this long has fallen silent. */
const SILENT_SECONDS = 5;
/** A server that goes down closes all its connections within this time. */
const TOGETHER_SECONDS = 1;
const MOST_LOGINS_OF_AN_ADDRESS = 64;

/** The claimed value for the server, or both while it is not known. */
const valuesFor = (names: readonly string[] | undefined, builtIn: number, postoffice: number): number[] =>
  names?.includes(BUILT_IN) ? [builtIn] : names?.includes(POSTOFFICE) ? [postoffice] : [builtIn, postoffice];

export function watchIdleTimeout(model: PspModel, evidence: Evidence): void {
  const servers = serversOf(model);
  const pauses = new WeakMap<Client, { last: Frame; from: Frame; to: Frame }>();
  const livelyClosed = model.tables.create<string, Frame>();
  model.on('adhocctl', ({ direction }, client, frame) => {
    if (direction !== 'c2s') return;
    const pause = pauses.get(client) ?? { last: frame, from: frame, to: frame };
    if (frame.time - pause.last.time > pause.to.time - pause.from.time) [pause.from, pause.to] = [pause.last, frame];
    pause.last = frame;
    pauses.set(client, pause);
  });
  model.connections.on('closed', (connection, { frame }) => {
    if ((connection.closedByServerAfter(connection.lastFromClient) ?? SILENT_SECONDS) < SILENT_SECONDS)
      livelyClosed.set(connection.server, frame);
  });
  const ended = model.tables.create<Client, Client>((client) => {
    const { connection } = client;
    const { lastFromClient, lastFromServer, close, server } = connection;
    const pause = pauses.get(client);
    if (!pause || !lastFromClient) return;
    const claimed = valuesFor(servers.candidates(connection), 15, 30);
    const latest = latestFor(Math.max(...claimed));
    const here = servers.on(evidence, connection);
    const paused = pause.to.time - pause.from.time;
    if (paused > latest && (lastFromServer?.number ?? 0) > pause.to.number)
      here
        .restingOn(nothingMissed(connection.client, pause.from, pause.to))
        .check(false, pause.to, `a client was still served after ${duration(paused)} of silence`)
        .measure(paused);
    const silence = (close?.frame ?? model.clock.now).time - lastFromClient.time;
    if (close?.by !== 'server') {
      if (silence > latest) here.setAside(lastFromClient, 'a client fell silent, and no close was seen', true);
    } else if (silence >= SILENT_SECONDS) {
      const other = livelyClosed.get(server);
      if (servers.replacedAt.has(client) || (other && Math.abs(other.time - close.frame.time) < TOGETHER_SECONDS))
        here.setAside(close.frame, 'the server had another reason to close', false);
      else
        checkTimeout(
          here.restingOn(nothingMissed(connection.client, lastFromClient, close.frame)),
          silence,
          claimed,
          close.frame,
        );
    }
  });
  // The time to log in is another timer.
  model.on('clientEnded', (client) => client.state !== 'connected' && ended.set(client, client));
}

interface Served {
  readonly connection: Connection;
  readonly first: Frame;
}

export function watchPerAddress(model: PspModel, evidence: Evidence): void {
  const servers = serversOf(model);
  const limitsOf = (connection: Connection): number[] =>
    valuesFor(servers.candidates(connection, 'secondRefused'), 1, 16);
  const refusals = model.tables.create<Connection, Connection>((connection) => {
    const [others = 0, frame] = [servers.refusedBeside.get(connection), connection.close?.frame as Frame];
    const here = servers.on(evidence, connection, 'secondRefused');
    if (limitsOf(connection).includes(others)) here.check(true, frame).count(frame, others);
    else here.setAside(frame, 'the server may have counted other logins than the capture shows', true);
  });
  model.on('clientEnded', ({ connection }) => {
    if (servers.refusedBeside.has(connection)) refusals.set(connection, connection);
  });
  // A login is known to be up only between two messages from the server, since its close may have been missed.
  const served = model.tables.create<string, Served[]>((logins) => {
    for (const { connection, first } of logins) {
      const up = logins.filter(
        (each) => each.first.number <= first.number && (each.connection.lastFromServer?.number ?? 0) >= first.number,
      ).length;
      if (up > Math.max(...limitsOf(connection)))
        servers
          .on(evidence, connection, 'secondRefused')
          .check(false, first, `${counted(up, 'client')} at one address were served at once`);
    }
  });
  const isServed = new WeakSet<Connection>();
  model.on('adhocctl', ({ direction }, { connection }, first) => {
    if (direction !== 's2c' || isServed.has(connection)) return;
    isServed.add(connection);
    const logins = served.obtain(`${connection.server} ${connection.address}`, () => []);
    if (logins.push({ connection, first }) > MOST_LOGINS_OF_AN_ADDRESS) logins.shift();
  });
}
