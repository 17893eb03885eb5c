import { Cursor, Malformed, type Source } from './cursor.js';
import { type Fields, isUndeclared, type Layout, type Privacy, REDACTED, type Traits } from './field.js';
import { type Direction, type Frame, NO_PACKETS, type PacketPart, packetsOf } from './flow.js';
import type { Expert, Layer, Range, Span } from './layer.js';
import type { ExpertKind, LayerKind, Severity } from './layer-kind.js';
import { LIMITS } from './limits.js';
import { hexPreview } from './preview.js';
import type { Publication } from './published.js';
import { type Slice, slicePacketParts } from './slice.js';
import { counted, grouped } from './text.js';

export type { Expert, Layer, PacketPart, Range, Severity, Span };

export interface DecodeOptions {
  readonly showSecrets: boolean;
  /** Record the range of every field. */
  readonly trace: boolean;
  /** Record which packets carried each message. */
  readonly provenance: boolean;
  /** Only the one-line view is wanted, so a dissector may leave out the fields and the chatter that it does not show. */
  readonly isBrief?: boolean | undefined;
  /** Gets whatever a dissector throws by mistake. */
  readonly onBug?: ((error: unknown) => void) | undefined;
  /** The size of the body after an unknown command's header, if a layout file knows it. `rest` is what has come. */
  readonly measureBody?: ((header: Message, rest: Buffer) => number | 'more' | undefined) | undefined;
  /** The keys of the protocols that declare that they hold no secrets. */
  readonly secretFree: ReadonlySet<string>;
}

/** The start of a description that names both ends, as in "Ann:3659 → Bob:3659". */
export interface RouteText {
  readonly sender: string | undefined;
  readonly receiver: string | undefined;
  readonly ends: string;
  /** `ends`, and any words that follow it in many messages. */
  readonly text: string;
}

const NO_LAYERS: readonly Layer[] = [];
const NO_SPANS: Span[] = [];
const SYNTAX: Traits = { kind: 'object', privacy: 'harmless' };

/** One decoded message, with every layer that carried it. */
export class Message {
  layers: readonly Layer[] = NO_LAYERS;
  readonly isTraced: boolean;
  /** How the description starts, where that is short and the same in many messages: it is then encoded only once. */
  subject = '';
  /** Where `subject` names both ends. */
  route: RouteText | undefined = undefined;
  /** The rest of it, up to its preview. */
  predicate = '';
  /** The preview, where the payload is text. */
  quote = '';
  /** The payload whose first bytes are the preview, in hex. */
  previewed: Range | undefined = undefined;
  expert: Expert[] | undefined = undefined;
  packetParts: readonly PacketPart[] | undefined = undefined;
  /** With provenance: other packets without which it would not decode so, such as those of its request. */
  dependencies = NO_PACKETS;
  /** The game's own bytes, if the message carries any. */
  payload: Range | undefined = undefined;
  /** An expert note says why its last bytes are missing. */
  isCutExplained = false;
  /** It has a secret, or a value that could be one. */
  holdsSecrets = false;
  /** An acknowledgement or the like, which the one-line view leaves out. */
  isChatter = false;
  /** An earlier message is the same datagram on another path, so this one is not counted again. */
  isCopy = false;
  /** Its bytes are a whole datagram, of which only its fields are its own. */
  sharesItsBytes = false;
  /** Payloads are masked: the user has had a protocol with secrets decoded as something else. */
  masksPayloads = false;
  /** A layout file says that the payload has a secret in it, or it is the body of an unknown command. */
  payloadHoldsSecrets = false;
  /** The payload is an unknown command's masked body. These fields say which command it is. */
  declare unknownCommandFields?: readonly string[];
  /** Who sent it to whom: `direction`, unless a carrier has addresses of its own, as IPX in DOSBox's UDP has. */
  ends: Direction;
  published: Publication | undefined = undefined;
  /** It stands for a packet that completes no message, and its fields are `frame.headers`. */
  declare isPacket?: true;
  private fieldCount = 0;

  /** `missing` is how many of its bytes the capture lacks. */
  constructor(
    readonly frame: Frame,
    readonly direction: Direction,
    readonly source: Source,
    readonly missing: number,
    readonly options: DecodeOptions,
  ) {
    this.isTraced = options.trace;
    this.ends = direction;
  }

  get isBrief(): boolean {
    return this.options.isBrief === true;
  }

  /** The one-line description, without its preview. */
  get headline(): string {
    return this.subject + this.predicate;
  }

