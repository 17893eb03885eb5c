// Big-endian integers, for headers whose length has been checked. Buffer's methods check again on every read.

export const uint16At = (bytes: Buffer, at: number): number => ((bytes[at] as number) << 8) | (bytes[at + 1] as number);

export const int32At = (bytes: Buffer, at: number): number => (uint16At(bytes, at) << 16) | uint16At(bytes, at + 2);
