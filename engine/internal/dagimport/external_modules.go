package dagimport

import "github.com/dagtime/dagtime/engine/internal/words"

// standardModules are the modules that the interpreter implements in part. They are assumed to be installed, and a
// fragment may use them without an import.
var standardModules = words.NewSet(`airflow __future__ abc base64 calendar collections configparser contextlib copy csv
	dataclasses datetime dateutil enum fnmatch functools glob hashlib importlib inspect io itertools jinja2 json logging
	math open operator os pathlib pendulum posixpath pprint pytz re socket string sys tempfile textwrap time tomli
	tomllib types typing typing_extensions uuid warnings yaml zoneinfo`)

// installedModules are in every Airflow installation, in addition to standardModules. Airflow appends a project's
// directories to sys.path, so the project's modules do not hide them.
var installedModules = words.NewSet(`argparse array ast asyncio concurrent decimal email gzip html http numbers pickle
	pkgutil platform queue random secrets select shlex shutil signal site smtplib sqlite3 statistics struct subprocess
	threading token traceback unittest urllib xml zipfile
	attr attrs cryptography google httpx packaging psutil pydantic requests sqlalchemy tenacity`)

// clientLibraries neither create tasks nor mutate their arguments, like standardModules.
var clientLibraries = words.NewSet(`absl ast azure boto3 botocore decimal decouple docker dotenv environs google httpx
	kubernetes loguru numpy packaging pandas platform psycopg2 requests sentry_sdk shlex shutil slack_sdk sqlalchemy
	structlog subprocess urllib`)

// isSideEffectFree reports whether the functions of a top-level module leave their arguments and the DAG unchanged.
func isSideEffectFree(moduleName string) bool {
	return standardModules[moduleName] || clientLibraries[moduleName]
}
