// Prometheus's text format. Written here because prom-client can only produce it asynchronously.
import { printableLines } from '../../util/printable.js';

const escapeLabel = (text: string): string =>
  /^[\w./-]*$/.test(text) ? text : printableLines(text).replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

export const joinLabels = (own: string, more: string): string => (own && more ? `${own},${more}` : own || more);

/** Without the braces. A label with no value is left out. */
export function formatLabels(labels: Readonly<Record<string, string | null | undefined>>): string {
  let text = '';
  for (const name in labels) if (labels[name]) text = joinLabels(text, `${name}="${escapeLabel(labels[name])}"`);
  return text;
}

export const formatSample = (name: string, labels: string, value: number): string =>
  `${name}${labels && `{${labels}}`} ${value}\n`;

/** `samples` come from `formatSample`. A family that has none is left out. */
export const formatFamily = (
  name: string,
  type: 'gauge' | 'counter' | 'histogram',
  help: string,
  samples: readonly string[],
): string => (samples.length > 0 ? `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${samples.join('')}` : '');
