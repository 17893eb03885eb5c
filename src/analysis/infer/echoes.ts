import { type Candidate, isSequence, type Proposal, RANK, tidiness } from './proposal.js';
import { distinct, mostly, reaches, type Sample, valueAt } from './samples.js';

const ECHO_WINDOW = 64;

/** Fields of `samples` that repeat a value which the other side lately had in `counter`. `everything` is in capture order. */
function findEchoes(
  samples: readonly Sample[],
  everything: readonly Sample[],
  counter: Proposal,
  width: number,
): Candidate[] {
  const recent = new Map<string, number[]>();
  const heard = new Map<Sample, readonly number[]>();
  for (const sample of everything) {
    const { block, sender, receiver } = sample;
    const theirs = recent.get(`${block} ${receiver} ${sender}`);
    if (theirs) heard.set(sample, theirs);
    const key = `${block} ${sender} ${receiver}`;
    if (reaches(sample, counter))
      recent.set(key, [...(recent.get(key) ?? []).slice(1 - ECHO_WINDOW), valueAt(sample, counter)]);
  }
  return Array.from({ length: Math.max(0, width - counter.size + 1) }, (_, offset) => ({
    offset,
    size: counter.size,
    endian: counter.endian,
  })).flatMap((spot): Candidate[] => {
    const able = samples.filter((sample) => heard.has(sample) && reaches(sample, spot));
    // One byte matches a wide window by chance.
    const isEcho = (sample: Sample): boolean =>
      heard
        .get(sample)
        ?.slice(spot.size === 1 ? -8 : 0)
        .includes(valueAt(sample, spot)) === true;
    if (
      spot.offset === counter.offset ||
      able.length < 5 ||
      !mostly(able, 0.85, isEcho) ||
      distinct(able, (sample) => valueAt(sample, spot)) < Math.min(16, able.length / 2)
    )
      return [];
    const evidence = `echoes the other side's field at ${counter.offset}`;
    return [
      {
        score: RANK.echo + tidiness(spot),
        supporters: new Set(able.filter(isEcho)),
        proposal: { ...spot, kind: counter.kind, echoes: counter.offset, evidence },
      },
    ];
  });
}

/** In a steady exchange an acknowledgement counts too. Of two that repeat each other, the later is the echo. */
export function withEchoes(
  chosen: readonly Candidate[],
  samples: readonly Sample[],
  everything: readonly Sample[],
  width: number,
): Candidate[] {
  let result = [...chosen];
  for (const source of chosen.filter(isSequence).sort((a, b) => a.proposal.offset - b.proposal.offset)) {
    if (!result.includes(source) || source.proposal.echoes !== undefined || source.proposal.varint) continue;
    for (const echo of findEchoes(samples, everything, source.proposal, width)) {
      const { offset, size } = echo.proposal;
      const rivals = result.filter(
        ({ proposal }) => proposal.offset < offset + size && offset < proposal.offset + proposal.size,
      );
      if (
        rivals.includes(source) ||
        !rivals.every(
          (rival) =>
            (isSequence(rival) && rival.score < RANK.given && rival.proposal.echoes === undefined) ||
            rival.score < echo.score,
        )
      )
        continue;
      result = [...result.filter((each) => !rivals.includes(each)), echo];
    }
  }
  return result;
}
