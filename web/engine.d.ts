// dagtime's JavaScript API. docs/reference/format.md explains each key.

/** RFC 3339 with an offset. Results write it in UTC, to the second. */
export type Instant = string;
/** A date and time with no offset, read in the DAG's `timezone`. */
export type WallTime = string;
export type Delta = { timedelta: Record<string, number> } | { relativedelta: Record<string, number> };

/** A fixed date, or one that Airflow evaluates again at every parse. */
export type DagDate = WallTime | { days_ago: number } | { local_days_ago: number } | { seconds_ago: number };
/** JSON in which `{"__unknown__": true}` is an unknown value. An object with that key beside others may have more keys. */
export type Values = Record<string, unknown>;
/** A template's text; an error where Airflow would fail; or the expressions that cannot be computed. */
export type Rendered = string | { error: string } | { unknown: string[]; text: string };

export interface Timetable {
  timetable:
    | "CronDataIntervalTimetable"
    | "DeltaDataIntervalTimetable"
    | "CronTriggerTimetable"
    | "DeltaTriggerTimetable"
    | "MultipleCronTriggerTimetable"
    | "EventsTimetable"
    | "CronPartitionTimetable";
  cron?: string;
  crons?: string[];
  timezone?: string;
  delta?: Delta;
  interval?: Delta;
  run_immediately?: boolean | Delta;
  event_dates?: Instant[];
  restrict_to_events?: boolean;
  run_offset?: number;
  key_format?: string;
}

/** An asset's name or URI, or a combination of conditions. */
export type AssetCondition = string | { any: AssetCondition[] } | { all: AssetCondition[] };

/** A list of assets requires all of them. */
export type AssetSchedule = { assets: string[] | Exclude<AssetCondition, string>; batch_asset_events?: boolean } & (
  { timetable?: undefined } | { timetable: "AssetOrTimeSchedule" | "AssetAndTimeSchedule"; time: Timetable }
);

/** A simulated operator class, with the arguments that its constructor has. Durations are in seconds. */
export interface Operator {
  class:
    | "EmptyOperator"
    | "LatestOnlyOperator"
    | "PythonOperator"
    | "ShortCircuitOperator"
    | "BranchPythonOperator"
    | "BranchDayOfWeekOperator"
    | "BranchDateTimeOperator"
    | "TriggerDagRunOperator"
    | "ExternalTaskSensor"
    | "TimeSensor"
    | "TimeDeltaSensor"
    | "DateTimeSensor"
    | "DayOfWeekSensor"
    | "BaseSensorOperator";
  /** Python source whose last statement is the function. If it is absent, the function is unknown. */
  python_callable?: string;
  ignore_downstream_trigger_rules?: boolean;
  follow_task_ids_if_true?: string[];
  follow_task_ids_if_false?: string[];
  week_day?: ("Monday" | "Tuesday" | "Wednesday" | "Thursday" | "Friday" | "Saturday" | "Sunday")[];
  use_task_logical_date?: boolean;
  /** `09:00:00` or `2023-08-01T09:00:00`, optionally followed by a zone such as `[Asia/Seoul]`. */
  target_lower?: string;
  target_upper?: string;
  /** A time of day for a TimeSensor; ISO 8601 text or a template for a DateTimeSensor. */
  target_time?: string;
  delta?: Delta;
  mode?: "poke" | "reschedule";
  deferrable?: boolean;
  poke_interval?: number;
  poll_interval?: number;
  timeout?: number;
  execution_timeout?: number;
  soft_fail?: boolean;
  external_dag_id?: string;
  external_task_ids?: string[];
  execution_delta?: Delta;
  /** Python source, like `python_callable`. */
  execution_date_fn?: string;
  allowed_states?: string[];
  skipped_states?: string[];
  failed_states?: string[];
  trigger_dag_id?: string;
  trigger_run_id?: string;
  /** ISO 8601 text or a template. `null` is Python's `None`, which Airflow 3 distinguishes from an omitted argument. */
  logical_date?: string | null;
  reset_dag_run?: boolean;
  skip_when_already_exists?: boolean;
  wait_for_completion?: boolean;
}

