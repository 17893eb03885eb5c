import { PROVED } from '../../../analysis/to-be-sure.js';
import type { Frame } from '../../../core/flow.js';
import { counted, duration, spoken } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { isAfter, type Player } from '../model/players.js';
import type { Account } from '../model/server.js';
import { type ErrorName, ROUTINE_ERROR } from '../wire/errors.js';
import type { ShadnetMessage } from '../wire/messages.js';
import type { Casebook, Verdict } from './casebook.js';

/** A login takes well under a second. */
const LOGIN_SECONDS = 10;
/** The emulator hangs up at once on a foreign version. After its reachability check, it soon connects again. */
const GREETING_SECONDS = { hangUp: 2, noReturn: 3 };
/** Every server but one fork's greets with this version. */
const USUAL_VERSION = 1;
const SAME_BUILD = 'Use an emulator and a server from the same fork, and of about the same date.';

type Refusal = Pick<Verdict, 'id' | 'advice'> & { readonly because: string };

const loginFailed = (because: string): Refusal => ({
  id: 'shadnet.login_failed',
  because,
  advice:
    'Type the name and the password again: the name is case-sensitive. If the server validates e-mail, the token must be right too.',
});
const registrationRefused = (because: string): Refusal => ({
  id: 'shadnet.registration_refused',
  because,
  advice:
    'Log in if the account is yours, or register another name, with the registration key that the operator gives out.',
});

const REFUSALS: Readonly<Partial<Record<ErrorName, Refusal>>> = {
  LOGIN_ERROR: { ...loginFailed('the account is banned'), advice: "Ask the server's operator." },
  LOGIN_INVALID_USERNAME: loginFailed('there is no such account'),
  LOGIN_INVALID_PASSWORD: loginFailed('the password is wrong, or the name is unknown or in the wrong letter case'),
  LOGIN_INVALID_TOKEN: loginFailed('the token is wrong'),
  LOGIN_ALREADY_LOGGED_IN: {
    id: 'shadnet.already_logged_in',
    because: 'that account is already logged in',
    advice:
      'Each player needs an account of their own. After a crash, wait about 75 s for the server to drop the old connection.',
  },
  MALFORMED: {
    id: 'shadnet.malformed_request',
    because: 'the server could not parse the request, and closes the connection after that',
    advice: `The emulator and the server disagree about the protocol. ${SAME_BUILD}`,
  },
  CREATION_ERROR: registrationRefused('the account could not be made'),
  CREATION_EXISTING_USERNAME: registrationRefused('the name is taken'),
  CREATION_EXISTING_EMAIL: registrationRefused('the e-mail address is taken'),
  CREATION_BANNED_EMAIL_PROVIDER: registrationRefused('the e-mail provider is banned'),
};

/** Whoever logged in after `frame` in this account's place: its player, or the same person with the name mended. */
function laterLogin(
  { players, vantage }: ShadnetModel,
  { player, connection }: Account,
  frame: Frame,
): Player | undefined {
  const isSamePerson = (other: Player): boolean =>
    !player.self.isPresent &&
    (other.name?.toLowerCase() === player.name?.toLowerCase() || vantage.isAt(connection.address));
  return [player.self, ...players.at(connection.address).filter(isSamePerson)].find(({ loggedInAt }) =>
    isAfter(loggedInAt, frame),
  );
}

function examineRefusal(model: ShadnetModel, book: Casebook, m: ShadnetMessage, account: Account, frame: Frame): void {
  const { type, error_name = 'UNKNOWN', request_frame } = m;
  const { player, connection } = account;
  const known =
    type === 'CREATE' && error_name === 'UNAUTHORIZED'
      ? registrationRefused('the registration key is wrong')
      : REFUSALS[error_name];
  const holder = error_name === 'LOGIN_ALREADY_LOGGED_IN' ? model.server.accountOf(player) : undefined;
  const isAtLogin = type === 'LOGIN' || type === 'CREATE' || !account.loggedIn;
  book.suspect(`refusal ${player.serial} ${type} ${error_name}`, frame, (run) => {
    const request = type === 'UNKNOWN' ? 'a request' : `the ${spoken(type)} request`;
    const refused = `The server refused ${request} of ${player.label} with ${error_name}`;
    const common = {
      players: [player],
      frames: [holder?.loggedIn, request_frame === undefined ? undefined : { number: request_frame }, ...run.frames],
      toBeSure: PROVED,
    } as const;
    if (!known)
      return {
        ...common,
        id: 'shadnet.request_refused',
        severity: 'note',
        fails: [],
        detail: `${type} ${error_name}`,
        message: `${refused}.`,
        advice:
          'Games ask for things that may not exist, so this matters only if something visibly failed at that moment.',
      };
    const successor = isAtLogin ? laterLogin(model, account, run.last) : undefined;
    if (successor) player.mergeInto(successor);
    const isStuck = isAtLogin ? !successor : !isAfter(player.self.joinedAt, run.last);
    const because = `${known.because}${holder ? `, from ${holder.connection.address}` : ''}`;
    return {
      ...common,
      id: known.id,
      severity: successor ? 'note' : 'error',
      fails: isStuck ? [book.step(isAtLogin ? 'log_in' : 'join_room', player)] : [],
      because,
      ...(holder && { headline: `${player.label} could not log in from ${connection.address}: ${because}.` }),
      message: `${refused}: ${because}.${successor ? ' A later login worked.' : ''}`,
      advice: known.advice,
    };
  });
}

