import type { Evidence } from '../../../analysis/questions/evidence.js';
import { type Premise, provided } from '../../../analysis/questions/premises.js';
import { classOf } from '../../../core/address-classes.js';
import type { Message } from '../../../core/message.js';
import { type Framing, SHADP2P } from '../wire/framings.js';

export const PLAY_CO_OP =
  'Start recording before the emulator starts, with all UDP and TCP 31313 to 31316, then summon a friend and play for a minute.';
export const CUT_SHORT = 'the capture lacks part of the packet';

/** An emulator does not name itself, but each line of development has its own header. */
export const EMULATORS: Readonly<Record<Framing, string>> = {
  vport: "a client with the shadp2p fork's header",
  ps4: "a client with later shadPS4's header",
  vport6: 'a client with the proposed six-byte header',
};

export const onEmulator = (evidence: Evidence, message: Message): Evidence =>
  evidence.on(EMULATORS[message.partOf(SHADP2P)?.framing ?? 'vport']);

export const isPublic = (address: string): boolean => !['private', 'loopback', 'shared'].includes(classOf(address));

/** A NAT can give one socket several ports, and a capture on a router sees them. */
export const beforeAnyNat = (address: string): Premise =>
  provided(
    (vantage) => vantage.isAt(address) && !isPublic(address),
    'a NAT may lie between the emulator and the capture',
  );
