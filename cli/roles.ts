export const ROLES = ['api', 'gateway', 'worker'] as const;
export type Role = (typeof ROLES)[number];
