import type { Field, Value } from '../../../core/field.js';
import type { Message, Range } from '../../../core/message.js';
import { computed, derived, list, record } from '../../../schema/layout.js';
import { bytes, f32, i16, i32, isZero, padding, text, u8, u16, u32, u64 } from '../../../schema/scalars.js';
import { harmless, hex, named, playerName } from '../../../schema/traits.js';
import { base64Source } from '../../common/base64.js';

const SIGN_VERSION = 3;
const SIGN_SIZE = 224;
const [NAME_AT, OTHER_NAME_AT, SECOND_NAME_AT, NAME_SIZE] = [0x40, 0x44, 0x7d, 16];

/** Four bytes, most significant first, in decimal. */
export const mapName = (id: number): string =>
  `m${[24, 16, 8, 0].map((shift) => String((id >>> shift) & 0xff).padStart(2, '0')).join('_')}`;

/** The game's own bytes, whose meaning is not known. */
const opaque = (size: number): Field<string> => ({ ...bytes(size), privacy: 'payload' });

/** From one disassembly report. No sign made by the game has been available to confirm it. */
export const signLayout = record({
  appearance: list(13, i32),
  color: harmless(bytes(4)),
  _scales: opaque(8),
  online_id: playerName(text(NAME_SIZE)),
  name_offset: hex(derived<number>('integer')),
  online_id_at_0x44: playerName(derived<string>('text')),
  created: u64,
  map_id: hex(u32),
  map: harmless(computed('text', (fields) => mapName(fields.map_id as number))),
  x: f32,
  y: f32,
  z: f32,
  heading: f32,
  region_id: u32,
  level: i16,
  _unknown: opaque(4),
  sign_type: named(u8, { 2: 'FORCE_JOIN', 7: 'NORMAL_COOP', 8: 'NORMAL_INVADE', 10: 'INVADE_BOUNTY' }),
  refresh: u8,
  lifetime: u8,
  available: u8,
  _np_id_size: u16,
  _np_id_kind: u8,
  _np_id: playerName(text(NAME_SIZE)),
  _np_id_rest: opaque(63),
  nat_type: u8,
  _padding: padding(3),
  user_id: i32,
  _more_padding: padding(4),
  chara_id: u64,
});

export type Sign = Value<typeof signLayout>;

/** The online id at `at`, if the bytes there are one, padded with NULs. */
function nameAt(sign: Buffer, at: number, paddedTo = NAME_SIZE): string | undefined {
  const field = sign.subarray(at, at + NAME_SIZE);
  const length = field.includes(0) ? field.indexOf(0) : NAME_SIZE;
  const name = field.toString('utf8', 0, length);
  return /^[\p{L}\p{N}_-]{3,}$/u.test(name) && isZero(field, length, paddedTo) ? name : undefined;
}

/** The original notes put the name at 0x44. The sign's second copy of it decides, where both offsets hold text. */
function settleNameOffset(message: Message, sign: Sign, range: Range): void {
  const { bytes: raw } = range.source;
  // Its last four bytes there would be `created` here, which need not be zero.
  const [here, there] = [nameAt(raw, NAME_AT), nameAt(raw, OTHER_NAME_AT, NAME_SIZE - 4)];
  const copies = [nameAt(raw, SECOND_NAME_AT), nameAt(raw, SECOND_NAME_AT + 4)];
  const fitsThere = there !== undefined && (here === undefined || (copies.includes(there) && !copies.includes(here)));
  if (here !== undefined && !fitsThere) sign.name_offset = NAME_AT;
  if (!fitsThere) return;
  sign.name_offset = OTHER_NAME_AT;
  sign.online_id_at_0x44 = there;
  message.trace(
    sign,
    'online_id_at_0x44',
    { kind: 'text', privacy: 'name' },
    range.source,
    OTHER_NAME_AT,
    OTHER_NAME_AT + NAME_SIZE,
    there,
  );
  message.flag(
    'note',
    'summon.name_offset',
    `the bytes fit a name at 0x44 ("${there}"), as the original notes have it, and not at 0x40`,
    'sign',
  );
}

/** Decodes `SummonData`, whose base64 lies in `range`. */
export function readSign(
  message: Message,
  range: Range,
  base64: string,
  version: unknown,
): { data_length?: number; sign?: Sign } {
  const source = base64Source('SummonData', range, base64);
  const data_length = source?.bytes.length;
  if (version !== SIGN_VERSION) return { data_length };
  if (!source || data_length !== SIGN_SIZE) {
    const problem = source ? `has ${data_length} bytes, not ${SIGN_SIZE}` : 'is not base64';
    message.flag('warning', 'summon.bad_sign', `SummonData ${problem}, so the game skips this sign`, 'data_length');
    return { data_length };
  }
  const sign = {} as Sign;
  signLayout.fill(message.cursorOver(source), sign);
  settleNameOffset(message, sign, { source, start: 0, end: SIGN_SIZE });
  message.remark("the sign's layout is from a disassembly report; no sign made by the game has confirmed it");
  return { data_length, sign };
}
