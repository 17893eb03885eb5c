import type { Protocol } from '../core/protocol.js';
import { Registry } from '../core/registry.js';
import { PROTOCOLS } from '../dissectors/index.js';
import type { Listener } from '../engine/context.js';
import { Engine, type EngineOptions } from '../engine/engine.js';
import type { Filter } from '../filter/filter.js';
import type { CaptureOptions } from './options.js';

/** The protocols, the registry and the decoding options that a command line asks for. */
export class Setup {
  readonly registry: Registry;
  private needsTrace = false;

  private constructor(
    private readonly protocols: readonly Protocol[],
    readonly options: Omit<CaptureOptions, 'color'>,
  ) {
    this.registry = new Registry(protocols);
  }

  static async from(options: Omit<CaptureOptions, 'color'>): Promise<Setup> {
    return new Setup(PROTOCOLS, options);
  }

  async filter(text: string, label = '-Y'): Promise<Filter> {
    const { compileFilter } = await import('../filter/filter.js');
    const filter = compileFilter(text, this.registry, { showSecrets: this.options.showSecrets, label });
    this.needsTrace ||= filter.needsTrace;
    return filter;
  }

  engine(plan: EngineOptions, listener: Listener): Engine {
    const { decodeAs, showSecrets } = this.options;
    return new Engine(
      this.protocols,
      { decodeAs, showSecrets, ...plan, trace: plan.trace || this.needsTrace },
      listener,
    );
  }
}
