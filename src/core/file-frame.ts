/** A frame of one of several files, by the file's name and Wireshark's number for it there. */
export interface FileFrame {
  readonly file: string;
  readonly frame: number;
}
