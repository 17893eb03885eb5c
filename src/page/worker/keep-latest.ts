/** Puts a value in a cache, which forgets what was put there longest ago. */
export function keepLatest<Key, Value>(cache: Map<Key, Value>, key: Key, value: Value, most: number): void {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > most) cache.delete(cache.keys().next().value as Key);
}
