import { type Child, element } from '../viewer/dom.js';

const PSP_FILTER = 'not tcp port 443';

const command = (...lines: string[]): Child =>
  element(
    'pre',
    '',
    lines.map((line) => element('div', '', line)),
  );

const WAYS: Readonly<Record<string, Child>> = {
  Windows: [
    element(
      'p',
      '',
      "In Wireshark, double-click your network adapter, or your VPN's if you play over one. Play, press the red square, and save. Or, with nothing to install, in an administrator's terminal:",
    ),
    command('pktmon start --capture --pkt-size 0 --file-name game.etl'),
    element('p', '', 'Play, and then:'),
    command('pktmon stop', 'pktmon etl2pcap game.etl --out game.pcapng'),
  ],
  Android: element(
    'p',
    '',
    'In the app PCAPdroid, set the dump mode to "PCAP file", and choose the emulator as the target app. It needs no root. It cannot run beside a VPN, and sees only connections that the phone opens: that suits a relay, but not peer-to-peer play.',
  ),
  'Linux and macOS': [
    command(`sudo tcpdump -i any -w game.pcap '${PSP_FILTER}'`),
    element('p', '', 'On macOS, write pktap,all in place of any. Play, and press Ctrl-C.'),
  ],
};

export interface WelcomeParts {
  readonly choose: () => void;
  readonly trySample: () => void;
  /** Progress, or why the last file could not be read. */
  readonly status: Child;
}

/** The page with no capture yet. */
export function welcome({ choose, trySample, status }: WelcomeParts): HTMLElement[] {
  const chooser = element('button', 'button primary', 'Choose a capture');
  const sample = element('button', 'button', 'Try a sample');
  chooser.onclick = choose;
  sample.onclick = trySample;
  const ways = Object.entries(WAYS).map(([system, steps]) => element('div', '', element('h3', '', system), steps));
  return [
    element(
      'header',
      'welcome',
      element('div', 'brand', 'playshark'),
      element('h1', '', "Why can't we play together?"),
      element('p', 'faint', 'For PPSSPP and PSP ad hoc, shadPS4 with shadNet, and DirectPlay games.'),
    ),
    element(
      'main',
      'welcome',
      element(
        'section',
        'card drop',
        element('h2', '', "Drop a capture here, or both players'"),
        element('p', 'faint', 'A .pcap or .pcapng file. You get what went wrong, and what to change.'),
        element('div', 'buttons', chooser, sample),
        status,
        element('p', 'promise', 'Your capture never leaves this machine. This page sends nothing, and works offline.'),
      ),
      element(
        'section',
        'card',
        element('h2', '', 'How to make a capture'),
        element(
          'p',
          '',
          'Start recording ',
          element('b', '', 'before'),
          ' the game connects, and go on for half a minute after the problem shows. With a capture from each player, you also see what was lost between them.',
        ),
        ways,
      ),
    ),
  ];
}
