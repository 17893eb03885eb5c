import type { GameInfo } from '../../../wire/titles.js';

export const IDENTITY = {
  guid: '1c8248c0-9772-11cf-b74f-00c0df413ed1',
  title: 'Lords of the Realm 2',
  textForm: '8-bit',
  placeholderName: 'Nobleman',
} as const satisfies GameInfo;
