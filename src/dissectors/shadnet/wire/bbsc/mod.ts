import { type Cursor, Malformed, NOT_CAPTURED } from '../../../../core/cursor.js';
import type { Message } from '../../../../core/message.js';
import { counted, hexNumber, spoken } from '../../../../core/text.js';
import { SIGNALING_VPORT } from '../framings.js';
import { parsePlacement } from '../placement.js';
import { expectMagic, startsWith } from './magic.js';
import {
  BBSCMOD,
  ENVELOPE,
  envelope,
  GROUP_SIZE,
  MAGIC,
  MOST_GROUPS,
  type ModPacket,
  PACKET_TYPES,
  packet,
  placement,
  TARGET_FORM,
  target,
  textAhead,
} from './mod-layouts.js';

/** The mod's own virtual port, at both ends. */
export const MOD_VPORT = 3173;
export const UNSEEN = "this layout comes from BBSC's source, and has not been seen on the wire";

/** Whether a datagram's payload is BBSC's. On the signaling port, a type that BBSC lacks is left to signaling. */
export function isModPacket(vport: number | undefined, bytes: Buffer, at: number): boolean {
  if ((vport !== MOD_VPORT && vport !== SIGNALING_VPORT) || !startsWith(MAGIC, bytes, at)) return false;
  const type = bytes[at + MAGIC.length];
  return vport === MOD_VPORT || type === ENVELOPE || PACKET_TYPES.has(type);
}

function readPlacement(message: Message, cursor: Cursor, m: ModPacket): void {
  if (message.missing > 0) throw NOT_CAPTURED;
  if (m.type === 'AIMED_PLACEMENT') {
    if (!TARGET_FORM.test(textAhead(cursor))) throw new Malformed('its text does not start with a user id and a bar');
    message.read(cursor, target);
  }
  const parsed = parsePlacement(textAhead(cursor));
  message.read(cursor, placement);
  m.placement_ok = typeof parsed !== 'string';
  if (typeof parsed !== 'string') m.placement = parsed;
  else
    message.addExpert(BBSCMOD.experts.bad_placement, `the receiver refuses this placement: ${parsed}`, 'placement_ok');
}

function checkGroups(count: number, size: number): void {
  if (count > MOST_GROUPS) throw new Malformed(`it claims ${count} groups, and a chunk has ${MOST_GROUPS} at most`);
  if (size < count * GROUP_SIZE)
    throw new Malformed(
      `it claims ${counted(count, 'group')} of ${GROUP_SIZE} bytes, and has ${counted(size, 'byte')}`,
    );
}

const point = (...coordinates: (number | string)[]): string =>
  `(${coordinates.map((each) => (typeof each === 'number' ? each.toFixed(1) : each)).join(', ')})`;

function describe(m: ModPacket): string {
  switch (m.type) {
    case 'FOLLOW':
      return `follow the host to ${m.map} ${point(m.x, m.y, m.z)}`;
    case 'WORLD_FLAGS':
      return `world flags of ${m.map}, snapshot ${m.snapshot}, chunk ${m.chunk} (${counted(m.chunk_count, 'chunk')} in all)`;
    case 'LIFE':
      return `player ${hexNumber(m.player, 8)} is ${m.dead ? 'dead' : 'alive'}`;
    case 'SCALING':
      return `scaling: enemy health ${m.enemy_health}%, boss health ${m.boss_health}%, damage ${m.damage}%`;
    case 'DUEL':
      return `duel ${m.on ? 'on' : 'off'} (${spoken(m.kind_name)})`;
    case 'PROGRESS':
      return `progress: ${counted(m.count, 'boss', 'bosses')} defeated`;
    case 'HOST_BOSS':
      return m.boss === -1 ? 'the host fights no boss' : `the host fights boss ${m.boss}`;
    case 'KEY_ITEMS':
      return `key items (${spoken(m.kind_name)})`;
    case 'PLACEMENT':
    case 'AIMED_PLACEMENT': {
      const { placement: at, target_user_id: user } = m;
      const where = at ? `${at.map} ${point(at.x, at.y, at.z)}` : 'not valid';
      return `the host's position${user === undefined ? '' : ` for user ${user}`}: ${where}`;
    }
    case 'UNKNOWN':
      return `packet type ${hexNumber(m.packet_type)}`;
  }
}

/** Reads a packet, with its envelope if it has one, into the layer that the carrier has begun. Returns it in words. */
export function readModPacket(message: Message, cursor: Cursor, needsEnvelope: boolean): string {
  message.remark(UNSEEN);
  expectMagic(MAGIC, message, cursor);
  if (cursor.bytes[cursor.at + MAGIC.length] === ENVELOPE) {
    message.read(cursor, envelope);
    expectMagic(MAGIC, message, cursor);
  }
  const m: ModPacket = message.read(cursor, packet);
  if (m.type === 'WORLD_FLAGS') checkGroups(m.group_count, m.data.length / 2);
  else if (m.type === 'PLACEMENT' || m.type === 'AIMED_PLACEMENT') readPlacement(message, cursor, m);
  message.noteTrailingBytes(cursor);
  if (needsEnvelope && m.sender === undefined)
    message.addExpert(
      BBSCMOD.experts.no_envelope,
      'it has no envelope: an older BBSC sent it, and a current one drops it',
    );
  return describe(m);
}
