import { type Decode, NEED_MORE, type Protocol } from '../../core/protocol.js';
import { counted } from '../../core/text.js';
import { computed, record } from '../../schema/layout.js';
import { payload } from '../../schema/scalars.js';
import { measured } from '../../schema/traits.js';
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
    connect: (_, context) => ({ receive: (datagram) => context.emit(datagram.direction, datagram, decode) }),
  },
};
