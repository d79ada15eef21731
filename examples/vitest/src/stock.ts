export function total(counts: number[]): number {
  return counts.reduce((sum, n) => sum + n, 0);
}
