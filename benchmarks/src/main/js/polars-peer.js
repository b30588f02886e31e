// Does a job with Polars. Job.java describes the job's file and the protocol.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const pl = require('nodejs-polars');

const [jobFile, engine, zstdLevel] = process.argv.slice(2);
const job = JSON.parse(fs.readFileSync(jobFile, 'utf8'));
const extension = path.extname(job.inputs[0]);
const scanners = {'.csv': pl.scanCSV, '.json': pl.scanJson, '.parquet': pl.scanParquet};

function sink(rows, file) {
  return rows.sinkParquet(file, {
    compression: 'zstd',
    compressionLevel: Number(zstdLevel),
    // Spares it time wherever the SQL asks for no order.
    maintainOrder: job.sql.includes('ORDER BY'),
  });
}

function merge(folder) {
  // The binding takes one pattern, and a job's inputs are all the segments of one folder.
  const input = pl.scanParquet(path.join(path.dirname(job.inputs[0]), '*' + extension));
  sink(pl.SQLContext({input}).execute(job.sql), path.join(folder, 'merged.parquet')).collectSync({engine});
}

// Each file becomes one, and as many are under way as there are cores.
function load(folder) {
  const waiting = [...job.inputs];
  const work = async () => {
    for (let file; (file = waiting.pop()); ) {
      const rows = scanners[extension](file);
      await sink(rows, path.join(folder, path.basename(file, extension) + '.parquet')).collect();
    }
  };
  return Promise.all(Array.from({length: os.availableParallelism()}, work));
}

console.log('ready');
readline.createInterface({input: process.stdin}).on('line', async folder => {
  await (job.ingests ? load : merge)(folder);
  console.log('ready');
});
