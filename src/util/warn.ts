/** Reports an error that no caller can receive, without ending the host. */
export const warn = (error: unknown): void => process.emitWarning(error instanceof Error ? error : String(error));