export interface Task {
  task_id: string;
  upstream?: string[];
  duration?: number;
  depends_on_past?: boolean;
  wait_for_downstream?: boolean;
  priority_weight?: number;
  weight_rule?: "downstream" | "upstream" | "absolute";
  pool?: string;
  pool_slots?: number;
  trigger_rule?: string;
  retries?: number;
  retry_delay?: number;
  max_active_tis_per_dag?: number;
  outlets?: string[];
  fails?: ({ from: Instant; until: Instant } | { logical_date: Instant; tries?: number })[];
  start_date?: DagDate;
  end_date?: DagDate;
  max_retry_delay?: number;
  /** Not simulated: the DAG gets a caveat if a try can exceed it. */
  execution_timeout?: number;
  /** The Jinja sources among the operator's arguments. */
  templates?: string[];
  params?: Values;
  /** The operator's attributes that templates read as `task.NAME`. */
  attributes?: Values;
  /** The context keys that the task's Python callable reads. */
  context_keys?: string[];
  /** Where the callable reads a context key that some release lacks. */
  context_uses?: SourceName[];
  /** Where an imported task is defined. `file` is omitted for the DAG's own file. */
  file?: string;
  line?: number;
  operator?: Operator;
  /** The outcome of an unknown function: `["(run)"]`, `["(skip)"]`, or the task ids that a branch follows. */
  assume?: string[];
  /** The number of instances of a mapped task. */
  mapped_count?: number;
  is_setup?: boolean;
  is_teardown?: boolean;
  on_failure_fail_dagrun?: boolean;
}

/** A limit on the answer for an imported DAG. */
export interface Caveat {
  kind: string;
  /** A task id or an argument's name. */
  subject?: string;
}

export interface Dag {
  dag_id: string;
  schedule: string | null | Delta | Timetable | AssetSchedule;
  start_date?: DagDate | null;
  end_date?: DagDate;
  timezone?: string;
  catchup?: boolean;
  max_active_runs?: number;
  max_active_tasks?: number;
  dagrun_timeout?: number;
  max_consecutive_failed_dag_runs?: number;
  allowed_run_types?: (
    "scheduled" | "manual" | "backfill" | "asset_triggered" | "operator_triggered" | "asset_materialization"
  )[];
  /** `fail_stop` in Airflow 2. */
  fail_fast?: boolean;
  params?: Values;
  user_defined_macros?: Values;
  user_defined_filters?: Values;
  jinja_environment_kwargs?: Values;
  template_undefined?: "StrictUndefined" | "Undefined" | "DebugUndefined" | "ChainableUndefined";
  render_template_as_native_obj?: boolean;
  tasks?: Task[];
  /** Every run due before `from` ran on time and succeeded. */
  already_running?: boolean;
  tags?: string[];
  /** The owners of the tasks, separated by commas. */
  owner?: string;
  /** The keys of `default_args` that are arguments of `DAG`, which Airflow does not read there. */
  ignored_default_args?: SourceName[];
  /** Where an imported DAG is defined. */
  file?: string;
  line?: number;
  /** The keys that the file does not determine. "tasks" means that the graph is partial. */
  unknown?: string[];
  caveats?: Caveat[];
}

/** A name in the source of an imported DAG. `file` is omitted for the DAG's own file. */
export interface SourceName {
  name: string;
  file?: string;
  line?: number;
  /** For a context key: a missing key does not raise. */
  optional?: boolean;
}

export interface Event {
  at: Instant;
  do: "pause" | "unpause" | "trigger" | "edit" | "clear" | "mark_success" | "mark_failed" | "backfill" | "drain";
  dag_id: string;
  logical_date?: Instant;
  run_id?: string;
  /** Where a trigger comes from: the command line (the default), or the UI or REST API. */
  via?: "cli" | "ui";
  set?: Partial<Dag>;
  task_id?: string;
  downstream?: boolean;
  start_date?: Instant;
  end_date?: Instant;
  run_backwards?: boolean;
  reset_dagruns?: boolean;
  rerun_failed_tasks?: boolean;
  reprocess_behavior?: "none" | "failed" | "completed";
  max_active_runs?: number;
}

