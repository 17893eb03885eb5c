server-address-unclaimed:
  truth: "ARP for one LAN address is never answered, so no SYN leaves. The packets cannot say that the address was the server's."
  faults: []
  outcome: unknown
  mentions: ARP requests for 192\.168\.1\.16
server-name-unresolved:
  truth: "Every look-up of one name fails, and no connection follows. The packets cannot say that the name was the game's."
  faults: []
  outcome: unknown
  mentions: did not resolve
