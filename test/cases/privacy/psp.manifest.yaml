psp-mates-ftp:
  truth: FTP and a clipboard service run between two group members.
  scrubbed: [LEAKhunter2, MOIRA-DESKTOP, Larch Row, OSRIC-LAPTOP]
