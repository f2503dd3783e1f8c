// Makes schemas/*.json from the types in src/model. Run it with `npm run schemas` after changing those.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as prettier from 'prettier';
import {
  createFormatter,
  createParser,
  createProgram,
  DEFAULT_CONFIG,
  SchemaGenerator,
} from 'ts-json-schema-generator';

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A later release may add keys to what it writes, and an unknown key in what a user writes is a mistake. */
export const SCHEMAS = {
  result: { type: 'Result', title: 'iodyno result', additionalProperties: true },
  scorecard: { type: 'Scorecard', title: 'iodyno scorecard', additionalProperties: true },
  suite: { type: 'SuiteDefinition', title: 'iodyno suite file', additionalProperties: false },
};

export const pathOf = (name) => inProject(`schemas/${name}.schema.json`);

let program;

export function schemaOf({ type, title, additionalProperties }) {
  const path = inProject('src/model/*.ts');
  const config = { ...DEFAULT_CONFIG, path, additionalProperties, topRef: false, skipTypeCheck: true };
  program ??= createProgram(config);
  const generator = new SchemaGenerator(program, createParser(program, config), createFormatter(config), config);
  const { $schema, definitions, ...root } = generator.createSchema(type);
  return { $schema, title, ...root, definitions };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, settings] of Object.entries(SCHEMAS)) {
    const filepath = pathOf(name);
    const options = { ...(await prettier.resolveConfig(filepath)), filepath };
    writeFileSync(filepath, await prettier.format(JSON.stringify(schemaOf(settings)), options));
  }
}