function unansweredLogin(model: ShadnetModel, book: Casebook, account: Account, asked: Frame): Verdict | undefined {
  const { player, connection, isWhole } = account;
  const { close, server, lastFromServer, lastFromClient } = connection;
  const waited = (close?.frame ?? model.clock.now).time - asked.time;
  const hungUp = close?.by === 'server';
  // Whatever either side said afterwards shows that there was a reply, which the capture lacks.
  if (!isWhole || isAfter(lastFromServer, asked) || (!hungUp && waited < LOGIN_SECONDS)) return undefined;
  if (isAfter(lastFromClient, asked) && model.vantage.dropsPackets) return undefined;
  const hasRecovered = laterLogin(model, account, asked) !== undefined;
  const what = hungUp
    ? 'closed the connection without answering the login'
    : `left the login unanswered for ${duration(waited)}`;
  return {
    id: 'shadnet.login_unanswered',
    severity: hasRecovered ? 'note' : 'error',
    players: [player],
    fails: [book.step('log_in', player)],
    because: `the server ${what}`,
    message: `The server at ${server} greeted ${player.label}, and then ${what}.${hasRecovered ? ' A later login worked.' : ''} Its address and port are right.`,
    advice:
      "Ask the server's operator to read its log and restart it: it may have hung or crashed, or its database may be locked.",
    frames: [asked, close?.frame],
    toBeSure: 'Capture at the server, to see whether the login arrives and is answered.',
  };
}

function examineGreetings(model: ShadnetModel, book: Casebook): void {
  const talkers = model.tables.create<string, true>();
  model.server.on('request', (_, { connection: { address, server } }) => talkers.set(`${address} ${server}`, true));
  model.server.on('accountEnded', ({ greeting, connection, player, isWhole }) => {
    const { address, server, close, messages } = connection;
    if (!greeting || !isWhole || messages > 1 || close?.by !== 'client') return;
    if (close.frame.time - greeting.frame.time > GREETING_SECONDS.hangUp) return;
    book.suspect(`greeting ${address} ${server}`, close.frame, (run) => {
      if (talkers.get(`${address} ${server}`)) return undefined;
      const isUsual = greeting.version === USUAL_VERSION;
      const isFault = !isUsual && (run.count > 1 || model.clock.since(run.last) >= GREETING_SECONDS.noReturn);
      if (isFault) book.step('reach_server', player).worked(greeting.frame);
      return {
        id: 'shadnet.version_mismatch',
        severity: isFault ? 'error' : 'note',
        players: [player],
        fails: isFault ? [book.step('log_in', player)] : [],
        because: `the emulator hung up when the server greeted it with protocol version ${greeting.version}`,
        message: `${address} hung up straight after the greeting of ${server}${run.count > 1 ? `, ${counted(run.count, 'time')},` : ''} and sent no login. The server speaks protocol version ${greeting.version}, ${isUsual ? 'as most builds do' : `where most builds speak ${USUAL_VERSION}`}. An emulator does this when that is not its own version, and also when it only checks that the server is up.`,
        advice: SAME_BUILD,
        frames: [greeting.frame, ...run.frames],
        toBeSure: "Capture until the game has tried to go online, and look for the version in the emulator's log.",
      };
    });
  });
}

function examineRejection(book: Casebook, { type, body }: ShadnetMessage, { player }: Account, frame: Frame): void {
  book.suspect(`${type} ${player.serial}`, frame, ({ frames, last }) => {
    const severity = isAfter(player.self.joinedAt, last) ? 'note' : 'error';
    const common = { severity, players: [player], frames, toBeSure: PROVED } as const;
    return type === 'CLIENT_REJECTED'
      ? {
          ...common,
          id: 'shadnet.client_rejected',
          fails: [book.step('log_in', player)],
          because: "the server does not accept the emulator's version",
          message: `The server rejected the emulator of ${player.label}${body?.message ? `: ${body.message}` : ''}.`,
          advice: 'Update the emulator to a version that the server accepts.',
        }
      : {
          ...common,
          id: 'shadnet.service_unavailable',
          fails: [book.step('join_room', player)],
          because: "the server's matchmaking is full, barred or switched off",
          message: `The server told ${player.label} that matchmaking is full, barred or switched off.`,
          advice: "Try later, or ask the server's operator.",
        };
  });
}

export function examineLogins(model: ShadnetModel, book: Casebook): void {
  const { server } = model;
  examineGreetings(model, book);
  server.on('reply', (m, account, frame) => {
    if (m.error && m.error_name !== ROUTINE_ERROR && m.error_name !== 'ROOM_FULL')
      examineRefusal(model, book, m, account, frame);
  });
  server.on('notification', (m, account, frame) => {
    if (m.type === 'CLIENT_REJECTED' || m.type === 'SERVICE_UNAVAILABLE') examineRejection(book, m, account, frame);
  });
  server.on('accountEnded', (account) => {
    const { pendingLogin, connection } = account;
    if (pendingLogin)
      book.suspect(`login ${connection.key}`, pendingLogin, () => unansweredLogin(model, book, account, pendingLogin));
  });
}
