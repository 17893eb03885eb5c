import type { Fields } from '../../core/field.js';
import { type Direction, epochTime, relativeTime } from '../../core/flow.js';
import type { Expert, Message } from '../../core/message.js';
import { printableJson } from '../../core/text.js';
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

export function toRecord({ frame, direction, protocol, info, layers, expert }: Message): RecordEnvelope & Fields {
  return {
    frame: { number: frame.number, time_epoch: epochTime(frame), time_relative: relativeTime(frame) },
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
function toJson({ frame, direction, protocol, info, layers, expert }: Message): string {
  let json = `{"frame":{"number":${frame.number},"time_epoch":"${epochTime(frame)}","time_relative":${relativeTime(frame)}},${addressingJson(direction)}"protocol":"${protocol}","info":${JSON.stringify(info)}`;
  for (const { key, fields } of layers) json += `,"${key}":${JSON.stringify(fields)}`;
  return printableJson(expert ? `${json},"expert":${JSON.stringify(expert)}}` : `${json}}`);
}

export const ndjsonPrinter = (): Printer => ({ print: (message) => `${toJson(message)}\n` });

export function jsonArrayPrinter(): Printer {
  let separator = '\n';
  return {
    begin: () => '[',
    print(message) {
      const text = separator + toJson(message);
      separator = ',\n';
      return text;
    },
    end: () => '\n]\n',
  };
}
