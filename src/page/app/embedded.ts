// What scripts/pages.js puts into the page's script, gzipped and in base64.
import { gunzipSync } from 'fflate';

declare const PACKED_WORKER: string;
declare const PACKED_SAMPLE: string;

const unpacked = (text: string): Uint8Array<ArrayBuffer> =>
  gunzipSync(Uint8Array.from(atob(text), (character) => character.charCodeAt(0))) as Uint8Array<ArrayBuffer>;

export const WORKER_URL = URL.createObjectURL(new Blob([unpacked(PACKED_WORKER)], { type: 'text/javascript' }));

export const SAMPLE = new File([unpacked(PACKED_SAMPLE)], 'sample.pcap');
