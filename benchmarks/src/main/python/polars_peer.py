"""Does a job with Polars. Job.java describes the job's file and the protocol.

The second argument names the Polars engine to use.
"""

import json
import sys
from pathlib import Path

import polars as pl

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
engine = sys.argv[2]
zstd_level = int(sys.argv[3])

print("ready", flush=True)
for folder in sys.stdin:
    rows = pl.SQLContext(input=pl.scan_parquet(job["inputs"])).execute(job["sql"])
    rows.sink_parquet(
        Path(folder.rstrip("\n"), "merged.parquet"),
        compression="zstd",
        compression_level=zstd_level,
        # Spares it time wherever the SQL asks for no order.
        maintain_order="ORDER BY" in job["sql"],
        engine=engine,
    )
    print("ready", flush=True)
