adhoc-reconnect-new-address:
  truth: "Bob changes network, logs in again and rejoins."
  players: [Ann, Bob]
  proved: []
  never: "duplicate_mac"
adhoc-strangers-idle:
  truth: Three strangers wait in three halls.
  proved: []
empty-datagram-to-port-zero:
  truth: "A healthy recording of the emulator, with its harmless empty datagram to port 0 added."
  outcome: played
  faults: []
group-then-nothing:
  truth: "Two wait in a group, and no game traffic follows."
  outcome: [failed, unknown]
kicked-player-view:
  truth: The server and the relay close on a player in mid-game.
  outcome: failed
  faults: [adhocctl.dropped_by_server]
loopback-announced-any:
  truth: "The same, with the datagrams that the guest sends to itself."
  outcome: failed
  firstFault: { says: '127\.0\.0\.1|localhost|loopback', names: [Marisol] }
loopback-announced:
  truth: The host is announced at 127.0.0.1.
  outcome: failed
  firstFault: { says: '127\.0\.0\.1|localhost|loopback', names: [Marisol] }
merged:
  truth: "Two recordings of one healthy session, merged, with clocks 0.3 s apart."
nat-docker:
  truth: A healthy session on both sides of a container bridge.
  faults: []
  players: [Ann, Bob]
  outcome: played
nat-router:
  truth: A healthy session on both sides of a NAT router.
  players: [Ann, Bob]
  outcome: played
  faults: []
own-mac:
  truth: Another member has the MAC of the player who recorded.
  outcome: failed
  firstFault: { says: "MAC", names: [Marisol, Tobiah] }
  never: '\b(\w{3,}) and \1\b'
own-old-login:
  truth: "The guest logs in again while the server still holds the old login, and then plays."
  outcome: played
  faults: []
p2p-path-dies:
  truth: "The peer answers twice, then never for 59 s."
  outcome: failed
  firstFault: { id: pdp.contact_lost, names: [Bob] }
  never: forward
pdp-fragments-lost:
  truth: Only the first fragment of a peer's large datagrams arrives.
  mentions: from Marisol to Tobiah.*fragment
  never: contact_lost
peer-from-other-address:
  truth: The guest's datagrams come from an address that was not announced.
  outcome: failed
  firstFault: { id: pdp.unannounced_address, says: '192\.0\.2\.222' }
port-zero-advice:
  truth: The guest's game data goes to port 0.
  firstFault: { says: port 0, names: [Tobiah] }
  outcome: failed
psp-address-ends-in-zero:
  truth: A peer's real address ends in .0.
  outcome: played
  faults: []
psp-request-before-login:
  truth: "A request before the login, which every server refuses."
  firstFault: { says: "log" }
  never: "use an aemu_postoffice"
psp-upnp-original-port:
  truth: '"UPnP use original port" is on, and the join works.'
  outcome: played
  faults: []
ptp-connect-refused:
  truth: They are refused.
  outcome: failed
  firstFault: { id: ptp.connect_refused, who_must_act: [Marisol] }
ptp-connect-unanswered:
  truth: SYNs to the host's game port are unanswered.
  outcome: failed
  firstFault: { id: ptp.connect_unanswered, who_must_act: [Marisol] }
ptp-inbound-blocked:
  truth: "At the host: the SYNs arrive, and are not answered."
  outcome: failed
  firstFault: { id: ptp.connect_unanswered, says: firewall, who_must_act: [Marisol] }
  never: forward
ptp-never-connects:
  truth: "The host listens on the relay, and nobody connects."
  mentions: Marisol listened
relay-guest-in-menu:
  truth: A member opens no socket for 6 s.
  proved: []
relay-listener-only:
  truth: "At the server: the host never opens a relay socket."
  outcome: [failed, unknown]
relay-one-session:
  truth: "At the server: the guest never opens a relay socket."
  outcome: failed
  firstFault: { says: "open|socket", names: [Tobiah] }
same-mac-at-server:
  truth: "The same, at the server."
  outcome: failed
  firstFault: { says: "MAC", names: [Marisol, Tobiah], once: true }
  players: [Marisol, Tobiah]
  never: '\b(\w{3,}) and \1\b'
