// Does a job with Polars. Job.java describes the job's file and the protocol.
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const pl = require('nodejs-polars');

const [jobFile, engine, zstdLevel] = process.argv.slice(2);
const job = JSON.parse(fs.readFileSync(jobFile, 'utf8'));
// The binding takes one pattern, and a job's inputs are all the segments of one folder.
const inputs = path.join(path.dirname(job.inputs[0]), '*.parquet');

console.log('ready');
readline.createInterface({input: process.stdin}).on('line', folder => {
  pl.SQLContext({input: pl.scanParquet(inputs)})
    .execute(job.sql)
    .sinkParquet(path.join(folder, 'merged.parquet'), {
      compression: 'zstd',
      compressionLevel: Number(zstdLevel),
      // Spares it time wherever the SQL asks for no order.
      maintainOrder: job.sql.includes('ORDER BY'),
    })
    .collectSync({engine});
  console.log('ready');
});
