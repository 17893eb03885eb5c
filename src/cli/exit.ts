export const EXIT = { ok: 0, usage: 1, capture: 2, check: 3, interrupted: 130 } as const;
