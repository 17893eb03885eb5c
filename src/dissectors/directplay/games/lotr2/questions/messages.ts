import type { Docket, Evidence } from '../../../../../analysis/questions/evidence.js';
import {
  checkLimit,
  everyCase,
  everyCaseOnce,
  limited,
  onlyRefutable,
} from '../../../../../analysis/questions/measures.js';
import type { Question, Ruling } from '../../../../../analysis/questions/question.js';
import { guessed, structureOf } from '../../../../../analysis/questions/structure.js';
import { counted, grouped, listed } from '../../../../../core/text.js';
import type { Lotr2Model } from '../model.js';
import { COPY_BITS, HEADER_SIZE } from '../wire/header.js';
import { COPY_QUESTIONS, PLAY_A_GAME } from './copies.js';
import { onCopyGroup } from './copy-groups.js';
import { CLAIMED, RIVALS, sum } from './rivals.js';
import { onFrame } from './watching.js';

const PICKED_BY_IT = 'it was taken for a frame because it passes this test';

/** The first length of each opcode, over all the captures. */
const FIRST_LENGTHS = new WeakMap<Docket, Map<number, number>>();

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
  const orders = (['le', 'be'] as const).filter((order) => {
    const [a = 0, b = 0, c = 0] = [earlier, before, now].map((bytes) =>
      order === 'le' ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at),
    );
    return c - b === b - a && c - b > 0 && c - b < 128;
  });
  return orders.length === 1 ? orders[0] : undefined;
}

export const MESSAGE_QUESTIONS: readonly Question<Lotr2Model>[] = [
  {
    id: 'lotr2.framing',
    status: 'needed',
    claim:
      'A frame has a four-byte header (opcode, length, checksum, sequence), and its length counts only the payload.',
    needs: PLAY_A_GAME,
    watch: (model, evidence) =>
      onFrame(model, ({ bytes, frame, wasRecognisedByContent }) => {
        const objection = (): string =>
          `a body of ${counted(bytes.length, 'byte')} has ${bytes[1] ?? 'nothing'} as its length`;
        if (wasRecognisedByContent) evidence.setAside(frame, PICKED_BY_IT, false);
        else evidence.check(bytes[1] === bytes.length - HEADER_SIZE, frame, objection).measure(bytes.length);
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
      onFrame(model, ({ bytes, frame, wasRecognisedByContent }) => {
        if (wasRecognisedByContent) evidence.setAside(frame, PICKED_BY_IT, false);
        if (wasRecognisedByContent || bytes.length < HEADER_SIZE) return;
        const payload = bytes.subarray(HEADER_SIZE);
        const total = sum(payload);
        if (total > 255) evidence.facts.add('carry');
        const checked = evidence.check((total & 0xff) === bytes[2], frame);
        for (const [name, compute] of RIVALS)
          if ((compute(payload, bytes) & 0xff) !== bytes[2]) checked.count(frame, name);
      }),
    judge: judgeChecksum,
  },
  ...COPY_QUESTIONS,
  {
    id: 'lotr2.opcode_lengths',
    status: 'needed',
    claim: 'An opcode always has the same length.',
    needs: 'Record play that uses more of the game: armies, castles, sieges, battles, saving and loading.',
    columns: ['opcode', 'length'],
    watch(model, evidence) {
      const lengths = FIRST_LENGTHS.get(evidence.docket) ?? new Map<number, number>();
      FIRST_LENGTHS.set(evidence.docket, lengths);
      onCopyGroup(model, ({ first: { bytes, frame }, opcode }) => {
        const [length, known] = [bytes.length - HEADER_SIZE, lengths.get(opcode)];
        // A gap can part a copy from its message, and it is then no second case.
        if (length === known && bytes.readUInt8(3) & COPY_BITS) return;
        if (evidence.count(frame, opcode, length).isRepeat) return;
        if (known === undefined) lengths.set(opcode, length);
        else evidence.check(length === known, frame, () => `opcode ${opcode} has lengths ${known} and ${length}`);
      });
    },
    judge: everyCase((evidence) => {
      const tested = evidence.column(0, ({ count }) => count > 1).length;
      const once = evidence.column(0).length - tested;
      return `one length for each of the ${counted(tested, 'opcode')} seen more than once${once > 0 ? `; ${once} more came only once` : ''}`;
    }),
  },
  {
    id: 'lotr2.opcode_range',
    status: 'inferred',
    claim: 'There are 90 opcodes, so none is above 89.',
    needs: 'Record a single battle being set up, with a map file: later analyses put its opcodes above 89.',
    watch: (model, evidence) =>
      onFrame(model, ({ bytes, frame }) => {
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
    watch: (model, evidence) => onFrame(model, ({ bytes, frame }) => checkLimit(evidence, bytes.length, 260, frame)),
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
        // An id with more zeros would turn up among small numbers by chance.
        const isTelling = !big.equals(little) && id.filter(Boolean).length >= 3;
        const isBig = payload.includes(big);
        const byId = isTelling && isBig !== payload.includes(little) ? (isBig ? 'be' : 'le') : undefined;
        const [earlier, before] = history.get(`${stream} ${opcode}`) ?? [];
        history.set(`${stream} ${opcode}`, [before ?? payload, payload]);
        const order = byId ?? (earlier && before && carryBetween(earlier, before, payload));
        if (!order) return;
        evidence
          .check(order === 'le', frame, `opcode ${opcode} has a big-endian number`)
          .count(frame, opcode, byId ? "the sender's player id" : "a counter's carry");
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
