scrub-cut-header:
  truth: A gap cuts a head inside its Authorization line.
  secrets: [Zq7hunterKettle9]
short-secret:
  truth: A layout's secret field is one byte short.
  decodeAs: [{ transport: udp, firstPort: 9000, lastPort: 9000, protocol: data }]
  layout: short-secret.yaml
  hidden: [correct-horse]
