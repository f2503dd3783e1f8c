/** Scripts take the part between the first two dashes for a number, and choose their options by it. */
export const FIO_VERSION = 'fio-3.41-iodyno';
