export async function buildEngine(): Promise<void> {}
