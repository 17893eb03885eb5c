import type { IpTunnelSignature, TunnelKind, TunnelSignature } from '../../../core/tunnel.js';

const kind: TunnelKind = { name: 'PPTP', adapter: "the VPN's own adapter, such as ppp0" };

const GRE = 47;
/** A control message's kind, and the magic cookie. */
const CONTROL_MARK = Buffer.of(0, 1, 0x1a, 0x2b, 0x3c, 0x4d);
const SHORTEST_CONTROL = 12;
/** GRE's version 1, carrying PPP. */
const DATA_MARK = Buffer.of(0, 1, 0x88, 0x0b);

const control: TunnelSignature = {
  kind,
  transport: 'tcp',
  length: { size: 2, countsItself: true },
  fits: ({ bytes, size }) => size >= SHORTEST_CONTROL && bytes[2] === 0 && CONTROL_MARK.equals(bytes.subarray(2, 8)),
  judge: () => 'certain',
  shown: () => ({ kept: [[0, 10]] }),
};

const data: IpTunnelSignature = {
  kind,
  ipProtocol: GRE,
  shownIn: (bytes) =>
    bytes.length >= 4 && (bytes.readUInt32BE(0) & 0x7ffff) === DATA_MARK.readUInt32BE(0) ? DATA_MARK : undefined,
};

const plainGre: IpTunnelSignature = {
  kind: { name: 'plain GRE', adapter: "the tunnel's own adapter, such as gre1" },
  ipProtocol: GRE,
  shownIn: () => Buffer.alloc(0),
};

export const PPTP_AND_GRE = [control, data, plainGre];
