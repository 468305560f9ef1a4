import { SettingsCard, WithSettings } from './SettingsCard';
import { isWorded } from './wording';

export const General = () => (
  <WithSettings>
    {(settings) => {
      const others = settings.map(({ key }) => key).filter((key) => !isWorded(key));
      return (
        <>
          <SettingsCard
            title="Time and address"
            about="The clock that schedules go by, and where Duly is found."
            settings={settings}
            keys={['timezone', 'public_url', 'console.frame_origin']}
          />
          <SettingsCard
            title="Retention"
            about="Older history is deleted for good. A job can set limits of its own."
            settings={settings}
            keys={['keep.runs', 'keep.files', 'keep.runs_per_job']}
          />
          {others.length > 0 && (
            <SettingsCard
              title="Other settings"
              about="Rarely needed."
              settings={settings}
              keys={others}
            />
          )}
        </>
      );
    }}
  </WithSettings>
);

export const Scheduler = () => (
  <WithSettings>
    {(settings) => (
      <>
        <SettingsCard
          title="The service"
          about={
            <>
              <code>duly serve</code> runs in the background and watches the clock.
            </>
          }
          settings={settings}
          keys={['use_service', 'service.interval']}
        />
        <SettingsCard
          title="Applications"
          about="An application that has Duly built in can start jobs too."
          settings={settings}
          keys={['app.mode', 'app.interval']}
        />
        <SettingsCard
          title="Ticks and chunks"
          about="A tick starts what is due, waits for it and exits. A cron line or a page request sets it off."
          settings={settings}
          keys={['tick.budget', 'tick.max_jobs', 'tick.chunks', 'chunk.size']}
        />
      </>
    )}
  </WithSettings>
);
