// Stands in for `#platform` in a report's script, which needs only what display filters use.
import * as levenshtein from 'fastest-levenshtein';
import ipaddr from 'ipaddr.js';
import * as re2js from 're2js';
import type { Libraries, Platform } from '../../platform/contract.js';

const LIBRARIES: Partial<Libraries> = { 'fastest-levenshtein': levenshtein, 'ipaddr.js': ipaddr, re2js };

export const lazyLibrary: Platform['lazyLibrary'] = (name) => () => LIBRARIES[name] as Libraries[typeof name];

export const systemReason: Platform['systemReason'] = String;

export const withinTime: Platform['withinTime'] = (_milliseconds, work) => work();
