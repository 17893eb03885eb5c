fault-different-groups:
  truth: The players pick different rooms.
  records: [adhocctl]
  faults: [adhocctl.group_mismatch]
fault-duplicate-mac:
  truth: Two players have one MAC.
  records: [adhocctl, relay]
  faults: [adhocctl.duplicate_mac]
fault-invalid-login:
  truth: "Logins with a lower-case product code, a zero MAC and an empty nickname."
  records: [adhocctl]
  faults: [adhocctl.invalid_login]
fault-ip-already-connected:
  truth: The 2012 server refuses a second player from one address.
  records: [adhocctl]
  faults: [adhocctl.ip_already_connected]
fault-keepalive-timeout:
  truth: "A player stops pinging, and is dropped."
  records: [adhocctl]
  faults: [adhocctl.keepalive_timeout]
fault-opened-before-join:
  truth: A player opens a relay socket before joining a group; a stand-in for strict mode closes it.
  records: [adhocctl, relay]
  faults: [relay.opened_before_join]
fault-p2p-on-relay-only:
  truth: "One player has the relay off, on a server that gives out no addresses."
  records: [adhocctl, relay, matching]
  faults: [adhocctl.p2p_on_relay_only]
fault-port-offset:
  truth: The port offsets are 10000 and 5000.
  bundled: psp-fault-port-offset
  records: [adhocctl, relay, matching]
  faults: [relay.port_offset_mismatch]
fault-product-code:
  truth: "Two regional releases, which the server does not link."
  records: [adhocctl]
  faults: [adhocctl.product_code_mismatch]
fault-ptp-no-listener:
  truth: A stream goes to a port where nobody listens.
  records: [adhocctl, relay]
  faults: [relay.ptp_no_listener]
fault-ptp-not-accepted:
  truth: The listener never accepts.
  records: [adhocctl, relay]
  faults: [relay.ptp_not_accepted]
fault-shared-ip:
  truth: Two players are behind one address.
  bundled: psp-fault-shared-ip
  records: [adhocctl]
  faults: [adhocctl.shared_ip]
fault-unknown-open-type:
  truth: The client asks for a socket of type 5.
  records: [adhocctl, relay]
  faults: [relay.unknown_open_type]
fault-wrong-state:
  truth: "A scan inside a group, a chat outside one, and a second join."
  records: [adhocctl]
  faults: [adhocctl.wrong_state]
p2p:
  truth: "Three play peer to peer, until the server shuts down."
  bundled: psp-p2p
  records: [adhocctl, pdp, matching, ptp]
  faults: []
relay-enet-loss:
  truth: "A game over ENet, with loss."
  bundled: psp-relay-enet-loss
  records: [adhocctl, relay, matching]
  faults: [enet.packet_loss]
relay-enet:
  truth: The same kind of game over ENet.
  records: [adhocctl, relay, matching]
  faults: []
relay-midstream:
  truth: Three play; the capture starts after every login and opening.
  bundled: psp-relay-midstream
  records: [relay, adhocctl]
  faults: []
relay-other-ports-one-player:
  truth: "One player of three, on ports 7312 and 7413."
  bundled: psp-relay-other-ports-one-player
  records: [adhocctl, relay, matching]
  faults: []
relay-tcp-loss:
  truth: "The same kind of game, with 1 packet in 32 lost on each side of the recording point."
  records: [adhocctl, relay, matching]
  faults: [tcp.packet_loss]
relay-tcp:
  truth: "Three play through the relay, with a lobby, decoy datagrams and two streams."
  records: [adhocctl, relay, matching]
  faults: []
sony-matching-constructed:
  truth: "Constructed lobby packets in Sony's dialect, with the trailer inside the length."
  bundled: psp-sony-matching-constructed
  records: [adhocctl, pdp, matching]
  faults: []
sony-matching-trailer-constructed:
  truth: "The same constructed exchange, with the trailer outside the length."
  records: [adhocctl, pdp, matching]
  faults: []
status-pages:
  truth: "Two status pages of the PRO server, and two constructed ones."
  bundled: psp-status-pages
  records: [adhocstatus]
  faults: []