  /** The start of an undecoded payload, which ends `info`. A layout file's fields take its place. */
  get preview(): string {
    return this.previewed ? hexPreview(this.previewed) : this.quote;
  }

  get info(): string {
    return this.headline + this.preview;
  }

  set info(text: string) {
    this.describe('', text);
  }

  describe(subject: string | RouteText, predicate: string): void {
    this.route = typeof subject === 'string' ? undefined : subject;
    this.subject = typeof subject === 'string' ? subject : subject.text;
    this.predicate = predicate;
    this.quote = '';
    this.previewed = undefined;
  }

  /** Ends the description with the payload's first bytes, unless it is masked. */
  previewPayload(): void {
    const { payload } = this;
    if (payload && payload.end > payload.start && (!this.masksPayloads || this.options.showSecrets))
      this.previewed = payload;
  }

  /** The innermost layer's key. */
  get protocol(): string {
    return this.current?.key ?? '';
  }

  get current(): Layer | undefined {
    return this.layers[this.layers.length - 1];
  }

  /** The innermost layer of a built-in protocol. Analysis reads this, so that a layout file changes no diagnosis. */
  get builtIn(): Layer | undefined {
    const { current } = this;
    return current?.isFromLayoutFile ? this.layers.findLast((layer) => !layer.isFromLayoutFile) : current;
  }

  /** Bytes that no field explains may be a secret here, so they are masked too. */
  get mayHoldSecrets(): boolean {
    return this.payloadHoldsSecrets || !this.options.secretFree.has(this.builtIn?.key ?? '');
  }

  get ownPackets(): readonly number[] {
    return this.packetParts
      ? [...packetsOf(this.frame), ...this.packetParts.flatMap(({ packet }) => packetsOf(packet))]
      : NO_PACKETS;
  }

  /** Every packet that it takes to decode this message, for a later one that depends on it. */
  get requiredPackets(): readonly number[] {
    return this.packetParts
      ? [...new Set([...this.ownPackets, ...this.dependencies, ...this.direction.flow.dependencies])]
      : NO_PACKETS;
  }

  dependOn(packets: readonly number[] | undefined): void {
    if (packets?.length) this.dependencies = [...this.dependencies, ...packets];
  }

  /** Makes every later message of the flow depend on this one. */
  anchorFlow(): void {
    this.direction.flow.dependencies = this.requiredPackets;
  }

  /** A layer's fields, unless it is absent, malformed or cut. */
  fieldsOf<T>({ key }: LayerKind<string, T>): T | undefined {
    const layer = this.layer(key);
    return layer?.isComplete ? (layer.fields as T) : undefined;
  }

  /** What could be read of a layer, whole or not. */
  partOf<T>({ key }: LayerKind<string, T>): Partial<T> | undefined {
    return this.layer(key)?.fields as Partial<T> | undefined;
  }

  /** Adds one of the notes that any layer can have to the innermost. */
  addLayerExpert(name: keyof LayerKind['experts'], text: string, severity?: Severity): void {
    const kind = (this.current as Layer).kind.experts[name];
    this.addExpert(severity ? { ...kind, severity } : kind, text);
  }

  /** The text of its expert note of this kind, if it has one. */
  expertOf({ id }: ExpertKind): string | undefined {
    return this.expert?.find((each) => each.id === id)?.message;
  }

  /** For names that a user gives. Dissectors and models use `fieldsOf` and `partOf`. */
  layer(key: string): Layer | undefined {
    for (const layer of this.layers) if (layer.key === key) return layer;
    return undefined;
  }

  /** The list is made anew at its exact size, since `push` would reserve room for 16 more in every message. */
  addLayer(layer: Layer): void {
    const { layers } = this;
    this.layers =
      layers.length === 0 ? [layer] : layers.length === 1 ? [layers[0] as Layer, layer] : [...layers, layer];
  }

  /** Starts a layer. */
  begin(kind: LayerKind, fields: Fields = {}): Fields {
    this.addLayer({
      kind,
      key: kind.key,
      fields,
      isComplete: true,
      spans: this.isTraced ? [] : NO_SPANS,
      notes: undefined,
    });
    return fields;
  }

  /** Reads more fields into the innermost layer. It returns only if all of them were there. */
  read<T>(cursor: Cursor, layout: Layout<T>): T {
    const { fields } = this.current as Layer;
    layout.fill(cursor, fields);
    return fields as T;
  }

  /** Starts a layer and reads it. */
  readLayer<T>(kind: LayerKind, cursor: Cursor, layout: Layout<T>): T {
    this.begin(kind);
    return this.read(cursor, layout);
  }

