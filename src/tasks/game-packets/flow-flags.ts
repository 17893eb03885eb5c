/** Eight flags for each flow, by `flowKey`. */
export class FlowFlags {
  private flags = Buffer.alloc(1024);

  has(flow: number | undefined, flag: number): boolean {
    return flow !== undefined && ((this.flags[flow] ?? 0) & flag) !== 0;
  }

  add(flow: number, flag: number): void {
    if (flow >= this.flags.length) this.flags = Buffer.concat([this.flags], 2 * flow);
    this.flags[flow] = (this.flags[flow] as number) | flag;
  }
}
