import { useState } from 'preact/hooks';
import { Select, TextArea } from '../../ui';
import { Declarations, type FieldsProps, type Kind } from './Declarations';

interface Format {
  escape: string;
  delimiter?: string;
  header?: string;
  row: string;
  separator?: string;
  footer?: string;
}

const LANGUAGES: Record<string, string> = {
  xml: 'XML',
  json: 'JSON',
  csv: 'CSV',
  tsv: 'Tab-separated',
  none: 'Plain text',
};

const DELIMITERS = [
  { value: ',', label: 'Comma' },
  { value: ';', label: 'Semicolon' },
  { value: '|', label: 'Vertical bar' },
  { value: '\t', label: 'Tab' },
];

const TEMPLATES = [
  {
    key: 'header',
    label: 'Start of the file',
    rows: 2,
    hint: 'It may hold {date}, {time} and {job}.',
  },
  {
    key: 'row',
    label: 'Each row',
    rows: 4,
    hint: 'Put the query’s columns in braces, as in {sku}.',
  },
  {
    key: 'separator',
    label: 'Between two rows',
    rows: 1,
    hint: 'Such as the comma of a JSON list.',
  },
  {
    key: 'footer',
    label: 'End of the file',
    rows: 2,
    hint: 'It may also hold {rows}, their number.',
  },
] as const;

function Fields({ value, onChange, errorAt, sample }: FieldsProps<Format>) {
  // A text area hands over every line break as \n, which would change a format that has \r\n.
  const [lineBreak] = useState(
    TEMPLATES.some(({ key }) => value[key]?.includes('\r\n')) ? '\r\n' : '\n',
  );
  return (
    <div class="columns">
      <div class="stack">
        <Select
          label="Language"
          hint="Values are escaped for it."
          options={Object.entries(LANGUAGES).map(([escape, label]) => ({ value: escape, label }))}
          value={value.escape}
          onChange={(escape) => onChange({ escape, delimiter: undefined })}
        />
        {value.escape === 'csv' && (
          <Select
            label="Delimiter"
            options={DELIMITERS}
            value={value.delimiter ?? ','}
            onChange={(delimiter) => onChange({ delimiter })}
          />
        )}
        {TEMPLATES.map(({ key, ...field }) => (
          <TextArea
            key={key}
            mono
            {...field}
            required={key === 'row'}
            error={errorAt(new RegExp(`^/${key}`))}
            value={value[key] ?? ''}
            onChange={(text) =>
              onChange({
                [key]: text.replaceAll('\n', lineBreak) || (key === 'row' ? '' : undefined),
              })
            }
          />
        ))}
      </div>
      <div class="stack tight">
        <h3>Preview, with two made-up rows</h3>
        {sample === null ? (
          <p class="muted">It shows once the name and the templates are right.</p>
        ) : (
          <pre class="code-block">{sample}</pre>
        )}
      </div>
    </div>
  );
}

const FORMATS: Kind<Format> = {
  key: 'formats',
  noun: 'format',
  title: 'Export formats',
  icon: 'file',
  about: 'Layouts of your own, such as a product feed. CSV, JSON lines and plain XML are built in.',
  example: 'merchant-feed',
  blank: {
    escape: 'xml',
    header: '<products>\n',
    row: '  <product id="{sku}">{name}</product>\n',
    footer: '</products>\n',
  },
  wide: true,
  columns: [
    { title: 'Language', narrow: true, cell: ({ value }) => LANGUAGES[value.escape] },
    {
      title: 'Each row',
      phone: 'full',
      cell: ({ value }) => <span class="mono muted settings-excerpt">{value.row}</span>,
    },
  ],
  Fields,
};

export const Formats = () => <Declarations kind={FORMATS} />;
