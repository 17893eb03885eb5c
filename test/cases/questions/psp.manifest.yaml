adhoc-leave-unknown-address:
  truth: 5 of 6 DISCONNECTs name an address that was never announced.
adhoc-one-client-bad-login:
  truth: A login is refused for its empty nickname.
adhoc-postoffice-scan-in-group:
  truth: aemu_postoffice; the claim is about PPSSPP's server.
adhoc-pro-server:
  truth: A PRO server; the claim is about aemu_postoffice.
p2p-lobby-then-game-data-same-port:
  truth: Game data on the lobby's port.
relay-corrupts:
  truth: 19 of 20 datagrams come out changed.
