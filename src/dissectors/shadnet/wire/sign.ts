import type { Field, Value } from '../../../core/field.js';
import { computed, derived, list, record } from '../../../schema/layout.js';
import { bytes, f32, i16, i32, padding, text, u8, u16, u32, u64 } from '../../../schema/scalars.js';
import { harmless, hex, named, playerName } from '../../../schema/traits.js';

export const SIGN_VERSION = 3;
export const SIGN_SIZE = 224;
export const [NAME_AT, OTHER_NAME_AT, NAME_SIZE] = [0x40, 0x44, 16];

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

/** The guest's name, at whichever offset it fits. */
export const nameOn = (sign: Sign | undefined): string | undefined =>
  sign?.online_id_at_0x44 || sign?.online_id || undefined;
