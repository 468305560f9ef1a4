import './icon.css';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

/** Strokes on a grid of 24. */
const ICONS = {
  overview: 'M4 4h6.5v8H4zM13.5 4H20v5h-6.5zM13.5 12H20v8h-6.5zM4 15h6.5v5H4z',
  jobs: 'M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1',
  history: 'M3.5 13a8.5 8.5 0 1 0 2-6.5L3.5 9M3.5 4v5h5M12 8v4.5l3 2',
  timeline: 'M4 3v18M8 7h7M11 12h9M8 17h5',
  queue: 'm12 3 9 5-9 5-9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5',
  nodes: 'M4 4h16v6.5H4zM4 13.5h16V20H4zM8 7.25h.01M8 16.75h.01',
  settings:
    'M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z',
  logout: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  more: 'M5 12h.5M11.75 12h.5M18.5 12h.5',
  menu: 'M4 7h16M4 12h16M4 17h16',
  success: `${RING}M8.5 12.3l2.5 2.5 4.5-5`,
  failure: `${RING}M9.2 9.2l5.6 5.6M14.8 9.2l-5.6 5.6`,
  warning: 'M12 3.5 2.5 20h19zM12 10v4M12 17h.01',
  info: `${RING}M12 11v5M12 8h.01`,
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.5M12 16.5h.01`,
  clock: `${RING}M12 7.5V12l3 2`,
  timeout: 'M7 3h10M7 21h10M8 3v4l8 10v4M16 3v4L8 17v4',
  cancelled: `${RING}M5.8 5.8l12.4 12.4`,
  skip: 'm6 6 9 6-9 6zM18.5 6v12',
  missed: `${RING}M8.5 12h7`,
  spinner: 'M21 12a9 9 0 1 1-9-9',
  play: 'M7 4.5v15L19 12z',
  pause: 'M8.5 5v14M15.5 5v14',
  stop: 'M6 6h12v12H6z',
  power: 'M12 3v9M7 6a8 8 0 1 0 10 0',
  bolt: 'M13 3 5 13.5h6L10.5 21 19 10.5h-6z',
  retry: 'M20.5 13a8.5 8.5 0 1 1-2-6.5l2 2.5M20.5 4v5h-5',
  check: 'm5 12.5 4.5 4.5L19 7',
  close: 'M6 6l12 12M18 6 6 18',
  plus: 'M12 5v14M5 12h14',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5',
  edit: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  trash: 'M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13',
  download: 'M12 4v11M7.5 11l4.5 4.5 4.5-4.5M4 20h16',
  upload: 'M12 16V5M7.5 9 12 4.5 16.5 9M4 20h16',
  left: 'm14.5 6-6 6 6 6',
  right: 'm9.5 6 6 6-6 6',
  down: 'm6 9.5 6 6 6-6',
  up: 'm6 14.5 6-6 6 6',
  lock: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3',
  key: 'M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM11 13l9-9M16.5 7.5l3 3',
  file: 'M6 3h8l5 5v13H6zM13.5 3v5.5H19',
  calendar: 'M4 6h16v14H4zM4 10.5h16M8 3.5V7M16 3.5V7',
  flask: 'M9 3h6M10 3v6L4.5 20h15L14 9V3M7.5 15h9',
  sun: 'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2.5v1.5M12 20v1.5M2.5 12H4M20 12h1.5M5.3 5.3l1 1M17.7 17.7l1 1M5.3 18.7l1-1M17.7 6.3l1-1',
  moon: 'M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z',
  screen: 'M3 5h18v11H3zM9 20h6M12 16v4',
  terminal: 'm5 7 5 5-5 5M13 17h6',
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  database: 'M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0',
  mail: 'M3 5.5h18v13H3zM3.5 7l8.5 6 8.5-6',
  archive: 'M3 4.5h18V9H3zM5 9v11h14V9M10 13h4',
  code: 'm8 7-5 5 5 5M16 7l5 5-5 5',
  pulse: 'M3 12h4l3-7 4 14 3-7h4',
};

export type IconName = keyof typeof ICONS;

/** Decoration: a word must stand beside it. It is as large as the text. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
