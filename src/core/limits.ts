const MIB = 1024 * 1024;

/** The bounds on what a capture can make us hold. docs/limits.md explains each. */
export const LIMITS = {
  packetBytes: 2 * MIB,
  blockBytes: 16 * MIB,
  interfaces: 4096,
  flows: 7000,
  reorderBytesPerDirection: 16 * MIB,
  messageBytes: 9 * MIB,
  bufferedBytes: 32 * MIB,
  unidentifiedBacklogBytes: 128 * 1024,
  unidentifiedGiveUpBytes: MIB,
  fragmentedDatagrams: 1024,
  comparedPackets: 2 ** 19,
  comparedFlows: 50_000,
  rememberedPackets: 32_768,
  tableEntries: 10_000,
  analysisEntries: 3000,
  summonSigns: 4000,
  pendingRequests: 1024,
  nesting: 64,
  fieldsPerMessage: 100_000,
  httpBodyBytes: 8 * MIB,
  httpParsedBytes: MIB,
  identities: 20_000,
  layoutFileBytes: MIB,
} as const;
