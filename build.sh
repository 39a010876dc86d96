#!/usr/bin/env bash
# Builds, serves, tests, fuzzes, lints, times and packages dagtime. Needs Go and Node; `lint` and
# `test packages` also need micromamba.
set -euo pipefail
cd "$(dirname "$0")"

# The recordings of real Airflow that `test` compares the build with.
CONFORMANCE_CASES=(
  conformance/cases/*-[23].jsonl.gz
  conformance/cases/import.jsonl.gz
  conformance/cases/{files,project}*.jsonl.gz
  conformance/cases/{release,fresh}-*.jsonl.gz
)

GOLANGCI_LINT=2.16.0 RUFF=0.16.9 MYPY=2.3.0
# The programs that the recipes of docs/guide/automation.md are tested with.
DOCS_TOOLS=(mkdocs=1.6.1 mkdocs-material=9.7.6 sphinx=8.2.3 myst-parser=5.0.0 pre-commit=4.7.0)

print_usage() {
  cat <<'USAGE'
Usage: ./build.sh [COMMAND]

  build            leave a self-contained site in dist/ (the default)
  serve            build, then serve dist/ on loopback; PORT sets the port (8080; 0 picks a free one)
  test [PART...]   run the tests; parts: go, conformance, browser (the defaults), race, size, packages. CHROMIUM
                   names the browser to use, and RAPID_SEED the property tests' seed (1; 0 picks one at random)
  fuzz [TIME]      fuzz each parser for that long (3m)
  lint [PART...]   run the linters and type checkers; parts: go, js, python
  bench [PART...]  build, then print the tables of docs/internals/performance.md; e2e/bench/run.js lists the parts
  package [OS/ARCH...]
                   write the site's archive, the npm package, and a wheel for each platform (this machine's; or all)
USAGE
}

install_packages() {
  local installed=node_modules/.installed-lock.json
  cmp -s package-lock.json "$installed" && return
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  cp package-lock.json "$installed"
}

# Installs conda-forge packages outside the tree, so that every checkout shares them. Sets `tools` to their directory.
install_conda_packages() {
  local prefix
  prefix="${XDG_CACHE_HOME:-$HOME/.cache}/dagtime/$(IFS=_; echo "${*//=/-}")"
  tools=$prefix/bin
  [[ -f $prefix/.installed ]] && return
  command -v micromamba > /dev/null || { echo "./build.sh $command needs micromamba on PATH." >&2; exit 1; }
  micromamba create --yes --override-channels --channel conda-forge --prefix "$prefix" "$@" > /dev/null
  touch "$prefix/.installed"
}

install_linters() {
  install_conda_packages "ruff=$RUFF" "mypy=$MYPY"
  # golangci-lint supports only the Go version that compiled it and older ones, so it is compiled here.
  "$tools/golangci-lint" version 2> /dev/null | grep -qF " $GOLANGCI_LINT " ||
    GOBIN=$tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT"
}

build() {
  [[ ${is_built:-} ]] && return
  install_packages
  node scripts/build.js
  is_built=yes
}

test_go() {
  # `lint` runs vet, which would analyze the standard library here on a cold cache.
  RAPID_SEED=${RAPID_SEED:-1} RAPID_NOFAILFILE=1 go test -vet=off ./...
}

test_race() {
  # The race detector slows a package's build severalfold, so only the packages with such a test are listed.
  grep -rl --include='*_test.go' '^func TestConcurrent' engine | xargs -n 1 dirname | sort -u | sed 's|^|./|' |
    xargs go test -vet=off -race -run '^TestConcurrent'
}

test_conformance() {
  build
  node conformance/check.mjs dist "${CONFORMANCE_CASES[@]}"
  node conformance/check.mjs --exact dist conformance/cases/operators*.jsonl.gz
}

test_browser() {
  build
  node scripts/install-chromium.js
  node --test --test-concurrency=3 --test-reporter=spec e2e/browsers/*.test.js e2e/*.test.js
}

test_size() {
  build
  node scripts/install-chromium.js
  node --test --test-reporter=spec e2e/size/*.test.js
}

test_packages() {
  build
  node scripts/install-chromium.js
  install_conda_packages "${DOCS_TOOLS[@]}"
  PATH=$tools:$PATH node --test --test-concurrency=2 --test-reporter=spec e2e/packages/*.test.js
}

run_fuzzers() {
  local package target
  for package in $(go list ./engine/...); do
    for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
      echo "== $target"
      go test -run '^$' -fuzz "^$target\$" -fuzztime "$1" "$package"
    done
  done
}

lint_go() {
  install_linters
  "$tools/golangci-lint" run ./...
  GOOS=js GOARCH=wasm "$tools/golangci-lint" run ./wasm/...
}

lint_js() {
  install_packages
  npx prettier --check "{web,e2e,scripts,conformance}/**/*.{js,mjs}"
  npx eslint --max-warnings 0 .
  npx tsc --project tsconfig.json
  npx tsc --project tsconfig.worker.json
}

lint_python() {
  install_linters
  "$tools/ruff" check .
  "$tools/mypy"
}

# Runs COMMAND_PART for each part named.
run_parts() {
  local command=$1 part
  for part in "${@:2}"; do
    declare -F "${command}_$part" > /dev/null || { print_usage >&2; exit 2; }
    echo "== $command $part"
    "${command}_$part"
  done
}

command=${1:-build}
parts=${*:2}
case $command in
  build) build ;;
  serve) build; exec node scripts/serve.js ;;
  test) run_parts test ${parts:-go conformance browser} ;;
  lint) run_parts lint ${parts:-go js python} ;;
  fuzz) run_fuzzers "${parts:-3m}" ;;
  bench) build; node scripts/install-chromium.js; node e2e/bench/run.js $parts ;;
  package) install_packages; node scripts/package.js $parts ;;
  help | -h | --help) print_usage ;;
  *) print_usage >&2; exit 2 ;;
esac
