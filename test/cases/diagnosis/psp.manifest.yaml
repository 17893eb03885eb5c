adhoc-reconnect-new-address:
  truth: "Bob changes network, logs in again and rejoins."
  players: [Ann, Bob]
adhoc-strangers-idle:
  truth: Three strangers wait in three halls.
empty-datagram-to-port-zero:
  truth: "A healthy recording of the emulator, with its harmless empty datagram to port 0 added."
group-then-nothing:
  truth: "Two wait in a group, and no game traffic follows."
kicked-player-view:
  truth: The server and the relay close on a player in mid-game.
loopback-announced-any:
  truth: "The same, with the datagrams that the guest sends to itself."
loopback-announced:
  truth: The host is announced at 127.0.0.1.
merged:
  truth: "Two recordings of one healthy session, merged, with clocks 0.3 s apart."
nat-docker:
  truth: A healthy session on both sides of a container bridge.
  faults: []
  players: [Ann, Bob]
nat-router:
  truth: A healthy session on both sides of a NAT router.
  players: [Ann, Bob]
own-mac:
  truth: Another member has the MAC of the player who recorded.
own-old-login:
  truth: "The guest logs in again while the server still holds the old login, and then plays."
p2p-path-dies:
  truth: "The peer answers twice, then never for 59 s."
pdp-fragments-lost:
  truth: Only the first fragment of a peer's large datagrams arrives.
peer-from-other-address:
  truth: The guest's datagrams come from an address that was not announced.
port-zero-advice:
  truth: The guest's game data goes to port 0.
  firstFault: { says: port 0, names: [Tobiah] }
psp-address-ends-in-zero:
  truth: A peer's real address ends in .0.
psp-request-before-login:
  truth: "A request before the login, which every server refuses."
psp-upnp-original-port:
  truth: '"UPnP use original port" is on, and the join works.'
ptp-connect-refused:
  truth: They are refused.
ptp-connect-unanswered:
  truth: SYNs to the host's game port are unanswered.
ptp-inbound-blocked:
  truth: "At the host: the SYNs arrive, and are not answered."
ptp-never-connects:
  truth: "The host listens on the relay, and nobody connects."
relay-guest-in-menu:
  truth: A member opens no socket for 6 s.
relay-listener-only:
  truth: "At the server: the host never opens a relay socket."
relay-one-session:
  truth: "At the server: the guest never opens a relay socket."
same-mac-at-server:
  truth: "The same, at the server."
