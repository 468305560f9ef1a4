export const ROLES = {
  viewer: { label: 'Viewer', may: 'Sees jobs, runs and logs.' },
  operator: {
    label: 'Operator',
    may: 'Sees all jobs and can run, cancel, confirm, pause and switch them, but not change them.',
  },
  admin: {
    label: 'Administrator',
    may: 'Can change all jobs and settings, and so can run any code on the nodes.',
  },
  tick: { label: 'Page trigger', may: 'Can only make work that is due start.' },
  worker: { label: 'Worker', may: 'Can only fetch and report on the runs of handlers.' },
};

export type TokenRole = keyof typeof ROLES;

export const roleOptions = <Role extends TokenRole>(...roles: Role[]) =>
  roles.map((value) => ({ value, label: ROLES[value].label }));
