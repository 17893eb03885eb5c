import type { Evidence } from '../../../../../analysis/questions/evidence.js';
import {
  checkLimit,
  everyCase,
  everyCaseOnce,
  limited,
  onlyRefutable,
} from '../../../../../analysis/questions/measures.js';
import type { Question, Ruling } from '../../../../../analysis/questions/question.js';
import { guessed, structureOf } from '../../../../../analysis/questions/structure.js';
import { counted, grouped, hexNumber, listed } from '../../../../../core/text.js';
import type { Lotr2Model } from '../model.js';
import { COPY_BITS, HEADER_SIZE } from '../wire/header.js';
import { onCopyGroup } from './copy-groups.js';
import { CLAIMED, RIVALS, sum } from './rivals.js';

export const PLAY_A_GAME =
  'Start recording before the join, then play a few turns with two unmodified copies of the game.';

const timesSent = (copies: string | number): string =>
  copies === 1 ? 'once' : copies === 2 ? 'twice' : `${copies} times`;
const claimedCopies = (opcode: string | number | undefined): number => (opcode === 10 ? 1 : 3);
const opcodes = (numbers: readonly (string | number)[]): string =>
  `${numbers.length === 1 ? 'opcode' : 'opcodes'} ${listed(numbers, 12)}`;

function judgeChecksum(evidence: Evidence): Ruling {
  const { cases, counterexamples, facts } = evidence;
  if (cases === 0) return { verdict: 'inconclusive', answer: '' };
  const rows = RIVALS.map(
    ([name]) => [name, cases - (evidence.rows.find(({ cells }) => cells[0] === name)?.count ?? 0)] as const,
  ).sort((a, b) => b[1] - a[1]);
  const rivals = rows.filter(([name]) => name !== CLAIMED);
  const perfect = rivals.filter(([, fits]) => fits === cases).map(([name]) => name);
  if (counterexamples > 0) {
    const instead =
      perfect.length > 0 ? `the ${listed(perfect, 3)} fits all of them` : 'no rival fits all of them either';
    return {
      verdict: 'refuted',
      answer: `the sum fails in ${grouped(counterexamples)} of ${counted(cases, 'frame')}; ${instead}`,
      rows,
    };
  }
  if (perfect.length > 0 || !facts.has('carry')) {
    return {
      verdict: 'inconclusive',
      answer: `the sum fits, but ${perfect.length > 0 ? `so does the ${listed(perfect, 3)}` : 'no payload sums past 255'}`,
      rows,
    };
  }
  return {
    verdict: 'confirmed',
    answer: `the 8-bit sum fits all ${grouped(cases)} frames; the best rival, the ${rivals[0]?.[0]}, fits ${grouped(rivals[0]?.[1] ?? 0)}`,
    rows,
  };
}

/** Whether two payloads differ by a counter's carry into the next byte (`le`) or the one before (`be`). */
function carryBetween(earlier: Buffer, before: Buffer, now: Buffer): 'le' | 'be' | undefined {
  if (earlier.length !== now.length || before.length !== now.length) return undefined;
  const at = now.findIndex((byte, index) => byte !== before[index]);
  if (
    at < 0 ||
    at + 2 > now.length ||
    now[at + 1] === before[at + 1] ||
    !now.subarray(at + 2).equals(before.subarray(at + 2))
  )
    return undefined;
  return (['le', 'be'] as const).find((order) => {
    const [a = 0, b = 0, c = 0] = [earlier, before, now].map((bytes) =>
      order === 'le' ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at),
    );
    return c - b === b - a && c - b > 0 && c - b < 128;
  });
}

