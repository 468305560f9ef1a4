import { useEffect, useState } from 'preact/hooks';
import { Button } from './Button';
import { toast } from './Toast';

const CONFIRMED_MS = 2000;

/** `navigator.clipboard` is missing over plain HTTP and refused in frames; this works in both. */
function copy(text: string): boolean {
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  return isCopied;
}

/** `label` says what is copied, where "Copy" alone does not. */
export function CopyButton({ text, label }: { text: string; label?: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMED_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  const onClick = () =>
    copy(text) ? setCopied(true) : toast('The browser would not copy it.', 'bad');
  return (
    <Button small icon={isCopied ? 'check' : 'copy'} label={label} onClick={onClick}>
      {isCopied ? 'Copied' : 'Copy'}
    </Button>
  );
}