export interface Scenario {
  /** A series, or a full version such as "3.3.1" or "composer-3-airflow-2.11.1". */
  airflow: "2.10" | "2.11" | "3.0" | "3.1" | "3.2" | "3.3" | "3.4" | (string & {});
  from: Instant;
  until: Instant;
  config?: {
    default_timezone?: string;
    parallelism?: number;
    create_cron_data_intervals?: boolean;
    create_delta_data_intervals?: boolean;
    batch_asset_events?: boolean;
  };
  pools?: Record<string, number>;
  dags: (Dag | ImportedDag)[];
  events?: Event[];
  templates?: string[];
  /** Further zones in which to show times. */
  zones?: string[];
}

export interface TaskInstance {
  task_id: string;
  /** Present only for an instance of a mapped task. */
  map_index?: number;
  state:
    | "scheduled"
    | "running"
    | "up_for_retry"
    | "up_for_reschedule"
    | "deferred"
    | "success"
    | "failed"
    | "upstream_failed"
    | "skipped"
    | "removed"
    | null;
  priority_weight: number;
  tries: { started_at: Instant; ended_at: Instant | null }[];
  /** The task's templates, by source. */
  rendered?: Record<string, Rendered>;
}

export interface Run {
  dag_id: string;
  /** Has a "?" for each character that Airflow takes from its clock or draws at random. */
  run_id: string;
  run_type: "scheduled" | "manual" | "backfill" | "dataset_triggered" | "asset_triggered" | "operator_triggered";
  state: "queued" | "running" | "success" | "failed";
  reason: "on_time" | "catch_up" | "late" | "manual" | "backfill" | "asset";
  logical_date: Instant | null;
  run_after: Instant;
  data_interval_start: Instant | null;
  data_interval_end: Instant | null;
  started_at: Instant | null;
  ended_at: Instant | null;
  /** These two are present for a DAG with a CronPartitionTimetable. They are null in a manual run. */
  partition_key?: string | null;
  partition_date?: Instant | null;
  rendered?: Rendered[];
  tasks?: TaskInstance[];
}

/** An engine message, in the language passed to `load`. */
export interface Message {
  id: string;
  message: string;
  parts: { text: string; code?: boolean; strong?: boolean }[];
}

/** The result of any call with invalid input. Calls never throw. */
export interface Failure {
  error: Message & { field: string; fixes?: string[] };
}

export interface Result {
  runs: Run[];
  /** Events that Airflow rejected, by their index in `events`. */
  refused_events?: (Message & { event: number })[];
  /** The DAGs' unknown keys. A DAG whose schedule is unknown has no scheduled runs in `runs`. */
  unknown?: { dag_id: string; keys: string[] }[];
  caveats?: (Caveat & { dag_id: string })[];
  /** Outcomes of tasks that the simulation could not compute, such as a wait for a DAG that is not in the scenario. */
  assumptions?: (Message & { dag_id: string; task_id: string })[];
}

export interface LinkOptions {
  /** The present, in seconds since 1970, for a link that does not pin its time. By default the clock's. */
  now?: number;
}

export interface SvgOptions extends LinkOptions {
  /** By default "light". */
  theme?: "light" | "dark";
  /** In pixels, from 320 to 4,000; by default 880. */
  width?: number;
}

export interface PrivacyOptions {
  /** Puts tasks' whole templates and all params in the link. By default it has only the `{{ }}` expressions. */
  wholeTemplates?: boolean;
}

export interface MarkdownOptions extends LinkOptions, PrivacyOptions {
  /** The address of the page that "Open in dagtime" leads to; by default the link's own. */
  base?: string;
  /** The maximum number of table rows, up to 1,000; by default 20. */
  rows?: number;
}

