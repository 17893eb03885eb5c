psp-mates-ftp:
  truth: FTP and a clipboard service run between two group members.
  secrets: [LEAKhunter2, MOIRA-DESKTOP, Larch Row, OSRIC-LAPTOP]
