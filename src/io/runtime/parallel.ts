const REQUESTS_AT_ONCE = 8;

/** Sends one request for each item. Only a few are open at a time, to spare the API server. */
export async function inParallel<T>(
  items: readonly T[],
  request: (item: T) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await request(item);
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
}
