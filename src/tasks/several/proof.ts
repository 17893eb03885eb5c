// What two views prove together: which packets left one machine and never reached the other.
import type { Diagnosis } from '../../analysis/diagnosis.js';
import type { FindingKinds } from '../../analysis/finding-kinds.js';
import { type Finding, isFault } from '../../analysis/findings.js';
import type { Path } from '../../analysis/sides/paths.js';
import type { FileFrame } from '../../core/file-frame.js';
import { counted, grouped, listed } from '../../core/text.js';

/** A path on which packets were lost. */
export interface Loss {
  readonly path: Path;
  readonly senderFile: string;
  readonly receiverFile: string;
  /** Whether the joined capture has the receiver's view of it, so that its steps already allow for the loss. */
  readonly isReceiverFirst: boolean;
  readonly packets: readonly FileFrame[];
}

const FEWEST_FOR_A_BLOCK = 3;
/** Less than this is the Internet's usual, which games play through. */
const HARMFUL = { share: 0.05, packets: 5 };
const MOST_FRAMES = 12;
const MOST_LOSSES = 25;

export const isBlocked = ({ arrived, lost }: Path): boolean => arrived === 0 && (lost ?? 0) >= FEWEST_FOR_A_BLOCK;

function lossFinding({ path, senderFile, receiverFile, packets }: Loss, showsOwnNumbers: boolean): Finding {
  const { from, to, sent, in_common, lost_packets } = path;
  const lost = path.lost ?? 0;
  const transport = path.transport.toUpperCase();
  const unit = `${transport} ${path.transport === 'tcp' ? 'segment' : 'datagram'}`;
  const ports = [...new Set(lost_packets.map(({ dstport }) => dstport))].sort((a, b) => a - b);
  const where = `${transport} ${ports.length === 1 ? 'port' : 'ports'} ${listed(ports)}`;
  const evidence = packets.slice(0, MOST_FRAMES);
  const proof = `${senderFile} shows ${lost === 1 ? 'it' : 'them'} leave, and ${receiverFile} never shows ${lost === 1 ? 'it' : 'them'} arrive.`;
  const common = {
    frames: showsOwnNumbers ? evidence.map(({ frame }) => frame) : [],
    evidence,
    players: [from, to],
    certainty: 'proved',
    count: lost,
  } as const;
  const checkRouters = `Let ${where} through to ${to}: check the port forwarding of that router, and any firewall or VPN between the two.`;
  if (isBlocked(path))
    return {
      id: 'path.blocked',
      severity: 'error',
      message: `All ${counted(lost, unit)} from ${from} to ${to} were lost on the way: ${proof}`,
      advice: checkRouters,
      ...common,
    };
  const traits = in_common.length > 0 ? ` Of the lost ones, ${in_common.join('; ')}.` : '';
  const isHarmful = lost >= HARMFUL.packets && (lost / sent >= HARMFUL.share || in_common.length > 0);
  const remedy =
    path.traits.includes('fragments') || path.traits.includes('least_size')
      ? 'Something between them drops large packets. Try without the VPN, or through another router.'
      : path.traits.includes('port')
        ? checkRouters
        : undefined;
  return {
    id: 'path.loss',
    severity: isHarmful ? 'warning' : 'note',
    message: `${grouped(lost)} of ${counted(sent, unit)} from ${from} to ${to} ${lost === 1 ? 'was' : 'were'} lost on the way: ${proof}${traits}`,
    advice: remedy ?? (isHarmful ? 'Use a cable in place of Wi-Fi, and pause downloads and uploads at both ends.' : ''),
    ...common,
  };
}

/** A fault follows from a loss if it cites a lost packet, or is a mere symptom between two whose path is blocked. */
function follows(fault: Finding, { path, packets }: Loss, kinds: FindingKinds): boolean {
  if (!isFault(fault) || fault.certainty === 'proved') return false;
  const isLost = (cited: FileFrame): boolean =>
    packets.some(({ file, frame }) => file === cited.file && frame === cited.frame);
  if (fault.evidence?.length && fault.evidence.every(isLost)) return true;
  const isOfThem = fault.players.every((player) => player === path.from || player === path.to);
  const kind = kinds[fault.id];
  return isBlocked(path) && isOfThem && (kind?.isSymptom === true || kind?.rank === 'silence');
}

export interface Proofs {
  readonly losses: readonly Loss[];
  /** The faults that each further view proves on its own. */
  readonly faults: readonly Finding[];
  readonly view: string;
  /** The players and machines at whose end a file was made. */
  readonly ends: readonly string[];
}

