// The Airflow releases of the engine's release table, which the build copies into the bundle.

/* global AIRFLOW_RELEASES -- defined by scripts/bundle.js */

/** `RELEASE_NAMES` is sorted from oldest to newest. `DEFAULT_RELEASE` applies to a link without an `airflow` key. */
export const { names: RELEASE_NAMES, defaultName: DEFAULT_RELEASE } = AIRFLOW_RELEASES;
