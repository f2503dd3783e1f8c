#!/usr/bin/env node
import { main } from './fio.js';

process.exitCode = await main(process.argv.slice(2));
