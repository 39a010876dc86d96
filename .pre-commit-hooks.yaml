# The hooks check the whole project, because an edit of a shared module, a configuration file or an upstream DAG can
# break a DAG file that is not staged.
- id: dagtime-check
  name: dagtime check
  description: Find scheduling bugs and import errors in Airflow DAG files. Builds dagtime with Go.
  entry: dagtime check --force-exclude
  language: golang
  types_or: [python, yaml, json, toml, ini, sql]
  pass_filenames: false
  require_serial: true

- id: dagtime-check-installed
  name: dagtime check
  description: Find scheduling bugs and import errors in Airflow DAG files. Runs the dagtime that is on PATH.
  entry: dagtime check --force-exclude
  language: system
  types_or: [python, yaml, json, toml, ini, sql]
  pass_filenames: false
  require_serial: true
