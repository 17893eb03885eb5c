import { groupBy } from '../../../core/group-by.js';
import { counted, listed } from '../../../core/text.js';
import type { Membership, Player } from '../model/entities.js';
import type { Setup } from './setup.js';

const MOST_LONE_MEMBERS = 1000;
/** Players who are each alone for less than this may just be passing through. */
const OVERLAP_SECONDS = 0.5;
const ASK_THEM = 'Ask them whether they meant to play together: a capture cannot tell friends from strangers.';

interface LoneMember extends Membership {
  readonly player: Player;
  readonly product: string | undefined;
  readonly server: string;
}

/** Finds players who wait alone at the same time, and might have meant to meet. */
export function examineLoneMembers({ model, findings, steps }: Setup): void {
  const lonely: LoneMember[] = [];
  const hasMet = new WeakSet<Player>();
  const playersOf = model.tables.create<string, Set<Player>>();
  const gameOf = ({ server, product }: Pick<LoneMember, 'server' | 'product'>): string => `${server} ${product}`;

  model.on('announced', (member, _, { player }) => player && player !== member && hasMet.add(player).add(member));
  model.on('adhocctl', (m, { player, connection: { server } }) => {
    if (m.type !== 'LOGIN' || !player) return;
    const players = playersOf.obtain(gameOf({ server, product: player.product }), () => new Set());
    if (players.size <= 2) players.add(player);
  });
  model.on('left', ({ player, connection, breach }, membership) => {
    const isAlone = membership.isConfirmed && !membership.hadCompany && !connection.hasGap && !breach;
    if (!player || !isAlone) return;
    if (lonely.length >= MOST_LONE_MEMBERS)
      model.tables.capped('times that a player is alone in a group', MOST_LONE_MEMBERS);
    else lonely.push({ ...membership, player, product: player.product, server: connection.server });
  });

  const endOf = ({ until = model.clock.now }: Membership): number => until.time;
  const overlap = (a: LoneMember, b: LoneMember): boolean =>
    a.player !== b.player && Math.min(endOf(a), endOf(b)) - Math.max(a.from.time, b.from.time) >= OVERLAP_SECONDS;
  const apart = (members: readonly LoneMember[], by: 'group' | 'product'): LoneMember[] => {
    const waiting = members.filter((a) => members.some((b) => a[by] !== b[by] && overlap(a, b)));
    return [...new Map(waiting.map((each) => [each.player, each])).values()];
  };
  /** On a server with more players of these games, they are as likely to be strangers. */
  const observed = (waiting: readonly LoneMember[]) => {
    const players = waiting.map(({ player }) => player);
    const areFriends = new Set(waiting.flatMap((each) => [...(playersOf.get(gameOf(each)) ?? [])])).size <= 2;
    return {
      severity: areFriends ? 'warning' : 'note',
      players,
      fails: players.map((player) => steps.of(player).at('join_group')),
      frames: waiting.slice(0, 6).map(({ from }) => from),
      toBeSure: ASK_THEM,
    } as const;
  };

  model.clock.atEnd(() => {
    const unmet = lonely.filter(({ player }) => !hasMet.has(player));
    for (const members of groupBy(unmet, ({ server, group }) => `${server} ${group}`).values()) {
      const waiting = apart(members, 'product');
      if (waiting.length === 0) continue;
      const games = listed(waiting.map(({ player, product }) => `${player.label} has ${product}`));
      findings.raise({
        ...observed(waiting),
        id: 'adhocctl.product_code_mismatch',
        because: 'their games have different product codes',
        message: `${counted(waiting.length, 'player')} joined group "${waiting[0]?.group}" and never saw each other, since the server keeps product codes apart: ${games}.`,
        advice: "To play together, use the same regional release, or ask the server's operator to crosslink the codes.",
      });
    }
    for (const members of groupBy(unmet, gameOf).values()) {
      const waiting = apart(members, 'group');
      if (waiting.length === 0) continue;
      const groups = listed(waiting.map(({ player, group }) => `${player.label} in "${group}"`));
      findings.raise({
        ...observed(waiting),
        id: 'adhocctl.group_mismatch',
        because: 'each waited alone in a different group',
        message: `${counted(waiting.length, 'player')} of ${waiting[0]?.product} waited alone at the same time: ${groups}.`,
        advice: 'To play together, choose the same room, hall or mode in the game.',
      });
    }
  });
}
