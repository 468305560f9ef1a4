import { useRef } from 'preact/hooks';
import { Button, Card, Notice, Prose } from '../../ui';
import { wordsOf } from './context';
import { isError } from './form';
import { Preview } from './schedule/Preview';
import type { Check, Problem } from './types';

const LEAST_ROWS = 14;
const MOST_PROBLEMS = 20;

interface Props {
  yaml: string;
  check: Check | undefined;
  onChange: (yaml: string) => void;
}

export function YamlForm({ yaml, check, onChange }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);
  const lines = yaml.split('\n');
  const problems = check?.problems.slice(0, MOST_PROBLEMS) ?? [];
  const isFaulty = (line: number) => problems.some((each) => isError(each) && each.line === line);
  function show({ line, column }: Problem) {
    const start = lines.slice(0, (line ?? 1) - 1).reduce((sum, text) => sum + text.length + 1, 0);
    area.current?.focus();
    area.current?.setSelectionRange(start + (column ?? 1) - 1, `${yaml}\n`.indexOf('\n', start));
  }
  return (
    <Card
      title="The job as YAML"
      subtitle="The same keys as in a job file. Comments and layout are not saved."
    >
      <div class="editor-split">
        <div class="stack tight">
          <div class="editor-yaml mono">
            <div aria-hidden="true">
              {lines.map((_, index) => (
                <div key={index} class={isFaulty(index + 1) ? 'editor-faulty' : undefined}>
                  {index + 1}
                </div>
              ))}
            </div>
            <textarea
              ref={area}
              aria-label="The job’s keys"
              aria-invalid={problems.some(isError)}
              wrap="off"
              spellcheck={false}
              autocapitalize="off"
              rows={Math.max(lines.length + 1, LEAST_ROWS)}
              value={yaml}
              onInput={(event) => onChange(event.currentTarget.value)}
            />
          </div>
          {problems.map((problem, index) => (
            <Notice
              key={index}
              tone={isError(problem) ? 'bad' : 'warn'}
              actions={
                problem.line && (
                  <Button small onClick={() => show(problem)}>
                    Line {problem.line}
                  </Button>
                )
              }
            >
              <Prose text={wordsOf(problem)} />
            </Notice>
          ))}
        </div>
        <Preview check={check} />
      </div>
    </Card>
  );
}
