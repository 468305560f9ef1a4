// Terminal colours. Each becomes the nearest of eight, so that all stay readable on the log's ground.

export interface Look {
  /** 0 to 7, in the order of ANSI: black, red, green, yellow, blue, magenta, cyan, white. */
  readonly ink?: number | undefined;
  readonly ground?: number | undefined;
  readonly bold?: boolean;
  readonly faint?: boolean;
  readonly italic?: boolean;
  readonly underline?: boolean;
  readonly inverse?: boolean;
}

export const PLAIN: Look = {};

const SWITCHES: Readonly<Record<number, Look>> = {
  1: { bold: true },
  2: { faint: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, faint: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { ink: undefined },
  49: { ground: undefined },
};

function nearest([red = 0, green = 0, blue = 0]: number[]): number {
  const brightest = Math.max(red, green, blue);
  const bit = (part: number) => Number(part > brightest * 0.6);
  const colour = bit(red) | (bit(green) << 1) | (bit(blue) << 2);
  return colour === 7 && brightest < 150 ? 0 : colour;
}

/** Of xterm's 256: sixteen named colours, a cube of 6 by 6 by 6, and 24 greys. */
function indexed(index: number): number {
  if (index < 16) return index % 8;
  if (index >= 232) return index < 247 ? 0 : 7;
  const steps = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return nearest(steps.map((step) => (step ? 55 + 40 * step : 0)));
}

/** Takes the parameters that follow 38 or 48. */
function takeColour(codes: number[]): number {
  return codes.shift() === 5 ? indexed(codes.shift() ?? 0) : nearest(codes.splice(0, 3));
}

function change(code: number, rest: number[]): Look | undefined {
  if (code === 38) return { ink: takeColour(rest) };
  if (code === 48) return { ground: takeColour(rest) };
  const tens = code % 10 < 8 ? Math.floor(code / 10) : 0;
  if (tens === 3 || tens === 9) return { ink: code % 10 };
  if (tens === 4 || tens === 10) return { ground: code % 10 };
  return SWITCHES[code];
}

/** The look after the sequence ESC [ `parameters` m. */
export function restyle(look: Look, parameters: string): Look {
  // With colons, a colour has an empty place for its colour space, and an underline has a shape.
  const codes = parameters
    .replace(/:2::/g, ':2:')
    .replace(
      /(^|;)4:(\d)/g,
      (_, lead: string, shape: string) => lead + (shape === '0' ? '24' : '4'),
    )
    .split(/[;:]/)
    .map(Number);
  let next = look;
  for (let code; (code = codes.shift()) !== undefined;)
    next = code === 0 ? PLAIN : { ...next, ...change(code, codes) };
  return next;
}

export function classOf(look: Look): string {
  const { ink, ground, ...flags } = look;
  const names = Object.entries(flags).flatMap(([name, isOn]) => (isOn ? [name] : []));
  if (ink !== undefined) names.push(`ink-${ink}`);
  if (ground !== undefined) names.push(`ground-${ground}`);
  return names.map((name) => `ansi-${name}`).join(' ');
}
