const BLOCK_BYTES = 4096;

/** A file's last block, its inode and its name together take about one block. */
export const estimateSpace = (bytes: number, files: number): number => bytes + files * BLOCK_BYTES;
