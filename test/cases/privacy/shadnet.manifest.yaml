shad-token-in-path:
  truth: "A token in a path, and a name in the reply."
  hidden: [Zq81kTokenValue77aa90bbCC31dd]
  scrubbed: [Zq81kTokenValue77aa90bbCC31dd, Ludwig77]
shadnet-offport-midstream:
  truth: "A login on another port, mid-stream, under decode-as."
  decodeAs: [{ transport: tcp, firstPort: 4000, lastPort: 4000, protocol: data }]
  hidden: [LEAKhunter2]
shadnet-unknown-cmd:
  truth: An unknown command carries the old and a new password.
  secrets: [correct-horse, LEAKnew-pw!]
sign:
  truth: "A name inside a sign of 228 bytes, in base64."
  scrubbed: [Osric_Pen, T3NyaWNfUGVu, zcmljX1Bl, c3JpY19QZW]
v6:
  truth: An address inside a NAT64 address.
  scrubbed: [cb00:714d, 203.0.113.77]
webapi-names:
  truth: "Names in a path and in invitations, and their messages."
  scrubbed: [Moira_Quill, Osric_Pen, Larch Row, Tamsin_Vale, 555 0142]
