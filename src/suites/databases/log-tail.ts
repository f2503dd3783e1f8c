const LAST_LINES = 8;
const GRAVE_LINES = 3;
const KEPT_AT_EACH_END = 150;
const GRAVE = /\b(ERROR|FATAL|PANIC)\b|terminated by signal/;

// A line that quotes a statement has the error after it.
const shortened = (line: string): string =>
  line.length > 2 * KEPT_AT_EACH_END ? `${line.slice(0, KEPT_AT_EACH_END)} ... ${line.slice(-KEPT_AT_EACH_END)}` : line;

/**
 * The end of a program's log, on one line, as messages are. The first grave lines go before it, since the cause is
 * followed by a page of advice from MariaDB, or by a complaint from each of PostgreSQL's backends.
 */
export function tailOf(log: string): string {
  const lines = log
    .split(/[\r\n]+/)
    .map((line) => shortened(line.replace(/\s+/g, ' ').trim()))
    .filter(Boolean);
  const grave = lines
    .slice(0, -LAST_LINES)
    .filter((line) => GRAVE.test(line))
    .slice(0, GRAVE_LINES);
  const shown = [...grave, ...(grave.length > 0 ? ['...'] : []), ...lines.slice(-LAST_LINES)];
  return shown.join(' | ').replace(/\.$/, '') || '(nothing)';
}
