/** The real program, on a store and in a folder of its own. */
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Role, Run } from '../src/api/types';

export const ROOT = process.env.DULY_ROOT ?? '..';
export const PATIENCE_MS = 45_000;
export const PASSWORD = 'a long password';

const BINARY = resolve(process.env.DULY_BINARY ?? join(ROOT, 'build-check/duly'));

/** Returns the first true value of `condition`. */
export async function waitFor<T>(condition: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`still false: ${condition.toString()}`);
}

/** Shell text that holds a job until the test writes this file. */
export const untilExists = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;

export class Duly {
  url = '';
  log = '';
  private service?: ChildProcess;
  private token?: string;
  readonly env: NodeJS.ProcessEnv;

  /** Jobs work in `folder`. */
  constructor(readonly folder: string) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('DULY_'));
    this.env = {
      ...Object.fromEntries(inherited),
      DULY_STORE: join(folder, 'store.db'),
      DULY_SENDMAIL: '',
      XDG_STATE_HOME: join(folder, 'state'),
      TZ: 'UTC',
    };
  }

  /** Runs a command, and returns its output. */
  cli(...words: string[]): string {
    return this.wrapped([], ...words);
  }

  /** With a program such as faketime in front. */
  wrapped(wrapper: string[], ...words: string[]): string {
    const [program = '', ...rest] = [...wrapper, BINARY, ...words];
    return execFileSync(program, rest, {
      cwd: this.folder,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  /** Text as it is; anything else as JSON, which is also YAML. */
  write(name: string, content: string | object = ''): string {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    return path;
  }

  /** Applies a job file, which then manages these jobs. `sections` holds its other keys. */
  apply(jobs: Record<string, object>, sections: object = {}): void {
    this.cli('apply', this.write('jobs.yaml', { jobs, ...sections }));
  }

  /** Asks the API as an administrator. */
  async api<T = unknown>(method: string, path: string, body?: object): Promise<T> {
    this.token ??= this.cli('token', 'create', `setup-${process.pid}`, '--role', 'admin').trim();
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.token}`, 'Content-Type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  /** Runs a job now, and returns the run once it is in this state. */
  async run(job: string, state: Run['state'] = 'succeeded'): Promise<Run> {
    const [{ id }] = await this.api<[Run]>('POST', `/jobs/${job}/runs`, {});
    return waitFor(async () => {
      const run = await this.api<Run>('GET', `/runs/${id}`);
      return run.state === state ? run : null;
    });
  }

  /** A one-time link for ROLE@example.org, whose account is made if need be. */
  async link(role: Role): Promise<string> {
    const email = `${role}@example.org`;
    const users = await this.api<{ email: string }[]>('GET', '/users');
    if (!users.some((user) => user.email === email))
      await this.api('POST', '/users', { email, role });
    return (await this.api<{ url: string }>('POST', '/links', { email })).url;
  }

  /** After `stop`, it comes back on the same port. */
  async serve(...words: string[]): Promise<void> {
    const listen = this.url ? new URL(this.url).host : '127.0.0.1:0';
    const service = spawn(BINARY, ['serve', '--listen', listen, ...words], {
      cwd: this.folder,
      env: this.env,
    });
    this.service = service;
    this.log = '';
    for (const stream of [service.stdout, service.stderr])
      stream.on('data', (text) => (this.log += String(text)));
    await waitFor(() => this.log.includes('Serving ') || service.exitCode !== null);
    const url = /Listening on (\S+)/.exec(this.log)?.[1];
    if (!url) throw new Error(this.log);
    this.url = url;
  }

  /** As in a crash, so that it waits for no run. Its launcher ends the commands. */
  async stop(): Promise<void> {
    if (this.service?.exitCode === null && this.service.kill('SIGKILL'))
      await once(this.service, 'exit');
    this.service = undefined;
  }
}
