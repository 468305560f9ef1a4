// As much of a log as the page holds: its tail at first, and its beginning when that is wanted.
import { RowWriter, type Row } from './rows';

/** Of a log that is followed for long, the older half is let go once there is this much. */
const HELD_MAX_BYTES = 8 << 20;
const NEWLINE = 10;

export interface Piece {
  start: number;
  bytes: Uint8Array;
}

export function decodePiece({ start, data }: { start: number; data: string }): Piece {
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return { start, bytes };
}

/** Without the part of a line that they begin in, unless that is all there is. */
function fromLineStart(pieces: Piece[]): Piece[] {
  const [first, ...rest] = pieces;
  const cut = first?.start ? first.bytes.indexOf(NEWLINE) + 1 : 0;
  if (!first || (cut === first.bytes.length && rest.length === 0)) return pieces;
  return [{ start: first.start + cut, bytes: first.bytes.subarray(cut) }, ...rest];
}

/** Rows are numbered from `first`, and keep their numbers when earlier ones come or go. */
export class LogText {
  first = 0;
  /** The byte after the last that is held. */
  position = 0;
  /** Whether the store may have output from before the first row. */
  hasEarlier = false;
  private pieces: Piece[] = [];
  private heldBytes = 0;
  private writer = new RowWriter();

  /** The number after that of the last row. */
  get end(): number {
    const { rows } = this.writer;
    return this.first + rows.length - (rows.at(-1)?.text ? 0 : 1);
  }

  row(number: number): Row | undefined {
    return this.writer.rows[number - this.first];
  }

  append(pieces: Piece[]): void {
    if (this.pieces.length === 0) {
      this.startAt(fromLineStart(pieces));
      return;
    }
    for (const piece of pieces) if (piece.start >= this.position) this.add(piece);
    if (this.heldBytes > HELD_MAX_BYTES) this.rebuild(fromLineStart(this.newerHalf()));
  }

  /** Takes from the whole log what lies before the part that is held. */
  prepend(whole: Piece[]): void {
    const start = this.pieces[0]?.start ?? 0;
    const earlier = whole
      .filter((piece) => piece.start < start)
      .map((piece) => ({ ...piece, bytes: piece.bytes.subarray(0, start - piece.start) }));
    this.rebuild([...earlier, ...this.pieces]);
    this.hasEarlier = false;
  }

  /** The numbers of the rows that contain `pattern`. */
  find(pattern: RegExp): number[] {
    const found: number[] = [];
    this.writer.rows.forEach((row, index) => {
      if (row.text.search(pattern) >= 0) found.push(this.first + index);
    });
    return found;
  }

  private add(piece: Piece): void {
    if (piece.start > this.position) this.writer.skip(piece.start - this.position);
    this.writer.write(piece.bytes);
    this.pieces.push(piece);
    this.heldBytes += piece.bytes.length;
    this.position = piece.start + piece.bytes.length;
  }

  private startAt(pieces: Piece[]): void {
    this.writer = new RowWriter();
    this.pieces = [];
    this.heldBytes = 0;
    this.position = pieces[0]?.start ?? 0;
    this.hasEarlier = this.position > 0;
    for (const piece of pieces) this.add(piece);
  }

  private rebuild(pieces: Piece[]): void {
    const { end } = this;
    this.startAt(pieces);
    this.first += end - this.end;
  }

  private newerHalf(): Piece[] {
    let left = this.heldBytes;
    return this.pieces.filter((piece) => (left -= piece.bytes.length) < HELD_MAX_BYTES / 2);
  }
}
