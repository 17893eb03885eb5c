import { classOf } from '../core/address-classes.js';
import type { IcmpError } from '../core/flow.js';
import { counted, duration, listed } from '../core/text.js';
import type { FailedAttempts } from './connections.js';
import { labelsOf } from './people.js';
import { captureAt, PROVED, type ToBeSure } from './to-be-sure.js';
import type { Vantage } from './vantage.js';

export interface Wording {
  readonly because: string;
  readonly message: string;
  readonly advice: string;
  readonly toBeSure: ToBeSure;
}

const NAMES_SHOWN = 5;

const ICMP_REASONS: Partial<Record<IcmpError['reason'], string>> = {
  port_closed: 'the port is closed',
  unreachable: 'the address cannot be reached',
  prohibited: 'a firewall forbids it',
  hop_limit: 'the packets go round in a loop',
};

/** Words the attempts of one or more players that failed at one server in one way. `hadWorked`: others got in before. */
export function wordAttempts(
  all: readonly [FailedAttempts, ...FailedAttempts[]],
  vantage: Vantage,
  hadWorked: boolean,
): Wording {
  const [{ connection, kind, tries }] = all;
  const { address, server, serverAddress, serverPort, service, client, undelivered } = connection;
  const { transport } = client.flow;
  const who = listed(labelsOf(all.map((each) => each.who)), NAMES_SHOWN);
  const count = all.reduce((sum, each) => sum + each.tries.count, 0);
  const span = all.length === 1 && tries.seconds >= 1 ? ` over ${duration(tries.seconds)}` : '';
  const times = `${counted(count, 'time')}${span}`;
  const port = `${transport.toUpperCase()} port ${serverPort}`;
  const isPeer = service.use === 'peer';
  const running = isPeer
    ? `the game is running at ${serverAddress}`
    : `${service.title} is running at ${serverAddress}`;
  const setting = service.setting ?? 'the address';
  // An address and a port that had been working need no checking.
  const check = hadWorked
    ? `It had answered earlier, so check that ${running} still`
    : `Check ${setting}, and that ${running}`;
  const forwarding =
    !hadWorked && classOf(serverAddress) === 'public' && !vantage.isAt(serverAddress)
      ? ` If that machine is behind a router, the router must forward ${port} to it.`
      : '';
  const tried = `${who} tried ${times} to reach ${service.title} at ${server}`;

  if (undelivered && undelivered.error.reason !== 'port_closed') {
    const { reporter, reason } = undelivered.error;
    const report = `${reporter} reported that ${ICMP_REASONS[reason] ?? 'the packets cannot be delivered'}`;
    return {
      because: `${report} (${server})`,
      message: `${tried}, and ${report}.`,
      advice:
        reason === 'prohibited'
          ? `Allow ${port} in the firewall of ${reporter}.`
          : `Check ${setting}, and that ${serverAddress} is on and connected.`,
      toBeSure: PROVED,
    };
  }
  if (kind === 'refused') {
    const isOwn = classOf(serverAddress) === 'loopback' ? ` ${serverAddress} is always the player's own machine.` : '';
    const reporter = undelivered ? `, as ${undelivered.error.reporter} reported` : '';
    return {
      because: `${server} refused the connection`,
      message: `${server} refused the connection of ${who} to ${service.title}${count > 1 ? `, ${times}` : ''}${reporter}: nothing listens on ${port} there, or a firewall rejects it.`,
      advice: `${check}.${isOwn}${forwarding}`,
      toBeSure: PROVED,
    };
  }
  const unanswered = `${server} never answered ${who}, who tried to reach ${service.title} ${times}.`;
  const isAnswerInView = vantage.couldHear(serverAddress, address, transport);
  if (isAnswerInView && vantage.isAt(serverAddress) && serverAddress !== address) {
    return {
      because: `the attempts reach ${serverAddress}, whose firewall probably drops them`,
      message: `${unanswered} The attempts did arrive at that machine.`,
      advice: `Allow incoming ${port} in the firewall of ${serverAddress}, and check that ${running}.`,
      toBeSure: `Capture again with the firewall of ${serverAddress} off for a moment.`,
    };
  }
  const opening = hadWorked ? '' : ` Its firewall must allow incoming ${port}.`;
  return {
    because: isAnswerInView ? `${server} never answered` : `repeated attempts at ${server} led to no connection`,
    message: isAnswerInView
      ? unanswered
      : `${tried}, and never went on. This capture holds no answer, so either ${server} never answered, or it refused out of view.`,
    advice: `${check}.${opening}${forwarding}`,
    toBeSure: captureAt(serverAddress, ': if the attempts arrive there, its own firewall drops them.'),
  };
}
