jobType: SegmentCreationAndTarPush
inputDirURI: examples/page-views/input
includeFileNamePattern: 'glob:**/*.csv'
outputDirURI: target/page-views
recordReaderSpec:
  dataFormat: csv
tableSpec:
  tableName: pageViews
pinotClusterSpecs:
  - controllerURI: 'http://localhost:9000'
