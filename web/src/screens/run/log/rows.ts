// Turns a job's bytes into rows of text, much as a terminal would show them.
/* eslint-disable no-control-regex */
import { PLAIN, restyle, type Look } from './ansi';

/** A longer line goes on in the next row, which bounds what one row costs to draw. */
const ROW_MAX_CHARACTERS = 1000;

const CONTROL =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\x00-\x08\x0a-\x1f\x7f]/g;
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,512}\x1b?|[ -/]?)$/;

export interface Row {
  text: string;
  /** Where the look changes; absent while all is plain. */
  looks?: { at: number; look: Look }[];
  /** This row stands for so many bytes that were not kept. */
  gap?: number;
}

export class RowWriter {
  /** The last row is the one being written, and is replaced, never changed, by a later `write`. */
  readonly rows: Row[] = [];
  private row: Row = { text: '' };
  private look = PLAIN;
  private hasReturned = false;
  private held = '';
  private decoder = new TextDecoder();

  constructor() {
    this.rows.push(this.row);
  }

  write(bytes: Uint8Array): void {
    this.replaceRow({ text: this.row.text, ...(this.row.looks && { looks: [...this.row.looks] }) });
    const all = this.held + this.decoder.decode(bytes, { stream: true });
    this.held = UNFINISHED.exec(all.slice(-520))?.[0] ?? '';
    const text = all.slice(0, all.length - this.held.length);
    let at = 0;
    for (const found of text.matchAll(CONTROL)) {
      this.print(text.slice(at, found.index));
      at = found.index + found[0].length;
      if (found[0] === '\n') this.endRow();
      else if (found[0] === '\r') this.hasReturned = true;
      else if (found[2] === 'm') this.look = restyle(this.look, found[1] ?? '');
    }
    this.print(text.slice(at));
  }

  skip(bytes: number): void {
    if (this.row.text) this.endRow();
    this.replaceRow({ text: '', gap: bytes });
    this.endRow();
    this.look = PLAIN;
    this.held = '';
    this.decoder = new TextDecoder();
  }

  private replaceRow(row: Row): void {
    this.rows[this.rows.length - 1] = this.row = row;
  }

  private endRow(): void {
    this.rows.push((this.row = { text: '' }));
    this.hasReturned = false;
  }

  /** After a carriage return, text replaces the row, so a progress bar shows its last state. */
  private print(text: string): void {
    for (let at = 0; at < text.length;) {
      if (this.hasReturned) this.replaceRow({ text: '' });
      this.hasReturned = false;
      if (this.row.text.length >= ROW_MAX_CHARACTERS) this.endRow();
      const { row, look } = this;
      if (look !== (row.looks?.at(-1)?.look ?? PLAIN))
        (row.looks ??= []).push({ at: row.text.length, look });
      let end = at + ROW_MAX_CHARACTERS - row.text.length;
      if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      row.text += text.slice(at, end);
      at = end;
    }
  }
}
