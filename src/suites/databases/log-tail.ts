const LAST_LINES = 8;
const SEVERE_LINES = 3;
const KEPT_AT_EACH_END = 150;
const SEVERE = /\b(ERROR|FATAL|PANIC)\b|terminated by signal/;

// Keeps both ends, because a line that quotes a statement has the error after it.
const shorten = (line: string): string =>
  line.length > 2 * KEPT_AT_EACH_END ? `${line.slice(0, KEPT_AT_EACH_END)} ... ${line.slice(-KEPT_AT_EACH_END)}` : line;

/**
 * The tail of a program's log on one line, for an error message. The first severe lines come before the tail, because
 * MariaDB follows the cause with a page of advice, and PostgreSQL with a message from each backend.
 */
export function formatLogTail(log: string): string {
  const lines = log
    .split(/[\r\n]+/)
    .map((line) => shorten(line.replace(/\s+/g, ' ').trim()))
    .filter(Boolean);
  const severe = lines
    .slice(0, -LAST_LINES)
    .filter((line) => SEVERE.test(line))
    .slice(0, SEVERE_LINES);
  const shown = [...severe, ...(severe.length > 0 ? ['...'] : []), ...lines.slice(-LAST_LINES)];
  return shown.join(' | ').replace(/\.$/, '') || '(nothing)';
}
