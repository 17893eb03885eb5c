import type { Diagnosis } from '../../analysis/diagnosis.js';
import { PLAIN } from '../palette.js';
import { diagnosisText } from './diagnosis.js';

const WIDTH = 80;

/** The diagnosis of a scrubbed copy, for a bug report. In a code block, captured text can be no link or mention. */
export function diagnosisMarkdown(diagnosis: Diagnosis, wasReadInPart: boolean): string {
  const text = diagnosisText(diagnosis, PLAIN, WIDTH);
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const damage = wasReadInPart ? ' The original is cut short or damaged, and was read only in part.' : '';
  return `### playshark diagnosis\n\nOf a scrubbed capture: names and addresses are stand-ins.${damage}\n\n${fence}text\n${text}${fence}\n`;
}
