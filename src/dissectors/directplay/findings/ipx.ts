import type { Who } from '../../../analysis/people.js';
import type { Step } from '../../../analysis/steps.js';
import { PROVED } from '../../../analysis/to-be-sure.js';
import { destinationOf } from '../../../core/flow.js';
import { counted, duration, listed } from '../../../core/text.js';
import type { IpxNode, Registration } from '../model/ipx.js';
import { letIn } from './advice.js';
import type { Examination } from './examination.js';

/** IPXWrapper asks again after 250 ms, so a few quick requests show nothing. */
const UNANSWERED = { requests: 2, seconds: 3 };

function examineRegistration({ model, findings, steps }: Examination, registration: Registration): void {
  const { toServer, requests, answer, wentOn } = registration;
  const { vantage } = model.context;
  const { src, dst, dstport } = toServer;
  // In a session, a machine is known by its IPX address.
  const who = (answer && model.roster.at(answer.address)?.member) ?? answer?.address ?? src;
  const success = answer?.frame ?? wentOn;
  if (success) {
    steps.of(who).at('register').worked(success);
    if (model.ipx.hasGameData)
      steps
        .of(who)
        .at('search')
        .notVisible('the IPX packets in it are not DirectPlay, so ask the players what they saw');
    return;
  }
  if (!requests) return;
  const bounced = vantage.undelivered(src, dst).find(({ direction }) => direction.dstport === dstport);
  if (!bounced && (requests.count < UNANSWERED.requests || requests.seconds < UNANSWERED.seconds)) return;
  const gotThrough = (model.ipx.lastRegistered.get(src)?.number ?? 0) > requests.last.number;
  const [server, port] = [destinationOf(toServer), `UDP port ${dstport}`];
  const isClosed = bounced?.error.reason === 'port_closed';
  const start = `Check the address and the port after IPXNET CONNECT, and that the server's DOSBox has ipx=true and has run IPXNET STARTSERVER ${dstport}.`;
  findings.raise({
    id: 'ipx.server_unanswered',
    severity: gotThrough ? 'note' : 'error',
    players: [who],
    detail: server,
    fails: gotThrough ? [] : [steps.of(who).at('register')],
    ...(!gotThrough && { because: isClosed ? `nothing listens at ${server}` : `${server} never answered` }),
    message: `${src} asked ${counted(requests.count, 'time')}${requests.count > 1 ? ` over ${duration(requests.seconds)}` : ''} to register with DOSBox's IPX server at ${server}, and ${isClosed ? `was told by ICMP that nothing listens on ${port}` : 'the capture holds no answer'}.${gotThrough ? ' It then registered with another server.' : ''}`,
    advice: isClosed ? start : `${start} ${letIn('Whoever runs the server', port, vantage, toServer)}`,
    frames: [...requests.frames, bounced?.errors.first],
    toBeSure: isClosed ? PROVED : 'Capture at the server, to see whether the requests arrive and are answered.',
  });
}

const frameTypesOf = ({ frameTypes }: IpxNode): string => listed([...frameTypes.keys()]);

export const shareNoFrameType = (one: IpxNode, other: IpxNode): boolean =>
  [...one.frameTypes.keys()].every((type) => !other.frameTypes.has(type));

/** Without a step that it fails, nothing shows that the two want to play together, and it is a note. */
export function raiseFrameTypes(
  { model, findings }: Examination,
  one: IpxNode,
  other: IpxNode,
  fails: readonly Step[],
): void {
  const players = [one, other].map(({ address }): Who => model.roster.at(address)?.member ?? address);
  findings.raise({
    id: 'ipx.frame_types_differ',
    severity: fails.length > 0 ? 'error' : 'note',
    players,
    fails,
    because: `the machines use different IPX frame types (${frameTypesOf(one)} against ${frameTypesOf(other)})`,
    message: `${one.address} sends IPX in ${frameTypesOf(one)} frames, and ${other.address} in ${frameTypesOf(other)} frames. A machine hears only the frame types that it is set to.`,
    advice:
      'Give every machine the same "Frame type", and not "Auto": in Windows, in the properties of the IPX/SPX protocol; with IPXWrapper, in ipxconfig.exe; in DOS, on the Frame line of NET.CFG.',
    frames: [one, other].flatMap(({ frameTypes }) => [...frameTypes.values()].map(({ first }) => first)),
    toBeSure: 'Set the same frame type on both, and capture again.',
  });
}

export function examineIpx(examination: Examination): void {
  const { ipx, context, roster } = examination.model;
  ipx.on('registrationEnded', (registration) => examineRegistration(examination, registration));
  // For games that do not use DirectPlay. Those that do are judged by their searches.
  context.clock.atEnd(() => {
    if (!ipx.hasGameData) return;
    const [first, ...others] = ipx.nodes.values().filter(({ address }) => !roster.at(address));
    const other = first && others.find((node) => shareNoFrameType(first, node));
    if (other) raiseFrameTypes(examination, first, other, []);
  });
}
