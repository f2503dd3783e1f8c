/**
 * In CrystalDiskMark's layout, a first note that starts with these words marks the figures as means, not best passes.
 * Saved reports contain the words, so they are part of the format and must not change.
 */
export const OTHER_METHOD_MARKER = 'These tests did not follow';
