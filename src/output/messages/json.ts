import type { Fields } from '../../core/field.js';
import { type Direction, epochTime, relativeTime } from '../../core/flow.js';
import type { Expert, Message } from '../../core/message.js';
import { printableJson } from '../../core/text.js';
import { occurrences, type Reference } from '../../schema/access.js';
import { calendar } from '../time.js';
import { textOf } from './columns.js';
import { headerObjects } from './packet-record.js';
import { type Printer, perDirection } from './printer.js';

interface Ports {
  srcport: number;
  dstport: number;
  stream: number;
}

/** What every record has, beside one object for each layer under its protocol's key. */
export interface RecordEnvelope {
  frame: { number: number; time_epoch: string; time_relative: number };
  /** Native IPX has none of these three: its addresses are in its `ipx` layer. */
  ip?: { src: string; dst: string };
  tcp?: Ports;
  udp?: Ports;
  protocol: string;
  info: string;
  expert?: Expert[];
}

const addressing = ({ src, dst, srcport, dstport, flow }: Direction): Fields =>
  flow.transport === 'ipx' ? {} : { ip: { src, dst }, [flow.transport]: { srcport, dstport, stream: flow.stream } };

export function toRecord(message: Message): RecordEnvelope & Fields {
  const { frame, direction, protocol, info, layers, expert } = message;
  const stamp = { number: frame.number, time_epoch: epochTime(frame), time_relative: relativeTime(frame) };
  if (message.isPacket) {
    const headers = headerObjects(message);
    return { ...headers, frame: { ...stamp, ...headers.frame }, protocol, info };
  }
  return {
    frame: stamp,
    ...addressing(direction),
    protocol,
    info,
    ...Object.fromEntries(layers.map(({ key, fields }) => [key, fields])),
    ...(expert && { expert }),
  };
}

const addressingJson = perDirection((direction) => {
  const members = JSON.stringify(addressing(direction)).slice(1, -1);
  return members && `${members},`;
});

/** `JSON.stringify(toRecord(message))`, without building the record. */
function toJson(message: Message): string {
  if (message.isPacket) return printableJson(JSON.stringify(toRecord(message)));
  const { frame, direction, protocol, info, layers, expert } = message;
  let json = `{"frame":{"number":${frame.number},"time_epoch":"${epochTime(frame)}","time_relative":${relativeTime(frame)}},${addressingJson(direction)}"protocol":"${protocol}","info":${JSON.stringify(info)}`;
  for (const { key, fields } of layers) json += `,"${key}":${JSON.stringify(fields)}`;
  return printableJson(expert ? `${json},"expert":${JSON.stringify(expert)}}` : `${json}}`);
}

/** With `-e`, tshark's shape: each field that is present, as a list of texts. */
export const chosenFieldsJson =
  (columns: readonly Reference[]) =>
  (message: Message): string => {
    const layers = columns
      .map(({ path, get }) => [path, occurrences(get(message)).map(textOf)] as const)
      .filter(([, texts]) => texts.length > 0);
    const _index = `packets-${calendar(message.frame.seconds, true).slice(0, 10)}`;
    return printableJson(
      JSON.stringify({ _index, _type: 'doc', _score: null, _source: { layers: Object.fromEntries(layers) } }),
    );
  };

export const ndjsonPrinter = (json = toJson): Printer => ({ print: (message) => `${json(message)}\n` });

export function jsonArrayPrinter(json = toJson): Printer {
  let separator = '\n';
  return {
    begin: () => '[',
    print(message) {
      const text = separator + json(message);
      separator = ',\n';
      return text;
    },
    end: () => '\n]\n',
  };
}