/** Without what concerns players whom `--player` or `--session` left out of the diagnosis. */
export function narrowedTo({ steps }: Diagnosis, { losses, faults, ...rest }: Proofs): Proofs {
  const shown = new Set(steps.flatMap(({ players }) => players));
  const isTheirs = ({ path: { from, to, source, destination } }: Loss): boolean =>
    shown.has(from) ? shown.has(to) || to === destination : shown.has(to) && from === source;
  return {
    losses: losses.filter(isTheirs),
    faults: faults.filter(({ players }) => players.every((player) => shown.has(player))),
    ...rest,
  };
}

/** A finding must not ask for a capture that is among the files. */
function askingNoMore(finding: Finding, ends: readonly string[]): Finding {
  const { capture_at: wanted = [], consequences } = finding;
  const isGiven = wanted.length > 0 && wanted.every((end) => ends.includes(end));
  return {
    ...finding,
    ...(isGiven && {
      capture_at: [],
      to_be_sure: `The files already show the end of ${listed(wanted)}, so look at the log of the game, emulator or server there.`,
    }),
    ...(consequences && { consequences: consequences.map((each) => askingNoMore(each, ends)) }),
  };
}

const RANK_OF_SEVERITY = { error: 0, warning: 1, note: 2 } as const;

/** Adds what the views prove to the diagnosis of their joined capture. A proved cause takes a suggested one's place. */
export function withProofs(
  joined: Diagnosis,
  proofs: Proofs,
  kinds: FindingKinds,
  showsOwnNumbers: boolean,
): Diagnosis {
  let { outcome, headline, findings: rest } = joined;
  const causes: Finding[] = [];
  const others: Finding[] = [];
  for (const loss of proofs.losses.slice(0, MOST_LOSSES)) {
    const { path } = loss;
    const finding = lossFinding(loss, showsOwnNumbers);
    const explained = rest.filter((fault) => follows(fault, loss, kinds));
    const step = explained.find((fault) => fault.step)?.step;
    rest = rest.filter((fault) => !explained.includes(fault));
    const consequences = explained.map(({ to_be_sure: _, capture_at: __, ...fault }) => ({
      ...fault,
      certainty: 'proved' as const,
    }));
    const told = { ...finding, ...(step && { step }), ...(explained.length > 0 && { consequences }) };
    // They may have played by another way, such as a relay.
    const stopsPlay = step !== undefined || (isBlocked(path) && !(joined.outcome === 'played' && loss.isReceiverFirst));
    if (!stopsPlay) {
      others.push({ ...told, severity: told.severity === 'note' && explained.length === 0 ? 'note' : 'warning' });
      continue;
    }
    const what = isBlocked(path) ? `None of the ${path.transport.toUpperCase()} that` : 'Not all that';
    if (causes.length === 0) headline = `${what} ${path.from} sends reaches ${path.to}: it is lost on the way.`;
    outcome = 'failed';
    causes.push({ ...told, severity: 'error' });
  }
  const known = [...causes, ...others, ...rest].flatMap((each) => [each, ...(each.consequences ?? [])]);
  const missed = proofs.faults
    .filter(({ id }, index, all) => all.findIndex((each) => each.id === id) === index)
    .filter(({ id }) => !known.some((each) => each.id === id && each.certainty === 'proved'))
    .map((fault) => (showsOwnNumbers ? fault : { ...fault, frames: [] }));
  const stopper = missed.find(({ step }) => step);
  if (stopper && outcome !== 'failed') [outcome, headline] = ['failed', stopper.message];
  const harmful = others.find(isFault);
  if (harmful && outcome === 'played' && !rest.some(isFault))
    headline = `${headline.replace(/\.$/, '')}, though packets from ${harmful.players.join(' to ')} were lost on the way.`;
  const isReplaced = ({ id, players }: Finding): boolean =>
    missed.some((each) => each.id === id && players.every((player) => each.players.includes(player)));
  const findings = [
    ...causes,
    ...missed,
    ...rest.filter((each) => !isReplaced(each)).map((each) => askingNoMore(each, proofs.ends)),
    ...others.sort((a, b) => RANK_OF_SEVERITY[a.severity] - RANK_OF_SEVERITY[b.severity]),
  ].sort((a, b) => Number(isFault(b)) - Number(isFault(a)));
  const unlisted = proofs.losses.length - MOST_LOSSES;
  const omitted = unlisted > 0 ? { ...joined.omitted, 'path.loss': unlisted } : joined.omitted;
  return { ...joined, outcome, headline, findings, omitted, view: proofs.view };
}
