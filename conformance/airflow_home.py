"""Points Airflow at a temporary AIRFLOW_HOME. Import this before anything from Airflow."""

from __future__ import annotations

import atexit
import gc
import os
import shutil
import tempfile
import time
import warnings

HOME = tempfile.mkdtemp(prefix="airflow-recorder-")
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
os.environ.update(
    AIRFLOW_HOME=HOME,
    AIRFLOW__CORE__LOAD_EXAMPLES="False",
    AIRFLOW__LOGGING__LOGGING_LEVEL="CRITICAL",
    AIRFLOW__USAGE_DATA_COLLECTION__ENABLED="False",
    TZ="UTC",
)
time.tzset()
warnings.simplefilter("ignore")
gc.set_threshold(100_000)  # Full collections of Airflow's object graph are slow.
