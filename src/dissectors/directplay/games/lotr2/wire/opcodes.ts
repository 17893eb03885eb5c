import type { Field, Value } from '../../../../../core/field.js';
import { columns, list, struct, type Table, variants, when } from '../../../../../schema/layout.js';
import { ansiText, bytes, i16, i32, u8, u16, u24, u32 } from '../../../../../schema/scalars.js';
import { chat, explained, harmless, hex, measured, playerName } from '../../../../../schema/traits.js';
import { gameBytes } from '../../../../common/game-bytes.js';

// All names are model-labelled. The first table has been seen on the wire; the second comes from two
// public analyses of the GOG executable.

export const SLOTS = 5;
const name = (size: number): Field<string> => playerName(ansiText(size));
const playerId = hex(u32);

/** The game stores its five slots as one array for each property; records have one object for each slot. */
const bySlot = <S extends Record<string, Field<unknown>>>(shape: S) => columns(SLOTS, 'slot', shape);

const seats = { shield: u8, human: explained(u8, { 0: 'a computer lord' }), chosen_shield: u8, player_id: playerId };
const rosterEnd = { shield_owners: list(6, u8), joined_slots: list(6, u8) };
const stateHash = { tick: u24, slot: u8, average_lead: measured(i16, 'ticks'), state_hash: harmless(bytes(10)) };
const due = { due_tick: u32 };
const armyOrder = { ...due, army: u32 };
/** A player types it, and the sender's stale memory follows its NUL, so all of it is as private as chat. */
const fileName = (size: number): Field<string> => chat(ansiText(size));
const letterKind = explained(u32, { 0: 'a gift', 1: 'a compliment', 4: 'the end of an alliance' });

export const SEEN_ON_THE_WIRE = {
  JOIN: [1, { player_id: playerId, name: name(32), install_check: u32, speed_score: u32 }],
  WELCOME: [
    2,
    {
      player_id: playerId,
      name: name(32),
      slot: u32,
      assigned_slot: u32,
      slow_link: u32,
      speed_score: u32,
      joiner_speed_score: u32,
      joined: u8,
    },
  ],
  ROSTER: [3, { player_count: u32, players: bySlot({ ...seats, name: name(20) }), ...rosterEnd }],
  START_GAME: [4, { seed1: hex(u32), seed2: hex(u32) }],
  CHOOSE_SHIELD: [5, { slot: u32, shield: u32, name: name(32) }],
  CHAT: [6, { slot: u32, text: chat(ansiText(65)) }],
  TURN_HASH: [8, stateHash],
  GAME_OPTIONS: [
    9,
    {
      options: struct({
        advanced_farming: u32,
        exploration: u32,
        nobles: u32,
        armies_eat: u32,
        difficulty: u32,
        army_size: u32,
        starting_castle: u32,
        weapons: u32,
        crowns: u32,
        county_status: u32,
        time_limit: u32,
        fight: u32,
      }),
      player_count: u32,
    },
  ],
  TICK: [10, { tick: u24, slot: u8 }],
  LAG_PROBE: [11, due],
  ROSTER_HEARTBEAT: [14, { player_count: u32, players: bySlot(seats), ...rosterEnd }],
  TURN_SYNC: [20, due],
  TURN_RESULT: [22, { proceed: explained(u8, { 0: 'replay the turn', 1: 'next turn' }) }],
  END_TURN: [30, { due_tick: u24, slot: u8, season: u8 }],
  SET_TAX: [35, { county: u8, rate: u8 }],
  TRADE: [
    40,
    {
      _unused: u8,
      quantity: i32,
      good: explained(u8, { 1: 'grain', 2: 'cattle' }),
      buy_price: u32,
      sell_price: u32,
      slot: u8,
      county: u8,
    },
  ],
  LETTER: [73, { slot: u32, to_slot: u32, kind: letterKind, gold: u32, county: u32, text: chat(ansiText(202)) }],
  MAP_CHOICE: [76, { map: u32, list_scroll: u32, list_row: u32 }],
  SHIELD_GRANTED: [77, { shield_owners: list(6, u8), shield: u8 }],
  GAME_TYPE: [84, { game_type: explained(u32, (type) => (type === 0 ? 'the full game' : 'a single battle')) }],
  // Seen in a single battle.
  STATE_HASH: [12, stateHash],
  PAUSE: [21, { paused: u32 }],
  BATTLE_ORDER: [
    67,
    {
      due_tick: u24,
      slot: u8,
      units: gameBytes(10),
      x: u16,
      y: u16,
      unknown1: u16,
      unknown2: u8,
      unknown3: u8,
      order_number: u16,
      repeat: u8,
    },
  ],
  BATTLE_ARMY: [82, { slot: u32, army: u32, unknown1: u32, data: gameBytes(22) }],
  BATTLE_SETUP_REQUEST: [85, {}],
  BATTLE_SETUP: [
    86,
    {
      data: gameBytes(50),
      file_name: fileName(65),
      unknown1: u32,
      end: when((_, cursor) => cursor.remaining >= 2, { unknown2: u16 }),
    },
  ],
  BATTLE_READY: [87, { data: gameBytes(10) }],
} as const satisfies Table;

