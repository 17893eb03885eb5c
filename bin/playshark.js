#!/usr/bin/env node
const loadCommand = require('../dist/cli/launch.cjs');

loadCommand()
  .main(process.argv.slice(2))
  .then((status) => {
    process.exitCode = status;
  });
