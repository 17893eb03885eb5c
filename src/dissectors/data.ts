import { computed, record } from '../core/layout.js';
import { type Decode, NEED_MORE, type Protocol } from '../core/protocol.js';
import { payload } from '../core/scalars.js';
import { counted } from '../core/text.js';
import { measured } from '../core/traits.js';
import { preview } from './preview.js';

const layout = record({
  length: measured(
    computed('integer', (_, cursor) => cursor.remaining),
    'bytes',
  ),
  data: payload(),
});

const decode: Decode = (message, cursor) => {
  const { length, data } = message.readLayer('data', cursor, layout);
  message.info = `${counted(length, 'byte')}${preview(data)}`;
};

export const data: Protocol = {
  key: 'data',
  title: 'Raw payload',
  holdsSecrets: false,
  layouts: () => [layout],
  meanings: { length: 'payload bytes', data: 'a UDP datagram or TCP segment on a port named with -d …,data' },
  stream: { connect: () => ({ measure: () => NEED_MORE, decode }) },
  datagram: {
    connect: (_, capture) => ({ receive: (datagram) => capture.emit(datagram.direction, datagram, decode) }),
  },
};
