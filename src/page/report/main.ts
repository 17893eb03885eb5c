import type { Embedded } from '../../output/view/embedded.js';
import { mountViewer } from '../viewer/mount.js';
import { EmbeddedSource } from './embedded-source.js';

const embedded = JSON.parse(document.getElementById('data')?.textContent ?? '') as Embedded;

mountViewer(document.body.appendChild(document.createElement('div')), embedded.view, new EmbeddedSource(embedded));
