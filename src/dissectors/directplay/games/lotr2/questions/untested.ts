import {
  IN_THE_PROCESS,
  type Question,
  type Status,
  unsettleable,
} from '../../../../../analysis/questions/question.js';

export const UNSETTLEABLE: readonly Question<unknown>[] = (
  [
    [
      'lotr2.opcode_table',
      'needed',
      'The whole table of opcodes and their handlers.',
      'It takes the executable; a capture shows only what was played.',
    ],
    [
      'lotr2.dll_imports',
      'inferred',
      'The game imports DirectPlay 3 by ordinals 1 and 2.',
      "The wire gives the library's version, not the interface's.",
    ],
    ['lotr2.vtable', 'inferred', "DirectPlay's method offsets, and the flags given to Open.", IN_THE_PROCESS],
    [
      'lotr2.system_messages',
      'inferred',
      'What the game does for each DPSYS_* notification.',
      'The local library makes these; only lotr2.player_left and lotr2.host_migration show.',
    ],
    ['lotr2.self_echo', 'inferred', "The game ignores its own player's messages.", 'They never leave the machine.'],
    [
      'lotr2.receiver_checks',
      'inferred',
      'A wrong length or checksum is rejected.',
      'An unmodified game sends none, and a rejection is silent.',
    ],
    ['lotr2.ipx_caps', 'inferred', 'Three capability values mark a provider like IPX.', IN_THE_PROCESS],
  ] satisfies [string, Status, string, string][]
).map(unsettleable);
