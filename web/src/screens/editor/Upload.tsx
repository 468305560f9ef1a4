import { useRef, useState } from 'preact/hooks';
import { api, path } from '../../api';
import { Button, useAction, type ButtonProps } from '../../ui';

const PIECE_BYTES = 2 ** 20;
const MOST_PIECES = 256;

const base64Of = (piece: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
    reader.onerror = () => reject(new Error('the file could not be read'));
    reader.readAsDataURL(piece);
  });

/** Gives the draft to `take`, and discards it if anything fails. */
async function send(
  file: File,
  onProgress: (share: number) => void,
  take: (upload: number) => Promise<unknown>,
) {
  if (file.size > MOST_PIECES * PIECE_BYTES)
    throw new Error(
      `an upload has at most ${MOST_PIECES} MiB; import this from a path or a server`,
    );
  const { upload } = await api.ask<{ upload: number }>('/drafts', {});
  try {
    for (let start = 0; start < file.size; start += PIECE_BYTES) {
      onProgress(start / file.size);
      const data = await base64Of(file.slice(start, start + PIECE_BYTES));
      await api.ask('/drafts', { upload, data });
    }
    await take(upload);
  } catch (error) {
    await api.delete(path`/drafts/${upload}`).catch(() => {});
    throw error;
  }
}

interface Props extends Pick<ButtonProps, 'variant' | 'children'> {
  /** `upload` is a draft, for a run or to be kept under a name. */
  onUploaded: (upload: number, file: File) => Promise<unknown>;
}

export function UploadButton({ onUploaded, variant, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [share, setShare] = useState(0);
  const { busy, run } = useAction();
  function onChange({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const file = currentTarget.files?.[0];
    currentTarget.value = '';
    if (file) run(() => send(file, setShare, (upload) => onUploaded(upload, file)));
  }
  return (
    <>
      <input ref={input} type="file" hidden onChange={onChange} />
      <Button icon="upload" variant={variant} busy={busy} onClick={() => input.current?.click()}>
        {busy ? `Uploading, ${Math.round(share * 100)}%` : children}
      </Button>
    </>
  );
}
