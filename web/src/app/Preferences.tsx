import { useMe } from '../api';
import { logOut } from '../api/session';
import { theme, zoneChoice } from '../lib/preferences';
import { useStore } from '../lib/store';
import { ActionButton, Link, Segmented, useZone } from '../ui';

const ZONES = [
  { value: 'job', label: "Job's" },
  { value: 'mine', label: 'Mine' },
  { value: 'utc', label: 'UTC' },
] as const;

const THEMES = [
  { value: 'auto', label: 'As the system', icon: 'screen' },
  { value: 'light', label: 'Light', icon: 'sun' },
  { value: 'dark', label: 'Dark', icon: 'moon' },
] as const;

/** The zone of times, light or dark, and who is logged in. */
export function Preferences() {
  const { name, role } = useMe();
  return (
    <div class="preferences">
      <p class="preferences-zone truncate">Times in {useZone().replaceAll('_', ' ')}</p>
      <Segmented
        label="Time zone"
        options={ZONES}
        value={useStore(zoneChoice)}
        onChange={(value) => zoneChoice.set(value)}
      />
      <Segmented
        label="Appearance"
        iconsOnly
        options={THEMES}
        value={useStore(theme)}
        onChange={(value) => theme.set(value)}
      />
      <div class="whoami">
        <Link to="/account" class="grow" title="Your account">
          <span class="truncate">{name}</span>
          <span class="whoami-role">{role}</span>
        </Link>
        <ActionButton variant="ghost" icon="logout" label="Log out" action={logOut} />
      </div>
    </div>
  );
}
