// The keys of the ConfigMap in which the controller keeps its status.

/** `ok`, or why the API server does not reach `serve`. */
export const CANARY_KEY = 'canary';
export const CANARY_OK = 'ok';
/** The number of stale pods of each operand that has any. */
export const STALE_KEY = 'stale-pods.json';
export const HISTORY_KEY = 'replacements.json';
/** What the stale pods lack, and whether an admin must act. Each line is about one group of pods. */
export const STALE_SUMMARY_KEY = 'stale-pods.txt';
export const VERSIONS_KEY = 'versions.json';
