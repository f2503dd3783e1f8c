// Which tests `only` selects.
import { invalid, suggest } from '../input/readers.js';

export interface Selectable {
  id: string;
  title: string;
  app: string | null;
}

const MOST_SUGGESTED = 12;

/** A whole name wins over a part of one, so that `j1` at the end of an id does not bring in `j16`. */
function matching<T extends Selectable>(tests: readonly T[], word: string): T[] {
  const typed = word.trim().toLowerCase();
  if (typed === '') return [];
  const namesOf = ({ id, title, app }: T): string[] =>
    [id, id.replace(/-scale=[^=]*$/, ''), title, app ?? ''].map((name) => name.toLowerCase());
  const whole = tests.filter((test) => namesOf(test).includes(typed));
  return whole.length > 0 ? whole : tests.filter((test) => namesOf(test).some((name) => name.includes(typed)));
}

/** Titles hold commas, so a word is taken for a list only where it matches nothing as it stands. */
export function selected<T extends Selectable>(tests: readonly T[], words: readonly string[], key: string): Set<T> {
  const select = (word: string): T[] => {
    const found = matching(tests, word);
    if (found.length > 0) return found;
    // The parts of a mistyped title would select far more than was meant.
    if (/,\S/.test(word)) return word.split(/,(?=\S)/).flatMap(select);
    const titles = tests.map(({ title }) => title);
    const guess = suggest(word, titles);
    const some = titles.slice(0, MOST_SUGGESTED).map((title) => `'${title}'`);
    const remedy = `No test has that in its id or title. ${guess.endsWith('?') ? guess : `Give one such as ${some.join(', ')}`}`;
    throw invalid(key, word, remedy);
  };
  return new Set(words.flatMap(select));
}
