import { derived, record } from '../../../schema/layout.js';
import { hex } from '../../../schema/traits.js';
import { mapName } from './sign.js';

export const PLACEMENT_HEADER = 'x-shadps4-bloodborne-host-placement';
export const SEAMLESS_HEADER = 'x-shadps4-bloodborne-seamless';
/** Numbers between commas, so that a placement which the emulator would refuse can still be shown. */
export const PLACEMENT_FORM = /^\d{1,3},[\da-fx,.+ -]*$/i;
const LONGEST = 128;

export interface Placement {
  readonly version: number;
  readonly map_id: number;
  readonly map: string;
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly heading: number;
  readonly area: number;
}

const [integer, float] = [derived<number>('integer'), derived<number>('float')];

/** What is worked out from a placement's text. */
export const placementFields = {
  placement_ok: derived<boolean>('boolean'),
  placement: derived<Placement>('object', {
    members: record({
      version: integer,
      map_id: hex(integer),
      map: derived<string>('text', { privacy: 'harmless' }),
      x: float,
      y: float,
      z: float,
      heading: float,
      area: integer,
    }),
  }),
};

function singleFromBits(bits: number): number {
  const view = new DataView(new ArrayBuffer(4));
  view.setUint32(0, bits);
  return view.getFloat32(0);
}

/** Where the host stands, or why the receiving emulator would refuse the header. */
export function parsePlacement(text: string): Placement | string {
  if (Buffer.byteLength(text) > LONGEST) return `it is longer than ${LONGEST} bytes`;
  const parts = text.split(',');
  if (parts.length !== 7) return `it has ${parts.length} fields, not 7`;
  if (parts[0] !== '1') return 'its version is not 1';
  const words = parts.slice(1, 6);
  if (!words.every((word) => /^0*[0-9a-f]{1,8}$/i.test(word))) return 'a field is not 32 bits of bare hex';
  const [map_id = 0, ...floatBits] = words.map((word) => Number.parseInt(word, 16));
  const [x = 0, y = 0, z = 0, heading = 0] = floatBits.map(singleFromBits);
  const area = /^-?\d+$/.test(parts[6] ?? '') ? Number(parts[6]) : Number.NaN;
  if (map_id === 0 || map_id === 0xffffffff) return 'it names no map';
  if (![x, y, z, heading].every(Number.isFinite)) return 'a coordinate is not finite';
  if (area !== (area | 0)) return 'its area is not a 32-bit decimal number';
  return { version: 1, map_id, map: mapName(map_id), x, y, z, heading, area };
}
