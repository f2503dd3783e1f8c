/** Says, after the summary, what would enable the tests that were skipped. */
export default class SkipReporter {
  counts = new Map();

  onTestCaseResult(test) {
    const { state, note } = test.result();
    if (state === 'skipped' && note) this.counts.set(note, (this.counts.get(note) ?? 0) + 1);
  }

  onTestRunEnd() {
    for (const [note, count] of this.counts) console.log(`${count} skipped: ${note}`);
  }
}
