import { TUNNEL_CERTAINTIES, type Tunnel } from '../core/tunnel.js';
import { Emitter } from './emitter.js';

/**
 * Which machine runs which tunnel. A game may claim a flow late, so this is known only when the capture ends, just
 * before anything that `Clock.atEnd` was given runs.
 */
export class Tunnels extends Emitter<{ seen: [Tunnel] }> {
  private readonly all: Tunnel[] = [];

  add(tunnel: Tunnel): void {
    this.all.push(tunnel);
    this.emit('seen', tunnel);
  }

  /** One for each kind, surest first. */
  runBy(address: string): Tunnel[] {
    const own = TUNNEL_CERTAINTIES.flatMap((wanted) =>
      this.all.filter(({ certainty, machines }) => certainty === wanted && machines.includes(address)),
    );
    return own.filter((tunnel) => own.find(({ kind }) => kind === tunnel.kind) === tunnel);
  }
}
