import type { TextForm } from './strings.js';

export interface Game {
  readonly title: string;
  readonly textForm: TextForm;
}

export const LOTR2_GUID = '1c8248c0-9772-11cf-b74f-00c0df413ed1';

/** By application GUID. */
export const GAMES: ReadonlyMap<string, Game> = new Map([
  [LOTR2_GUID, { title: 'Lords of the Realm 2', textForm: '8-bit' }],
  ['bf0613c0-de79-11d0-99c9-00a02476ad4b', { title: 'Jedi Knight: Dark Forces II', textForm: 'utf16' }],
  ['99797420-f5f5-11cf-9827-00a0241496c8', { title: 'Total Annihilation', textForm: 'utf16' }],
]);
