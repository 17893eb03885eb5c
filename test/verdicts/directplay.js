import { constructedGame } from '../support/directplay.js';

export default {
  'lotr2.addressing': { holds: 'captures/lotr2-constructed' },
  'lotr2.checksum': {
    holds: 'captures/lotr2-constructed',
    refutes: () => constructedGame({ checksum: () => 0xee }).wire,
  },
  'lotr2.dedupe': { holds: 'captures/lotr2-constructed' },
  'lotr2.framing': { holds: 'captures/lotr2-constructed' },
  'lotr2.join_handshake': { holds: 'captures/lotr2-constructed' },
  'lotr2.join_order': { holds: 'captures/lotr2-constructed' },
  'lotr2.little_endian': { holds: 'captures/lotr2-constructed' },
  'lotr2.max_frame': { holds: 'captures/lotr2-constructed' },
  'lotr2.max_players': { holds: 'captures/lotr2-constructed' },
  'lotr2.opcode_lengths': { holds: 'captures/lotr2-constructed' },
  'lotr2.opcode_range': { holds: 'captures/lotr2-constructed' },
  'lotr2.player_name': { holds: 'captures/lotr2-constructed' },
  'lotr2.provider': { holds: 'captures/lotr2-constructed' },
  'lotr2.retry_bits': { holds: 'captures/lotr2-constructed' },
  'lotr2.sequence': { holds: 'captures/lotr2-constructed' },
  'lotr2.session_flags': { holds: 'captures/lotr2-constructed' },
  'lotr2.session_guids': { holds: 'captures/lotr2-constructed' },
  'lotr2.session_name': { holds: 'captures/lotr2-constructed' },
};
