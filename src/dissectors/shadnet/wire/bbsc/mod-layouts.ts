import type { Cursor } from '../../../../core/cursor.js';
import type { Value } from '../../../../core/field.js';
import { layerKind } from '../../../../core/layer-kind.js';
import { computed, constant, derived, list, mapped, messages, record, when } from '../../../../schema/layout.js';
import { f32, i32, payload, remaining, text, u8, u16, u32 } from '../../../../schema/scalars.js';
import { harmless, hex, measured, named, unknown } from '../../../../schema/traits.js';
import { gameBytes } from '../../../common/game-bytes.js';
import { PLACEMENT_FORM, placementFields } from '../placement.js';
import { mapName } from '../sign.js';

// These layouts come from BBSC's source. No recording of it is known.

export const MAGIC = 'SHAD';
export const [ENVELOPE, PEER_COUNT] = [0x40, 0x7f];
export const [MOST_GROUPS, GROUP_SIZE] = [8, 125];
/** More than any user id and placement that the mod accepts. */
const LONGEST_TEXT = 512;

export const textAhead = ({ bytes, at, end }: Cursor): string =>
  bytes.toString('latin1', at, Math.min(end, at + LONGEST_TEXT));

const map = { map_id: hex(u32), map: harmless(computed('text', (fields) => mapName(fields.map_id as number))) };
const percent = measured(u16, '%');

const PACKETS = {
  FOLLOW: [
    0x20,
    {
      kind: u8,
      ...map,
      x: f32,
      y: f32,
      z: f32,
      heading: f32,
      seq: u32,
      respawn: when((_, cursor) => cursor.remaining >= 4, { lamp: i32 }),
    },
  ],
  WORLD_FLAGS: [
    0x22,
    {
      version: u8,
      ...map,
      snapshot: u32,
      chunk: u8,
      chunk_count: u8,
      present: hex(u8),
      group_count: u8,
      data: gameBytes((cursor) => Math.min(cursor.remaining, MOST_GROUPS * GROUP_SIZE)),
    },
  ],
  LIFE: [0x23, { player: hex(u32), dead: u8, seq: u32 }],
  SCALING: [
    0x24,
    { enemy_health: percent, boss_health: percent, damage: percent, enemy_stagger: percent, boss_stagger: percent },
  ],
  DUEL: [0x25, { kind: named(u8, ['HOST_STATE', 'GUEST_REQUEST']), on: u8, seq: u32 }],
  PROGRESS: [0x26, { count: u8, flags: list('count', u32) }],
  HOST_BOSS: [0x27, { boss: i32 }],
  KEY_ITEMS: [0x28, { kind: named(u8, { 1: 'GUEST_REQUEST', 2: 'HOST_ANSWER', 3: 'GUEST_DONE' }), data: payload() }],
  // Their text is read apart, since its privacy depends on its form.
  PLACEMENT: [0x30, {}],
  AIMED_PLACEMENT: [0x31, {}],
} as const;

export const PACKET_TYPES: ReadonlySet<number | undefined> = new Set(Object.values(PACKETS).map(([type]) => type));

export const packet = messages({ _magic: harmless(text(4)), packet_type: hex(u8) }, 'packet_type', PACKETS);
export const envelope = record({
  _envelope_magic: harmless(text(4)),
  _envelope_type: hex(u8),
  sender: hex(u32),
  session: hex(u32),
});

export const TARGET_FORM = /^\d{1,10}\|/;
export const target = record({
  target_user_id: mapped(
    text((cursor) => textAhead(cursor).indexOf('|')),
    'integer',
    Number,
  ),
  _bar: hex(u8),
});

const isPlacement = (cursor: Cursor): boolean =>
  cursor.remaining <= LONGEST_TEXT && PLACEMENT_FORM.test(textAhead(cursor));
export const placement = record({
  numbers: when((_, cursor) => isPlacement(cursor), { placement_text: harmless(text(remaining())) }),
  other: when((fields) => fields.placement_text === undefined, { placement_text: unknown(text(remaining())) }),
  ...placementFields,
});

export const channelHeader = record({
  direction: derived<'c2s' | 's2c'>('text', { choices: ['c2s', 's2c'] }),
  length: measured(u32, 'bytes'),
});
export const peerCount = record({ type: constant('PEER_COUNT'), packet_type: hex(u8), peer_count: u8 });
export const empty = record({ type: constant('EMPTY') });

export type ModPacket = Value<typeof packet> &
  Partial<Value<typeof envelope> & Value<typeof target> & Value<typeof placement>>;
export type ModMessage = Partial<Value<typeof channelHeader>> &
  (ModPacket | Value<typeof peerCount> | Value<typeof empty>);

export const BBSCMOD = layerKind<ModMessage>()('bbscmod', {
  bad_placement: ['warning', "The receiver would refuse the text with the host's position"],
  no_envelope: ['note', 'The packet is from an older BBSC, so a current one drops it'],
});

export const MOD_MEANINGS = {
  direction: 'on the channel: c2s to the server, s2c from it',
  length: 'on the channel: the bytes that follow this field',
  packet_type: 'selects the packet',
  sender: 'an odd number that the mod picks on each run; not an account id',
  session: "the host's sender, or 0 outside a session",
  kind: 'which step of a duel or of a key item exchange it is; 0 in FOLLOW',
  map_id: 'a packed map',
  map: 'the map as mAA_BB_CC_DD',
  x: 'the first coordinate of the position in the map',
  y: 'its second coordinate',
  z: 'its third coordinate',
  heading: 'the direction that the host faces',
  seq: "the sender's sequence number",
  lamp: "the host's respawn point, or -1 for none",
  version: 'the format of the flags or of the placement; always 1',
  snapshot: 'shared by the chunks that belong together',
  chunk: 'which part of the snapshot this is',
  chunk_count: 'how many parts the snapshot has',
  present: 'bit n is set if group n is there',
  group_count: 'groups of 1,000 event flags in this chunk; at most 8',
  data: 'the groups of event flags, or a body whose layout is not known',
  player: 'whose life it is',
  dead: 'not 0 if that player has died',
  enemy_health: "ordinary enemies' health, in per cent",
  boss_health: "bosses' health, in per cent",
  damage: 'damage, in per cent',
  enemy_stagger: "ordinary enemies' stagger, in per cent",
  boss_stagger: "bosses' stagger, in per cent",
  on: 'not 0 if the duel is on, or is asked for',
  count: 'how many flags follow',
  flags: "the host's boss-defeat flags that are set",
  boss: "the name id on the host's boss bar, or -1 for none",
  target_user_id: 'the UserId of the sign that the host rang for',
  placement_text: "the host's position, as in the summon broker's placement header",
  placement_ok: 'whether the receiver would accept it',
  placement: 'where the host stands',
  area: 'negative where the game forbids bells',
  peer_count: 'how many other players are connected to the channel',
};
