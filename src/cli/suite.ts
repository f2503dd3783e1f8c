export const main = (_: string[]): Promise<number> => Promise.resolve(2);
