import { useEffect, useRef, useState } from 'preact/hooks';
import { api, path, useAnswer, useApi } from '../../api';
import { sentence } from '../../lib/format';
import { navigate } from '../../lib/router';
import { Button, Icon, Notice, Segmented, TextField, toast, useAction } from '../../ui';
import { useDraft, type Draft } from './draft';
import { JobForm } from './JobForm';
import type { Check, Declared, KeyTable } from './types';
import { YamlForm } from './YamlForm';

const VIEWS = [
  { value: 'form', label: 'Form', icon: 'edit' },
  { value: 'yaml', label: 'YAML', icon: 'code' },
] as const;

interface Props {
  table: KeyTable;
  first: Draft;
  firstCheck?: Check;
  /** The stored job that is changed. Without one, a job is created. */
  job?: string;
  /** Where Cancel leads, and saving an existing job. */
  back: string;
  /** Starts again from what is stored. */
  onReset: () => void;
}

/** Opens the folds that have a fault, and goes to the first. */
function showFaults(form: HTMLElement | null) {
  const faults = [...(form?.querySelectorAll('[role=alert]') ?? [])];
  for (const fault of faults) fault.closest('details')?.setAttribute('open', '');
  const field = faults[0]?.closest('.field, fieldset, [role=group]');
  field?.querySelector<HTMLElement>('.input')?.focus({ preventScroll: true });
  faults[0]?.scrollIntoView({ block: 'center' });
}

export function Editor({ table, first, firstCheck, job, back, onReset }: Props) {
  const { draft, wasResumed, show, edit, forget } = useDraft(job ?? `new ${first.name}`, first);
  const { name, form, yaml } = draft;
  const input = { ...(job ? { job } : { name }), ...(yaml === undefined ? { form } : { yaml }) };
  const answer = useAnswer<Check>('/definitions/check', input, firstCheck);
  const declared = useApi<Declared>('/context', {}, { live: () => false }).data ?? {};
  const action = useAction({ inline: true });
  const element = useRef<HTMLFormElement>(null);
  const [refusals, setRefusals] = useState(0);
  useEffect(() => void (refusals && showFaults(element.current)), [refusals]);

  /** The check of what is there now, or null after showing why that cannot go on. */
  async function checkNow(isEnough: (check: Check) => boolean): Promise<Check | null> {
    const check = await api.ask<Check>('/definitions/check', input);
    answer.accept(check);
    if (isEnough(check)) return check;
    setRefusals(refusals + 1);
    return null;
  }
  const has = (selector: string) => Boolean(element.current?.querySelector(selector));

  async function changeView(view: 'form' | 'yaml') {
    const isHeld = has('[data-conflict]');
    const check = await checkNow(({ form }) => form !== undefined && !isHeld);
    if (!check?.form) return;
    const shown = view === 'yaml' ? { yaml: check.yaml } : { form: check.form, yaml: undefined };
    show((old) => ({ ...old, ...shown }));
  }

  // It is saved as the server's own YAML, which has every digit of every number.
  async function save(version = draft.version) {
    const check = await checkNow(
      ({ valid }) => valid && !has('[data-unfinished], [data-conflict]'),
    );
    if (!check) return;
    if (job) await api.put(path`/jobs/${job}`, { yaml: check.yaml, version });
    else await api.post('/jobs', { name, yaml: check.yaml, start_off: true });
    forget();
    if (job) toast(`Saved ${job}.`);
    navigate(job ? back : path`/jobs/${name}/try`);
  }

  function onSubmit(event: Event) {
    event.preventDefault();
    if (!action.busy) action.run(() => save());
  }
  const discardAnd = (next: () => void) => () => {
    forget();
    next();
  };

  const check = answer.data;
  const isStrict = refusals > 0 || firstCheck?.valid === false;
  const failure = action.error ?? answer.error;
  const nameField = (
    <TextField
      label="Name"
      hint={job ? 'To rename a job, duplicate it' : 'Such as nightly-backup'}
      error={(isStrict || name) && check?.name_problem ? sentence(check.name_problem) : null}
      readOnly={Boolean(job)}
      autocomplete="off"
      value={name}
      onChange={(name) => edit(() => ({ name }))}
    />
  );
  return (
    <form ref={element} class="stack editor" noValidate onSubmit={onSubmit}>
      {wasResumed && (
        <Notice
          tone="busy"
          actions={
            <Button small onClick={discardAnd(onReset)}>
              Discard them
            </Button>
          }
        >
          Your unsaved changes are still here.
        </Notice>
      )}
      <div>
        <Segmented
          label="View"
          options={VIEWS}
          value={yaml === undefined ? 'form' : 'yaml'}
          onChange={(view) => action.run(() => changeView(view))}
        />
      </div>
      {yaml === undefined ? (
        <JobForm
          {...{ table, declared, form, check, isStrict, nameField }}
          onChange={(change) => edit((old) => ({ form: change(old.form) }))}
        />
      ) : (
        <>
          {!job && <div class="card card-body editor-basics">{nameField}</div>}
          <YamlForm yaml={yaml} check={check} onChange={(yaml) => edit(() => ({ yaml }))} />
        </>
      )}
      <footer class="editor-bar stack tight">
        {failure?.code === 'stale' ? (
          <Notice
            tone="bad"
            title="Someone else has changed this job since you opened it"
            actions={
              <>
                <Button small onClick={discardAnd(onReset)}>
                  Load theirs
                </Button>
                <Button small onClick={() => action.run(() => save(0))}>
                  Save mine over it
                </Button>
              </>
            }
          />
        ) : (
          failure && <Notice tone="bad">{sentence(failure.message)}</Notice>
        )}
        <div class="row">
          <p class="grow small">
            {isStrict && check?.valid === false ? (
              <span class="tone-bad toned">
                <Icon name="warning" /> Fix what is marked
              </span>
            ) : (
              <span class="muted wide-only">
                {job
                  ? 'Changes apply at once.'
                  : 'It starts switched off, so that you can try it first.'}
              </span>
            )}
          </p>
          <Button onClick={discardAnd(() => navigate(back))}>Cancel</Button>
          <Button type="submit" variant="primary" busy={action.busy}>
            {job ? 'Save' : 'Create job'}
          </Button>
        </div>
      </footer>
    </form>
  );
}
