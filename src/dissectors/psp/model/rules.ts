import type { Request } from '../wire/adhocctl-layouts.js';
import { BROADCAST_MAC } from '../wire/route-layouts.js';

// What the adhoc servers demand of a client.

export type ClientState = 'unknown' | 'connected' | 'logged in' | 'in a group';

export interface LoginFault {
  readonly field: 'product code' | 'MAC' | 'nickname';
  readonly reason: string;
}

/** Why a server would refuse this login. */
export function loginFault({ mac, nickname, product_code }: Request & { type: 'LOGIN' }): LoginFault | undefined {
  if (!/^[A-Z0-9]{9}$/.test(product_code))
    return { field: 'product code', reason: `the product code "${product_code}" is not nine capitals or digits` };
  if (mac === BROADCAST_MAC || /^..(:00){5}$/.test(mac))
    return { field: 'MAC', reason: `the MAC ${mac} is not a valid one` };
  if (nickname === '') return { field: 'nickname', reason: 'the nickname is empty' };
  return Buffer.byteLength(nickname) >= 128
    ? { field: 'nickname', reason: 'the nickname has no terminator' }
    : undefined;
}

const FORBIDDEN: Partial<Record<ClientState, Partial<Record<Request['type'], string>>>> = {
  'logged in': { CHAT: 'chatted outside a group', DISCONNECT: 'left a group while in none' },
  'in a group': { SCAN: 'scanned while in a group', CONNECT: 'joined a group while in another' },
};

/** What the client did, if the strict servers do not allow this request in this state. */
export function breachOf(m: Request, state: ClientState): string | undefined {
  if (m.type === 'LOGIN' || m.type === 'PING') return undefined;
  if (state === 'connected') return 'made a request before logging in';
  if (state === 'logged in' && m.type === 'CONNECT' && !/^[A-Za-z0-9]*$/.test(m.group))
    return 'joined a group whose name is not letters and digits';
  return FORBIDDEN[state]?.[m.type];
}
