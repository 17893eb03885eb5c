// Which payloads are studied together: those of one opcode, or of one of the game's ports.
import type { Message } from '../../core/message.js';
import type { PayloadFacts } from '../../core/payload-facts.js';

/** Some of the payloads, in words and as a display filter. */
export interface Choice {
  readonly label: string;
  readonly filter: string;
}

export interface SeriesName extends Choice {
  /** Where the game's port is known: what goes to it and what comes from it. */
  readonly port?: { readonly to: Choice; readonly from: Choice } | undefined;
}

/** Whether the user named this port with `-d`. */
export type IsNamedPort = (transport: string, port: number) => boolean;

function byField(key: string, fields: Record<string, unknown>, seriesFields: readonly string[]): Choice {
  const index = seriesFields.findIndex((each) => fields[each] !== undefined);
  const name = seriesFields[index];
  if (!name) return { label: key, filter: key };
  const absent = seriesFields.slice(0, index).map((each) => ` && !${key}.${each}`);
  return {
    label: `${key} ${name.replace(/^(dst|src)_/, '')} ${fields[name]}`,
    filter: `${key}.${name} == ${JSON.stringify(fields[name])}${absent.join('')}`,
  };
}

export function seriesOf(
  { builtIn, direction }: Message,
  { seriesFields = [], isStream, senderPort, receiverPort }: PayloadFacts,
  isNamed: IsNamedPort,
): SeriesName & { readonly isToPort?: boolean | undefined } {
  const { key = '', fields = {} } = builtIn ?? {};
  const base = byField(key, fields, seriesFields);
  const { transport, opener } = direction.flow;
  const hasOwnPorts = senderPort !== undefined && receiverPort !== undefined;
  const isBare = seriesFields.length === 0 && !hasOwnPorts && transport !== 'ipx';
  if (!isBare && !(isStream && hasOwnPorts)) return base;
  const [from, to] = hasOwnPorts ? [senderPort, receiverPort] : [direction.srcport, direction.dstport];
  const isDirect = from === direction.srcport && to === direction.dstport;
  // The game's port is the one that the user named, or else the listener's, or else the lower.
  const isToPort =
    isDirect && isNamed(transport, from) !== isNamed(transport, to)
      ? isNamed(transport, to)
      : isDirect && opener && transport === 'tcp'
        ? opener === direction
        : to < from;
  const number = isToPort ? to : from;
  const [source, destination] = hasOwnPorts
    ? [`${key}.src_port`, `${key}.dst_port`]
    : [`${transport}.srcport`, `${transport}.dstport`];
  const [toPort, fromPort] = [`${destination} == ${number}`, `${source} == ${number}`];
  const stem = hasOwnPorts ? base.label : `${base.label} ${transport}`;
  const filter = `${base.filter} && ${hasOwnPorts ? `(${toPort} || ${fromPort})` : `${transport}.port == ${number}`}`;
  return {
    label: `${stem} port ${number}`,
    filter,
    port: {
      to: { label: `${stem} to port ${number}`, filter: `${filter} && ${toPort}` },
      from: { label: `${stem} from port ${number}`, filter: `${filter} && ${fromPort}` },
    },
    isToPort: from === to ? undefined : isToPort,
  };
}

export const sideOf = (name: SeriesName, isToPort: boolean): Choice => name.port?.[isToPort ? 'to' : 'from'] ?? name;

/** The name of those payloads of a series that a layout file describes. */
export function describedBy(layout: string, name: SeriesName): SeriesName {
  const renamed = ({ label, filter }: Choice): Choice => ({ label: `${label} as ${layout}`, filter });
  return { ...renamed(name), port: name.port && { to: renamed(name.port.to), from: renamed(name.port.from) } };
}
