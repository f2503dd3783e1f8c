const BLOCK_BYTES = 4096;

/** A file's last block, its inode and its name take about a block together. */
export const spaceFor = (bytes: number, files: number): number => bytes + files * BLOCK_BYTES;
