/** The package's version. A constant, so that start-up reads no file for it. */
export const VERSION = '0.1.0';
