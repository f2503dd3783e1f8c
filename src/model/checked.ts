// The types of the library's arguments. TypeScript looks for unknown keys only in an object that is written in place,
// and not even there if it infers a type from that object. These types look for them everywhere.
import type { Workloads } from './options.js';

/** `T` without its index signatures, such as `[key: string]`. */
export type NamedKeysOf<T> = { [Key in keyof T as {} extends Record<Key, 1> ? never : Key]: T[Key] };

type RequiredKeys<T> = keyof { [Key in keyof T as {} extends Pick<T, Key> ? never : Key]: 1 };

/** Values that hold no options. Those with a `kind` are reports. */
type Opaque = string | number | boolean | undefined | AbortSignal | { kind: string };

/**
 * `T` as a call takes it. A callback returns `any`, since only then may it refer to the result of a generic call that
 * it is part of, as in `onProgress: () => running.stop()`.
 */
export type Input<T> = T extends Opaque
  ? T
  : T extends readonly (infer Entry)[]
    ? readonly Input<Entry>[]
    : T extends Iterable<infer Entry>
      ? Iterable<Input<Entry>>
      : T extends AsyncIterable<infer Entry>
        ? AsyncIterable<Input<Entry>>
        : T extends (argument: infer Argument) => unknown
          ? // oxlint-disable-next-line typescript/no-explicit-any -- see above
            (argument: Argument) => any
          : T extends object
            ? Options<T>
            : T;

/** An optional key may be `undefined`, even under `exactOptionalPropertyTypes`. */
export type Options<T> = { [Key in keyof T]: Input<T[Key]> | ({} extends Pick<T, Key> ? undefined : never) };

/** The forms of an option whose required keys `Given` has: `{ dir }`, of a target's three, for example. */
type FormsOf<Given, Shape> = Shape extends Opaque
  ? never
  : Shape extends object
    ? RequiredKeys<Shape> extends keyof Given
      ? Shape
      : never
    : never;
type KeysOfAny<Forms> = Forms extends unknown ? keyof Forms : never;

/** An unknown key that is optional may well be absent, so only a required one counts. */
type OwnUnknownKeys<Given, Forms> = Exclude<RequiredKeys<Given>, KeysOfAny<Forms>> & string;

/**
 * `T` once it is known, and `never` until then. Inside a generic function the condition stays open, and TypeScript then
 * ignores the branch that is `any`. So a correct wrapper compiles, which it would not with a plain conditional type.
 */
type OnceKnown<T> = { none: never; [some: number]: T }[[T] extends [never]
  ? 'none'
  : // oxlint-disable-next-line typescript/no-explicit-any -- see above
    any];

type UnknownKeysIn<Given, Form, Path extends string, Key = keyof NamedKeysOf<Form> & string> = Key extends string &
  keyof Form
  ? Key extends keyof NamedKeysOf<Given>
    ? OnceKnown<UnknownKeys<Given[Key & keyof Given], Form[Key], `${Path}${Key}.`>>
    : never
  : never;

/**
 * A message for each key that `Given` has and `Shape` lacks, at any depth. An interface or a class does not extend
 * `Record`, so its members, which may be methods, are not looked at. The recursion follows `Shape`: if it followed
 * `Given`, the compiler would find no end to it inside a generic function.
 */
export type UnknownKeys<Given, Shape, Path extends string = '', Form = Shape> = Form extends Opaque
  ? never
  : Form extends Iterable<infer Entry>
    ? Given extends readonly unknown[]
      ? UnknownKeys<Given[number], Entry, Path>
      : never
    : Given extends Record<string & RequiredKeys<Form>, unknown> & Record<string, unknown>
      ? | OnceKnown<`${Path}${OwnUnknownKeys<Given, FormsOf<Given, Shape>>} is not an option`>
        | UnknownKeysIn<Given, Form, Path>
      : never;

/** Requires a key that no argument has, so that the compiler prints it. */
export type Refuse<Message> = { [Key in Message & string]: unknown };

/**
 * An argument of type `Shape` with no unknown key, at any depth. `Given` is inferred from the argument, through a
 * branch that is taken only for `any`: as a part of the type, it would make its own keys known.
 */
export type Checked<Shape, Given> = Input<Shape> &
  (0 extends 1 & Given ? Given : unknown) &
  Refuse<UnknownKeys<Given, Shape>>;

/**
 * Infers `W` from the key `workload`. It is a part of the type only where the caller gave `W`, which leaves `Given` at
 * its default, `never`.
 */
export type WithWorkload<W, Given> = { workload: [Given] extends [never] ? W : Input<Workloads> };