export interface CsvOptions extends LinkOptions {
  /** The maximum number of runs, up to 100,000; by default 10,000. */
  rows?: number;
}

export interface Finding {
  /** The same in every language. docs/guide/findings.md lists them. */
  id: string;
  dag_id: string;
  task_id?: string;
  file?: string;
  line?: number;
  severity: "error" | "warning" | "note";
  message: string;
  /** The Python lines or templates to write instead. */
  code?: string;
  /**
   * The whole scenario, changed so that the finding is gone. It has been simulated. For more than 100 DAGs or 2,000
   * tasks, it contains only the finding's DAG and those that it senses or triggers.
   */
  fix?: Scenario;
  /** What the fix changes, in a few words. */
  fix_label?: string;
}

/** It lacks the keys that `unknown` lists. */
export type ImportedDag = Partial<Dag>;

export interface ImportNote {
  /** The same in every language. */
  id: string;
  /** "refusal" is for what Airflow would not load. */
  level: "refusal" | "caution" | "info";
  line: number;
  message: string;
  dag_id?: string;
  file?: string;
}

export interface Imported {
  /** The version that the file was read as. */
  airflow: string;
  dags: ImportedDag[];
  /** The operators' arguments that hold Jinja. */
  templates: string[];
  /** Each named pool, as unlimited (-1). */
  pools: Record<string, number>;
  notes: ImportNote[];
}

export interface ProjectOptions {
  /** The default is the release that the project pins, or else the one that its files suggest, or else 2.10. */
  airflow?: Scenario["airflow"];
  /** These replace the detected directories. */
  dagDirectories?: string[];
  importRoots?: string[];
  /** Values by `ProjectVariable.key`. `null` means that the variable is not set, so the code's default applies. */
  answers?: Record<string, string | null>;
}

/** An environment variable or Airflow Variable that determines a DAG's existence, id, schedule, dates or zone. */
export interface ProjectVariable {
  /** "env:NAME" or "var:NAME". */
  key: string;
  defaults: string[];
  locations: { file: string; line: number }[];
  /** The DAGs that are unknown for lack of an answer. */
  dag_ids: string[];
  answered: boolean;
}

export interface ImportedProject extends Imported {
  /** The scheduling options in the project's airflow.cfg, Dockerfile or Compose file. */
  config: NonNullable<Scenario["config"]>;
  project: {
    dag_directories: string[];
    import_roots: string[];
    /** The files that pass .airflowignore and safe mode. */
    dag_files: string[];
    release: { source: "option" | "pin" | "imports" | "fallback"; message: string; file?: string; line?: number };
    /** The first error of each file that Airflow would list as broken. */
    import_errors: { id: string; message: string; file: string; line: number }[];
    variables: ProjectVariable[];
  };
}

export interface Engine {
  /** Reads an Airflow home, a repository or a DAGs directory without running it. `files` maps paths to text. */
  importProject(files: Record<string, string>, options?: ProjectOptions): ImportedProject | Failure;
  /** Reads a DAG file without running it. Without `airflow`, the version is the one that the file suggests, or 2.10. */
  importDags(source: string, options?: { airflow?: Scenario["airflow"]; file?: string }): Imported | Failure;
  /** Takes a scenario as an object or as JSON text. */
  simulate(scenario: Scenario | string): Result | Failure;
  /** These take a link, as a whole address or from its "#" on, and return the same text as the Share dialog. */
  svg(link: string | URL, options?: SvgOptions): string | Failure;
  markdown(link: string | URL, options?: MarkdownOptions): string | Failure;
  csv(link: string | URL, options?: CsvOptions): string | Failure;
  scenario(link: string | URL, options?: LinkOptions): Scenario | Failure;
  /** Returns a scenario's link, from its "#" on. */
  link(scenario: Scenario | string, options?: PrivacyOptions): string | Failure;
  /** What the scenario's author is unlikely to have intended, worst first. */
  advise(scenario: Scenario | string): { findings: Finding[] } | Failure;
}

export function load(options?: { language?: "en" | "ko" | "ja" }): Promise<Engine>;
