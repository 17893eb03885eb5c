// Writes captures/lotr2-constructed.pcap.
import { writeFileSync } from 'node:fs';
import { constructedGame } from '../test/support/directplay.js';

writeFileSync(new URL('../captures/lotr2-constructed.pcap', import.meta.url), constructedGame().wire.pcap());
