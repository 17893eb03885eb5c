/** What a protocol knows about the game's bytes in one of its messages, for `infer` and `follow`. */
export interface PayloadFacts {
  /** The layer's fields that tell kinds of payload apart. The first that is present is used. */
  readonly seriesFields?: readonly string[];
  /** The players' endpoints, where a relay stands between them. */
  readonly sender?: string | undefined;
  readonly receiver?: string | undefined;
  readonly senderMac?: string | undefined;
  readonly receiverMac?: string | undefined;
  /** The game's own ports, and the kind of its socket, where these are not the flow's. */
  readonly senderPort?: number | undefined;
  readonly receiverPort?: number | undefined;
  readonly socket?: string | undefined;
  /** The payload is a piece of a byte stream, and may start or end anywhere in one of the game's messages. */
  readonly isStream?: boolean;
  /** One of several streams between the same two ends. */
  readonly channel?: number | undefined;
  /** Its 16-bit place in a reliable channel, which counts from 1. */
  readonly sequence?: number | undefined;
  /** Numbers that a payload may use to name its sender or its receiver. */
  readonly ids?: readonly { readonly of: 'sender' | 'receiver'; readonly id: unknown; readonly meaning: string }[];
  /** Given by a protocol that numbers its own repeated copies. */
  readonly isCopy?: boolean;
  /** A capture at a server that forwards payloads has each twice. */
  readonly hop?: 'to server' | 'from server' | undefined;
}
