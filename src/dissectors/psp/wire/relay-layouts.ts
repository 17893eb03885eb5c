import type { Value } from '../../../core/field.js';
import { layerKind } from '../../../core/layer-kind.js';
import { derived, record, when } from '../../../schema/layout.js';
import { i32, mac, padding, u16, u32 } from '../../../schema/scalars.js';
import { measured, named } from '../../../schema/traits.js';
import type { Route } from './route-layouts.js';

export const RELAY_PORT = 27313;

/** What a connection is for, as its opening says. */
export const OPEN = { PDP: 0, PTP_LISTEN: 1, PTP_CONNECT: 2, PTP_ACCEPT: 3, PDP_UNRELIABLE: 4 } as const;
const OPEN_TYPES = Object.fromEntries(Object.entries(OPEN).map(([name, type]) => [type, name]));
export const isKnownOpenType = (openType: number): boolean => openType in OPEN_TYPES;
export const isPdp = (openType: number): boolean => openType === OPEN.PDP || openType === OPEN.PDP_UNRELIABLE;
export const isPtpPair = (openType: unknown): boolean => openType === OPEN.PTP_CONNECT || openType === OPEN.PTP_ACCEPT;

export const SIZE = { open: 24, pdpHeader: 14, notice: 10, ptpHeader: 4 };
/** The relay's own limits, which are twice the client library's. */
export const LARGEST = { pdp: 20_480, ptp: 102_400 };

// A MAC takes eight bytes, and the last two may be garbage.
const source = { src_mac: mac, _src_padding: padding(2), src_port: u16 };
const destination = { dst_mac: mac, _dst_padding: padding(2), dst_port: u16 };
const length = measured(u32, 'bytes');

export const opening = record({
  open_type: named(i32, OPEN_TYPES),
  ...source,
  paired: when((fields) => isPtpPair(fields.open_type), destination),
  unpaired: when((fields) => !isPtpPair(fields.open_type), { _unused: padding(10) }),
});
export const datagramToRelay = record({ ...destination, length });
export const datagramFromRelay = record({ ...source, length });
export const notice = record(source);
export const chunk = record({ length });

const TYPES = ['OPEN', 'PDP_DATA', 'PTP_REQUEST', 'PTP_ESTABLISHED', 'PTP_DATA'] as const;
export const identity = record({
  type: derived<string>('text', { choices: TYPES }),
  direction: derived<string>('text', { choices: ['c2s', 's2c'] }),
});

export type RelayMessage = Route & { direction: 'c2s' | 's2c' } & (
    | ({ type: 'OPEN' } & Value<typeof opening>)
    | { type: 'PTP_REQUEST' | 'PTP_ESTABLISHED' }
    | { type: 'PDP_DATA' | 'PTP_DATA'; length: number; data?: string }
  );

export const RELAY = layerKind<RelayMessage>()('relay', {
  unknown_open_type: ['warning', 'The opening asks for a type of socket that does not exist'],
});
