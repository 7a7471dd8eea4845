#!/usr/bin/env node
// This file must parse on any Node that has ES modules, so that an old one gets a message and not a syntax error.
import module from 'node:module';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  console.error(`petri: needs Node 22.19 or later, and this is Node ${process.versions.node}. Install Node 24.`);
  process.exit(5);
}

module.enableCompileCache();
import('../dist/cli/main.js');
