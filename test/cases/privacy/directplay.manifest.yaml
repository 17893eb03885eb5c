dplay-password:
  truth: "A session password, under decode-as."
  decodeAs: [{ transport: udp, firstPort: 47624, lastPort: 47624, protocol: data }]
  hidden: [LEAKhunter2]
