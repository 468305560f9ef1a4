import { useEffect, useRef, useState } from 'preact/hooks';
import { navigate } from '../lib/router';
import { Dialog } from '../ui';
import type { Section } from './routes';

const TAKES_KEYS = 'input:not([type=checkbox], [type=radio]), textarea, select, dialog';

/** The keys that work on every screen, and the dialog that lists them. */
export function Shortcuts({ sections }: { sections: Section[] }) {
  const [isOpen, setOpen] = useState(false);
  const lastKey = useRef('');
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const isTyping = event.target instanceof Element && event.target.closest(TAKES_KEYS);
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const section = lastKey.current === 'g' && sections.find(({ key }) => key === event.key);
      const search = event.key === '/' && document.querySelector<HTMLElement>('[type=search]');
      lastKey.current = event.key;
      if (section) navigate(section.to);
      else if (search) search.focus();
      else if (event.key === '?') setOpen(true);
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [sections]);

  if (!isOpen) return null;
  const rows = [
    ...sections.map(({ label, key }) => ({ label, keys: ['g', key] })),
    { label: 'Search', keys: ['/'] },
    { label: 'This list', keys: ['?'] },
  ];
  return (
    <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
      <dl class="stack tight">
        {rows.map(({ label, keys }) => (
          <div key={label} class="row">
            <dt class="grow">{label}</dt>
            <dd class="row">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