  slice(start: number, end: number): Slice {
    return {
      bytes: Buffer.from(this.source.bytes.subarray(start, end)),
      packetParts: this.packetParts && slicePacketParts(this.packetParts, start, end),
    };
  }

  /** Says so if the layout did not account for every byte. */
  noteTrailingBytes(cursor: Cursor): void {
    if (cursor.remaining === 0) return;
    if (this.mayHoldSecrets) this.mask('_trailing', cursor.source, cursor.at, cursor.end);
    this.addLayerExpert('trailing_bytes', `${counted(cursor.remaining, 'byte')} after the last known field`);
  }

  cursorOver(source: Source, start = 0, end = source.bytes.length): Cursor {
    return new Cursor(this, source, start, end);
  }

  /** `field` is the one that the note is about. */
  addExpert({ severity, id }: ExpertKind, message: string, field?: string): void {
    const expert = { severity, id, message };
    this.expert ??= [];
    this.expert.push(expert);
    const layer = this.current;
    if (!layer) return;
    layer.notes ??= [];
    layer.notes.push({ expert, field });
  }

  remark(text: string): void {
    if (this.current) this.current.remark = text;
  }

  /** The value as it may be shown. Every value that is read passes through here, or is known to be harmless. */
  guard<T>(value: T, traits: Traits): T | typeof REDACTED {
    const privacy = this.privacyOf(traits);
    if (!this.conceals(privacy) || (privacy === 'unknown' && value === '')) return value;
    if (privacy === 'padding' && (this.options.showSecrets || !/[^0]/.test(String(value)))) return value;
    this.holdsSecrets ||= privacy !== 'carried' && privacy !== 'padding';
    return this.options.showSecrets ? value : REDACTED;
  }

  /** What a field's declaration comes to. A layout file's fields are the user's subject, so they need none. */
  privacyOf(traits: Traits, layer = this.current): Privacy | undefined {
    // Read as another protocol, a password can land in any text.
    if (
      this.masksPayloads &&
      !traits.choices &&
      !traits.elements &&
      (traits.kind === 'text' || traits.kind === 'bytes')
    )
      return traits.privacy === 'payload' || traits.privacy === 'secret' ? traits.privacy : 'unknown';
    return traits.privacy ?? (isUndeclared(traits) && !layer?.isFromLayoutFile ? 'unknown' : undefined);
  }

  conceals(privacy: Privacy | undefined): boolean {
    if (privacy === 'payload') return this.masksPayloads;
    if (privacy === 'padding') return this.mayHoldSecrets;
    return privacy === 'secret' || privacy === 'unknown' || privacy === 'carried';
  }

  trace(
    owner: object,
    name: string | number,
    traits: Traits,
    source: Source,
    start: number,
    end: number,
    value?: unknown,
  ): void {
    if (this.isTraced) this.current?.spans.push({ owner, name, traits, source, start, end, value });
  }

  /** Marks bytes that no field shows, and that may hold a secret. `name` starts with an underscore. */
  mask(name: string, source: Source, start: number, end: number, privacy: Privacy = 'unknown'): void {
    const traits: Traits = { kind: 'bytes', privacy };
    const value = this.guard(source.bytes.toString('hex', start, this.isTraced ? end : start), traits);
    this.trace(this.current?.fields ?? {}, name, traits, source, start, Math.min(end, source.bytes.length), value);
  }

  /** Marks bytes as the protocol's own punctuation and names, but for the values that are traced inside them. */
  markSyntax(source: Source, start: number, end: number): void {
    if (this.isTraced && end > start) this.trace({}, '_syntax', SYNTAX, source, start, end, {});
  }

  markPayload(source: Source, start: number, end: number): void {
    this.payload = { source, start, end };
  }

  /** The rest is the body of a command that the innermost layer does not know. A layout file may describe it. */
  markUnknownCommand(source: Source, start: number, end: number, fields: readonly string[]): void {
    this.unknownCommandFields = fields.map((field) => `${this.protocol}.${field}`);
    if (end === start) return;
    this.markPayload(source, start, end);
    this.payloadHoldsSecrets = true;
  }

  /** Called for each element of a list or body, whose number the input controls. */
  countField(): void {
    if (++this.fieldCount > LIMITS.fieldsPerMessage) {
      throw new Malformed(`it has more than the limit of ${grouped(LIMITS.fieldsPerMessage)} fields`);
    }
  }
}
