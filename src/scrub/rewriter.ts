import type { Direction, Place } from '../core/flow.js';
import type { Packet } from '../core/packet.js';
import { buildFrame, ETHERNET, type Headers, PLACEHOLDER, transportHeaderSize } from './frames.js';
import type { GameFlows } from './game-flows.js';
import type { Identities } from './identities.js';
import { BLANK } from './kinds.js';
import { Overlay, unpackNote } from './overlay.js';

/** Writes every packet again. A byte of payload is blank unless a scrubbed message supplied it. */
export class Rewriter {
  readonly counts = { kept: 0, blanked: 0, blankedBytes: 0 };
  private readonly overlay = new Overlay();
  private packet: Packet | undefined;
  private place: Place | undefined;

  constructor(
    private readonly flows: GameFlows,
    private readonly identities: Identities,
    private readonly notesOf: (frame: number) => readonly Buffer[],
    private readonly write: (packet: Packet) => void,
  ) {}

  /** Called before each packet is decoded, and with nothing after the last. */
  begin(packet?: Packet): void {
    if (this.packet) this.blank();
    // Wireshark also numbers a pcapng file's custom blocks.
    while (packet && this.counts.kept + this.counts.blanked + 1 < packet.number) {
      this.packet = packet;
      this.blank();
    }
    this.packet = packet;
    this.place = undefined;
  }

  carries(place: Place): void {
    this.place = place;
  }

  transported(headers: Headers, direction: Direction, length: number): void {
    if (!this.packet || !this.flows.has(direction)) return;
    const notes = this.notesOf(this.packet.number).map(unpackNote);
    for (const { place, bytes, alias } of notes) if (!alias) this.overlay.write(place, bytes);
    const { ip } = headers;
    const payload = Buffer.alloc(Math.max(0, Math.min(length, ip.end - ip.start - transportHeaderSize(ip))), BLANK);
    const known = new Uint8Array(payload.length);
    if (this.place) this.overlay.read(this.place, payload, known);
    for (const { place, alias } of notes)
      if (alias) this.overlay.read(place, payload.subarray(alias.start, alias.end), known.subarray(alias.start));
    this.counts.kept++;
    for (const isKnown of known) this.counts.blankedBytes += 1 - isKnown;
    this.emit(buildFrame(headers, direction, payload, length, this.identities), length - payload.length);
  }

  private blank(): void {
    this.counts.blanked++;
    this.emit(PLACEHOLDER, 0);
  }

  private emit(bytes: Buffer, missing: number): void {
    this.write({
      ...(this.packet as Packet),
      linkType: ETHERNET,
      interfaceId: 0,
      bytes,
      originalLength: bytes.length + missing,
    });
    this.packet = undefined;
  }
}
