import { useRef, useState } from 'preact/hooks';
import { api, useAnswer, useApi, useMe, type Timestamp } from '../../api';
import { plural, sentence } from '../../lib/format';
import { ConfirmButton, Form, Notice, Opener, TextField, Time } from '../../ui';
import { Panel } from './Panel';
import { useList } from './parts';
import { SecretDialog, type Secret } from './Secrets';
import { settingError, SettingsCard, WithSettings } from './SettingsCard';

const PASSWORD_SECRET = 'mail.password';

interface Outbox {
  mail: 'smtp' | 'sendmail' | null;
  recipients: {
    to: string;
    waiting: number;
    held: number;
    error: string | null;
    next_try_at: Timestamp | null;
  }[];
}

interface Sample {
  subject: string;
  body: string;
  placeholders: string[];
}

function Trouble() {
  const { data } = useApi<Outbox>('/notify/outbox');
  const failing = data?.recipients.filter(({ error }) => error) ?? [];
  const discard = (
    <ConfirmButton
      small
      question="Give these notices up?"
      consequence="They will never be sent. Later notices are tried as usual."
      submit="Give up"
      action={() => api.post('/notify/discard')}
    >
      Give up
    </ConfirmButton>
  );
  return (
    <>
      {data?.mail === null && (
        <Notice tone="warn" title="No mail can be sent">
          This machine has no sendmail. Name a mail server, so that someone hears when a job fails.
        </Notice>
      )}
      {failing.length > 0 && (
        <Notice tone="bad" title="Notices cannot be sent" actions={discard}>
          {failing.map(({ to, waiting, held, error, next_try_at }) => (
            <p key={to}>
              {plural(waiting + held, 'notice')} to {to}: {sentence(error ?? '')} Next try:{' '}
              <Time at={next_try_at} />
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

function Password() {
  const isSet = useList<Secret>('/secrets').data?.some(({ name }) => name === PASSWORD_SECRET);
  return (
    <Panel title="Password" about="For the user in the mail server’s address.">
      <div class="row">
        <Opener
          icon="key"
          dialog={(onClose) => <SecretDialog name={PASSWORD_SECRET} onClose={onClose} />}
        >
          {isSet ? 'Change the password' : 'Set a password'}
        </Opener>
        <span class="muted small">
          {isSet ? 'It is set, and kept as a secret.' : 'None is set.'}
        </span>
      </div>
    </Panel>
  );
}

function TestMail() {
  const [email, setEmail] = useState(useMe().name);
  const [failures, setFailures] = useState<string[]>();
  async function send() {
    setFailures(undefined);
    const results = await api.post<{ to: string; error: string | null }[]>('/notify/test', {
      email,
    });
    setFailures(results.filter(({ error }) => error).map(({ to, error }) => `${to}: ${error}`));
  }
  return (
    <Panel title="Test mail" about="It is sent at once, with the settings as they are saved.">
      <Form submit="Send a test" action={send}>
        <TextField label="Send to" required value={email} onChange={setEmail} />
        {failures?.length === 0 && (
          <div role="status">
            <Notice tone="good">The mail server took the message. Look in that inbox.</Notice>
          </div>
        )}
        {failures?.map((failure) => (
          <Notice key={failure} tone="bad" title="It could not be sent">
            {failure}
          </Notice>
        ))}
      </Form>
    </Panel>
  );
}

function Preview({ subject, body }: { subject?: string; body?: string }) {
  const { data: sample, error } = useAnswer<Sample>('/notify/preview', { subject, body });
  // They are needed most while the template is wrong.
  const placeholders = useRef<string[]>();
  placeholders.current ??= sample?.placeholders;
  return (
    <>
      {placeholders.current && (
        <p class="settings-placeholders muted small">
          You can use{' '}
          {placeholders.current.map((name) => (
            <code key={name}>{`{${name}}`}</code>
          ))}
        </p>
      )}
      {error && <Notice tone="warn">{settingError(error)}</Notice>}
      {sample && (
        <div class="stack tight">
          <h3>Preview, with a made-up failure</h3>
          <pre class="code-block">
            <strong>{sample.subject}</strong>
            {`\n\n${sample.body.trimEnd()}`}
          </pre>
        </div>
      )}
    </>
  );
}

export const Mail = () => (
  <WithSettings>
    {(settings) => (
      <>
        <Trouble />
        <SettingsCard
          title="Sending"
          about="Duly writes when a job fails, reminds while it stays so, and writes again when it recovers."
          settings={settings}
          keys={['mail.url', 'mail.from', 'mail.to', 'notify.max_per_hour']}
        />
        <Password />
        <TestMail />
        <SettingsCard
          title="Templates"
          about="What a notice says. A name in braces stands for a fact of the run."
          settings={settings}
          keys={['mail.subject', 'mail.body']}
        >
          {(values) => <Preview subject={values['mail.subject']} body={values['mail.body']} />}
        </SettingsCard>
      </>
    )}
  </WithSettings>
);
