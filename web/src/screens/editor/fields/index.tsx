/** From a row of the server's table to the control that edits its key. */
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Notice } from '../../../ui';
import { useEditing, useKey, wordsOf, type KeyProps } from '../context';
import { isError, isMapping, isScalar, itemsOf, pointerTo, textOf, valueAt } from '../form';
import type { Key, Value } from '../types';
import { AfterField, isLeader } from './After';
import { CommandField, DryRunField, isCommand } from './Command';
import { ExceptionsField, HostsField, ListField } from './Lists';
import { ConnectionField, FormatField, GroupField, HandlerField, ZoneField } from './Names';
import { ColumnsField, PairsField } from './Pairs';
import { PlaceField } from './Place';
import { AddressesField, BooleanField, ChoiceField, LineField, LongField } from './Plain';
import { isTextOrSecret, LongSecretField, SecretField } from './Secret';
import { Stray } from './Stray';

type Control = [field: (props: KeyProps) => JSX.Element, canShow: (value: Value) => boolean];

const isList = (value: Value) =>
  itemsOf(value).every((item) => isScalar(item) && !/[,\n]/.test(textOf(item)));

const isPairs = (value: Value) =>
  isMapping(value) && Object.values(value).every((each) => each !== null && isTextOrSecret(each));

const CONTROLS: Record<string, Control> = {
  text: [LongField, isScalar],
  boolean: [BooleanField, isScalar],
  choice: [ChoiceField, isScalar],
  addresses: [AddressesField, (value) => itemsOf(value).every(isScalar)],
  list: [ListField, isList],
  hosts: [HostsField, isList],
  exceptions: [ExceptionsField, isList],
  text_or_secret: [SecretField, isTextOrSecret],
  long_secret: [LongSecretField, isTextOrSecret],
  connection: [ConnectionField, isScalar],
  format: [FormatField, isScalar],
  handler: [HandlerField, isScalar],
  group: [GroupField, isScalar],
  zone: [ZoneField, isScalar],
  command: [CommandField, isCommand],
  dry_run: [DryRunField, isCommand],
  pairs: [PairsField, isPairs],
  columns: [ColumnsField, isPairs],
  after: [AfterField, (value) => itemsOf(value).every(isLeader)],
  place: [PlaceField, (value) => !Array.isArray(value)],
  mapping: [MappingField, isMapping],
};

/** A key that does not fit the kind of job stays in view for as long as it has had a value. */
export function KeyField(props: KeyProps) {
  const { kind } = useEditing();
  const { value, look } = useKey(props);
  const hadValue = useRef(false);
  hadValue.current ||= value !== undefined;
  if (props.row.kinds?.includes(kind) === false && !hadValue.current) return null;
  const type = look.control ?? props.row.type;
  const [Field, canShow] = CONTROLS[type] ?? [LineField, isScalar];
  if (value !== undefined && !canShow(value))
    return <Stray pointer={props.pointer} label={look.label} />;
  return (
    <div class={look.wide || type === 'mapping' ? 'editor-wide' : undefined}>
      <Field {...props} />
    </div>
  );
}

export const keysOf = (parent: string, rows: Key[]): KeyProps[] =>
  rows.map((row) => ({ row, pointer: pointerTo(parent, row.name) }));

export const Fields = ({ keys }: { keys: KeyProps[] }) => (
  <div class="editor-fields">
    {keys.map((key) => (
      <KeyField key={key.pointer} {...key} />
    ))}
  </div>
);

/** What is said of a mapping as a whole, and those of its members that have no field. */
export function Remainder({ pointer, known }: { pointer: string; known: Key[] }) {
  const { form, check, isStrict } = useEditing();
  const value = valueAt(form, pointer);
  const strays = Object.keys(isMapping(value) ? value : {}).filter(
    (name) => !known.some((row) => row.name === name),
  );
  const standsAtField = (message: string) => / is missing$/.test(message) && isRequired(message);
  const isRequired = (message: string) =>
    known.some((row) => row.required && message.includes(`"${row.name}"`));
  const problems = (check?.problems ?? []).filter(
    (problem) =>
      problem.key === pointer && (isStrict || !isError(problem)) && !standsAtField(problem.message),
  );
  return (
    <>
      {strays.map((name) => (
        <Stray key={name} pointer={pointerTo(pointer, name)} label={name} />
      ))}
      {problems.map((problem) => (
        <Notice key={problem.message} tone={isError(problem) ? 'bad' : 'warn'}>
          {wordsOf(problem)}
        </Notice>
      ))}
    </>
  );
}

function MappingField(props: KeyProps) {
  const members = props.row.members ?? [];
  return (
    <fieldset class="editor-group">
      <legend>{useKey(props).look.label}</legend>
      <div class="stack">
        <Fields keys={keysOf(props.pointer, members)} />
        <Remainder pointer={props.pointer} known={members} />
      </div>
    </fieldset>
  );
}
