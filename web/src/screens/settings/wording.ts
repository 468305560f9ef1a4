/** The console's words for settings. Their values, defaults and checks are the server's. */
export interface Wording {
  label: string;
  hint?: string;
  placeholder?: string;
  control?: 'switch' | 'lines' | 'zone' | { value: string; label: string }[];
}

const INTERVAL =
  '“exact” starts each job at its due time. Or give a duration such as 30s, or 0 for never.';
const KEPT = 'A duration such as 30d, or “forever”.';

/** A setting that is not here is shown among the general ones, under its key. */
export const WORDING = {
  timezone: {
    label: 'Time zone',
    hint: 'For jobs that name none. Changing it moves their coming runs.',
    control: 'zone',
  },
  public_url: {
    label: 'Public address',
    hint: 'Where people reach Duly. Links in mail and trigger URLs start with it.',
    placeholder: 'https://ops.example.org/duly',
  },
  'console.frame_origin': {
    label: 'Site that may embed the console',
    hint: 'Its pages may show the console in a frame. Without one, no site can.',
    placeholder: 'https://admin.example.org',
  },
  'keep.runs': { label: 'Keep runs for', hint: `${KEPT} Failures stay four times as long.` },
  'keep.files': { label: 'Keep logs and files for', hint: KEPT },
  'keep.runs_per_job': { label: 'Runs to keep of each job', hint: 'A number, or “forever”.' },
  use_service: {
    label: 'Use the service',
    hint: 'Jobs that are meant for the service run only there. When this is off, applications and ticks take them too.',
    control: 'switch',
  },
  'service.interval': { label: 'How often the service checks', hint: INTERVAL },
  'app.mode': {
    label: 'When an application checks',
    control: [
      { value: 'request', label: 'After a page request' },
      { value: 'timer', label: 'On a timer of its own' },
    ],
  },
  'app.interval': {
    label: 'How often an application checks',
    hint: `${INTERVAL} Page triggers keep to it too, and stop at 0.`,
  },
  'tick.budget': {
    label: 'Time for starting work',
    hint: 'After this, a tick only waits for what it has started.',
  },
  'tick.max_jobs': { label: 'Most runs in one tick', hint: 'A number, or “none” for no limit.' },
  'tick.chunks': {
    label: 'Most chunks of a run in one tick',
    hint: 'A number, or “none” for no limit.',
  },
  'chunk.size': {
    label: 'Items in a chunk',
    hint: 'For jobs that work in chunks and name no size.',
  },
  'trigger.pixel': {
    label: 'Serve the invisible image',
    hint: 'Put it on a page, and each visit checks whether work is due.',
    control: 'switch',
  },
  'trigger.sample': {
    label: 'Act on one request in',
    hint: 'Raise it for a busy site. Leave it at 1 for a cron service.',
  },
  'mail.url': {
    label: 'Mail server',
    hint: 'Without one, mail goes to this machine’s sendmail. Write %40 for an @ in the user’s name.',
    placeholder: 'smtp://user@mail.example.org:587',
  },
  'mail.from': { label: 'Sender', placeholder: 'Duly <duly@example.org>' },
  'mail.to': {
    label: 'Fallback recipients',
    hint: 'They are told when a job names nobody and its owner has no address.',
    placeholder: 'ops@example.org',
  },
  'notify.max_per_hour': {
    label: 'Most notices in an hour',
    hint: 'For each recipient; the rest come as one summary. “none” lifts the limit.',
  },
  'mail.subject': { label: 'Subject' },
  'mail.body': { label: 'Text', control: 'lines' },
} satisfies Record<string, Wording>;

export type SettingKey = keyof typeof WORDING;

export interface Setting {
  key: string;
  value: string;
  default: string;
  help: string;
}

export const isWorded = (key: string): key is SettingKey => key in WORDING;

export const wordingOf = ({ key, help }: Setting): Wording =>
  isWorded(key) ? WORDING[key] : { label: key, hint: help };

/** The server takes, and keeps, several spellings. */
export const isOn = (value: string) => /^(on|true|yes|1)$/i.test(value);
