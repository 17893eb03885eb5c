import type { Direction, Frame } from '../../core/flow.js';

/** The EtherType of a copy's empty frame, where the packet that it stands for had the port that all others have. */
export const FILTERED_PLACEHOLDER = 0x88b6;

export interface FilteredPacket {
  readonly frame: Frame;
  readonly direction: Direction | undefined;
  readonly link: { readonly type: number };
}

/** Whether a capture may have been filtered to one port. Any program's packet without that port shows that it was not. */
export class PortFilter {
  /** The number of the packet that ruled it out. */
  ruledOutAt: number | undefined = undefined;
  private sharedPorts: readonly number[] | undefined = undefined;

  packet({ frame, direction, link }: FilteredPacket): void {
    if (this.ruledOutAt !== undefined || link.type === FILTERED_PLACEHOLDER) return;
    const ports = direction ? [direction.srcport, direction.dstport] : [];
    this.sharedPorts = this.sharedPorts?.filter((port) => ports.includes(port)) ?? ports;
    if (this.sharedPorts.length === 0) this.ruledOutAt = frame.number;
  }

  mayKeepOnly(port: number): boolean {
    return this.sharedPorts?.includes(port) === true;
  }
}
