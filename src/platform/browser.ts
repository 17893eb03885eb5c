// biome-ignore-all lint/style/useNodejsImportProtocol: `events` is the package of that name, not Node's module.
import { hmac } from '@noble/hashes/hmac';
import { sha256 as nobleSha256 } from '@noble/hashes/sha2';
import { randomBytes as nobleRandomBytes } from '@noble/hashes/utils';
import * as parseXml from '@rgrove/parse-xml';
import cliTable from 'cli-table3';
import * as levenshtein from 'fastest-levenshtein';
import httpParser from 'http-parser-js';
import ipaddr from 'ipaddr.js';
import * as jsonc from 'jsonc-parser';
import papaparse from 'papaparse';
import pcapParser from 'pcap-parser';
import protobufjs from 'protobufjs';
import * as re2js from 're2js';
import statusCodes from 'statuses/codes.json' with { type: 'json' };
import * as yaml from 'yaml';
import type { Libraries, Platform } from './contract.js';

export { EventEmitter } from 'events';
export { deflate, gunzip, inflate, inflateStart } from './browser-zlib.js';
export { GzipError } from './contract.js';

const LIBRARIES: Libraries = {
  '@rgrove/parse-xml': parseXml,
  'cli-table3': cliTable,
  'fastest-levenshtein': levenshtein,
  'http-parser-js': httpParser,
  'ipaddr.js': ipaddr,
  'jsonc-parser': jsonc,
  papaparse,
  'pcap-parser': pcapParser,
  protobufjs,
  re2js,
  yaml,
};

export const lazyLibrary: Platform['lazyLibrary'] = (name) => () => LIBRARIES[name];

const strictDecoder = new TextDecoder('utf-8', { fatal: true });

export const isUtf8: Platform['isUtf8'] = (bytes) => {
  try {
    strictDecoder.decode(bytes);
    return true;
  } catch {
    return false;
  }
};

export const isIP: Platform['isIP'] = (text) =>
  ipaddr.IPv4.isValidFourPartDecimal(text) ? 4 : ipaddr.IPv6.isValid(text) ? 6 : 0;

export const randomBytes: Platform['randomBytes'] = (count) => Buffer.from(nobleRandomBytes(count));

export const randomInt: Platform['randomInt'] = (limit) => randomBytes(6).readUIntBE(0, 6) % limit;

export const sha256: Platform['sha256'] = (data) => Buffer.from(nobleSha256(data));

export const hmacSha256: Platform['hmacSha256'] = (key, data) => Buffer.from(hmac(nobleSha256, key, data));

export const httpReasons: Platform['httpReasons'] = () => Object.values(statusCodes);

export const systemReason: Platform['systemReason'] = (error) => (error as Error).message;

/** Nothing can stop a function here. The page that started the worker can end it. */
export const withinTime: Platform['withinTime'] = (_milliseconds, work) => work();

function noFiles(): never {
  throw new Error('a browser cannot open a path; pass the content');
}

export const readFile: Platform['readFile'] = noFiles;

export const fileSize: Platform['fileSize'] = noFiles;

/** They are served beside the bundle. */
export const pageFile: Platform['pageFile'] = async (name) => {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} cannot be fetched: status ${response.status}`);
  return response.text();
};

/** In memory. */
export const scratchStore: Platform['scratchStore'] = () => {
  let [held, size] = [Buffer.alloc(0), 0];
  return {
    append(bytes) {
      if (size + bytes.length > held.length) held = Buffer.concat([held], 2 * (size + bytes.length));
      size += bytes.copy(held, size);
    },
    read: (position, length) => Buffer.from(held.subarray(position, Math.min(size, position + length))),
    close() {
      [held, size] = [Buffer.alloc(0), 0];
    },
  };
};
