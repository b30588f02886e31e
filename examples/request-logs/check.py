"""Compares the answers of docs/rollups.md with those of pandas on the raw files.

Usage: bin/cuvee sql "$questions" | python3 check.py FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

# The share by which a sketch may be off. Every other answer must be equal.
TOLERANCES = {"p99_ms": 0.01, "users": 0.02}


def answers(rows):
    return {
        "requests": len(rows),
        "error_pct": round(100 * (rows.status >= 500).mean(), 4),
        "avg_ms": round(rows.latency_ms.mean(), 4),
        "min_ms": rows.latency_ms.min(),
        "max_ms": rows.latency_ms.max(),
        "p99_ms": rows.latency_ms.quantile(0.99),
        "users": rows.user_id.nunique(),
        "queue": rows.queue_depth[rows.ts.idxmax()],
    }


logs = pd.concat(map(pd.read_csv, Path(sys.argv[1]).glob("*.csv")), ignore_index=True)
logs["ts"] = pd.to_datetime(logs.ts, format="ISO8601")
given = pd.read_csv(sys.stdin, sep=r"\s+", index_col="service")
wrong = 0
for service, rows in logs.groupby("service"):
    for name, expected in answers(rows).items():
        actual = given.at[service, name]
        agrees = abs(actual - expected) <= TOLERANCES.get(name, 1e-12) * expected
        wrong += not agrees
        print(f"{service:8}{name:10}{actual:>10}{expected:>10}  {'ok' if agrees else 'WRONG'}")
sys.exit(1 if wrong else 0)
