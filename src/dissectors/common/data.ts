import type { Value } from '../../core/field.js';
import { layerKind } from '../../core/layer-kind.js';
import { bySegment, type Decode, type Protocol } from '../../core/protocol.js';
import { counted } from '../../core/text.js';
import { computed, record } from '../../schema/layout.js';
import { payload } from '../../schema/scalars.js';
import { measured } from '../../schema/traits.js';

const layout = record({
  length: measured(
    computed('integer', (_, cursor) => cursor.remaining),
    'bytes',
  ),
  data: payload(),
});

const DATA = layerKind<Value<typeof layout>>()('data', {});

const decode: Decode = (message, cursor) => {
  const { length } = message.readLayer(DATA, cursor, layout);
  message.info = counted(length, 'byte');
  message.previewPayload();
};

export const data = {
  ...DATA,
  title: 'Raw payload',
  holdsSecrets: false,
  layouts: () => [layout],
  meanings: { length: 'the size of the payload', data: 'a UDP datagram or TCP segment on a port named with -d …,data' },
  payloadFacts: ({ direction }) => ({ isStream: direction.flow.transport === 'tcp' }),
  stream: bySegment(() => decode),
  datagram: {
    connect: (_, context) => ({ receive: (datagram) => context.emit(datagram.direction, datagram, decode) }),
  },
} satisfies Protocol;
