// Removes the measured values from a report, which leaves its keys, order, types, units and layout.

const DATE = /\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}/g;

/** Removes iodyno-fio's diagnostics and version suffix, and the notes that fio prints among its results. */
export const withoutNotes = (text) =>
  text
    .replaceAll('fio-3.41-iodyno', 'fio-3.41')
    .replace(/,\n {2}"iodyno" : \{\n[^]*?\n {2}\}/g, '')
    .replace(/\nNotes from iodyno:\n( {2}.*\n)+/g, '')
    .replace(/^(note|fio): .*\n/gm, '');

const jsonShape = (text) =>
  text
    .replace(/("bins" : \{\n)(?: +"\d+" : \d+,?\n)+/g, '$1')
    .replace(/ -?\d+(\.\d{6})?(,?)$/gm, (_, decimals, comma) => ` ${decimals ? 'float' : 'integer'}${comma}`)
    .replace(/("criterion" : ")-?\d+\.\d{6}/, '$1float');

const terseShape = (line) =>
  line
    .split(';')
    .map((field, i) => (i < 5 ? field : field.replace(/\d+(?:\.(\d+))?(?=%?$)/, (_, part = '') => `N${part.length}`)))
    .join(';');

function normalShape(line) {
  if (/^\S+: \(g=|^Starting |Laying out|^ {5}(issued|errors|latency)/.test(line)) return line;
  return line
    .replace(/(?<!groupid|jobs|err)(=\[?|=\d+\/|-|\(|\/) *\d+(\.\d+)?([kKMG]i?)?(?![\d.]*(th)?=)/g, '$1N')
    .replace(/, [\d.]+([kKMG]i?)?(?=(B|bit)\/s-)/, ', N')
    .replace(/\([num]sec\)/, '(unit)')
    .replace(/\( +[kKM]i?B\/s\)/, '(unit)');
}

/** Takes any mix of formats, and returns lines. Sample lines are kept only if the job is sure to run long enough. */
export function outputShape(output, { hasSamples = false } = {}) {
  return withoutNotes(output)
    .replace(/^ {3}(bw \(|iops {8}:).*\n/gm, hasSamples ? '$&' : '')
    .replace(DATE, 'DATE')
    .replaceAll(';-nan%;', ';0.00%;') // fio's share of no I/Os.
    .replace(/^\{\n[^]*?^\}$/gm, jsonShape)
    .replace(/,\n {5}\|/g, ',') // How many percentiles fit on a line depends on their values,
    .replace(/(^ {2}lat \([num]sec\) {3}: (\S+=[\d.]+%(, )?)+\n)+/gm, 'BANDS\n') // and so does which bands are shown.
    .split('\n')
    .map((line) => (/^[345];/.test(line) ? terseShape(line) : /^ *["{}[\]]/.test(line) ? line : normalShape(line)));
}

export const rowsIn = (log) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => line.split(', '));
