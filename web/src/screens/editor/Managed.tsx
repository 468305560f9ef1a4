import { api, path, useApi, type Job, type Run } from '../../api';
import { navigate } from '../../lib/router';
import { ActionButton, Card, CopyButton, LinkButton, Notice } from '../../ui';
import { Preview } from './schedule/Preview';
import type { Stored } from './types';

/** The file would undo an edit, so there is none. */
export function Managed({ name, stored }: { name: string; stored: Stored }) {
  const isPaused = useApi<Job>(path`/jobs/${name}`, {}, { live: () => false }).data?.paused;
  async function run() {
    const [first] = await api.post<Run[]>(path`/jobs/${name}/runs`);
    if (first) navigate(path`/runs/${first.id}`);
  }
  return (
    <div class="stack editor">
      <Notice tone="busy" icon="file" title="A file manages this job">
        <p>
          To change it, edit <code>{stored.source}</code>. Here you can run it, pause it, or make a
          copy that is yours to edit.
        </p>
      </Notice>
      <div class="row">
        <ActionButton icon="play" action={run}>
          Run now
        </ActionButton>
        <ActionButton
          icon={isPaused ? 'play' : 'pause'}
          action={() => api.post(path`/jobs/${name}/${isPaused ? 'resume' : 'pause'}`)}
        >
          {isPaused ? 'Resume' : 'Pause'}
        </ActionButton>
        <LinkButton icon="copy" to="/new" query={{ copy: name }}>
          Duplicate
        </LinkButton>
      </div>
      <Card
        title="The job as YAML"
        actions={<CopyButton text={stored.yaml} label="Copy the YAML" />}
      >
        <div class="editor-split">
          <pre class="code-block">{stored.yaml}</pre>
          <Preview check={stored} />
        </div>
      </Card>
    </div>
  );
}
