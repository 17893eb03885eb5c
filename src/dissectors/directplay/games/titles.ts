import type { GameInfo } from '../wire/titles.js';

/** Games that are named by their GUID, and whose player messages are shown as bytes. */
export const UNDECODED_GAMES: readonly GameInfo[] = [
  { guid: 'bf0613c0-de79-11d0-99c9-00a02476ad4b', title: 'Jedi Knight: Dark Forces II', textForm: 'utf16' },
  { guid: '99797420-f5f5-11cf-9827-00a0241496c8', title: 'Total Annihilation', textForm: 'utf16' },
];
