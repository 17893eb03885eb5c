import type { Story } from '../../analysis/story.js';
import type { IpxModel } from './model/ipx.js';

const EVERY_NODE = '.ffffffffffff';

export function narrateIpx(model: IpxModel, story: Story): void {
  model.on('requested', (client, server, frame) =>
    story.tell(frame, `${client} asks to register with the IPX server ${server}`, { recurring: true }),
  );
  model.on('registered', (client, { frame, address }) =>
    story.tell(frame, `${client} is registered as ${address}`, { recurring: true }),
  );
  model.on('frameType', ({ address }, type, frame) => story.tell(frame, `${address} sends IPX in ${type} frames`));
  model.on('gameData', ({ src, dst }, frame) =>
    story.tell(frame, `${src} sends IPX data to ${dst.endsWith(EVERY_NODE) ? 'everyone' : dst}`, {
      recurring: true,
      routine: true,
    }),
  );
}
