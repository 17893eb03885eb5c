import { isUtf8 } from '#platform';

const convertWithEditcap = (format: string): string =>
  `this is a ${format} capture; convert it with: editcap -F pcapng FILE out.pcapng`;
const unpack = (format: string, command: string): string => `this is ${format}; unpack it first, with: ${command}`;

const REDIRECTED =
  'this is UTF-16 text. If a capture was saved with > in Windows PowerShell, the redirection damaged it for good: capture again with -w FILE';

/** Formats by their first bytes, in Latin-1. */
const SIGNATURES: readonly (readonly [string, string])[] = [
  ['PK\x03\x04', unpack('a zip archive', 'unzip FILE')],
  ['7z\xbc\xaf', unpack('a 7-Zip archive', '7z x FILE')],
  ['Rar!', unpack('a RAR archive', 'unrar x FILE')],
  ['\xfd7zXZ', unpack('an xz file', 'xz -dk FILE')],
  ['BZh', unpack('a bzip2 file', 'bzip2 -dk FILE')],
  ['\x04\x22\x4d\x18', unpack('an LZ4 file', 'lz4 -d FILE out.pcapng')],
  ['GMBU', convertWithEditcap('Microsoft Network Monitor')],
  ['RTSS', convertWithEditcap('Microsoft Network Monitor')],
  ['snoop\0', convertWithEditcap('Solaris snoop')],
  ['XCP\0', convertWithEditcap('NetXray or Sniffer')],
  ['TRSNIFF', convertWithEditcap('Sniffer')],
  ['\x7fver', convertWithEditcap('OmniPeek')],
  ['btsnoop\0', 'this is a Bluetooth log, which holds no game traffic; capture on the network interface instead'],
  ['\xff\xfe', REDIRECTED],
  ['\xfe\xff', REDIRECTED],
  ['\x89PNG', 'this is a PNG picture, not a capture'],
  ['\xff\xd8\xff', 'this is a JPEG picture, not a capture'],
  ['%PDF', 'this is a PDF document, not a capture'],
];

/** An event trace has no magic number: it starts with a buffer size, and a system header follows at 72. */
const isEventTrace = (head: Buffer): boolean =>
  head.length >= 76 && head.readUInt32LE(0) % 1024 === 0 && head[75] === 0xc0 && head.readUInt8(74) <= 2;

function isText(head: Buffer): boolean {
  // The head may end inside a character.
  const ascii = head.findLastIndex((byte) => byte < 0x80) + 1;
  return ascii > 0 && isUtf8(head.subarray(0, ascii)) && !head.some((byte) => byte < 9);
}

/** Says what a file that is no capture is, and how to get a capture from it. */
export function describeForeign(head: Buffer): string {
  const start = head.toString('latin1');
  const known = SIGNATURES.find(([signature]) => start.startsWith(signature));
  if (known) return known[1];
  if (start.startsWith('ustar', 257)) return unpack('a tar archive', 'tar -xf FILE');
  if (isEventTrace(head)) {
    return 'this is a Windows event trace (ETL); convert it with: pktmon etl2pcap FILE --out out.pcapng (or etl2pcapng, for a netsh trace)';
  }
  if (!isText(head)) return 'this is not a pcap or pcapng capture';
  if (/^\s*(0x)?0{4,8}:?\s+[0-9a-f]{2}/im.test(start)) {
    return 'this is a hex dump in text, not a capture; convert it with: text2pcap FILE out.pcapng, or capture with tcpdump -w FILE';
  }
  return "this is text, not a capture; save the packets themselves, with tcpdump -w FILE or Wireshark's File > Save As";
}