const FROM_SOURCE = {
  JOINED: [7, { slot: u32 }],
  MAP_SEATS: [13, { player_count: u32 }],
  IDENTIFY: [15, { slot: u32, player_id: playerId }],
  RESYNC_DONE: [16, { slot: u32 }],
  SHIELD_REFUSED: [17, {}],
  RELOAD_TURN: [18, {}],
  DEBUG_OVERLAY: [19, { unknown1: u8, unknown2: u32 }],
  SAVE_GAME: [23, { ...due, file_name: fileName(16) }],
  LOAD_GAME: [24, { ...due, file_name: fileName(16) }],
  END_GAME: [25, due],
  DEBUG_STEP: [26, { unknown1: u8 }],
  EVENT: [27, { data: gameBytes(24) }],
  PRELOAD_RESULT: [28, { slot: u32, result: explained(u32, { 1: 'loaded', 2: 'failed' }) }],
  PRELOAD_GAME: [29, { file_name: fileName(16) }],
  SET_WEAPON: [33, { county: u8, weapon: u8 }],
  SET_FIELD: [34, { county: u8, cell: u32, use: u8 }],
  LEAVE: [36, { slot: u32 }],
  MOVE_LABOUR: [37, { county: u8, unknown1: u8, unknown2: u8, unknown3: u16 }],
  BALANCE_LABOUR: [38, { county: u8, job: u8 }],
  SET_INDUSTRY_SHARE: [39, { county: u8, share: u8 }],
  MOVE_ARMY: [41, { slot: u8, ...due, army: u8, x: u16, y: u16 }],
  RAISE_ARMY: [42, { ...due, slot: u32, county: u32, mercenaries: u32, happiness_cost: u32, troops: gameBytes(128) }],
  BUILD_CASTLE: [43, { ...due, county: u32, castle: u32 }],
  MERGE_ARMY: [44, { slot: u32, ...armyOrder, x: u32, y: u32, target_army: u32 }],
  SPLIT_ARMY: [45, { ...due, slot: u32, unknown1: u32, unknown2: u32, unknown3: u32, troops: gameBytes(128) }],
  DISBAND_ARMY: [46, armyOrder],
  SEND_SUPPLIES: [47, { ...due, slot: u32, county: u32, to_county: u32, goods: gameBytes(24) }],
  BATTLE_RESULT_REQUEST: [48, {}],
  SET_RATIONS: [49, { county: u8, unknown1: u8, unknown2: u8, unknown3: u8 }],
  TOGGLE_OPTION: [50, { ...due, option: u32 }],
  BATTLE_RESULT: [51, { data: gameBytes(42) }],
  GARRISON_CASTLE: [52, { ...armyOrder, unknown1: u32 }],
  BEGIN_SIEGE: [53, { ...armyOrder, unknown1: u32 }],
  TRANSFER_ARMY: [54, { ...armyOrder, unknown1: u32 }],
  ORDER_SIEGE_ENGINES: [55, { army: u32, engine: u32, quantity: u32 }],
  LIFT_SIEGE: [56, armyOrder],
  ASSAULT_CASTLE: [57, armyOrder],
  TOGGLE_INDUSTRY: [58, { county: u8, industry: u8 }],
  RANK_REALMS: [59, due],
  ENTER_BATTLE: [60, { unknown1: u32, data: gameBytes(48), unknown2: u32, unknown3: u32 }],
  AUTO_RESOLVE: [61, {}],
  RETREAT: [62, { ...due, slot: u32, unknown1: u32 }],
  END_BATTLE: [63, {}],
  CHARGE: [64, { slot: u32, ...due }],
  BATTLE_GROUPS: [65, { data: gameBytes(7) }],
  BATTLE_SELECT: [66, { due_tick: u24, slot: u8, units: gameBytes(10) }],
  UNKNOWN_68: [68, { slot: u32, ...due }],
  OPEN_GATE: [69, due],
  PAY_ALLY: [70, { ...due, ally: u32, slot: u32, county: u32, gold: u32 }],
  ALLIANCE_ANSWER: [71, { ...due, to_slot: u32, slot: u32, answer: explained(u32, { 1: 'yes' }) }],
  LETTER_TO_COMPUTER: [72, { ...due, slot: u32, to_slot: u32, kind: letterKind, gold: u32, county: u32 }],
  GIFT_RECEIVED: [74, { ...due, slot: u32, from_slot: u32, gold: u32 }],
  ALLIANCE_ENDED: [75, { ...due, slot: u32, from_slot: u32 }],
  COUNTY_FIELDS: [80, { unknown1: u32, data: gameBytes(60) }],
  JOIN_REFUSED: [81, {}],
  BATTLE_SETUP_CHANGE: [83, { slot: u32, unknown1: u32, kind: u32 }],
  SNAPSHOT: [88, {}],
  SNAPSHOT_RECORD: [89, { unknown1: u32, data: gameBytes(200) }],
  ORDER_LATE: [90, {}],
  RESET_CLOCK: [91, {}],
  BATTLE_MAP_FILE: [93, { file_name: fileName(65), unknown1: u32 }],
  BATTLE_MAP_ANSWER: [94, { missing: u32 }],
  UNKNOWN_95: [95, { data: gameBytes(4) }],
  UNKNOWN_96: [96, { data: gameBytes(2) }],
  UNKNOWN_97: [97, { due_tick: u24, slot: u8, data: gameBytes(10), unknown1: u16 }],
} as const satisfies Table;

export const OPCODES = { ...SEEN_ON_THE_WIRE, ...FROM_SOURCE };
export const HIGHEST_OPCODE = 97;
export const body = variants('opcode', OPCODES);

/** The length that a message should have, given the one that it has. `BATTLE_SETUP` was seen with 121 bytes, and the analyses give 119. */
export function expectedLength(opcode: number, length: number): number | undefined {
  if (opcode === OPCODES.BATTLE_SETUP[0]) return length === 119 ? 119 : 121;
  return body.sizeOf(opcode);
}

export type Body = Value<typeof body> & { readonly opcode: number };
