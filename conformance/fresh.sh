#!/usr/bin/env bash
# Generates random scenarios, records them with real Airflow, and prints the path of the case file.
set -euo pipefail

if (($# < 4)); then
  cat >&2 <<'USAGE'
Usage: conformance/fresh.sh KIND RELEASE SEED COUNT [FILE]

  KIND     cron, runs, templates, schedules, or timetable for a mix of those four;
           tasks, backfill or assets, each also with -corners;
           continuous, mutations, arguments, history, via, features, or scheduler for a mix of kinds with tasks;
           operators, for whole DAG files whose operators execute
  RELEASE  2.10 (or 2), 2.11, 3.0, 3.1 (or 3), 3.2, 3.3 or 3.4
  FILE     .cache/cases/KIND-RELEASE-SEED.jsonl.gz by default

AIRFLOW_PYTHON names a Python that has RELEASE installed. The default is $AIRFLOW_ENVS/RELEASE/bin/python,
where conformance/setup.sh installs 2.10 and 3.1.
USAGE
  exit 2
fi
kind=$1 release=$2 seed=$3 count=$4
script_directory=$(cd "$(dirname "$0")" && pwd)
file=${5:-$(dirname "$script_directory")/.cache/cases/$kind-$release-$seed.jsonl.gz}
case $release in
  2 | 2.10) release=2.10 environment=2 ;;
  3 | 3.1) release=3.1 environment=3 ;;
  *) environment=$release ;;
esac
python=${AIRFLOW_PYTHON:-${AIRFLOW_ENVS:-$HOME/.cache/airflow-envs}/$environment/bin/python}
if ! command -v "$python" > /dev/null; then
  echo "$python does not exist. Run conformance/setup.sh, or set AIRFLOW_PYTHON." >&2
  exit 1
fi
installed=$(cd "$script_directory" && "$python" -B -c 'import airflow_home, airflow; print(airflow.__version__)')
if [[ $installed != "$release".* ]]; then
  echo "$python has Airflow $installed; expected $release." >&2
  exit 1
fi

run_script() {
  "$python" -B "$script_directory/$1" "${@:2}"
}

generate_cases() {
  run_script generate.py "$1" --airflow "$release" --seed "$seed" --count "$2"
}

# The second pass starts after the first has ended, so that one Airflow is in memory at a time.
record_scheduler_cases() {
  run_script generate_scheduler.py "$1" "$release" "$seed" "$2" |
    PYTHONHASHSEED=1 run_script record_scheduler.py > "$file.unverified"
  PYTHONHASHSEED=2 run_script record_scheduler.py --verify < "$file.unverified"
}

record_cases() {
  case $kind in
    cron | runs | templates) generate_cases "$kind" "$count" | run_script record.py ;;
    timetable)
      local share=$((count / 8))
      {
        generate_cases cron "$share"
        generate_cases templates "$share"
        generate_cases runs $((count - 3 * share))
      } | run_script record.py
      record_scheduler_cases schedules "$share"
      ;;
    operators)
      run_script generate_files.py "$release" "$seed" "$count" |
        PYTHONHASHSEED=1 run_script record_file.py > "$file.unverified"
      PYTHONHASHSEED=2 run_script record_file.py --verify < "$file.unverified"
      ;;
    *) record_scheduler_cases "$kind" "$count" ;;
  esac
}

mkdir -p "$(dirname "$file")"
trap 'rm -f "$file.part" "$file.unverified"' EXIT
record_cases | gzip -9 --no-name > "$file.part"
mv "$file.part" "$file"
echo "$file"
