export const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

export const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** JSON has no Infinity or NaN. */
export const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);
