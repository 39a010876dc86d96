/** The output of scripts/releases. */
declare const AIRFLOW_RELEASES: { names: string[]; defaultName: string };
