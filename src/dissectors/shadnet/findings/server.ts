import type { Observation } from '../../../analysis/findings.js';
import { spoken } from '../../../core/text.js';
import type { ShadnetModel } from '../model/model.js';
import { type ErrorName, ROUTINE_ERROR } from '../wire/errors.js';
import type { ShadnetFindingId, ShadnetFindings } from './kinds.js';

type Refusal = Pick<Observation<ShadnetFindingId>, 'id' | 'advice'> & { readonly because: string };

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
  ROOM_FULL: {
    id: 'shadnet.room_full',
    because: 'the room is full',
    advice: 'The last slot went after the search. Have the host make room, or search again.',
  },
  MALFORMED: {
    id: 'shadnet.malformed_request',
    because: 'it could not parse the request, and it closes the connection after that',
    advice:
      'The emulator and the server disagree about the protocol. Use builds of the same fork and of about the same date.',
  },
  CREATION_ERROR: registrationRefused('the account could not be made'),
  CREATION_EXISTING_USERNAME: registrationRefused('the name is taken'),
  CREATION_EXISTING_EMAIL: registrationRefused('the e-mail address is taken'),
  CREATION_BANNED_EMAIL_PROVIDER: registrationRefused('the e-mail provider is banned'),
};

export function examineServer(model: ShadnetModel, findings: ShadnetFindings): void {
  const { server } = model;
  server.on('reply', ({ type, error, error_name = 'UNKNOWN', request_frame }, account, frame) => {
    const { label, connection } = account;
    if (!error && type === 'LOGIN')
      for (const id of ['shadnet.login_failed', 'shadnet.already_logged_in', 'shadnet.registration_refused'] as const)
        findings.resolve(id, label);
    if (!error && type === 'JOIN_ROOM') findings.resolve('shadnet.room_full', label);
    if (!error || error_name === ROUTINE_ERROR) return;
    const known =
      type === 'CREATE' && error_name === 'UNAUTHORIZED'
        ? registrationRefused('the registration key is wrong')
        : REFUSALS[error_name];
    const owner = error_name === 'LOGIN_ALREADY_LOGGED_IN' ? server.account(label) : undefined;
    findings.raise({
      id: known?.id ?? 'shadnet.request_refused',
      severity: known ? 'error' : 'note',
      players: [label],
      detail: known ? '' : `${type} ${error_name}`,
      message: `The server refused ${type === 'UNKNOWN' ? 'a request' : `the ${spoken(type)} request`} of ${label} at ${connection.address} with ${error_name}${known ? `: ${known.because}` : ''}${owner ? `, from ${owner.connection.address}` : ''}.`,
      advice:
        known?.advice ??
        'Games ask for things that may not exist, so this matters only if something visibly failed at that moment.',
      frames: [owner?.loggedIn, request_frame === undefined ? undefined : { ...frame, number: request_frame }, frame],
    });
  });
  server.on('notification', ({ type, body }, { label }, frame) => {
    if (type !== 'CLIENT_REJECTED' && type !== 'SERVICE_UNAVAILABLE') return;
    const isRejected = type === 'CLIENT_REJECTED';
    findings.raise({
      id: isRejected ? 'shadnet.client_rejected' : 'shadnet.service_unavailable',
      severity: 'error',
      players: [label],
      message: isRejected
        ? `The server rejected the emulator of ${label}${body?.message ? `: ${body.message}` : ''}.`
        : `The server told ${label} that matchmaking is full, barred or switched off.`,
      advice: isRejected
        ? 'Update the emulator to a version that the server accepts.'
        : "Try later, or ask the server's operator.",
      frames: [frame],
    });
  });
  server.on('closedInRoom', ({ label, connection }, room, { by, isReset, frame }) =>
    findings.raise({
      id: 'shadnet.dropped_in_room',
      // Closing the emulator's window is an ordinary way to leave.
      severity: isReset || by === 'server' ? 'warning' : 'note',
      players: [label],
      message: `The connection of ${label} was ${isReset ? 'reset' : 'closed'} by ${by === 'server' ? 'the server' : connection.address} while in room ${room.id}, with no LEAVE_ROOM. To the others it looks like leaving.`,
      advice:
        by === 'server'
          ? "Look at the server's log."
          : `The emulator of ${label} crashed or was closed; look at its log.`,
      frames: [connection.lastFromClient, frame],
    }),
  );
}