export const MESSAGE_QUESTIONS: readonly Question<Lotr2Model>[] = [
  {
    id: 'lotr2.framing',
    status: 'needed',
    claim:
      'A frame has a four-byte header (opcode, length, checksum, sequence), and its length counts only the payload.',
    needs: PLAY_A_GAME,
    watch: (model, evidence) =>
      model.on('rawMessage', ({ bytes, frame, wasRecognisedByContent }) => {
        if (wasRecognisedByContent) return;
        evidence.measure(bytes.length);
        evidence.check(
          bytes[1] === bytes.length - HEADER_SIZE,
          frame,
          () => `a body of ${counted(bytes.length, 'byte')} has ${bytes[1] ?? 'nothing'} as its length`,
        );
      }),
    judge: everyCaseOnce(
      ({ smallest, largest }) => smallest < largest,
      ({ cases, smallest, largest }) =>
        `byte 1 is the size less 4 in all ${grouped(cases)} frames, of ${smallest} to ${largest} bytes`,
    ),
  },
  {
    id: 'lotr2.checksum',
    status: 'needed',
    claim: "The checksum is the low 8 bits of the sum of the payload's bytes, without the header.",
    needs: PLAY_A_GAME,
    columns: ['algorithm', 'frames that it fits'],
    watch: (model, evidence) =>
      model.on('rawMessage', ({ bytes, frame, wasRecognisedByContent }) => {
        if (wasRecognisedByContent || bytes.length < HEADER_SIZE) return;
        const payload = bytes.subarray(HEADER_SIZE);
        const total = sum(payload);
        if (total > 255) evidence.facts.add('carry');
        evidence.check((total & 0xff) === bytes[2], frame);
        for (const [name, compute] of RIVALS)
          if ((compute(payload, bytes) & 0xff) !== bytes[2]) evidence.count(frame, name);
      }),
    judge: judgeChecksum,
  },
  {
    id: 'lotr2.triple_send',
    status: 'needed',
    claim: 'Opcode 10 is sent once, and every other opcode three times.',
    needs: PLAY_A_GAME,
    columns: ['opcode', 'length', 'copies'],
    watch: (model, evidence) =>
      onCopyGroup(model, ({ first, opcode, size, isWhole }) => {
        // A missing copy counts only where none can have been lost.
        if (size <= claimedCopies(opcode) && (!isWhole || (size < claimedCopies(opcode) && !first.isOnTcp))) return;
        evidence.count(first.frame, opcode, first.bytes.length - HEADER_SIZE, size);
        evidence.check(size === claimedCopies(opcode), first.frame);
      }),
    judge: everyCase((evidence) => {
      const odd = evidence
        .column(2, ({ cells }) => cells[2] !== claimedCopies(cells[0]))
        .map((copies) => {
          const sent = evidence.column(0, ({ cells }) => cells[2] === copies && copies !== claimedCopies(cells[0]));
          return `${opcodes(sent)} ${sent.length === 1 ? 'is' : 'are'} also sent ${timesSent(copies)}`;
        });
      return odd.join('; ') || `it holds for ${opcodes(evidence.column(0))}; the others were not seen`;
    }),
  },
  {
    id: 'lotr2.retry_bits',
    status: 'inferred',
    claim: 'The copies differ only in the top bits of byte 3: 0x00, then 0x40, then 0x80.',
    needs: PLAY_A_GAME,
    watch: (model, evidence) =>
      onCopyGroup(model, ({ first, copies, size }) => {
        const bits = copies.map((bytes) => bytes.readUInt8(3) & COPY_BITS);
        if (!bits.includes(0xc0) && (size !== 3 || !first.isOnTcp)) return;
        const holds =
          bits.join() === '0,64,128' &&
          copies.every((bytes) => bytes.subarray(0, 3).equals(first.bytes.subarray(0, 3)));
        evidence.check(holds, first.frame, `the copies carry ${listed(bits.map((each) => hexNumber(each)))}`);
      }),
    judge: everyCase(({ cases }) => `so in all ${counted(cases, 'group')} of three`),
  },
  {
    id: 'lotr2.sequence',
    status: 'inferred',
    claim: "The low six bits of byte 3 count a sender's messages.",
    needs: PLAY_A_GAME,
    columns: ['wraps from', 'to'],
    watch(model, evidence) {
      const senders = model.tables.create<number, { seq: number; highest: number }>();
      onCopyGroup(model, ({ first: { stream, frame, followsGap, isOnTcp, session }, seq }) => {
        const before = senders.get(stream);
        senders.set(stream, { seq, highest: Math.max(seq, before?.highest ?? 0) });
        evidence.measure(seq);
        if (!before || followsGap) return;
        // A message to a third machine, or a lost datagram, takes a number that this flow never shows.
        const maySkip = session.machines.length > 2 || session.playersPresent > 2 || !session.hasPlayerList || !isOnTcp;
        const isWrap = seq < before.seq && seq <= 1 && before.seq === before.highest;
        if (isWrap) evidence.count(frame, before.seq, seq);
        if (isWrap || seq === before.seq + 1 || !maySkip)
          evidence.check(isWrap || seq === before.seq + 1, frame, `${before.seq} is followed by ${seq}`);
      });
    },
    judge: everyCase(({ rows, largest }) => {
      const wraps = rows.map(({ cells, count }) => `from ${cells[0]} to ${cells[1]} (${counted(count, 'time')})`);
      return `it counts up by one, and ${wraps.length > 0 ? `wraps ${listed(wraps)}` : `reaches ${largest} with no wrap seen`}`;
    }),
  },
  {
    id: 'lotr2.opcode_lengths',
    status: 'needed',
    claim: 'An opcode always has the same length.',
    needs: 'Record play that uses more of the game: armies, castles, sieges, battles, saving and loading.',
    columns: ['opcode', 'length'],
    watch: (model, evidence) =>
      onCopyGroup(model, ({ first: { bytes, frame }, opcode }) => {
        if (evidence.count(frame, opcode, bytes.length - HEADER_SIZE).isRepeat) return;
        const [seen, seenSo] = [`${opcode}`, `${opcode} ${bytes.length}`];
        const { facts } = evidence;
        if (facts.has(seen))
          evidence.check(facts.has(seenSo), frame, () => `opcode ${opcode} has more than one length`);
        else facts.add(seen).add(seenSo);
      }),
    judge: everyCase((evidence) => `one length for each of the ${counted(evidence.column(0).length, 'opcode')} seen`),
  },
  {
    id: 'lotr2.opcode_range',
    status: 'inferred',
    claim: 'There are 90 opcodes, so none is above 89.',
    needs: 'Record a single battle being set up, with a map file: later analyses put its opcodes above 89.',
    watch: (model, evidence) =>
      model.on('rawMessage', ({ bytes, frame }) => {
        if (bytes.length >= HEADER_SIZE && (sum(bytes.subarray(HEADER_SIZE)) & 0xff) === bytes[2])
          checkLimit(evidence, bytes.readUInt8(0), 89, frame);
      }),
    judge: onlyRefutable(({ largest }) => `the highest opcode is ${largest}`),
  },
  {
    id: 'lotr2.max_frame',
    status: 'stated',
    claim: 'No frame is longer than 260 bytes.',
    needs: PLAY_A_GAME,
    watch: (model, evidence) =>
      model.on('rawMessage', ({ bytes, frame }) => checkLimit(evidence, bytes.length, 260, frame)),
    judge: limited(260, 'byte', false),
  },
  {
    id: 'lotr2.little_endian',
    status: 'inferred',
    claim: 'Numbers wider than a byte are little-endian.',
    needs: PLAY_A_GAME,
    columns: ['opcode', 'evidence'],
    watch(model, evidence) {
      const history = model.tables.create<string, Buffer[]>();
      onCopyGroup(model, ({ first: { bytes, from, frame, stream }, opcode }) => {
        const payload = bytes.subarray(HEADER_SIZE);
        const id = Buffer.from(from.toString(16).padStart(8, '0'), 'hex');
        const [big, little] = [id, Buffer.from(id).reverse()];
        const isTelling = !big.equals(little) && id.filter(Boolean).length >= 2;
        const byId = !isTelling
          ? undefined
          : payload.includes(little)
            ? 'le'
            : payload.includes(big)
              ? 'be'
              : undefined;
        const [earlier, before] = history.get(`${stream} ${opcode}`) ?? [];
        history.set(`${stream} ${opcode}`, [before ?? payload, payload]);
        const order = byId ?? (earlier && before && carryBetween(earlier, before, payload));
        if (!order) return;
        evidence.count(frame, opcode, byId ? "the sender's player id" : "a counter's carry");
        evidence.check(order === 'le', frame, `opcode ${opcode} has a big-endian number`);
      });
    },
    judge: everyCase((evidence) => `shown by ${listed(evidence.column(1))}`),
  },
  {
    id: 'lotr2.opcode_meaning',
    status: 'needed',
    claim: 'What the opcodes mean, beyond join, roster and heartbeat.',
    needs:
      'Do one thing at a time in a game, and write down the time of each; a capture alone gives structure, not meaning.',
    columns: ['payloads', 'samples', 'structure'],
    watch(model, evidence) {
      const structure = structureOf(evidence);
      onCopyGroup(model, ({ first: { bytes, frame, sender }, opcode }) =>
        structure.sample(evidence, `opcode ${opcode}`, bytes.subarray(HEADER_SIZE), frame, sender.address, ''),
      );
    },
    judge: guessed(),
  },
];
