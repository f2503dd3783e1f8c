// Reads the options that remedies name, and all other prose, from the syntax trees of the source.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { transformSync } from 'esbuild';
import { parseAst } from 'vitest/node';
import { PROJECT } from './files.ts';

/** Stands for an argument that is known only at run time. */
export const COMPUTED = Symbol('computed');

/** `ancestors` starts with the outermost node. */
function walk(node, visit, ancestors = []) {
  visit(node, ancestors);
  ancestors.push(node);
  for (const child of Object.values(node).flat()) if (child?.type) walk(child, visit, ancestors);
  ancestors.pop();
}

function evaluate(code, node) {
  try {
    return node && structuredClone(runInNewContext(`(${code.slice(node.start, node.end)})`));
  } catch {
    return COMPUTED;
  }
}

/** `refs` has each call of option() and asGiven(). `texts` has each string with a space, and where it stands. */
export function readRemedyData() {
  const [refs, texts] = [[], []];
  for (const path of readdirSync(join(PROJECT, 'src'), { recursive: true, encoding: 'utf8' })) {
    if (!path.endsWith('.ts') || path.startsWith('report/browser/')) continue;
    const { code } = transformSync(readFileSync(join(PROJECT, 'src', path), 'utf8'), { loader: 'ts' });
    const tree = parseAst(code);
    const imports = tree.body.filter(({ source }) => source?.value.endsWith('/remedy.js'));
    const imported = new Map(
      imports.flatMap(({ specifiers }) => specifiers.map((one) => [one.local.name, one.imported.name])),
    );
    const calledName = ({ type, callee }) => (type === 'CallExpression' ? imported.get(callee.name) : undefined);
    walk(tree, (node, ancestors) => {
      if (['option', 'asGiven'].includes(calledName(node))) {
        const [key, value] = node.arguments.map((one) => evaluate(code, one));
        refs.push({ path, key, value });
      }
      const text =
        node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.cooked).join('…') : node.value;
      if (typeof text !== 'string' || !text.includes(' ')) return;
      const byFace = ancestors.find((one) => calledName(one) === 'byFace');
      const face = byFace && (node.end <= byFace.arguments[0].end ? 'library' : 'command');
      texts.push({ path, text, face, property: ancestors.findLast(({ type }) => type === 'Property')?.key.name });
    });
  }
  return { refs, texts };
}
