import { isUtf8 } from '#platform';
import { counted, listed, shortened } from '../../core/text.js';
import { median } from '../median.js';
import { type Candidate, RANK, tidiness } from './proposal.js';
import { distinct, mostly, type Sample, spots, valueAt } from './samples.js';

const quoted = (words: readonly string[]): string =>
  listed(
    words.slice(0, 40).map((word) => `"${shortened(word, 24)}"`),
    3,
  );

function textAt({ bytes, size }: Sample, offset: number, trailer: number): Buffer {
  const field = bytes.subarray(offset, size - trailer);
  const upTo = (isEnd: (byte: number) => boolean): Buffer =>
    field.subarray(0, field.some(isEnd) ? field.findIndex(isEnd) : field.length);
  const wide = upTo((byte) => byte < 0x20 || byte === 0x7f);
  return isUtf8(wide) ? wide : upTo((byte) => byte < 0x20 || byte >= 0x7f);
}

export function findText(samples: readonly Sample[], width: number, trailer: number): Candidate[] {
  return Array.from({ length: width }, (_, offset) => offset).flatMap((offset): Candidate[] => {
    const startsText = ({ bytes }: Sample): boolean => (bytes[offset] ?? 0) > 0x20;
    if (
      !mostly(samples, 0.95, startsText) ||
      !mostly(samples, 0.9, (sample) => textAt(sample, offset, trailer).length >= 2)
    )
      return [];
    const texts = samples.map((sample) => textAt(sample, offset, trailer));
    const words = [...new Set(texts.map(String))];
    const letters = words.join('').match(/[\p{L}\p{N} _]/gu)?.length ?? 0;
    const endsCleanly = (sample: Sample, index: number): boolean =>
      /^(\0|[\r\n]*\0?$)/.test(
        sample.bytes.toString('latin1', offset + (texts[index]?.length ?? 0), sample.size - trailer),
      );
    const isTerminated = samples.every(endsCleanly);
    const lengths = texts.map(({ length }) => length);
    // Whatever follows a text of many lengths has no fixed offset.
    const shiftsTheRest = !isTerminated && median(lengths) >= Math.min(...lengths) + 4;
    let size = isTerminated || shiftsTheRest ? Math.max(...lengths) : Math.min(...lengths);
    if (
      median(lengths) < (isTerminated ? 3 : 4) ||
      size < (isTerminated ? 3 : 4) ||
      letters < (median(lengths) < 10 ? 0.7 : 0.4) * words.join('').length
    )
      return [];
    // The same few bytes in every payload are a magic number.
    if (distinct(texts, (text) => String(text.subarray(0, size))) < 2 && !(isTerminated && size > 4)) return [];
    const variable = offset + size > width;
    if (shiftsTheRest && !variable) size = Math.min(...lengths);
    if (size < 3) return [];
    while (isTerminated && offset + size < width && samples.every(({ bytes }) => bytes[offset + size] === 0)) size++;
    const evidence = `${quoted(words)}${shiftsTheRest && variable ? ', then other bytes' : ''}`;
    return [
      {
        score: RANK.text + 0.9 * (1 - offset / width),
        proposal: { offset, size, kind: 'text', ...(variable && { variable }), evidence },
      },
    ];
  });
}

/** UTF-16, as Windows games send it. Only Latin letters show by their bytes alone. */
export function findWideText(samples: readonly Sample[], width: number, trailer: number): Candidate[] {
  return Array.from({ length: width }, (_, offset) => offset).flatMap((offset): Candidate[] => {
    const read = ({ bytes, size }: Sample): string =>
      /^[ -~\xc0-\xff]*/.exec(bytes.toString('utf16le', offset, size - trailer))?.[0] ?? '';
    if (!mostly(samples, 0.9, (sample) => sample.bytes[offset + 1] === 0 && read(sample).length >= 2)) return [];
    const words = [...new Set(samples.map(read))];
    const letters = words.join('').match(/[a-z ]/gi)?.length ?? 0;
    if (median(words.map(({ length }) => length)) < 4 || letters < 0.7 * words.join('').length) return [];
    let size = 2 * Math.max(...words.map(({ length }) => length));
    const variable = offset + size > width;
    while (offset + size + 2 <= width && samples.every(({ bytes }) => bytes.readUInt16LE(offset + size) === 0))
      size += 2;
    return [
      {
        score: RANK.text + 0.9 * (1 - offset / width),
        proposal: {
          offset,
          size,
          kind: 'text',
          utf16: true,
          ...(variable && { variable }),
          evidence: `UTF-16: ${quoted(words)}`,
        },
      },
    ];
  });
}

/** Numbers that give the length of a text which follows at once. */
export function findTextLengths(samples: readonly Sample[], width: number, trailer: number): Candidate[] {
  return [...spots(width, [1, 2, 4])].flatMap((spot): Candidate[] => {
    const fits = (sample: Sample): boolean =>
      valueAt(sample, spot) === textAt(sample, spot.offset + spot.size, trailer).length;
    if (!mostly(samples, 0.9, fits)) return [];
    const lengths = distinct(samples.filter(fits), (sample) => valueAt(sample, spot));
    const evidence = `the length of the text after it, over ${counted(lengths, 'length')}`;
    const score = RANK.length + tidiness(spot) + spot.size / 100;
    return lengths < 3 ? [] : [{ score, proposal: { ...spot, kind: 'length', evidence } }];
  });
}
