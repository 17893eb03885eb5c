import { layerKind } from '../../../core/layer-kind.js';
import type { Body } from './body-members.js';
import type { MessageType } from './commands.js';
import type { ErrorName } from './errors.js';
import type { Header } from './header.js';

export type ShadnetMessage = Omit<Header, 'type'> & {
  type: MessageType;
  error?: number;
  error_name?: ErrorName;
  version?: number;
  body?: Body;
  data?: string;
};

export const SHADNET = layerKind<ShadnetMessage>()('shadnet', {
  wrong_direction: ['warning', 'A client sends a packet type that only servers send, or the reverse'],
  unknown_command: ['note', 'No known server has this command id, so the payload is not decoded'],
  ambiguous_feature: [
    'note',
    'The second feature flag means different things on different forks, and the fork is not known yet',
  ],
});
