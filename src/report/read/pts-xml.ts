// The Phoronix Test Suite's composite.xml.
import { createRequire } from 'node:module';
import type * as FastXmlParser from 'fast-xml-parser';
import type { Scorecard } from '../../model/scorecard.js';
import { isRecord, showValue } from '../../input/readers.js';
import { lineAt, localTime, type Origin, plainDecimal, refuse, requireFew } from './imported.js';
import { PTS, type PtsEntry, type PtsResult, ptsScorecards, type PtsSystem, systemRows } from './pts-results.js';
import { meaningOf, ownMeaningOf, type PtsHeading } from './pts-tests.js';

type Element = Readonly<Record<string, unknown>>;

const ROOT = /<PhoronixTestSuite[\s>/]/;
const END = '</PhoronixTestSuite>';
const PREDEFINED: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const NOTES = {
  'disk-scheduler': 'Disk Scheduler',
  'disk-mount-options': 'Mount Options',
  'cpu-scaling-governor': 'Governor',
};

export const isPtsXml = (text: string): boolean => ROOT.test(text);

/** Only what XML itself defines. An entity that the file declares stays as it is written. */
const unescaped = (text: string): string =>
  text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d{1,7}|x[\da-fA-F]{1,6}));/g, (written, name?: string, code?: string) =>
    name ? PREDEFINED[name]! : Number(`0${code}`) <= 0x10ffff ? String.fromCodePoint(Number(`0${code}`)) : written,
  );

const childrenOf = (parent: Element | undefined, name: string): Element[] => [parent?.[name]].flat().filter(isRecord);

function textOf(parent: Element | undefined, name: string): string {
  const [value] = [parent?.[name]].flat();
  return typeof value === 'string' ? unescaped(value) : '';
}

function jsonOf(parent: Element): Element {
  try {
    const value: unknown = JSON.parse(textOf(parent, 'JSON') || '{}');
    return isRecord(value) ? value : {};
  } catch {
    // It holds only asides, and the figures stand without them.
    return {};
  }
}

function rootOf(text: string, origin: Origin): Element | undefined {
  // What comes before the root, where entities are declared, never reaches the parser.
  const [start, end] = [text.search(ROOT), text.lastIndexOf(END)];
  if (end < start) refuse(origin, `is cut short: its XML ends before ${END}`);
  const xml = text.slice(start, end + END.length);
  for (let at = 0, tags = 1, next; (next = xml.indexOf('<', at + 1)) > 0; at = next) {
    requireFew('XML tags', ++tags, origin);
    requireFew('characters in one XML value', next - at, origin);
  }
  const { XMLParser, XMLValidator } = createRequire(import.meta.url)('fast-xml-parser') as typeof FastXmlParser;
  const validity = XMLValidator.validate(xml);
  if (validity !== true) {
    const line = lineAt(text, start) + validity.err.line - 1;
    refuse(origin, `is not valid XML at line ${line} (${showValue(validity.err.msg)})`);
  }
  try {
    return childrenOf(
      new XMLParser({ processEntities: false, parseTagValue: false, jPath: false }).parse(xml),
      'PhoronixTestSuite',
    )[0];
  } catch (error) {
    return refuse(origin, `is not XML that can be read (${showValue((error as Error).message)})`);
  }
}

function systemOf(system: Element): [label: string, system: PtsSystem] {
  const json = jsonOf(system);
  const rows = [
    ...systemRows(textOf(system, 'Hardware')),
    ...systemRows(textOf(system, 'Software')),
    ['Disk Scheduler', /Disk Scheduler: ([\w-]+)/.exec(textOf(system, 'Notes'))?.[1]],
    ...Object.entries(NOTES).map(([key, name]) => [name, json[key]]),
  ].filter(([, value]) => typeof value === 'string');
  const startedAt = localTime(textOf(system, 'TimeStamp'));
  return [textOf(system, 'Identifier'), { startedAt, systemTable: Object.fromEntries(rows) }];
}

function resultOf(result: Element, origin: Origin): PtsResult {
  const [title, version] = [textOf(result, 'Title'), textOf(result, 'AppVersion')];
  const numberOf = (text: string): number => {
    if (!Number.isNaN(plainDecimal(text))) return plainDecimal(text);
    const cause = /&\w+;/.test(text) ? 'an entity, which is never expanded' : 'not plainly one number';
    return refuse(
      origin,
      `gives ${showValue(text)} as a value of ${showValue(title)}: ${cause}`,
      'Write the figure there',
    );
  };
  const heading: PtsHeading = {
    title,
    version,
    profile: textOf(result, 'Identifier'),
    description: textOf(result, 'Description'),
    unit: textOf(result, 'Scale'),
    higherIsBetter: textOf(result, 'Proportion').toUpperCase() !== 'LIB',
  };
  const entries = childrenOf(childrenOf(result, 'Data')[0], 'Entry').map((entry): PtsEntry => {
    const [value, raw, { error, iodyno }] = [textOf(entry, 'Value'), textOf(entry, 'RawString'), jsonOf(entry)];
    const own = isRecord(iodyno) ? iodyno : {};
    return {
      system: textOf(entry, 'Identifier') || (origin.label ?? PTS),
      value: value === '' ? null : numberOf(value),
      samples: raw.split(':').filter(Boolean).map(numberOf),
      error: typeof error === 'string' ? error : '',
      aggregate: own.aggregate === 'best' ? 'best' : 'mean',
      meaning: ownMeaningOf(heading, own),
    };
  });
  return { meaning: meaningOf(heading), version, entries };
}

export function readPtsXml(text: string, origin: Origin): Scorecard[] {
  const root = rootOf(text, origin);
  const [generated] = childrenOf(root, 'Generated');
  // The other kinds are sensors' readings over time, and passes or failures.
  const bars = childrenOf(root, 'Result').filter((one) => /^(BAR_GRAPH)?$/i.test(textOf(one, 'DisplayFormat')));
  const [client, title] = [textOf(generated, 'TestClient'), textOf(generated, 'Title')];
  const version = /\d[\w.]*/.exec(client)?.[0];
  const scorecards = ptsScorecards(
    bars.map((result) => resultOf(result, origin)),
    new Map(childrenOf(root, 'System').map(systemOf)),
    { tool: client.startsWith('iodyno') ? 'iodyno' : PTS, ...(version && { version }), ...(title && { title }) },
    localTime(textOf(generated, 'LastModified')),
  );
  if (scorecards.length > 0) return scorecards;
  return refuse(origin, `is ${PTS} XML with no results in it`, 'Give the composite.xml of a finished run');
}
