big-datagrams-lost-guest:
  truth: One side's fragmented datagrams are all lost. At the guest.
big-datagrams-lost-host:
  truth: One side's fragmented datagrams are all lost. At the host.
bulk-lost-receiver:
  truth: "Constructed: one BULK is sent and never arrives. At the receiver."
bulk-lost-sender:
  truth: "Constructed: one BULK is sent and never arrives. At the sender."
lossy-guest:
  truth: Some of the guest's UDP is dropped. At the guest.
lossy-host:
  truth: Some of the guest's UDP is dropped. At the host.
nat-guest:
  truth: "The guest is behind NAT, and nothing is lost. At the guest."
  faults: []
nat-host:
  truth: "The guest is behind NAT, and nothing is lost. At the host."
  faults: []
one-way-blocked-guest:
  truth: None of the guest's UDP arrives. At the guest.
one-way-blocked-host:
  truth: None of the guest's UDP arrives. At the host.
relay-laggard-guest:
  truth: "Three play through the relay, one with a long round trip. At the guest."
relay-laggard-server:
  truth: "Three play through the relay, one with a long round trip. At the server."
