import './editor.css';

import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { path, useApi } from '../../api';
import { useQuery } from '../../lib/router';
import { LinkButton, Loaded, Screen } from '../../ui';
import { PasteCrontab } from './crontab/PasteCrontab';
import { Editor } from './Editor';
import { Managed } from './Managed';
import { FIRST_PLAN, planText } from './schedule/plan';
import type { KeyTable, Stored } from './types';

export { PasteCrontab };
export { TryJob } from './TryJob';

const JOBS = { to: '/jobs', label: 'Jobs' };

interface Basis {
  table: KeyTable;
  stored?: Stored;
  onReset: () => void;
}

interface LoadProps {
  /** The job to start from, if any. */
  name: string | null;
  title: (stored?: Stored) => string;
  back: { to: string; label: string };
  children: (basis: Basis) => ComponentChildren;
}

function LoadOnce({ name, title, back, onReset, children }: LoadProps & Pick<Basis, 'onReset'>) {
  const table = useApi<KeyTable>('/definitions/keys', {}, { live: false });
  const stored = useApi<Stored>(name && path`/jobs/${name}/definition`, {}, { live: false });
  return (
    <Screen title={title(stored.data)} back={back}>
      <Loaded of={table}>
        {(table) =>
          name ? (
            <Loaded of={stored}>{(stored) => children({ table, stored, onReset })}</Loaded>
          ) : (
            children({ table, onReset })
          )
        }
      </Loaded>
    </Screen>
  );
}

function Load(props: LoadProps) {
  const [round, setRound] = useState(0);
  return <LoadOnce key={`${props.name} ${round}`} {...props} onReset={() => setRound(round + 1)} />;
}

/** With `?copy=NAME`, a duplicate. */
export function NewJob() {
  const from = useQuery().get('copy') || null;
  const back = from ? { to: path`/jobs/${from}`, label: from } : JOBS;
  return (
    <Load name={from} title={() => (from ? `Duplicate ${from}` : 'New job')} back={back}>
      {({ stored, ...basis }) => (
        <Editor
          {...basis}
          back={back.to}
          first={{
            name: from ? `${from}-copy` : '',
            form: stored?.form ?? { schedule: planText(FIRST_PLAN), command: '' },
          }}
        />
      )}
    </Load>
  );
}

export function EditJob({ name }: { name: string }) {
  const tried = useQuery().get('tried');
  const back = tried ? path`/jobs/${name}/try?tried=${tried}` : path`/jobs/${name}`;
  const title = (stored?: Stored) =>
    stored ? `${stored.source ? 'Definition of' : 'Edit'} ${name}` : name;
  return (
    <Load name={name} title={title} back={{ to: back, label: name }}>
      {({ stored, ...basis }) =>
        stored &&
        (stored.source ? (
          <Managed name={name} stored={stored} />
        ) : (
          <Editor
            {...basis}
            job={name}
            back={back}
            first={{ name, form: stored.form, version: stored.version }}
            firstCheck={stored}
          />
        ))
      }
    </Load>
  );
}

export const ImportCrontab = () => (
  <Screen
    title="Import a crontab"
    back={JOBS}
    actions={
      <LinkButton icon="plus" to="/new">
        New job
      </LinkButton>
    }
  >
    <PasteCrontab />
  </Screen>
);
