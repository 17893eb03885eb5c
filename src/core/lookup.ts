/** What one DNS or ARP packet says. */
export interface LookupReport {
  readonly of: 'names' | 'addresses';
  /** A name that resolved, or an address whose machine is there. */
  readonly found?: string;
  /** A name that got an error, or an address that was asked for. */
  readonly sought?: { readonly subject: string; readonly asker: string };
}
