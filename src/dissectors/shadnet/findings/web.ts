import { labelOf, type Who } from '../../../analysis/people.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import type { Message } from '../../../core/message.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter } from '../model/players.js';
import type { Hunter } from '../model/summons.js';
import { ACCOUNT_SERVICE, SUMMON_BROKER } from '../services.js';
import type { ShadnetStepId } from '../steps.js';
import { BBSC } from '../wire/bbsc.js';
import { SUMMON, type SummonMessage } from '../wire/summon-fields.js';
import { WEB, type WebMessage } from '../wire/web/web.js';
import type { Casebook } from './casebook.js';

const STEP_BY_ROUTE: Readonly<Record<string, ShadnetStepId>> = {
  create: 'put_up_sign',
  get: 'find_sign',
  request: 'summon',
};

function adviceOn(isAccountService: boolean, status: number, path = ''): string {
  if (status >= 500) return 'The server itself failed. Ask its operator to read its log.';
  if (status === 429) return 'Wait a minute before asking again.';
  if (isAccountService)
    return path.endsWith('register')
      ? 'Check the name, the e-mail address and the password.'
      : 'Check the name and the code. A code lasts 15 minutes and 5 tries, and a new one can be asked for after 60 s.';
  if (status === 401) return 'The bearer token is missing or unknown. Log in to the same server again, to fetch it.';
  if (status === 403) return "The request is for another player's data; check which account is logged in.";
  return 'The server lacks this route or refuses its parameters; check that the emulator and the server match.';
}

/** The step that a call belongs to, and whether its success completes that step. */
function stepOf({ service, api, path = '' }: Partial<WebMessage>): [ShadnetStepId, isLast: boolean] | [] {
  if (service === 'bbsc') return ['register', path.endsWith('verify')];
  return api === 'Login' || api === 'ss.info' ? ['go_online', api === 'Login'] : [];
}

function examineBroker({ summons, players }: ShadnetModel, book: Casebook): void {
  /** By hunter and route, the latest request that was sound and that the broker took. */
  const successes = new WeakMap<Hunter, Map<string | undefined, Frame>>();
  const hasBadSign = new WeakSet<Hunter>();
  const senders = { sign: false, placement: false };

  function examine(m: SummonMessage, hunter: Hunter | undefined, message: Message): void {
    const { frame, direction } = message;
    const status = message.partOf(WEB)?.status;
    const isRequest = status === undefined;
    const address = isRequest ? direction.src : direction.dst;
    const who = (): Who => hunter?.player ?? players.soleAt(address) ?? address;
    const stuck = (last: Frame) => {
      const id = STEP_BY_ROUTE[m.route ?? ''];
      return hunter && id && !isAfter(successes.get(hunter)?.get(m.route), last) ? [book.step(id, hunter.player)] : [];
    };
    const [badPlacement, badSign] = [SUMMON.experts.bad_placement, SUMMON.experts.bad_sign].map((kind) =>
      message.expertOf(kind),
    );
    // What the broker passes on is told only if its sender's own request is not in the capture.
    if (badPlacement) {
      senders.placement ||= isRequest;
      book.suspect(`bad placement ${address} ${isRequest} ${badPlacement}`, frame, ({ frames }) =>
        !isRequest && senders.placement
          ? undefined
          : {
              id: 'summon.bad_placement',
              players: [who()],
              fails: [],
              because: "the host's position was sent in a form that the guest's emulator refuses",
              message: `${labelOf(who())} ${isRequest ? 'sent' : 'was sent'} a bad placement header, and ${badPlacement}.`,
              advice: 'Both players must run the same build of the seamless emulator.',
              frames,
              toBeSure: PROVED,
            },
      );
    }
    if (hunter && m.type === 'ADVERTISE') hasBadSign[badSign ? 'add' : 'delete'](hunter);
    if (badSign) {
      senders.sign ||= isRequest;
      book.suspect(`bad sign ${address} ${isRequest}`, frame, ({ frames, last }) =>
        !isRequest && senders.sign
          ? undefined
          : {
              id: 'summon.bad_sign',
              players: [who()],
              fails: isRequest ? stuck(last) : [],
              because: "the sign's data is invalid, so a host's game skips it",
              message: `${labelOf(who())} ${isRequest ? 'put up' : 'was shown'} a bad sign: ${badSign}.`,
              advice: "The guest's game or a tool in between is modified; use game version 1.09.",
              frames,
              toBeSure: PROVED,
            },
      );
    }
    if ((status ?? 0) >= 400 || m.res_kind)
      book.suspect(`rejected ${address} ${m.route} ${hunter?.user}`, frame, ({ frames, last }) => ({
        id: 'summon.rejected',
        players: [who()],
        fails: stuck(last),
        because: 'the broker rejects the request',
        message: `The broker rejected a ${m.route} request of ${labelOf(who())} with status ${status}${m.error ? `: ${m.error}` : ''}.`,
        advice:
          status === 404
            ? 'This server has no summon broker. Point host_overrides.json at one that has.'
            : 'The request lacks a member or is not JSON. Check the game version, and any proxy in between.',
        frames,
        toBeSure: PROVED,
      }));
    else if (hunter && !isRequest && !(m.route === 'create' && hasBadSign.has(hunter)))
      successes.set(hunter, (successes.get(hunter) ?? new Map()).set(STEP_BY_ROUTE[m.route ?? ''] && m.route, frame));
  }
  summons.on('summon', examine);
}

function examineCalls({ summons, players, tables }: ShadnetModel, book: Casebook): void {
  const successes = tables.create<string, Frame>();
  summons.on('http', (http, message) => {
    const { status = 0, reason, method, path, service } = http;
    if (status < 200 || service === 'summon') return;
    const [{ frame }, username, address] = [message, message.partOf(BBSC)?.username, message.direction.dst];
    const [step, isLast] = stepOf(http);
    if (status < 400) {
      if (!step) return;
      successes.set(`${address} ${step}`, frame);
      if (isLast)
        book.suspect(`${step} ${address}`, frame, ({ first }) => {
          book.step(step, players.soleAt(address) ?? address).worked(first);
          return undefined;
        });
      return;
    }
    const detail = `${status} ${path}`;
    book.suspect(`http ${address} ${username} ${detail}`, frame, ({ frames, last }) => {
      const player = players.soleAt(address);
      const who = username ?? player ?? address;
      const isStuck = step && !isAfter(successes.get(`${address} ${step}`), last) && !player?.linkedAt;
      return {
        id: service === 'bbsc' ? 'bbsc.refused' : status === 401 ? 'http.unauthorized' : 'http.error_status',
        players: [who],
        fails: isStuck ? [book.step(step, player ?? address)] : [],
        detail,
        because: `${service === 'bbsc' ? 'the account service' : 'a web service'} answered ${labelOf(who)} with status ${status}`,
        message: `${method} ${path} from ${labelOf(who)} was answered with ${status} ${reason}.`,
        advice: adviceOn(service === 'bbsc', status, path),
        frames,
        toBeSure: PROVED,
      };
    });
  });
}

export function examineWeb(model: ShadnetModel, book: Casebook): void {
  examineBroker(model, book);
  examineCalls(model, book);
  model.connections.on('failed', (failure) => {
    const { service, address } = failure.connection;
    if (service !== SUMMON_BROKER && service !== ACCOUNT_SERVICE) return;
    const player = model.players.soleAt(address);
    if (player) failure.who = player;
    if (failure.gotThrough || player?.linkedAt || !model.connections.isGames(failure.connection)) return;
    failure.fails.push(book.step(service === SUMMON_BROKER ? 'summon' : 'register', player ?? address));
  });
}
