import { useApi } from '../../api';
import { Ago, Loaded, Notice } from '../../ui';
import { Panel } from './Panel';
import { Snippet } from './parts';
import { SettingsCard, WithSettings } from './SettingsCard';
import { TokenList, type TriggerTexts } from './Tokens';

function Snippets({ triggers: { snippets, last_tick_at } }: { triggers: TriggerTexts }) {
  const lastUse = last_tick_at ? (
    <>
      A request last started a tick <Ago at={last_tick_at} />.
    </>
  ) : (
    'No request has started a tick yet.'
  );
  return (
    <Panel
      title="Snippets"
      about={
        <>
          One of these is enough. <code>TOKEN</code> stands for a trigger URL’s secret; a new
          trigger URL comes with it filled in. {lastUse}
        </>
      }
    >
      {snippets.map(({ title, text }) => (
        <Snippet key={title} {...{ title, text }} />
      ))}
    </Panel>
  );
}

export function Triggers() {
  const triggers = useApi<TriggerTexts>('/triggers');
  return (
    <>
      {triggers.data?.enabled === false && (
        <Notice tone="warn">
          Requests start nothing while <code>app.interval</code> is 0.
        </Notice>
      )}
      <TokenList
        only="tick"
        title="Trigger URLs"
        noun="trigger URL"
        about="Where no service watches the clock, a request for a secret URL starts the work that is due."
        whenEmpty="You need none while the service checks by itself."
      />
      <WithSettings>
        {(settings) => (
          <SettingsCard
            title="Page requests"
            about="Visitors never wait for the work, and learn nothing of your jobs."
            settings={settings}
            keys={['trigger.pixel', 'trigger.sample']}
          />
        )}
      </WithSettings>
      <Loaded of={triggers}>{(data) => <Snippets triggers={data} />}</Loaded>
    </>
  );
}
