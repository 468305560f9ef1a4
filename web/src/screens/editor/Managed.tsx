import { api, path, useApi } from '../../api';
import { ActionButton, Card, CopyButton, LinkButton, Notice } from '../../ui';
import { RunNow } from '../job/Actions';
import type { WholeJob } from '../job/types';
import { PauseButton } from '../jobs/PauseButton';
import { Preview } from './schedule/Preview';
import type { Stored } from './types';

/** The file would undo an edit, so there is none. */
export function Managed({ name, stored }: { name: string; stored: Stored }) {
  const job = useApi<WholeJob>(path`/jobs/${name}`, {}, { live: () => false }).data;
  return (
    <div class="stack editor">
      <Notice tone="busy" icon="file" title="A file manages this job">
        <p>
          To change it, edit <code>{stored.source}</code>. Here you can run it, pause it, or make a
          copy that is yours to edit.
        </p>
      </Notice>
      <div class="row">
        {job && <RunNow job={job} />}
        {job?.paused_alone ? (
          <ActionButton icon="play" action={() => api.post(path`/jobs/${name}/resume`)}>
            Resume
          </ActionButton>
        ) : (
          <PauseButton what={name} selection={[name]}>
            Pause
          </PauseButton>
        )}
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
