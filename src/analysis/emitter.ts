/** Lets findings, the story and the questions each follow a model without the model knowing them. */
export class Emitter<Events extends Record<keyof Events, unknown[]>> {
  private readonly handlers: { [Name in keyof Events]?: ((...details: Events[Name]) => unknown)[] } = {};

  on<Name extends keyof Events>(name: Name, handler: (...details: Events[Name]) => unknown): void {
    this.handlers[name] = [...(this.handlers[name] ?? []), handler];
  }

  /** For an event whose details take work. */
  protected isFollowed(name: keyof Events): boolean {
    return this.handlers[name] !== undefined;
  }

  protected emit<Name extends keyof Events>(name: Name, ...details: Events[Name]): void {
    const handlers = this.handlers[name];
    for (let index = 0; handlers && index < handlers.length; index++) handlers[index]?.(...details);
  }
}
