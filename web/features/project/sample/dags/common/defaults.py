from datetime import timedelta

import pendulum

BERLIN = pendulum.datetime(2024, 1, 1, tz="Europe/Berlin")
NEW_YORK = pendulum.datetime(2024, 1, 1, tz="America/New_York")
UTC = pendulum.datetime(2024, 1, 1, tz="UTC")


def build_default_args(owner):
    return {"owner": owner, "retries": 2, "retry_delay": timedelta(minutes=10)}
